"""Which parts of a robot are its arm and its hand."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from learning.arrays import Floats
from learning.worlds.scene import Link

_FINGER = re.compile(r"finger|gripper|jaw|knuckle|thumb", re.IGNORECASE)
_FINGER_LINK = re.compile(r"finger|knuckle|thumb", re.IGNORECASE)  # a wrist may carry a link named gripper
_TOOL = re.compile(r"tcp|tool|grasp|grip|end_?eff|(?<![a-z])eef?(?![a-z])", re.IGNORECASE)
TURN = 2 * np.pi


def moving(links: Sequence[Link]) -> list[Link]:
    return [link for link in links if link.motion != "fixed"]


def arm(links: Sequence[Link]) -> list[Link]:
    """The links whose joints move by themselves and are no part of a gripper."""
    driven = [link for link in moving(links) if not link.mimic]
    return [
        each for each in driven if not (_FINGER.search(str(each.joint)) or _FINGER_LINK.search(each.name))
    ] or driven


def lineage(links: Sequence[Link], name: str) -> list[str]:
    """From this link to the root."""
    parents, line = {link.name: link.parent for link in links}, [name]
    while parent := parents[line[-1]]:
        line.append(parent)
    return line


def wrists(links: Sequence[Link], joints: Collection[str]) -> list[str]:
    """The links that most of these arm joints move. There are several where a robot has several arms."""
    driven = [link.name for link in arm(links) if link.joint in joints]
    depths = {name: len(set(lineage(links, name)) & set(driven)) for name in driven}
    return [name for name in driven if depths[name] == max(depths.values())]


def hands(links: Sequence[Link], wrist: str) -> list[str]:
    """The links that could be the hand beyond `wrist`, the likeliest first."""
    steady, beyond = {link.name for link in arm(links)}, {wrist: 0}
    for link in links:
        if link.parent in beyond and (link.motion == "fixed" or link.name in steady):
            beyond[link.name] = beyond[link.parent] + 1
    return sorted(beyond, key=lambda name: (not _TOOL.search(name), "cam" in name.lower(), -beyond[name]))


def endless(link: Link) -> bool:
    """Whether its joint can reach one pose at two angles."""
    return link.motion != "prismatic" and (link.limits is None or np.ptp(link.limits) > TURN + 0.01)


def into_limits(link: Link, angles: Floats) -> Floats:
    """Angles in rad, moved by whole turns where that brings them within the joint's limits."""
    if link.limits is None:
        return angles
    middle = np.mean(link.limits)
    nearest = angles - TURN * np.round((angles - middle) / TURN)
    return np.where((excess(link, angles) > 0.5) | (excess(link, nearest) == 0), nearest, angles)


def excess(link: Link, values: Floats) -> Floats:
    """How far each value lies beyond the joint's limits."""
    return np.abs(values - np.clip(values, *(link.limits or (-np.inf, np.inf))))
