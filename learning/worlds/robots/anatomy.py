"""Which parts of a robot are its arms, its hands and its base."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from learning.arrays import Floats
from learning.worlds.scene import Link

_FINGER = re.compile(r"finger|gripper|jaw|knuckle|thumb", re.IGNORECASE)
_FINGER_LINK = re.compile(r"finger|knuckle|thumb", re.IGNORECASE)  # a wrist may carry a link named gripper
_TOOL = re.compile(r"tcp|tool|grasp|grip|end_?eff|(?<![a-z])eef?(?![a-z])", re.IGNORECASE)
_WHEEL = re.compile(r"wheel|caster|rotor|propeller|steer", re.IGNORECASE)
_LEG = re.compile(r"hip|knee|ankle|thigh|calf|shank|foot|(?<![a-z])leg|_[hk]fe$", re.IGNORECASE)
_LONGEST_RAIL = 4.0  # m; two slides that both go further are a mobile base, not a gantry
TURN = 2 * np.pi


def moving(links: Sequence[Link]) -> list[Link]:
    return [link for link in links if link.motion not in ("fixed", "floating")]


def arm(links: Sequence[Link]) -> list[Link]:
    """The links whose joints move by themselves and are no part of a gripper or a wheel."""
    driven = [link for link in moving(links) if not link.mimic and not _WHEEL.search(str(link.joint))]
    return [
        each for each in driven if not (_FINGER.search(str(each.joint)) or _FINGER_LINK.search(each.name))
    ] or driven


def lineage(links: Sequence[Link], name: str) -> list[str]:
    """The names of this link and its ancestors, up to the root."""
    parents, line = {link.name: link.parent for link in links}, [name]
    while parent := parents[line[-1]]:
        line.append(parent)
    return line


def wrists(links: Sequence[Link], joints: Collection[str]) -> list[str]:
    """The links that most of these arm joints move. There are several where a robot has several arms."""
    driven = [link.name for link in arm(links) if link.joint in joints]
    depths = {name: len(set(lineage(links, name)) & set(driven)) for name in driven}
    return [name for name in driven if depths[name] == max(depths.values())]


def limb_ends(links: Sequence[Link], joints: Collection[str]) -> list[str]:
    """The last link that these arm joints move, on each limb."""
    driven = [link.name for link in arm(links) if link.joint in joints]
    inner = {ancestor for name in driven for ancestor in lineage(links, name)[1:]}
    return [name for name in driven if name not in inner]


def has_legs(links: Sequence[Link]) -> bool:
    return sum(bool(_LEG.search(str(link.joint))) for link in moving(links)) >= 4


def floating_base(links: Sequence[Link]) -> Link | None:
    """The link that a floating joint sets free from the world."""
    first = next((link for link in links if link.motion != "fixed"), None)
    return first if first and first.motion == "floating" else None


def base_joints(links: Sequence[Link]) -> list[Link]:
    """The links by which a model moves its own base: two long slides, and any joints at their place."""
    chain = moving(links)
    rails = [each for each in chain[:2] if each.motion == "prismatic"]
    if len(rails) < 2 or any(each.limits and np.ptp(each.limits) < _LONGEST_RAIL for each in rails):
        return []
    for link in chain[2:6]:
        if link.parent != rails[-1].name or any(link.origin.xyz) or (len(rails) > 2 and rails[-1].shapes):
            break
        rails.append(link)
    return rails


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


def excess(link: Link, values: Floats) -> Floats:
    """How far each value lies beyond the joint's limits."""
    return np.abs(values - np.clip(values, *(link.limits or (-np.inf, np.inf))))
