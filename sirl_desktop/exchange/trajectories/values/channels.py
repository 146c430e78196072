"""The columns that have a role, as channels that play back smoothly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from learning.worlds.robots.anatomy import TURN, endless, into_limits
from learning.worlds.robots.loading import Robot
from sirl_desktop.exchange.tables.names import listed, stated_unit
from sirl_desktop.exchange.trajectories.columns.poses import PoseColumns
from sirl_desktop.exchange.trajectories.columns.roles import Roles
from sirl_desktop.exchange.trajectories.options import Doubt
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.values.units import Units


class Channel(NamedTuple):
    name: str
    unit: str
    values: Floats  # (rows,)


def position_names(owner: str) -> tuple[str, str, str]:
    return f"{owner}_x", f"{owner}_y", f"{owner}_z"


def quaternion_names(owner: str) -> tuple[str, str, str, str]:
    return f"{owner}_qx", f"{owner}_qy", f"{owner}_qz", f"{owner}_qw"


def channels(recording: Recording, roles: Roles, robot: Robot | None, units: Units) -> Iterator[Channel]:
    if robot:
        links = {roles.joints[link.joint]: link for link in robot.links if link.joint in roles.joints}
        for column, values in units.joints(links).items():
            link, sliding = links[column], links[column].motion == "prismatic"
            if not sliding:
                values = _unwrapped(values, recording.starts) if endless(link) else into_limits(link, values)
            yield Channel(str(link.joint), "m" if sliding else "rad", values)
    else:
        yield from (Channel(column, "rad", units.radians(column)) for column in roles.joints)
    for owner, pose in roles.poses.items():
        for name, column in zip(position_names(owner), pose.position, strict=True):
            yield Channel(name, "m", units.metres(column))
        if pose.rotation:
            turns = _continuous(_quaternions(recording, owner, pose, units), recording.starts)
            yield from (
                Channel(name, "", values)
                for name, values in zip(quaternion_names(owner), turns.T, strict=True)
            )
    yield from (
        Channel(column, stated_unit(column) or "", recording.values(column)) for column in roles.others
    )


def _running_total(changes: Floats | Ints, starts: Ints) -> Floats:
    """(rows,) sums of (rows - 1,) changes between rows, beginning anew with each trajectory."""
    total = np.append(0.0, np.cumsum(changes))
    return np.asarray(total - np.repeat(total[starts[:-1]], np.diff(starts)))


def _unwrapped(angles: Floats, starts: Ints) -> Floats:
    """Each trajectory starts within half a turn of zero, and then takes the short way at every step."""
    turns = np.repeat(np.round(angles[starts[:-1]] / TURN), np.diff(starts))
    return np.asarray(angles - TURN * (turns + _running_total(np.round(np.diff(angles) / TURN), starts)))


def _continuous(quaternions: Floats, starts: Ints) -> Floats:
    """q and -q are one orientation, but a line between them passes through zero."""
    flips = ((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0).astype(np.int64)
    return np.asarray(quaternions * (1 - 2 * (_running_total(flips, starts) % 2))[:, None])


def _quaternions(recording: Recording, owner: str, pose: PoseColumns, units: Units) -> Floats:
    """(rows, 4) of unit length, as x, y, z, w."""
    if len(pose.rotation) == 3:
        if not (convention := pose.convention or units.said("rotation")):
            raise Doubt(
                f"Are {listed(pose.rotation)} roll, pitch and yaw, or a rotation vector?",
                "rotation",
                "rpy or rotvec",
            )
        angles = np.column_stack([units.radians(column) for column in pose.rotation])
        turns = Rotation.from_euler("xyz", angles) if convention == "rpy" else Rotation.from_rotvec(angles)
        return np.asarray(turns.as_quat())
    values = np.column_stack([recording.values(column) for column in pose.rotation])
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    if (wrong := np.abs(lengths[:, 0] - 1) > 0.05).any():
        raise SirlError(
            f"{recording.place(int(wrong.argmax()))}: the columns {listed(pose.rotation)} have length "
            f"{lengths[wrong.argmax(), 0]:.3g}, so they are not a quaternion of the {owner}. Are they joints?"
        )
    if not (order := pose.convention or units.said("quaternion_order")):
        raise Doubt(
            f"Is w the first or the last of the {owner}'s quaternion, {listed(pose.rotation)}?",
            "quaternion_order",
            "wxyz or xyzw",
        )
    return np.asarray(values[:, [order.index(axis) for axis in "xyzw"]] / lengths)
