import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from learning.worlds.gridworld import TASK, load_pool
from learning.worlds.gridworld.layout import CELLS, FREE
from learning.worlds.gridworld.routes import cell_numbers, optimal_direction, steps_between

RIGHT, UP, LEFT, DOWN = np.eye(4)


@pytest.fixture(scope="module")
def pool():
    return load_pool("gridworld")


def test_the_pool_is_the_thesiss(pool):
    assert pool.trajectories.shape == (50_000, 1, 4)
    assert pool.channel_names == ["x", "y", "goal_x", "goal_y"]
    assert (len(CELLS), (~FREE).sum()) == (39 * 39, 4 * 5 * 5)
    assert np.linalg.norm(pool.states[:, :2] - pool.states[:, 2:], axis=1).min() == 15
    assert FREE[np.concatenate(cell_numbers(pool.states))].all()
    assert (pool.features.min(), pool.features.max()) == (0, 1)


def test_distances_are_those_of_an_independent_search():
    neighbours = np.abs(CELLS[FREE, None] - CELLS[FREE]).sum(axis=-1) == 1
    expected = shortest_path(neighbours, unweighted=True, indices=range(0, FREE.sum(), 37))
    np.testing.assert_array_equal(steps_between()[np.ix_(FREE, FREE)][::37], expected)


@pytest.mark.parametrize(
    ("state", "direction", "optimal"),
    [
        ((20, 20, 2, 20), (-2, 0), LEFT),
        ((20, 20, 23, 38), (0, 2), UP + RIGHT),
        ((15, 15, 35, 35), (4 / 3, 2 / 3), UP + RIGHT),  # right, up, right
        # The goal is straight above, behind the obstacle on x = 7 to 11: left, left, up.
        ((8, 6, 8, 22), (-5 / 3, 1 / 3), LEFT),
    ],
)
def test_optimal_directions_worked_by_hand(state, direction, optimal):
    states = np.array([state], float)
    np.testing.assert_allclose(optimal_direction(states), [direction])
    np.testing.assert_array_equal(TASK.optimal(states), [optimal])


def test_the_expert_takes_a_shortest_path_from_every_start(pool):
    starts = pool.states[:2000]
    done, shortest = TASK.roll_out(TASK.expert, starts), steps_between()[cell_numbers(starts)].astype(int)
    assert done.reached.all()
    np.testing.assert_array_equal(done.lengths, shortest)
    np.testing.assert_array_equal(done.rewards.sum(axis=1), -shortest * (shortest - 1) / 2)


def test_obstacles_and_edges_stop_a_walker():
    starts = np.array([(3, 9, 3, 30), (36, 0, 0, 0)], np.float32)
    done = TASK.roll_out(lambda states: np.tile(RIGHT, (len(states), 1)), starts)
    np.testing.assert_array_equal(done.states[:, -1], [(6, 9, 3, 30), (38, 0, 0, 0)])
    assert (done.lengths.tolist(), done.reached.any()) == ([100, 100], False)
    assert done.rewards[1].sum() == -(37 + 99 * 38)


def test_fewer_starts_are_the_first_of_more():
    few, many = (TASK.starts(count, np.random.default_rng(3)) for count in (5, 9000))
    np.testing.assert_array_equal(few, many[:5])
