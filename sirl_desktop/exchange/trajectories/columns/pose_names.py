"""What the names of columns say about poses: which belong together, to whom, and along which axis."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sirl_desktop.exchange.tables.names import bare, stated_unit, written_unit

_AXES = (
    re.compile(r"(.*?)(roll|pitch|yaw)()"),
    re.compile(r"((?:.*[_./])?)(theta|heading|psi|th)()"),
    re.compile(r"((?:.*[_./])?)([xyzw])((?:[_./\d].*)?)"),
    re.compile(r"(.*)([xyzw])()"),
)
_TURNING = re.compile(r"(^|[_./])(r|(rot|rotation|ori|orientation|euler|rotvec)[_./]?)$|^r_$")
_RATE_UNIT = re.compile(r".*(/|\^|per_|s_?[−⁻]?\d).*|n|nm|g|mps|kph|mph|rpm")
_OTHER_UNIT = re.compile(r"rad|deg|°|px|pixels?|in|ft|km")
_RATES = (
    "q?vel|velocity|velocities|linvel|angvel|speed|twist.linear|twist.angular|acc|accel|acceleration|force"
    "|torque|effort|gyro"
)
_SURELY_A_RATE = re.compile(rf"(^|[_./])({_RATES})([_./]|[xyz]?$)")
_LIKELY_A_RATE = re.compile(r"(^|[_./])([vafwd]|dot|omega|mag|bias|cmd|command|action)[_./]?$|^[vawb]_")
_POSE_WORDS = {"pos", "position", "pose", "translation", "trans", "field", "transform"}
_POSE_WORDS |= {"quat", "quaternion", "orientation", "ori", "rot", "rotation", "euler", "rotvec"}
_XYZ, _XYZW, _RPY = list("xyz"), list("xyzw"), ["roll", "pitch", "yaw"]


class PoseColumns(NamedTuple):
    position: list[str]  # x, y and z; or x and y, on the ground
    rotation: list[str]  # none, a yaw, three angles or a quaternion
    convention: str = ""  # xyzw or rpy, where the names say which is which

    @property
    def columns(self) -> list[str]:
        return self.position + self.rotation


def stem_and_axis(column: str) -> tuple[str, str]:
    """Splits `cup_x` into `cup_` and `x`. A heading's axis is `yaw`, and a name without one has ""."""
    found = next(filter(None, (form.fullmatch(bare(column)) for form in _AXES)), None)
    if not found:
        return column, ""
    return found[1] + found[3], "yaw" if found.re is _AXES[1] else found[2]


def is_rate(column: str) -> bool:
    """Whether its unit or, failing that, its name shows it to be a velocity, a force or the like."""
    if stated_unit(column) in ("m", "cm", "mm", "rad", "deg"):
        return False
    return bool(_RATE_UNIT.fullmatch(written_unit(column)) or _SURELY_A_RATE.search(column))


def is_no_length(column: str) -> bool:
    return is_rate(column) or bool(_OTHER_UNIT.fullmatch(written_unit(column)))


def owner(column: str) -> str:
    """Whose pose a column is part of: `tool` for `tool/position/x` and for `tool_qw`."""
    stem = re.sub(r"(^|[_./])[pqrt]$|^[pq]_", "", stem_and_axis(column)[0])
    return "_".join(word for word in re.split(r"[_./:]", stem) if word and word not in _POSE_WORDS)


def families(columns: Collection[str]) -> tuple[list[list[str]], list[tuple[list[str], str]]]:
    """Groups columns that differ only in an axis into positions, and orientations with a convention."""
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        stem, axis = stem_and_axis(column)
        stems[stem].setdefault(axis, column)
    positions, rotations = [], []
    for stem, axes in stems.items():
        if axes.keys() >= set(_XYZW):
            rotations.append(([axes[axis] for axis in _XYZW], "xyzw"))
        elif axes.keys() >= set(_XYZ) and _TURNING.search(stem):
            rotations.append(([axes[axis] for axis in _XYZ], ""))
        elif axes.keys() >= {"x", "y"}:
            positions.append([axes[axis] for axis in _XYZ if axis in axes])
        if axes.keys() >= set(_RPY):
            rotations.append(([axes[axis] for axis in _RPY], "rpy"))
        elif "yaw" in axes:
            rotations.append(([axes["yaw"]], ""))
    return positions, rotations


def poses_among(columns: Collection[str]) -> dict[str, PoseColumns]:
    """Every position that the names show, by its owner, with the owner's orientation if there is one."""
    positions, rotations = families([each for each in columns if not is_rate(each)])
    positions = [each for each in positions if not is_no_length(each[0])]
    # A short name such as v_x or a_x is a position only where its unit says so, or where nothing else is.
    likelier = [
        each
        for each in positions
        if written_unit(each[0]) or not _LIKELY_A_RATE.search(stem_and_axis(each[0])[0])
    ]
    poses: dict[str, PoseColumns] = {}
    for position in (positions := likelier or positions):
        name = owner(position[0])
        own = [each for each in rotations if owner(each[0][0]) == name]
        if (
            not own
            and len(positions) == len(rotations) == 1
            and (not owner(rotations[0][0][0]) or (position[0][:2], rotations[0][0][0][:2]) == ("p_", "q_"))
        ):
            own = rotations  # as in tcp_x beside qw, or EuRoC's p_RS_R_x beside q_RS_w
        pose = PoseColumns(position, *max(own, key=lambda each: len(each[0]), default=([], "")))
        poses[stem_and_axis(position[0])[0].strip("_./") if name in poses else name] = pose
    return poses
