"""Pools of single states whose features are directions or change in steps."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from learning.worlds import gridworld, robosuite
from tests.benchmarks.learner.problems import Problem, length, problem


def unit(vectors):
    return vectors / length(vectors)[:, None]


def two_directions(hand, goal, velocity, place) -> Problem:
    states = np.hstack([hand, goal, velocity])[:, None]
    return problem(states, *unit(place - hand[:, :2]).T, *unit(goal - hand).T)


def arm(_data: Path) -> Problem:
    """The directions to a goal and to a place that is not in the input, with goals all around."""
    rng, shape = np.random.default_rng(11), (20_000, 3)
    hand = rng.normal([0, 0, 1.05], [0.18, 0.25, 0.12], shape)
    goal = rng.uniform([-0.1, -0.35, 0.85], [0.25, 0.35, 1.1], shape)
    return two_directions(hand, goal, rng.normal(0, 0.1, shape) + 0.2 * (hand - hand.mean(0)), [0.1, 0.05])


def arm_corner(_data: Path) -> Problem:
    """With the goals in one corner, so that the two directions go together."""
    rng, shape = np.random.default_rng(12), (20_000, 3)
    hand = rng.uniform([-0.5, -0.5, 0.8], [0.2, 0.6, 1.5], shape)
    goal = rng.uniform([0, 0.2, 0.85], [0.2, 0.45, 1], shape)
    return two_directions(hand, goal, rng.normal(0, 0.1, shape), [0, -0.05])


def flow(_data: Path) -> Problem:
    """The heading to a goal, deflected by a pillar."""
    states = np.random.default_rng(13).uniform(-1, 1, (10_000, 5))
    away = states[:, :2] - [0.2, -0.3]
    push = 1.5 * unit(away) * np.exp(-((length(away) / 0.45) ** 2))[:, None]
    return problem(states[:, None], *unit(unit(states[:, 2:4] - states[:, :2]) + push).T)


def thermostat(_data: Path) -> Problem:
    """A saturating difference, and the time of day in three steps."""
    states = np.random.default_rng(14).uniform([10, 15, 0, 0, 0], [30, 25, 1, 24, 5], (10_000, 5))
    demand = np.clip((states[:, 1] - states[:, 0]) / 1.5, -1, 1)
    return problem(states[:, None], demand, np.digitize(states[:, 3], [7, 18]))


def joystick(_data: Path) -> Problem:
    """A direction rounded to one of six."""
    states = np.random.default_rng(15).normal(0, 1, (10_000, 6))
    x, y = (states[:, 4:] - states[:, :2]).T
    angle = np.round((np.arctan2(y, x) - 0.3) / (np.pi / 3)) * np.pi / 3 + 0.3
    return problem(states[:, None], np.cos(angle), np.sin(angle))


def docks(_data: Path) -> Problem:
    """The direction to the nearer of two places."""
    states = np.random.default_rng(16).uniform(-1, 1, (10_000, 4))
    one, other = [-0.5, 0.3] - states[:, :2], [0.6, -0.4] - states[:, :2]
    return problem(states[:, None], *unit(np.where((length(one) < length(other))[:, None], one, other)).T)


def crane(_data: Path) -> Problem:
    """Commands scaled so that the largest axis saturates, and whether the load is over a round zone."""
    states = np.random.default_rng(17).uniform(0, 10, (10_000, 7))
    gap = states[:, 3:6] - states[:, :3]
    commands = gap / np.abs(gap).max(axis=1, keepdims=True)
    return problem(states[:, None], *commands.T, length(states[:, :2] - [3, 6]) < 3)


def of_pool(pool) -> Problem:
    return Problem(pool.trajectories, pool.features)


FIELDS: dict[str, Callable[[Path], Problem]] = {
    "gridworld": lambda _: of_pool(gridworld.load_pool("gridworld")),
    "robosuite": lambda _: of_pool(robosuite.load_pool("robosuite")),
    "arm": arm,
    "arm-corner": arm_corner,
    "flow": flow,
    "thermostat": thermostat,
    "joystick": joystick,
    "docks": docks,
    "crane": crane,  # held out
}
