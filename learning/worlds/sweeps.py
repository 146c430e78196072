"""Which states of a joint path to check for contact, so that none can be missed between waypoints."""

from collections.abc import Mapping

import numpy as np

from learning.arrays import Floats
from learning.worlds.kinematics import Frames


def swept_states(
    path: Floats, frames: Mapping[str, Frames], radii: Mapping[str, float], clearance: float
) -> Floats:
    """The waypoints of a (waypoints, joints) path and states between them, in order.

    No point of the arm moves more than twice `clearance` from one to the next. So if each state is at
    least `clearance` from an object, the whole movement misses it. `frames` has the links' poses at the
    waypoints, and `radii` how far each link that counts reaches from its origin, in metres.
    """
    travel = np.max([_travel(frames[link], radius) for link, radius in radii.items()], axis=0)
    parts = (travel / (2 * clearance)).astype(int) + 1
    step = np.repeat(np.arange(len(parts)), parts)
    share = (np.arange(len(step)) - np.repeat(parts.cumsum() - parts, parts)) / parts[step]
    return np.vstack([path[step] + share[:, None] * (path[step + 1] - path[step]), path[-1]])


def _travel(frame: Frames, radius: float) -> Floats:
    """(waypoints - 1,) metres that a point within `radius` of the frame's origin moves at most."""
    shift = np.linalg.norm(np.diff(frame.position, axis=0), axis=1)
    # The norm of the change in a rotation matrix, over √2, is the chord that a unit radius sweeps.
    turn = np.linalg.norm(np.diff(frame.rotation, axis=0), axis=(1, 2)) / np.sqrt(2)
    return np.asarray(shift + radius * turn)
