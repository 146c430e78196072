"""Training side by side changes no network's result."""

import numpy as np
import pytest
import torch

from learning import SirlError, batches
from learning.batches import Schedule
from learning.encoders.preference import MULTI_10_VAE
from learning.encoders.recipe import PreferenceSet
from learning.encoders.sirl import SIRL_VAE
from learning.encoders.training_set import as_training_set
from learning.layers import apply_layers, random_layers
from learning.progress import unreported
from learning.rewards import network as reward_network


def queries(rng, *shape):
    return rng.random((*shape[:-1], 300)).argsort(axis=-1)[..., : shape[-1]]


def test_a_batch_of_rewards_is_an_ordinary_pytorch_loop_over_them(cloud):
    points, pairs = cloud[0][:, 0], queries(np.random.default_rng(1), 3, 20, 2)
    ties = pairs[..., 0] % 4 == 0
    settings = {
        "hidden_units": 8,
        "epochs": 12,
        "batch_size": 8,
        "l2_weight": 3,
        "learning_rate": 0.01,
        "input_size": 0,
    }
    together = reward_network.fit(points, pairs, ties, settings, np.random.default_rng(2), unreported)
    for index, rng in enumerate(np.random.default_rng(2).spawn(3)):
        parts = [
            torch.tensor(p, requires_grad=True) for layer in random_layers([8, 8, 8, 1], rng) for p in layer
        ]

        def reward(inputs, p=parts):
            first = (torch.tensor(inputs, dtype=torch.float32) @ p[0] + p[1]).relu()
            return ((first @ p[2] + p[3]).relu() @ p[4] + p[5])[..., 0]

        optimiser = torch.optim.Adam(parts, 0.01)
        for rows in (each for _ in range(4) for each in np.split(rng.permutation(20), [8, 16])):
            values, first = reward(points[pairs[index, rows]]), torch.tensor(1 - ties[index, rows] / 2)
            chances = values.log_softmax(dim=1)
            optimiser.zero_grad()
            (
                3 * values.square().mean() - (first * chances[:, 0] + (1 - first) * chances[:, 1]).sum()
            ).backward()
            optimiser.step()
        np.testing.assert_allclose(together[index].score(points), reward(points).detach(), atol=1e-4)


@pytest.mark.parametrize("recipe", [SIRL_VAE, MULTI_10_VAE])
@pytest.mark.parametrize("weights_at_once", [400, 10**6])
def test_an_encoder_is_the_same_alone_and_in_a_batch(cloud, recipe, weights_at_once, monkeypatch):
    monkeypatch.setitem(batches.WEIGHTS_AT_ONCE, "cpu", weights_at_once)
    rng, settings = (
        np.random.default_rng(0),
        {"hidden_units": 8, "epochs": 8, "vae_epochs": 8, "batch_size": 16},
    )
    data = [
        PreferenceSet(
            **vars(as_training_set(cloud[0], queries(rng, 40, 3), None, None, None)),
            pairs=queries(rng, 40, 2),
            choosers=rng.permutation(40) % 10,
        )
        for _ in range(3)
    ]
    together, _ = recipe.fit_together(
        data, settings, [np.random.default_rng(n) for n in range(3)], unreported
    )
    for seed, network in enumerate(together):
        alone, _ = recipe(data[seed], settings, np.random.default_rng(seed), unreported)
        mine, theirs = network.embed(data[0].pool), alone.embed(data[0].pool)
        # Centred, because the triplet loss has no gradient for the last bias, where Adam follows rounding.
        np.testing.assert_allclose(mine - mine.mean(axis=0), theirs - theirs.mean(axis=0), atol=2e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-6), ("bfloat16", 0.02)])
def test_torch_and_numpy_compute_the_same_network(precision, tolerance):
    rng = np.random.default_rng(0)
    layers, inputs = random_layers([5, 9, 9, 2], rng), rng.standard_normal((7, 5))
    stacked = [(batches.on_device(w[None]), batches.on_device(b[None])) for w, b in layers]
    found = batches.forward(stacked, batches.on_device(inputs[None], precision))[0].float().cpu()
    np.testing.assert_allclose(found, apply_layers(layers, inputs), atol=tolerance)


def descend(loss, schedule):
    start = [(np.zeros((1, 1)), np.zeros(1))]
    return batches.train_together([start], loss, 1, schedule, [np.random.default_rng(0)], unreported)[0][0]


def test_the_learning_rate_decays_after_each_step():
    # On a constant slope each step of Adam is as long as the learning rate.
    weights, _ = descend(lambda layers, _: layers[0][0].sum(), Schedule(3, 1, 1.0, decay=0.5))
    assert weights.item() == pytest.approx(-(1 + 0.5 + 0.25))


def test_divergence_is_an_error():
    with pytest.raises(SirlError, match="diverged"):
        descend(lambda layers, _: layers[0][0].sum() / 0, Schedule(2, 1, 1.0))
