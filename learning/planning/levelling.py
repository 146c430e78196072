"""Keeping what the hand holds upright. Mixing two level movements in the joints would tilt it."""

import numpy as np

from learning.arrays import Floats
from learning.worlds.generating.arm import Arm
from learning.worlds.measures import tilts
from learning.worlds.robots.anatomy import lineage
from learning.worlds.scene import Vector
from learning.worlds.solids.meshes import unit

_ROUNDS, _DAMPING = 2, 0.03  # the damping is in m per rad
_LEVER = 0.3  # m; how much a radian of tilt counts against moving the hand
_CLOSE_ENOUGH = np.radians(0.5)


def peak_tilts(arm: Arm, upright_axis: Vector, angles: Floats) -> Floats:
    """(n,) rad: the greatest tilt of the hand on each of (n, steps, joints) paths."""
    hand = arm.frames(angles.reshape(-1, angles.shape[2]).astype(np.float32))[arm.tip]
    return np.asarray(tilts(hand, upright_axis).reshape(angles.shape[:2]).max(axis=1))


def levelled(arm: Arm, upright_axis: Vector, angles: Floats, most: float) -> Floats:
    """(n, steps, joints) with the hand turned back in its place, wherever it tilts beyond `most` rad."""
    postures = angles.reshape(-1, angles.shape[2]).copy()
    rows = np.arange(len(postures))
    for _ in range(_ROUNDS):
        frames = arm.frames(postures[rows].astype(np.float32))
        excess = tilts(frames[arm.tip], upright_axis) - most
        tilted = excess > _CLOSE_ENOUGH
        rows, up = rows[tilted], frames[arm.tip].rotation[tilted] @ np.array(upright_axis)
        if not len(rows):
            break
        # How each joint moves the hand, and turns it other than about its upright axis: (k, joints, 6).
        slopes, carriers = np.zeros((len(rows), len(arm.joints), 6)), lineage(arm.body.links, arm.tip)
        for number, link in enumerate(arm.joints):
            axis = frames[link.name].rotation[tilted] @ unit(np.array(link.axis))
            if link.name in carriers and link.motion == "prismatic":
                slopes[:, number, :3] = axis
            elif link.name in carriers:
                slopes[:, number, :3] = np.cross(
                    axis, (frames[arm.tip].position - frames[link.name].position)[tilted]
                )
                slopes[:, number, 3:] = _LEVER * (axis - up * (axis * up).sum(axis=1, keepdims=True))
        about = np.cross(up, (0, 0, 1))
        turn = _LEVER * about * (excess[tilted] / np.linalg.norm(about, axis=1).clip(min=1e-9))[:, None]
        normal = slopes @ slopes.swapaxes(1, 2) + _DAMPING**2 * np.eye(len(arm.joints))
        postures[rows] += np.linalg.solve(normal, slopes[..., 3:] @ turn[..., None])[..., 0]
    return postures.reshape(angles.shape)
