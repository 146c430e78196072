"""Pools of movements with named points, for people who judge by what they see. Metres, seconds, z up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from learning.worlds.jaco import load_pool
from tests.benchmarks.learner.problems import smooth_paths, still

POOL_SIZE = 3000


@dataclass(frozen=True)
class Movements:
    trajectories: np.ndarray  # (n, steps, channels)
    points: dict[str, list[int]]  # the traced point first
    times: np.ndarray | None = None  # (n, steps)

    def path(self, name: str) -> np.ndarray:
        """(n, steps, 3) positions of a point."""
        return self.trajectories[..., self.points[name]].astype(np.float64)


def jaco(_data: Path) -> Movements:
    points = {"hand": [88, 89, 90], "elbow": [79, 80, 81], "human": [91, 92, 93], "laptop": [94, 95, 96]}
    return Movements(load_pool("jaco-full").trajectories[:POOL_SIZE], points)


def panda(data: Path) -> Movements:
    states = np.load(data / "panda-pool" / "filtered_trajs.npy")
    return Movements(states, {"hand": [0, 1, 2], "human": [14, 15, 16], "laptop": [17, 18, 19]})


def flights(_data: Path) -> Movements:
    """A drone passes a mast. Flights differ in duration, surge once, may hover once, and may wobble."""
    rng, steps = np.random.default_rng(21), 40
    phase = np.linspace(0, 1, steps)

    def drawn(low, high):
        return rng.uniform(low, high, (POOL_SIZE, 1))

    surge = 1 + drawn(0.5, 3) * np.exp(-(((phase - drawn(0.1, 0.9)) / 0.15) ** 2))
    hovering = np.abs(phase - drawn(0.25, 0.75)) < drawn(-0.1, 0.15)
    covered = np.cumsum(surge * np.where(hovering, 0.02, 1), axis=1)
    covered = (covered - covered[:, :1]) / (covered[:, -1:] - covered[:, :1])
    routes = smooth_paths(rng, POOL_SIZE, 400, 3, bend=0.5) * [1, 1, 0.5] + [0, 0, 1.5]
    body = np.take_along_axis(routes, np.rint(399 * covered).astype(int)[..., None], axis=1)
    body[..., 2] += drawn(-0.03, 0.04).clip(min=0) * np.sin(2 * np.pi * drawn(3, 6) * covered)
    mast = still(rng.uniform([-0.6, -0.6, 1], [0.6, 0.6, 2], (POOL_SIZE, 3)), steps)
    states = np.concatenate([smooth_paths(rng, POOL_SIZE, steps, 3), body, mast], axis=2)
    return Movements(states, {"drone": [3, 4, 5], "mast": [6, 7, 8]}, drawn(3, 8) * phase)


def strokes(_data: Path) -> Movements:
    """A pen draws hooks, waves and loops on a table."""
    rng, steps = np.random.default_rng(22), 30
    phase = np.linspace(0, 1, steps)
    first, curl, wave, ripple = rng.normal(0, [[[0.8]], [[3.0]], [[1.0]], [[0.5]]], (4, POOL_SIZE, 1))
    heading = first + curl * (phase - 0.5) + wave * np.cos(2 * np.pi * phase)
    heading += ripple * np.sin(5 * np.pi * phase)
    strides = rng.uniform(0.5, 1.5, (POOL_SIZE, 1)) * np.exp(1j * heading) / steps
    tip = np.cumsum(strides, axis=1) + rng.normal(0, 0.15, (POOL_SIZE, 2)) @ [[1], [1j]]
    return Movements(np.stack([tip.real, tip.imag, np.zeros(tip.shape)], axis=2), {"pen": [0, 1, 2]})


def walkers(_data: Path) -> Movements:
    """A stick figure walks along x, with its own cadence, stride, stoop, bounce and swing of each arm."""
    rng, count, steps = np.random.default_rng(23), 400, 60
    times = np.tile(np.linspace(0, 3, steps), (count, 1))
    low, high = [0.6, 0.15, 0, 0, 0.05, 0.05, 0.2, 0, 0], [1.4, 0.4, 0.5, 0.05, 0.7, 0.7, 0.45, 1.5, 6.3]
    cadence, stride, stoop, bounce, left, right, width, lag, start = rng.uniform(low, high, (count, 9)).T[
        ..., None
    ]
    beat = 2 * np.pi * cadence * times + start

    def offset(x, y, z):
        return np.stack(np.broadcast_arrays(x, y, z, times)[:3], axis=2)

    hips = offset(2 * stride * cadence * times, 0.02 * np.sin(beat), 1 + bounce * np.cos(2 * beat))
    spine = offset(np.sin(stoop), 0, np.cos(stoop))
    parts = {"head": hips + 0.7 * spine, "hips": hips}
    for name, side, swing in (("left", 1, left), ("right", -1, right)):
        angle = -side * swing * np.sin(beat - lag)
        arm = offset(0.6 * np.sin(angle), side * width, -0.6 * np.cos(angle))
        parts[f"{name} hand"] = hips + 0.5 * spine + arm
        lift = 0.1 * np.maximum(side * np.cos(beat), 0)
        parts[f"{name} foot"] = hips * [1, 0, 0] + offset(side * stride * np.sin(beat), side * 0.1, lift)
    names = ["right hand", *(name for name in parts if name != "right hand")]
    points = {name: [3 * index, 3 * index + 1, 3 * index + 2] for index, name in enumerate(names)}
    return Movements(np.concatenate([parts[name] for name in names], axis=2), points, times)


def errands(_data: Path) -> Movements:
    """A wheeled robot crosses a hall to a door while a pedestrian walks across. It may slow down or stop."""
    rng, steps = np.random.default_rng(24), 36
    phase = np.linspace(0, 1, steps)

    def drawn(low, high):
        return rng.uniform(low, high, (POOL_SIZE, 1))

    pace = 1 - drawn(0, 1.3).clip(max=0.98) * np.exp(-(((phase - drawn(0.15, 0.85)) / drawn(0.05, 0.3)) ** 2))
    covered = np.cumsum(pace, axis=1) - pace[:, :1]
    covered /= covered[:, -1:]
    start, door, floor = drawn(-2, 2), drawn(-2, 2), np.zeros((POOL_SIZE, steps))
    swerve = sum(drawn(-2, 2) / k * np.sin(k * np.pi * covered) for k in (1, 2, 3))
    robot = [10 * covered, start + (door - start) * covered + swerve, floor]
    walk = np.sign(drawn(-1, 1)) * drawn(3, 8) * (phase - drawn(0.3, 0.7))
    pedestrian = [drawn(3, 7) + drawn(-1, 1) * phase, walk, floor]
    states = np.stack([*robot, *pedestrian, floor + 10, floor + door, floor], axis=2)
    points = {"robot": [0, 1, 2], "pedestrian": [3, 4, 5], "door": [6, 7, 8]}
    return Movements(states, points, drawn(8, 16) * phase)


def gestures(_data: Path) -> Movements:
    """A standing figure raises an arm, waves it a few times, and lowers it, while it leans and nods."""
    rng, count, steps = np.random.default_rng(25), 400, 60
    phase = np.linspace(0, 1, steps)

    def drawn(low, high):
        return rng.uniform(low, high, (count, 1))

    def limb(size, lift, turn):
        lift, turn, _ = np.broadcast_arrays(lift, turn, phase)
        return size * np.stack([np.sin(lift) * np.cos(turn), np.sin(lift) * np.sin(turn), -np.cos(lift)], 2)

    raised = np.minimum(phase / drawn(0.1, 0.45), (1 - phase) / drawn(0.1, 0.45)).clip(max=1)
    wave = (
        raised * drawn(0.05, 0.6) * np.sin(2 * np.pi * drawn(1.5, 5) * phase) * np.exp(-drawn(0, 2) * phase)
    )
    hips = np.tile([0.0, 0, 1], (count, steps, 1))
    hips[..., 1] += drawn(0, 0.06) * np.sin(2 * np.pi * drawn(0.5, 2) * phase)
    neck = hips - limb(0.5, drawn(-0.3, 0.15) * (0.5 + raised / 2), 0)
    head = neck - limb(0.2, drawn(-0.6, 0.2) + drawn(0, 0.25) * np.sin(4 * np.pi * phase), 0)
    shoulder, lift, turn = np.array([0, 0.2, 0]), raised * drawn(0.5, 2), drawn(-1.5, 0)
    elbow = neck - shoulder + limb(0.3, lift, turn)
    hand = elbow + limb(0.3, lift + raised * drawn(0.2, 1.3) + wave, turn)
    other = neck + shoulder + limb(0.55, raised * drawn(-0.5, 0.8).clip(min=0), drawn(0, 1.5))
    parts = {"hand": hand, "elbow": elbow, "other hand": other, "head": head, "neck": neck, "hips": hips}
    points = {name: [3 * index, 3 * index + 1, 3 * index + 2] for index, name in enumerate(parts)}
    return Movements(np.concatenate(list(parts.values()), axis=2), points, drawn(2, 5) * phase)
