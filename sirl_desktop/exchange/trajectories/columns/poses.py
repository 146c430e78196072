"""Which columns are the x, y and z of a position, and which its orientation."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import bare, listed
from sirl_desktop.exchange.trajectories.columns.choosing import any_columns, choose, described
from sirl_desktop.exchange.trajectories.options import Doubt

_AXES = (
    re.compile(r"(.*?)(roll|pitch|yaw)()"),
    re.compile(r"((?:.*[_./])?)([xyzw])((?:[_./].*)?)"),
    re.compile(r"(.*)([xyzw])()"),
)
_TURNING = re.compile(r"(^|[_./])(r|rot|rotation|ori|orientation|euler|rotvec)[_./]?$")
_HAND_WORDS = {"hand", "ee", "eef", "tcp", "tool", "gripper", "end", "effector"}
_PLAIN_WORDS = {"", "p", "q", "pos", "position", "pose", "quat", "quaternion", "orientation", "ori", "rot"}
_XYZ, _XYZW, _RPY = list("xyz"), list("xyzw"), ["roll", "pitch", "yaw"]


class PoseColumns(NamedTuple):
    position: list[str]  # x, y, z
    rotation: list[str]  # none, three or four
    convention: str = ""  # xyzw or rpy, where the names say which is which

    @property
    def columns(self) -> list[str]:
        return self.position + self.rotation


def pose_columns(owner: str, typed: str, names: Collection[str]) -> PoseColumns:
    columns, ordered = choose(typed, names)
    if len(columns) not in (3, 6, 7):
        raise SirlError(
            f"The {owner} needs 3 columns for a position, 7 with a quaternion or 6 with three angles. "
            f"{typed} names {len(columns)}: {listed(columns)}."
        )
    positions, rotations = _families(columns)
    if len(positions) == 1:
        rest = [column for column in columns if column not in positions[0]]
        return PoseColumns(positions[0], *(rotations[0] if rotations else (rest,)))
    if positions or not ordered:
        raise SirlError(
            f"The names {listed(columns)} do not show which are the {owner}'s x, y and z. "
            "List its position and then its orientation, one column at a time."
        )
    return PoseColumns(columns[:3], *(rotations[0] if rotations else (columns[3:],)))


def evident_hand(names: Collection[str]) -> PoseColumns:
    """For files that hold one position, named as a hand's or as nothing else."""
    positions, rotations = _families(names)

    def of_hand(columns: list[str]) -> bool:
        words = set(re.split(r"[_./]", _parts(columns[0])[0]))
        return words <= _HAND_WORDS | _PLAIN_WORDS

    if len(positions) == 1 and of_hand(positions[0]) and len(rotations) < 2:
        return PoseColumns(positions[0], *next((each for each in rotations if of_hand(each[0])), ([], "")))
    example = ",".join(positions[0]) if positions else any_columns(names)
    raise Doubt(
        f"What do the columns hold? They are {described(names)}. If they are joints, choose the robot, by "
        "name or as a URDF file (--robot). Otherwise, which are the hand's position, and its orientation "
        "if any?",
        "hand",
        example,
    )


def _parts(column: str) -> tuple[str, str]:
    """Its name without the axis, and the axis."""
    found = next(filter(None, (form.fullmatch(bare(column)) for form in _AXES)), None)
    return (found[1] + found[3], found[2]) if found else (column, "")


def _families(columns: Collection[str]) -> tuple[list[list[str]], list[tuple[list[str], str]]]:
    """Columns whose names differ only in an axis: positions, and orientations with their convention."""
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        stem, axis = _parts(column)
        stems[stem][axis] = column
    positions, rotations = [], []
    for stem, axes in stems.items():
        if axes.keys() >= set(_RPY):
            rotations.append(([axes[axis] for axis in _RPY], "rpy"))
        if axes.keys() >= set(_XYZW):
            rotations.append(([axes[axis] for axis in _XYZW], "xyzw"))
        elif axes.keys() >= set(_XYZ) and _TURNING.search(stem):
            rotations.append(([axes[axis] for axis in _XYZ], ""))
        elif axes.keys() >= set(_XYZ):
            positions.append([axes[axis] for axis in _XYZ])
    return positions, rotations
