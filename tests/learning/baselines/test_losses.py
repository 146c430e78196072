"""Each loss, worked out by hand."""

from math import e, log

import pytest
import torch

from learning.encoders.preference import multitask_loss
from learning.encoders.sirl import similarity_loss
from learning.encoders.vae import vae_loss
from learning.rewards.network import summed_preference_loss


def test_the_vae_adds_weighted_divergence_to_squared_error():
    errors, means = torch.tensor([[1.0, -2.0, 0.0]]), torch.tensor([[3.0, 0.0]])
    # Divergences: 3² / 2 for N(3, 1), and (e - 1 - 1) / 2 for N(0, e).
    loss = vae_loss(errors, means, torch.tensor([[0.0, 1.0]]), kl_weight=0.01)
    assert loss.item() == pytest.approx(5 + 0.01 * (4.5 + (e - 2) / 2))
    assert vae_loss(0 * errors, 0 * means, 0 * means, kl_weight=1).item() == 0


def test_a_batch_of_rewards_costs_the_sum_of_its_networks():
    rewards = torch.tensor([[[log(3), 0.0], [0.0, 0.0]], [[0.0, 2.0], [1.0, 1.0]]])
    labels = torch.tensor([[1.0, 1.0], [1.0, 0.5]])
    first = -log(3 / 4) + log(2) + 10 * log(3) ** 2 / 4
    second = log(1 + e**2) + log(2) + 10 * (4 + 1 + 1) / 4
    assert summed_preference_loss(rewards, labels, l2_weight=10).item() == pytest.approx(first + second)


def test_multipref_judges_each_pair_by_its_own_persons_head():
    # Two pairs and two people; the 99s are what the other person's head says.
    rewards = torch.tensor([[[[1.0, 99.0], [0.0, -99.0]], [[99.0, 0.0], [-99.0, 2.0]]]])
    expected = log(1 + 1 / e) + log(1 + e**2) + 0.5 * (1 + 4) / 4
    assert multitask_loss(rewards, torch.tensor([[0, 1]]), l2_weight=0.5).item() == pytest.approx(expected)


def test_a_batch_of_sirl_networks_costs_the_sum_of_its_networks():
    # At 0, 2 and 3 only the second anchor is violated: 4 - 1 + 0.1. At 0, 4 and 1 both are.
    embeddings = torch.tensor([[[[0.0], [2.0], [3.0]]], [[[0.0], [4.0], [1.0]]]])
    expected = 3.1 + (16 - 1 + 0.1) + (16 - 9 + 0.1)
    assert similarity_loss(embeddings.flatten(0, 1), margin=0.1).item() == pytest.approx(expected)
