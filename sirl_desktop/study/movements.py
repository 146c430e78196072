"""A movement that is not in the pool, as the store holds it: JSON with its `states` and `times`."""

import hashlib
import json

import numpy as np

from learning.worlds.pool import Trajectory


def movement_text(trajectory: Trajectory) -> str:
    """The states keep single precision, as the pool's do, and are in the order of its recorded channels."""
    states = [[float(str(value)) for value in row] for row in trajectory.states.astype(np.float32)]
    times = None if trajectory.times is None else trajectory.times.tolist()
    return json.dumps({"states": states, "times": times}, separators=(",", ":"))


def read_movement(text: str) -> Trajectory:
    stored = json.loads(text)
    times = None if stored["times"] is None else np.array(stored["times"], float)
    return Trajectory(np.array(stored["states"], np.float32), times)


def movement_name(text: str) -> str:
    """Names a movement in an export by its content, which says nothing of who made it."""
    return f"m{hashlib.sha256(text.encode()).hexdigest()[:12]}"
