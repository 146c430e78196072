import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.people import SimulatedPerson
from learning.people.correcting import SimulatedCorrections
from learning.planning.correction import HANDLES, Corrector, free_channels, why_not_correctable
from learning.planning.levelling import levelled, peak_tilts
from learning.planning.workspace import Workspace
from learning.rewards.personal import Layout
from learning.worlds.measures import traced_frames
from learning.worlds.pool import Trajectory


@pytest.fixture(scope="module")
def corrector(small_pool):
    return Corrector(small_pool)


def hand(pool, trajectory):
    return traced_frames(pool.holding([trajectory]))


def test_the_dragged_point_follows_and_the_rest_goes_along_smoothly(small_pool, corrector):
    original, push = small_pool.trajectory(3), np.array([0.03, -0.02, 0.05])
    bent, moment = corrector.bent(original, 20, push), np.array([corrector.moment(original, 20)])
    assert corrector.places(bent, moment) - corrector.places(original, moment) == pytest.approx(
        push[None], abs=0.003
    )
    before, after = hand(small_pool, original), hand(small_pool, bent)
    moved = np.linalg.norm(after.position - before.position, axis=1)
    peak = moved.argmax()
    assert (np.diff(moved[: peak + 1]) > 0).all()
    assert (np.diff(moved[peak:]) < 0).all()
    assert corrector.distance(original, bent) == pytest.approx(moved[peak], abs=1e-5)
    assert np.abs(after.rotation - before.rotation).max() < 0.02


@given(st.integers(0, 399), st.sampled_from(HANDLES), st.tuples(*[st.floats(-3, 3)] * 3))
def test_no_drag_moves_the_ends_or_the_scene_or_breaks_a_limit(small_pool, corrector, index, knot, push):
    original = small_pool.trajectory(index)
    bent = corrector.bent(original, knot, np.array(push))
    assert np.array_equal(bent.states[[0, -1]], original.states[[0, -1]])
    assert np.array_equal(bent.states[:, 7:], original.states[:, 7:])
    lower, upper = np.array(list(free_channels(small_pool).values()), np.float32).T
    assert ((lower <= bent.states[:, :7]) & (bent.states[:, :7] <= upper)).all()
    assert hand(small_pool, bent).position[:, 2].min() > 0.625  # the table's top


def test_a_pause_stays_a_pause(small_pool, corrector):
    paused = Trajectory(np.repeat(small_pool.trajectory(0).states, [1] * 6 + [9] + [1] * 14, axis=0), None)
    bent = corrector.bent(paused, 20, np.array([0, 0, 0.1]))
    assert np.ptp(bent.states[6:15], axis=0).max() < 1e-6 < np.abs(bent.states[6] - paused.states[6]).max()


def test_single_states_cannot_be_corrected(small_pool):
    assert why_not_correctable(small_pool) is None
    states = dataclasses.replace(small_pool, starts=np.arange(len(small_pool.states) + 1))
    assert "fewer than three steps" in why_not_correctable(states)


def test_a_simulated_person_who_wants_it_high_lifts_the_path(small_pool):
    person, random = SimulatedPerson(small_pool.features, "exact", [1, 0]), np.random.default_rng(0)
    corrections = SimulatedCorrections(small_pool)
    for index in range(8):
        corrected, metres = corrections.correct(person, index, random)
        rise = (
            hand(small_pool, corrected).position[:, 2]
            - hand(small_pool, small_pool.trajectory(index)).position[:, 2]
        )
        assert 0 < rise.mean() < metres


def test_levelling_takes_away_the_excess_tilt_and_leaves_the_hand_in_its_place(small_pool):
    workspace = Workspace(small_pool, Layout.of(small_pool))
    arm, axis, angles = (
        workspace.arm,
        small_pool.scene.upright_axis,
        workspace.movements(np.arange(100)).angles,
    )
    before = np.degrees(peak_tilts(arm, axis, angles))
    turned = levelled(arm, axis, angles, np.radians(25))
    somewhat = (before > 30) & (before < 50)
    assert somewhat.sum() > 10
    assert np.median(np.degrees(peak_tilts(arm, axis, turned))[somewhat]) == pytest.approx(25, abs=1)
    assert np.array_equal(turned[before < 25], angles[before < 25])
    places = [arm.frames(each[somewhat].reshape(-1, 7))[arm.tip].position for each in (angles, turned)]
    assert np.quantile(np.linalg.norm(places[0] - places[1], axis=1), 0.95) < 0.02
