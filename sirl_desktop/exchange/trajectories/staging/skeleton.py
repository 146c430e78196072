"""The bones of a stick figure: as the researcher lists them, or found from how its markers move."""

import re
from itertools import pairwise

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.scene import Bone
from sirl_desktop.exchange.tables.names import folded, listed

_TRUNK = re.compile(r"(?!.*(left|right|(^|_)[lr]_))(.*_)?(hips?|pelvis|root|sacrum|sacr)")
_ARM = re.compile(r"shoulder|arm|elbow|wrist|hand")
_SAMPLES = 300
_SHOULDERS = 0.75  # of the way from the hips to the head
_LENGTH_COST = 0.1  # a metre of length counts as much as this many metres of stretching
_MOST_STRETCH = 0.25  # of its length; markers that keep their distance less well belong to separate bodies


def trunk(places: dict[str, Floats]) -> str:
    """The marker that is named as the hips, or else the one nearest the middle. Each has (n, 3) positions."""
    middle = np.mean(list(places.values()), axis=0)
    return min(places, key=lambda name: (not _TRUNK.fullmatch(name), np.linalg.norm(places[name] - middle)))


def bones_of(places: dict[str, Floats], typed: str) -> tuple[Bone, ...]:
    """`typed` lists chains such as `hips+knee+foot`, with commas between. If empty, they are found."""
    if not typed:
        return _found({name: each[:: max(1, len(each) // _SAMPLES)] for name, each in places.items()})
    if typed.lower() == "none":
        return ()
    chains = [[folded(name).replace(":", "_") for name in chain.split("+")] for chain in typed.split(",")]
    if any(len(chain) < 2 or not set(chain) <= places.keys() for chain in chains):
        raise SirlError(
            f"Give bones as chains of markers, as in A+B+C,A+D. The markers are {listed(places)}."
        )
    return tuple(
        Bone(point=end, between=(start, start)) for chain in chains for start, end in pairwise(chain)
    )


def _found(places: dict[str, Floats]) -> tuple[Bone, ...]:
    """Grows a tree from the trunk, always by the shortest and steadiest bone (Prim's method)."""
    newest, bones = trunk(places), []
    offers: dict[str, tuple[float, str]] = {name: (np.inf, "") for name in places if name != newest}
    while offers:
        for name, (cheapest, _) in offers.items():
            if name.endswith("head") and _ARM.search(newest) and "shoulder" not in newest:
                continue
            lengths = np.linalg.norm(places[name] - places[newest], axis=1)
            cost = lengths.std() + _LENGTH_COST * lengths.mean()
            if cost < cheapest and lengths.std() <= _MOST_STRETCH * lengths.mean():
                offers[name] = cost, newest
        newest = min(offers, key=lambda each: offers[each][0])
        if start := offers.pop(newest)[1]:
            bones.append(Bone(point=newest, between=(start, start)))
    return _with_shoulders(bones)


def _with_shoulders(bones: list[Bone]) -> tuple[Bone, ...]:
    """Where one bone runs from the hips to the head, arms join it at the height of the shoulders."""
    spine = next(
        (each for each in bones if each.point.endswith("head") and _TRUNK.fullmatch(each.between[0])), None
    )
    if spine is None:
        return tuple(bones)
    ends = spine.between[0], spine.point
    return tuple(
        Bone(point=bone.point, between=ends, share=_SHOULDERS)
        if _ARM.search(bone.point) and bone.between[0] in ends
        else bone
        for bone in bones
    )
