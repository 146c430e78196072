"""Recorded poses in the scene's frame: metres, with z up, and orientations as quaternions."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from learning.arrays import Floats
from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.columns.pose_names import PoseColumns
from sirl_desktop.exchange.trajectories.columns.poses import is_figure
from sirl_desktop.exchange.trajectories.columns.roles import Roles
from sirl_desktop.exchange.trajectories.options import Doubt
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.values.units import Units

_ROLL_DEGREES = {"z": 0, "y": 90, "-y": -90, "-z": 180}  # the turn about x that brings each axis up
_FIGURE = 5  # markers, at least
_FAR = 1000.0  # m; beyond this, the single precision of a stored pool would blur a path


class Poses(NamedTuple):
    positions: Floats  # (rows, 3), m
    quaternions: Floats | None  # (rows, 4), as x, y, z, w


def scene_poses(recording: Recording, roles: Roles, units: Units, notes: list[str]) -> dict[str, Poses]:
    """The poses of the base, the hands, the markers and the objects, by name."""
    up = units.said("up") or "z"
    to_scene = Rotation.from_euler("x", _ROLL_DEGREES[up], degrees=True)
    vertical = to_scene.as_matrix().round()[2]  # in the files' frame
    poses = {}
    if len(roles.markers) >= _FIGURE and is_figure(recording.columns):
        firsts = [
            [recording.values(each)[0] for each in pose.position[:2] + pose.position[-1:]]
            for pose in roles.markers.values()
        ]
        units.life_size = bool(0.5 < np.ptp(firsts, axis=0).max() < 3)
    for owner, pose in roles.poses.items():
        positions = np.zeros((recording.starts[-1], 3))
        axes = [axis for axis in range(3) if len(pose.position) == 3 or not vertical[axis]]
        for axis, column in zip(axes, pose.position, strict=True):
            positions[:, axis] = units.metres(column)
        turns = _orientations(recording, owner, pose, units, vertical) if pose.rotation else None
        if turns is not None and up != "z":
            turns = to_scene * turns
            # A base or an object is modelled with z up. Its own frame in the files may have another axis up.
            remodelled = turns * to_scene.inv()
            if (owner not in roles.hands or len(pose.rotation) == 1) and _upright(remodelled) > _upright(
                turns
            ):
                turns = remodelled
        poses[owner] = Poses(
            positions @ to_scene.as_matrix().round().T, None if turns is None else turns.as_quat()
        )
    if up != "z" and poses:
        notes.append(f"The files' {up} axis is taken to be up.")
    if not units.options.up and (free := roles.free_points):
        _require_upright([poses[name].positions for name in free], up, "up" in recording.known)
    if poses and units.origin is None:
        middle = next(iter(poses.values())).positions.mean(axis=0).round()
        units.origin = middle if np.abs(middle).max() > _FAR else np.zeros(3)
        if units.origin.any():
            notes.append(f"Positions are counted from {listed(f'{each:.0f}' for each in middle)} m.")
    if units.origin is not None:
        for each in poses.values():
            each.positions[:] -= units.origin
    return poses


def _upright(turns: Rotation) -> float:
    return float(turns.apply([0, 0, 1])[:, 2].mean())


def _require_upright(points: list[Floats], up: str, is_usual: bool) -> None:
    """Asks where (rows, 3) positions look as if another axis were up. A format's own is trusted more."""
    sample = np.stack([each[:: max(1, len(each) // 5000)] for each in points])
    level, meant = ("y", "z") if up[-1] == "z" else ("z", "y")
    body, spread = np.ptp(sample, axis=0).mean(axis=0), sample[0].std(axis=0)
    low, climb = sample[0].min(axis=0), np.ptp(sample[0, :, 2])
    if len(points) >= _FIGURE and body.max() > 0.8:
        odd = body[1] > max(body[0], 1.5 * body[2])
        finding = f"The figure measures {body[1]:.1f} m along {level} and only {body[2]:.1f} m along {meant}."
    else:
        climbs = climb > (2.5 if is_usual else 1.0) and spread[2] > 3 * spread[1]
        buried = not is_usual and low[1] > 0.3 and low[2] < -0.1 and 2 * spread[1] < min(spread[0], spread[2])
        odd = climbs or buried
        finding = f"The paths keep nearly level in {level}, and cover {climb:.1f} m in {meant}."
    if odd:
        raise Doubt(f"{finding} Which axis is up?", "up", "y, -y, z or -z")


def _orientations(
    recording: Recording, owner: str, pose: PoseColumns, units: Units, vertical: Floats
) -> Rotation:
    """In the files' frame. A single angle turns about whichever axis is the vertical one."""
    if len(pose.rotation) == 1:
        return Rotation.from_rotvec(units.radians(pose.rotation[0])[:, None] * np.abs(vertical))
    if len(pose.rotation) == 3:
        if not (convention := pose.convention or units.said("rotation")):
            raise Doubt(
                f"Are {listed(pose.rotation)} roll, pitch and yaw, a rotation vector (helical angles), or "
                "Euler angles about the moving x, y and z?",
                "rotation",
                "rpy, rotvec or euler",
            )
        angles = np.column_stack([units.radians(column) for column in pose.rotation])
        if convention == "rotvec":
            return Rotation.from_rotvec(angles)
        return Rotation.from_euler("xyz" if convention == "rpy" else "XYZ", angles)
    values = np.column_stack([recording.values(column) for column in pose.rotation])
    lengths = np.linalg.norm(values, axis=1)
    if (wrong := np.abs(lengths - 1) > 0.05).any():
        raise SirlError(
            f"{recording.place(int(wrong.argmax()))}: the columns {listed(pose.rotation)} have length "
            f"{lengths[wrong.argmax()]:.3g}, so they are not a quaternion of the {owner}. Are they joints?"
        )
    if not (order := pose.convention or units.said("quaternion_order")):
        raise Doubt(
            f"Is w the first or the last of the {owner}'s quaternion, {listed(pose.rotation)}?",
            "quaternion_order",
            "wxyz or xyzw",
        )
    return Rotation.from_quat(values, scalar_first=order == "wxyz")
