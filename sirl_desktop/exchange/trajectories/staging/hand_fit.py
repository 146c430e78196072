"""Where on the robot the recorded hand is, and where the robot stands in the recording's frame."""

from itertools import product
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.worlds.kinematics import Frames, rotation_of
from learning.worlds.scene import Pose

_EXACT = 0.001  # m
_LOOSEST_FIT, _LONGEST_TOOL = 0.02, 0.5  # m; real logs of joints and hand lag each other by millimetres


class HandFit(NamedTuple):
    link: str
    tool: Floats  # (3,) m from the link's origin, in its frame
    base: Floats  # (3,) m by which the robot is moved, in the world frame
    yaw: float  # rad by which it is turned first
    errors: Floats  # (n,) m that remain

    @property
    def typical(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def plausible(self) -> bool:
        return self.typical <= _LOOSEST_FIT and bool(np.linalg.norm(self.tool) <= _LONGEST_TOOL)


def fit_hand(frames: dict[str, Frames], recorded: Floats, base_is_known: bool, yaw: float) -> HandFit:
    """The simplest account of (n, 3) recorded positions that is about as good as the best.

    A link as it is comes first, then a tool on it, then a moved base, then both.
    """
    turn, fits = rotation_of(Pose(rpy=(0, 0, yaw))), []
    for moved, tool, (link, frame) in product((0,) if base_is_known else (0, 1), (0, 1), frames.items()):
        # recorded = position + rotation @ tool + base, which is linear in both unknowns.
        terms = np.concatenate(
            [turn @ frame.rotation * tool, np.tile(np.eye(3) * moved, (len(recorded), 1, 1))], axis=2
        )
        missing = recorded - frame.position @ turn.T
        found = np.linalg.lstsq(terms.reshape(-1, 6), missing.ravel(), rcond=1e-3)[0]
        fits.append(HandFit(link, found[:3], found[3:], yaw, np.linalg.norm(terms @ found - missing, axis=1)))
    best = min(fit.typical for fit in fits)
    return next(fit for fit in fits if fit.typical <= max(_EXACT / 2, 1.5 * best))
