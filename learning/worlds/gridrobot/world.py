"""Every trajectory of the world, and its true features."""

from itertools import combinations, product

import numpy as np

from learning.arrays import Floats
from learning.checks import look_up
from learning.worlds.gridrobot.layout import ANGLES, LAPTOP, OBSTACLES, SIZE, STEPS
from learning.worlds.gridrobot.models import build_scene
from learning.worlds.pool import Pool

POOLS = {
    "gridrobot": ("blue_distance", "green_distance", "laptop_distance", "tilt"),
    "gridrobot-simple": ("laptop_distance", "tilt"),  # Fig. 5.1
}


def shortest_paths() -> Floats:
    """(280, 9, 2) cells: the 70 shortest paths from each corner to the opposite one."""
    moves = np.arange(STEPS - 1)
    along_x = np.array([np.isin(moves, chosen) for chosen in combinations(moves, SIZE - 1)])
    upwards = np.pad(np.stack([along_x, ~along_x], axis=-1).cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    return np.concatenate([np.abs(upwards - corner) for corner in product((0.0, SIZE - 1.0), repeat=2)])


def load_pool(name: str) -> Pool:
    """1,960 trajectories of 9 steps of x, y and the mug's angle, which is 0 until the last step."""
    names = look_up(POOLS, name, "GridRobot pool")
    paths = shortest_paths().repeat(len(ANGLES), axis=0)
    angles = np.zeros((len(paths), STEPS, 1))
    angles[:, -1, 0] = np.resize(np.radians(ANGLES), len(paths))
    values = {"tilt": np.abs(angles[:, -1, 0])} | {
        f"{thing}_distance": np.linalg.norm(paths - cell, axis=-1).sum(axis=1)
        for thing, cell in {"laptop": LAPTOP, **OBSTACLES}.items()
    }
    # Rounded, so that mirror images tie exactly whatever the order of summing.
    sums = np.column_stack([values[each] for each in names]).round(10)
    scene, meshes = build_scene(obstacles="blue_distance" in names)
    return Pool(
        states=np.concatenate([paths, angles], axis=-1, dtype=np.float32).reshape(-1, 3),
        starts=np.arange(len(paths) + 1, dtype=np.int64) * STEPS,
        recorded_names=("x", "y", "angle"),
        recorded_units=("m", "m", "rad"),
        source_ids=tuple(f"{name}/{index}" for index in range(len(paths))),
        scene=scene,
        meshes=meshes,
        features=(sums - sums.min(axis=0)) / np.ptp(sums, axis=0),
        feature_names=names,
    )


def thesis_inputs(pool: Pool) -> tuple[Floats, list[str]]:
    """(n, 1, 19) and its channel names: x and y of each of the nine states, then the final angle."""
    states = pool.states.reshape(len(pool), STEPS, 3)
    inputs = np.column_stack([states[..., :2].reshape(len(pool), -1), states[:, -1, 2]])
    return inputs[:, None], [*(f"{axis}{step}" for step in range(STEPS) for axis in "xy"), "angle"]
