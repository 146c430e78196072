"""The columns that have a role, as channels that play back smoothly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.worlds.robots.anatomy import TURN, endless, excess
from learning.worlds.robots.loading import Robot
from learning.worlds.scene import Link
from sirl_desktop.exchange.tables.names import stated_unit
from sirl_desktop.exchange.trajectories.columns.roles import Roles
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.values.poses import scene_poses
from sirl_desktop.exchange.trajectories.values.units import SLACK, Units

_NOTED_RADIANS, _NOTED_METRES = np.radians(1), 0.005  # beyond a limit; less is noise


class Channel(NamedTuple):
    name: str
    unit: str
    values: Floats  # (rows,)


def position_names(owner: str) -> tuple[str, str, str]:
    return f"{owner}_x", f"{owner}_y", f"{owner}_z"


def quaternion_names(owner: str) -> tuple[str, str, str, str]:
    return f"{owner}_qx", f"{owner}_qy", f"{owner}_qz", f"{owner}_qw"


def positions_of(owner: str, channels: dict[str, Floats]) -> Floats:
    """The (n, 3) positions of a hand, marker or object."""
    return np.column_stack([channels[name] for name in position_names(owner)])


def channels(
    recording: Recording, roles: Roles, robot: Robot | None, units: Units, notes: list[str]
) -> Iterator[Channel]:
    if robot:
        links = {roles.joints[link.joint]: link for link in robot.links if link.joint in roles.joints}
        for column, values in units.joints(links, notes).items():
            link, sliding = links[column], links[column].motion == "prismatic"
            if not sliding:
                values = (
                    _unwrapped(values, recording.starts)
                    if endless(link)
                    else _into_limits(link, values, recording.starts)
                )
            _note_excess(link, values, recording, notes)
            yield Channel(str(link.joint), "m" if sliding else "rad", values)
    else:
        yield from (Channel(column, "rad", units.radians(column)) for column in roles.joints)
    for owner, (positions, quaternions) in scene_poses(recording, roles, units, notes).items():
        for name, values in zip(position_names(owner), positions.T, strict=True):
            yield Channel(name, "m", values)
        if quaternions is not None:
            turns = _continuous(quaternions, recording.starts)
            for name, values in zip(quaternion_names(owner), turns.T, strict=True):
                yield Channel(name, "", values)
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


def _into_limits(link: Link, angles: Floats, starts: Ints) -> Floats:
    """Moves angles by whole turns where that brings a whole trajectory within the joint's limits.

    A single step is never moved by itself, since that would invent a turn.
    """
    firsts, lengths, middle = starts[:-1], np.diff(starts), np.mean(link.limits or 0)
    best, least = angles, np.maximum.reduceat(excess(link, angles), firsts)
    for candidate in (angles, _unwrapped(angles, starts)):
        centres = (np.maximum.reduceat(candidate, firsts) + np.minimum.reduceat(candidate, firsts)) / 2
        moved = candidate - TURN * np.repeat(np.round((centres - middle) / TURN), lengths)
        beyond = np.maximum.reduceat(excess(link, moved), firsts)
        better = (beyond < least) & ((beyond <= SLACK) | (least - beyond > np.pi / 2))
        best, least = np.where(np.repeat(better, lengths), moved, best), np.where(better, beyond, least)
    return best


def _note_excess(link: Link, values: Floats, recording: Recording, notes: list[str]) -> None:
    beyond, sliding = excess(link, values), link.motion == "prismatic"
    if sliding or not endless(link):
        worst, outside = int(beyond.argmax()), beyond > (_NOTED_METRES if sliding else _NOTED_RADIANS)
        if outside.any():
            amount = f"{1000 * beyond[worst]:,.0f} mm" if sliding else f"{np.degrees(beyond[worst]):.0f}°"
            notes.append(
                f"Joint {link.joint} is outside its limits in {outside.sum():,} of {len(values):,} steps, "
                f"by up to {amount} ({recording.place(worst)}). Check the robot and the units."
            )


def _continuous(quaternions: Floats, starts: Ints) -> Floats:
    """Removes changes of sign. q and -q are one orientation, but a line between them passes through zero."""
    flips = ((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0).astype(np.int64)
    return np.asarray(quaternions * (1 - 2 * (_running_total(flips, starts) % 2))[:, None])
