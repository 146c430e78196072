"""Shortest paths between all cells. Cells are given by number, and their arrays broadcast."""

from functools import cache

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.worlds.gridworld.layout import CELLS, FREE, MOVES, SIZE

LOOK_AHEAD = 3  # steps that the optimal direction is averaged over (4.2.1)


def cell_numbers(states: Floats) -> tuple[Ints, Ints]:
    """The (n,) cells of the agent, and those of the goal."""
    agent, goal = (np.rint(states).astype(np.intp).reshape(-1, 2, 2) @ (SIZE, 1)).T
    return agent, goal


@cache
def successors() -> Ints:
    """The (cells, moves) cell that each move leads to. A move into an obstacle or off the grid stays put."""
    target = (CELLS[:, None] + MOVES).clip(0, SIZE - 1) @ (SIZE, 1)
    return np.where(FREE[target], target, np.arange(len(CELLS))[:, None])


@cache
def steps_between() -> Ints:
    """The (cells, cells) path lengths, by breadth-first search. They mean nothing inside an obstacle."""
    found = np.eye(len(CELLS), dtype=bool)
    steps = np.zeros(found.shape, np.uint8)
    while not found[np.ix_(FREE, FREE)].all():
        steps += ~found
        found = found | found[successors()].any(axis=1)
    return steps


def optimal_moves(agent: Ints, goal: Ints) -> Bools:
    """Which of (n, moves) begin a shortest path. At the goal, they are those that lead least far from it."""
    left = steps_between()[successors()[agent], goal[:, None]]
    return np.asarray(left == left.min(axis=1, keepdims=True))


def best_move(agent: Ints, goal: Ints) -> Ints:
    """(n,): of the optimal moves the one that ends nearest the goal, as A* with a Euclidean heuristic
    prefers, and of those the first in `MOVES`."""
    gaps = np.square(CELLS[successors()[agent]] - CELLS[goal, None]).sum(axis=-1)
    return np.asarray(np.where(optimal_moves(agent, goal), gaps, np.inf).argmin(axis=1))


def optimal_direction(states: Floats) -> Floats:
    """(n, 2) cells: the mean of the vectors to the next three states of the best path."""
    start, goal = cell_numbers(states)
    agent, ahead = start, []
    for _ in range(LOOK_AHEAD):
        agent = np.where(agent == goal, agent, successors()[agent, best_move(agent, goal)])
        ahead.append(CELLS[agent] - CELLS[start])
    return np.asarray(np.mean(ahead, axis=0))
