"""The pools of the benchmark. Their true features reach only simulated people and the scoring."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from learning.worlds.jaco import load_pool
from learning.worlds.points import seen_channels


@dataclass(frozen=True)
class Problem:
    trajectories: np.ndarray | list[np.ndarray]
    features: np.ndarray  # (n, f) in [0, 1]
    seen: dict = field(default_factory=dict)  # the points, orientations and units that a study would pass


def problem(trajectories, *features) -> Problem:
    columns = np.stack(features, axis=1).astype(np.float64)
    return Problem(trajectories, (columns - columns.min(axis=0)) / np.ptp(columns, axis=0))


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def smooth_paths(rng, count, steps, channels, bend=0.3):
    """Straight lines in the cube from -1 to 1, bent by three sine waves."""
    phase = np.linspace(0, 1, steps)[:, None]
    start, goal = rng.uniform(-1, 1, (2, count, 1, channels))
    waves = [rng.normal(0, bend / k, (count, 1, channels)) * np.sin(np.pi * k * phase) for k in (1, 2, 3)]
    return start + phase * (goal - start) + sum(waves)


def still(values, steps):
    return np.repeat(values[:, None], steps, axis=1)


def mixed(source: Problem, seed: int) -> Problem:
    """The same problem with its channels rotated at random, so that none means anything alone."""
    channels = source.trajectories.shape[2]
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(channels, channels))).Q
    return Problem(source.trajectories @ rotation, source.features)


def jaco(name: str) -> Problem:
    pool = load_pool(name)
    return Problem(pool.trajectories, pool.features)


def jaco_joints(_data: Path) -> Problem:
    """Joint angles alone, so that the learner would have to work out the kinematics."""
    full = jaco("jaco-study")
    return Problem(full.trajectories[..., :7], full.features)


def in_a_study(pool) -> Problem:
    return Problem(pool.trajectories, pool.features, dict(seen_channels(pool)))


def jaco_joints_in_a_study(_data: Path) -> Problem:
    """The joint angles and the robot's model, which gives the hand's place. The laptop is unknown."""
    pool = load_pool("jaco-study")
    joints = {name: getattr(pool, name)[:7] for name in ("recorded_names", "recorded_units")}
    scene = pool.scene.model_copy(update={"bodies": (pool.scene.actor,)})
    return in_a_study(replace(pool, states=pool.states[:, :7], scene=scene, **joints))


def grid(_data: Path) -> Problem:
    """Like the thesis's GridRobot: the objects are nowhere in the input."""
    paths = []
    for ups in itertools.combinations(range(8), 4):
        path = np.cumsum([(0, 0)] + [(0, 1) if step in ups else (1, 0) for step in range(8)], axis=0)
        paths += [np.abs(corner - path) for corner in np.array([(0, 0), (0, 4), (4, 0), (4, 4)])]
    cells = np.repeat(paths, 7, axis=0).astype(float)
    angle = np.tile(np.radians(np.arange(-90, 91, 30)), len(paths))
    last = np.zeros((len(cells), 9, 1))
    last[:, -1, 0] = angle
    distances = [length(cells - place).sum(axis=1) for place in [(2, 2), (1, 3), (3, 4)]]
    return problem(np.concatenate([cells, last], axis=2), *distances, np.abs(angle))


def panda(data: Path) -> Problem:
    """Another lab's Panda paths, with a laptop and a human that move between them."""
    states = np.load(data / "panda-pool" / "filtered_trajs.npy")
    hand, human, laptop = states[..., 0:3], states[..., 14:17], states[..., 17:20]
    return problem(
        states,
        hand[..., 2].sum(axis=1),
        np.maximum(0, 0.8 - length((hand - laptop)[..., :2])).sum(axis=1),
        length((hand - human)[..., :2]).sum(axis=1),
    )


def drone_states(rng):
    body = smooth_paths(rng, 4000, 20, 3)
    mast, pad = (still(rng.uniform(-0.6, 0.6, (4000, 3)), 20) for _ in range(2))
    return body, mast, np.concatenate([smooth_paths(rng, 4000, 20, 5), body, pad, mast], axis=2)


def drone(_data: Path) -> Problem:
    """Closest pass by a mast, greatest height and mean speed, among eight idle channels."""
    body, mast, states = drone_states(np.random.default_rng(1))
    speed = length(np.diff(body, axis=1))
    return problem(states, length(body - mast).min(axis=1), body[..., 2].max(axis=1), speed.mean(axis=1))


def drone_mixed(_data: Path) -> Problem:
    body, mast, states = drone_states(np.random.default_rng(2))
    return mixed(problem(states, length(body - mast).mean(axis=1), body[..., 2].max(axis=1)), seed=2)


def reach(_data: Path) -> Problem:
    """Single states of hand, goal and velocity: distance to the goal, and direction to a fixed laptop."""
    rng = np.random.default_rng(3)
    hand, goal, velocity = rng.uniform(-1, 1, (3, 5000, 3))
    towards = np.array([0.2, -0.1]) - hand[:, :2]
    states = np.hstack([hand, goal, 0.3 * velocity])[:, None]
    return problem(states, length(goal - hand), *(towards.T / length(towards)))


def items(_data: Path) -> Problem:
    """Sixty one-hot items with three hidden properties."""
    return problem(np.eye(60)[:, None], *np.random.default_rng(4).random((3, 60)))


def two_hands(_data: Path) -> Problem:
    """Unequal lengths: the hands' widest gap, one hand's peak speed and where the other ends."""
    rng = np.random.default_rng(5)
    paths = [smooth_paths(rng, 1, steps, 10)[0] for steps in rng.integers(12, 26, 3000)]
    return problem(
        paths,
        [length(path[:, 1:4] - path[:, 6:9]).max() for path in paths],
        [length(np.diff(path[:, 6:9], axis=0)).max() for path in paths],
        [path[-1, 3] for path in paths],
    )


def traffic(_data: Path) -> Problem:
    """Single states in mixed units: time headway (a ratio), and offset from the lane's centre."""
    rng = np.random.default_rng(6)
    low, high = [10, -1.5, -0.2, 15, 10, 0, -5, 800], [35, 1.5, 0.2, 80, 35, 1, 30, 4000]
    states = rng.uniform(low, high, (5000, 8))
    return problem(states[:, None], states[:, 3] / states[:, 0], np.abs(states[:, 1]))


TUNING: dict[str, Callable[[Path], Problem]] = {
    "grid": grid,
    "drone": drone,
    "drone-mixed": drone_mixed,
    "reach": reach,
    "items": items,
    "panda": panda,
    "jaco-study": lambda _: jaco("jaco-study"),
    "jaco-joints": jaco_joints,
}
# No choice in sirl-fast rests on its error on these.
HELD_OUT: dict[str, Callable[[Path], Problem]] = {
    "two-hands": two_hands,
    "traffic": traffic,
    "panda-mixed": lambda data: mixed(panda(data), seed=7),
    "jaco-full": lambda _: jaco("jaco-full"),
}
PROBLEMS = TUNING | HELD_OUT
IN_A_STUDY: dict[str, Callable[[Path], Problem]] = {
    "jaco-study in a study": lambda _: in_a_study(load_pool("jaco-study")),
    "jaco-full in a study": lambda _: in_a_study(load_pool("jaco-full")),
    "jaco-joints in a study": jaco_joints_in_a_study,
}
