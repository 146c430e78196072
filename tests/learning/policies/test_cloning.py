import math
from dataclasses import dataclass, field

import numpy as np
import pytest
import torch

import learning
from learning import SirlError
from learning.encoders import Encoder
from learning.encoders.registry import FunctionModel
from learning.evaluation import action_prediction_error, rollout_rewards
from learning.policies.network import cloning_loss
from learning.policies.teaching import demonstrated_states, teach
from learning.worlds.gridworld import TASK
from learning.worlds.gridworld.routes import cell_numbers, steps_between
from learning.worlds.gridworld.walking import Walking

SHORT = {"epochs": 300}


def encoder_of(function):
    return Encoder("by-hand", {}, ("x", "y", "goal_x", "goal_y"), FunctionModel(lambda s: function(s[:, 0])))


@dataclass(eq=False)
class Watched(Walking):
    """Gridworld, keeping its episodes."""

    episodes: list = field(default_factory=list)

    def roll_out(self, policy, starts, progress=lambda fraction: None):
        self.episodes.append(super().roll_out(policy, starts, progress))
        return self.episodes[-1]


def test_losses_worked_by_hand():
    outputs, actions = torch.tensor([[0.0, math.log(3)]]), torch.tensor([[0.0, 1.0]])
    assert cloning_loss(outputs, actions, discrete=True).item() == pytest.approx(-math.log(3 / 4))
    assert cloning_loss(outputs, actions, discrete=False).item() == pytest.approx((math.log(3) - 1) ** 2)


def test_a_continuous_policy_generalises_whatever_the_embeddings_scale():
    points, fresh = np.random.default_rng(0).uniform(-1, 1, (2, 300, 2))

    def right(at):
        return np.column_stack([np.abs(at[:, 0]), at.sum(axis=1), 0 * at[:, 0]])

    small, large = (learning.fit_policy(k * points + 5, right(points), settings=SHORT) for k in (0.01, 100))
    assert np.square(small.act(0.01 * fresh + 5) - right(fresh)).mean() < 1e-3
    np.testing.assert_allclose(small.act(0.01 * fresh + 5), large.act(100 * fresh + 5), atol=0.02)


def test_a_clone_is_as_good_as_its_embedding():
    knowing, blind = encoder_of(TASK.expert), encoder_of(lambda states: states[:, :2])
    expert = rollout_rewards(TASK, TASK.expert).mean()
    good, bad = (
        rollout_rewards(TASK, teach(TASK, each, 400, settings=SHORT)).mean() for each in (knowing, blind)
    )
    assert good == pytest.approx(expert, rel=0.02)
    assert bad < 3 * expert


def test_demonstrations_are_whole_episodes_joined_and_none_starts_where_a_test_does():
    states = demonstrated_states(TASK, 500, seed=0)
    np.testing.assert_array_equal(demonstrated_states(TASK, 60, seed=0), states[:60])
    left = steps_between()[cell_numbers(states)].astype(int)
    assert ((np.diff(left) == -1) | (left[:-1] == 1)).all()
    tested = Watched()
    rollout_rewards(tested, TASK.expert, seed=0)
    assert not set(map(tuple, states)) & set(map(tuple, tested.episodes[0].states[:, 0]))


def test_dagger_spends_the_same_labels_partly_where_the_learner_strays(monkeypatch):
    labelled, fit = [], learning.fit_policy

    def recording(points, *rest, **options):
        labelled.append(points)
        return fit(points, *rest, **options)

    monkeypatch.setattr("learning.policies.teaching.fit_policy", recording)
    teach(TASK, encoder_of(lambda states: states), 100, rounds=3, settings={"epochs": 20})
    assert list(map(len, labelled)) == [34, 67, 100]
    left = steps_between()[cell_numbers(labelled[-1])].astype(int)
    strayed = (np.diff(left) > 0) & (np.diff(labelled[-1][:, 2:], axis=0) == 0).all(axis=1)
    assert not strayed[:33].any()
    assert strayed[34:].any()


def test_ape_worked_by_hand():
    rng = np.random.default_rng(0)
    noise, side = rng.standard_normal((20_000, 2)), rng.integers(2, size=20_000)
    coin = np.eye(4)[2 * side + rng.integers(2, size=20_000)]  # one of two equally good actions
    both = np.eye(2)[side].repeat(2, axis=1)
    assert action_prediction_error(noise, coin, discrete=True) == pytest.approx(math.log(4), abs=0.01)
    knowing = np.column_stack([1e-3 * side, 1e-3 * side])
    assert action_prediction_error(knowing, coin, discrete=True) == pytest.approx(math.log(2), abs=0.01)
    assert action_prediction_error(knowing, both, discrete=True) < 1e-3
    moves = np.column_stack([3 * noise[:, 0], rng.standard_normal(20_000)])
    assert action_prediction_error(noise, moves) == pytest.approx(1 / 2, rel=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: learning.fit_policy(np.ones((3, 2)), np.ones((4, 2))), "3 embeddings and 4 actions"),
        (lambda: learning.fit_policy(np.ones((2, 2)), [[2], [3]], discrete=True), "one-hot"),
        (lambda: learning.fit_policy(np.ones((2, 2)), [0, 1], discrete=True), "actions must have shape"),
        (lambda: learning.fit_policy(np.eye(2), np.eye(2), settings={"margin": 1}), "margin"),
        (lambda: teach(TASK, encoder_of(np.copy), 3, rounds=5), "3 demonstrated pairs"),
        (lambda: action_prediction_error(np.eye(5), np.zeros((5, 2)), discrete=True), "Row 0"),
        (lambda: learning.fit_encoder(np.ones((4, 1, 2)), [], method="bc"), "expert's demonstrations"),
    ],
)
def test_bad_input_gets_a_message(call, message):
    with pytest.raises(SirlError, match=message):
        call()
