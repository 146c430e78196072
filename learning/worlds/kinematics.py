"""Forward kinematics for many states at once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.worlds.scene import Body, Link, Pose


class Frames(NamedTuple):
    """Poses in the world frame."""

    rotation: Floats  # (n, 3, 3)
    position: Floats  # (n, 3), m


def rotation_of(pose: Pose) -> Floats:
    """The (3, 3) rotation matrix Rz(yaw) Ry(pitch) Rx(roll)."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(pose.rpy), np.sin(pose.rpy)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def link_frames(body: Body, channels: Mapping[str, Floats]) -> dict[str, Frames]:
    """The frame of each link, given (n,) values by channel name. An unbound joint stays at zero."""
    sample = next(iter(channels.values()))
    # States lie along the last axis while we work, so that every operation runs over long rows.
    work: dict[str | None, tuple[Floats, Floats]] = {None: _base_frame(body, channels, sample)}
    for link in body.links:
        parent_rotation, parent_position = work[link.parent]
        rotation = rotation_of(link.origin).T.astype(sample.dtype) @ parent_rotation
        position = parent_position + np.asarray(link.origin.xyz, sample.dtype) @ parent_rotation
        if (value := _joint_value(body, link, channels)) is not None:
            axis = (np.array(link.axis) / np.linalg.norm(link.axis)).astype(sample.dtype)
            if link.motion == "prismatic":
                position = position + (axis @ rotation) * value
            else:
                # Rodrigues' formula, applied on the right.
                along = np.outer(axis, axis) @ rotation
                across = np.cross(axis, np.eye(3, dtype=sample.dtype)) @ rotation
                rotation = along + (rotation - along) * np.cos(value) + across * np.sin(value)
        work[link.name] = rotation, position
    return {
        link.name: Frames(work[link.name][0].transpose(2, 0, 1), work[link.name][1].T) for link in body.links
    }


def _joint_value(body: Body, link: Link, channels: Mapping[str, Floats]) -> Floats | None:
    if link.joint in body.joint_channels:
        return channels[body.joint_channels[link.joint]]
    if link.mimic and link.mimic[0] in body.joint_channels:
        leader, factor, offset = link.mimic
        return channels[body.joint_channels[leader]] * factor + offset
    return None


def base_rotation(body: Body, channels: Mapping[str, Floats]) -> Floats:
    """The (n, 3, 3) rotations of the body's own frame in the world."""
    return _base_frame(body, channels, next(iter(channels.values())))[0].transpose(2, 0, 1)


def _base_frame(body: Body, channels: Mapping[str, Floats], sample: Floats) -> tuple[Floats, Floats]:
    """Rotation (3, 3, n) and position (3, n), in the precision of `sample`."""
    rotation = rotation_of(body.origin)[:, :, None]
    position = np.array(body.origin.xyz)[:, None]
    if body.position_channels:
        position = np.stack([channels[name] for name in body.position_channels])
    if body.quaternion_channels:
        # Imported here because SciPy doubles a window's start-up time and few scenes need it.
        from scipy.spatial.transform import Rotation

        quaternions = np.stack([channels[name] for name in body.quaternion_channels], axis=1)
        rotation = Rotation.from_quat(quaternions).as_matrix().transpose(1, 2, 0)
    return (
        np.broadcast_to(rotation, (3, 3, len(sample))).astype(sample.dtype, order="C"),
        np.broadcast_to(position, (3, len(sample))).astype(sample.dtype, order="C"),
    )
