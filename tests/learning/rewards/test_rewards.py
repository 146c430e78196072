import numpy as np
import pytest
import torch

from learning import SirlError, fit_reward, fit_rewards
from learning.evaluation import pair_accuracy
from learning.people import SimulatedPerson
from learning.rewards import REWARDS, linear, mixtures, network

FROM_ANSWERS_ALONE = [name for name, row in REWARDS.items() if not row.needs]
SMALL = {"network": {"hidden_units": 32, "epochs": 200}}
POINTS = np.random.default_rng(0).random((400, 3))


def preferences(count, preset="typical", seed=0):
    rng = np.random.default_rng(seed)
    queries = [rng.choice(len(POINTS), 2, replace=False) for _ in range(count)]
    return SimulatedPerson(POINTS, preset, [1, -1, 0], seed).answer_preference(queries)


def test_losses_worked_by_hand():
    # A lead of log 3 is odds of 3 to 1: one plain answer, and one tie.
    expected = -np.log(3 / 4) - (np.log(3 / 4) + np.log(1 / 4)) / 2
    assert linear.preference_loss(np.log([3, 3]), np.array([1, 0.5])) == pytest.approx(expected)
    rewards = torch.tensor([[np.log(3), 0], [np.log(3), 0]])
    loss = network.preference_loss(rewards, torch.tensor([1, 0.5], dtype=rewards.dtype), l2_weight=10)
    assert loss.item() == pytest.approx(expected + 10 * np.log(3) ** 2 / 2)


def test_laplace_is_close_to_the_posterior_on_a_grid():
    rng, grid = np.random.default_rng(0), np.linspace(-10, 10, 4001)
    differences = rng.normal(size=200)
    labels = (rng.random(200) < 1 / (1 + np.exp(-differences))).astype(float)
    density = np.exp(-linear.preference_loss(np.outer(grid, differences), labels) - grid**2 / 8)
    mass = np.trapezoid(density, grid)
    mean = np.trapezoid(density * grid, grid) / mass
    found = mixtures.laplace_posterior(
        differences[None, :, None], labels[None], np.zeros((1, 1)), np.array([[[4.0]]])
    )
    assert found[0].item() == pytest.approx(mean, rel=0.03)
    assert found[1].item() == pytest.approx(np.trapezoid(density * (grid - mean) ** 2, grid) / mass, rel=0.05)
    assert found[2].item() == pytest.approx(np.log(mass / np.sqrt(8 * np.pi)), abs=0.02)


@pytest.mark.parametrize("method", FROM_ANSWERS_ALONE)
def test_noisy_answers_give_the_true_order(method):
    reward = fit_reward(POINTS, preferences(200), method=method, settings=SMALL.get(method))
    assert pair_accuracy(reward, POINTS, preferences(500, "exact", seed=1)) > 0.88


@pytest.mark.parametrize("method", FROM_ANSWERS_ALONE)
def test_ties_pull_two_scores_together(method):
    def lead(ties):
        reward = fit_reward(POINTS, [[0, 1]] * 10, ties, method, settings=SMALL.get(method))
        return np.subtract(*reward.score(POINTS[:2]))

    assert 0 < lead([True] * 8 + [False] * 2) < lead(None) / 3


def test_a_batch_gives_what_single_fits_give():
    batch = [preferences(30, seed=seed) for seed in range(4)]
    for pairs, reward in zip(batch, fit_rewards(POINTS, batch), strict=True):
        np.testing.assert_allclose(reward.score(POINTS), fit_reward(POINTS, pairs).score(POINTS), atol=1e-4)


def test_scores_ignore_the_embeddings_origin_rotation_unit_and_dead_dimensions():
    pairs, rotation = preferences(40), np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3))).Q
    moved = np.pad(1e-4 * POINTS @ rotation + 3, ((0, 0), (0, 2)))
    np.testing.assert_allclose(
        fit_reward(moved, pairs).score(moved), fit_reward(POINTS, pairs).score(POINTS), atol=1e-4
    )


def test_uncertainty_shrinks_with_answers_and_covers_the_truth():
    few, many = (fit_reward(POINTS, preferences(count)) for count in (20, 500))
    assert many.uncertainty(POINTS).mean() < few.uncertainty(POINTS).mean() / 3
    truth = 2 * SimulatedPerson(POINTS, reward_weights=[1, -1, 0]).rewards
    assert np.mean(np.abs(many.score(POINTS) - truth) < 3 * many.uncertainty(POINTS)) > 0.95


def test_contradictions_and_constant_embeddings_give_no_preference():
    assert np.abs(fit_reward(POINTS, [[0, 1], [1, 0]]).score(POINTS)).max() < 1e-9
    assert not fit_reward(np.full((5, 2), 0.1), [[0, 1]]).score(np.full((5, 2), 0.1)).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": []}, "there are none"),
        ({"pairs": [[0, 400]]}, "0 to 399"),
        ({"ties": [True, False]}, "each of the 1 pairs"),
        ({"ties": [2]}, "true or false"),
        ({"embeddings": [[0.0], [np.nan]]}, "not finite in row 1"),
        ({"method": "linear"}, "Choose from: bayes-linear"),
    ],
)
def test_bad_input_gets_a_message(options, message):
    with pytest.raises(SirlError, match=message):
        fit_reward(**{"embeddings": POINTS, "pairs": [[0, 1]]} | options)


def test_the_reward_network_does_not_depend_on_the_embeddings_scale_or_origin():
    embeddings = np.random.default_rng(0).normal(size=(40, 3))
    pairs, settings = np.argsort(embeddings[:, 0])[::-1].reshape(2, 20).T, {"hidden_units": 16, "epochs": 30}
    small, large = (
        fit_reward(each, pairs, method="network", settings=settings).score(each)
        for each in (embeddings, 100 * embeddings + 7)
    )
    np.testing.assert_allclose(small, large, atol=1e-4)
