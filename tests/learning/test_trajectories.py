import numpy as np
import pytest

from learning.errors import SirlError
from learning.trajectories import as_trajectories


def test_a_short_trajectory_is_padded_with_its_last_state():
    pool = as_trajectories([[[1], [2]], [[3], [4], [5]]])
    assert pool.states[..., 0].tolist() == [[1, 2, 2], [3, 4, 5]]
    assert pool.lengths.tolist() == [2, 3]


def test_resampling_is_even_in_time_not_in_steps():
    pool = as_trajectories([[[0], [3], [6]], [[1], [5]], [[7]]], times=[[10, 13, 14], [0, 1], [2]])
    np.testing.assert_allclose(pool.flattened(3), [[0, 2, 6], [1, 3, 5], [7, 7, 7]], rtol=1e-6)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e20])
def test_an_unusable_value_is_named_by_its_place(bad):
    states = np.zeros((3, 4, 5))
    states[2, 1, 4] = bad
    with pytest.raises(SirlError, match=r"Trajectory 2 .* step 1, channel 4"):
        as_trajectories(states)


@pytest.mark.parametrize(
    ("values", "times", "message"),
    [
        (np.zeros((5, 3)), None, "A single state is a trajectory of one step"),
        ([], None, "must have shape"),
        ([np.zeros((2, 3)), np.zeros((2, 4))], None, r"number 1 has shape \(2, 4\)"),
        ([np.zeros((2, 3)), np.zeros((0, 3))], None, r"number 1 has shape \(0, 3\)"),
        ([[["a"]]], None, "real numbers"),
        (np.zeros((2, 3, 1)), np.zeros((2, 2)), "one value for each step"),
        (np.zeros((2, 3, 1)), [[0, 1, 2], [0, 1, 1]], "trajectory 1 do not increase from step 1"),
        (np.zeros((2, 3, 1)), [[0, 1, np.nan], [0, 1, 2]], "trajectory 0 are not finite"),
    ],
)
def test_malformed_input_gets_a_message(values, times, message):
    with pytest.raises(SirlError, match=message):
        as_trajectories(values, times)


def test_thinning_keeps_both_ends_and_the_clock():
    thinned = as_trajectories([np.arange(9)[:, None] * 10, [[1], [2]]]).thinned(3)
    assert thinned.states[..., 0].tolist() == [[0, 40, 80], [1, 2, 2]]
    assert thinned.clock().tolist() == [[0, 4, 8], [0, 1, 1]]
