"""The columns of a hand, a base, an object or markers: as the researcher typed them, or as is evident."""

import re
from collections.abc import Collection

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import bare, folded, listed, stated_unit
from sirl_desktop.exchange.trajectories.columns.choosing import any_columns, choose, described, one
from sirl_desktop.exchange.trajectories.columns.pose_names import (
    PoseColumns,
    families,
    is_no_length,
    is_rate,
    poses_among,
    stem_and_axis,
)
from sirl_desktop.exchange.trajectories.options import Doubt

HAND, BASE = "hand", "base"
_HAND_WORDS = {"", "hand", "ee", "eef", "tcp", "tool", "gripper", "end", "effector", "left", "right"}
_BASE_WORDS = {"base", "odom", "odometry", "root", "trunk", "pelvis", "chassis", "floating", "mobile"}
_BODY_PART = re.compile(r"head|neck|spine|hip|pelvis|shoulder|arm|elbow|wrist|hand|leg|knee|ankle|foot|toe")
_HEIGHT = re.compile(r"height|alt|depth|elev|(^|[_./])[zh]($|_)")


def typed_pose(owner: str, typed: str, names: Collection[str]) -> PoseColumns:
    """One position, and any orientation. Names with an axis say which is which; otherwise the order does."""
    if "=" in typed:
        return _by_part(owner, typed, names)
    columns, ordered, spelled_out = choose(typed, names)
    if not spelled_out and len(found := poses_among(columns)) == 1:
        [pose] = found.values()
        if all(is_rate(each) for each in columns if each not in pose.columns):  # a pattern took those in too
            return pose
    if len(columns) not in (2, 3, 4, 6, 7):
        raise SirlError(
            f"The {owner} needs 3 columns for a position, or 2 on the ground, then optionally a yaw, three "
            f"angles or a quaternion. {typed} names {len(columns)}: {listed(columns)}."
        )
    positions, rotations = families(columns)
    turning, convention = rotations[0] if rotations else ([], "")
    rest = [column for column in columns if column not in turning]
    if len(positions) == 1 and (len(positions[0]) == 3 or len(rest) == 2):
        position = positions[0]
        _require_listed_order(owner, [each for each in spelled_out if each in position], position)
    elif len(positions) > 1 or not ordered:
        raise SirlError(
            f"The names {listed(columns)} do not show which are the {owner}'s x, y and z. "
            "List its position and then its orientation, one column at a time."
        )
    else:
        position = rest[:3]
        if not turning and (len(columns) == 4 or (owner == BASE and len(columns) == 3)):
            raise SirlError(
                f"Is {columns[-1]} the height or the yaw of the {owner}? Name each part, as in "
                f"x={columns[0]},y={columns[1]},yaw={columns[-1]} or with z=."
            )
    pose = PoseColumns(position, turning or [each for each in rest if each not in position], convention)
    if len(pose.position) < 2 or len(pose.columns) < len(columns):
        raise SirlError(f"The columns {listed(columns)} are not one position and one orientation.")
    return _of_lengths(owner, pose)


def _by_part(owner: str, typed: str, names: Collection[str]) -> PoseColumns:
    pairs = (item.partition("=") for item in typed.split(",") if item.strip())
    parts = {folded(part): one(folded(column), names) for part, _, column in pairs}
    if not {"x", "y"} <= parts.keys() <= {"x", "y", "z", "yaw"}:
        raise SirlError(f"Give the {owner} as x=COLUMN,y=COLUMN, and optionally z and yaw; not {typed}.")
    position = [parts[axis] for axis in "xyz" if axis in parts]
    return _of_lengths(owner, PoseColumns(position, [parts["yaw"]] if "yaw" in parts else []))


def _require_listed_order(owner: str, as_listed: list[str], by_name: list[str]) -> None:
    if len(as_listed) == len(by_name) and as_listed != by_name:
        raise Doubt(
            f"The {owner}'s position is listed as {listed(as_listed)}, against its names. Swapping two axes "
            f"would mirror every movement. List it as {','.join(by_name)}. Which axis is up?",
            "up",
            "z, y, -y or -z",
        )


def _of_lengths(owner: str, pose: PoseColumns) -> PoseColumns:
    if wrong := [column for column in pose.position if is_no_length(column)]:
        raise SirlError(
            f"By its name or unit, the column {wrong[0]} is not a length in m, cm or mm, so it cannot be the "
            f"{owner}'s position. A velocity or a force can be given to the learner as another channel."
        )
    return pose


def typed_hands(typed: str, names: Collection[str]) -> dict[str, PoseColumns]:
    """Hands are set apart by semicolons, or by their names. An only hand is called `hand`."""
    hands: list[tuple[str, PoseColumns]] = []
    for item in filter(str.strip, typed.split(";")):
        found = {} if "=" in item else poses_among(choose(item, names).columns)
        if len(found) > 1:
            hands += found.items()
        else:
            hands.append((next(iter(found), ""), typed_pose(HAND, item, names)))
    if len(hands) == 1:
        return {HAND: hands[0][1]}
    if len({name for name, _ in hands if name}) < len(hands):
        return {f"{HAND}_{number}": pose for number, (_, pose) in enumerate(hands, 1)}
    return dict(hands)


def typed_markers(typed: str, names: Collection[str]) -> dict[str, PoseColumns]:
    """Positions alone, by name. Numbered columns are taken three at a time."""
    columns, ordered, _ = choose("*" if typed.lower() == "all" else typed, names)
    positions = {name or "marker": pose.position for name, pose in poses_among(columns).items()}
    if not positions and ordered and len(columns) % 3 == 0:
        positions = {f"marker_{at // 3}": columns[at : at + 3] for at in range(0, len(columns), 3)}
    if not positions:
        raise SirlError(
            f"{typed} names no markers. Each needs an x, a y and a z, and it names {described(columns)}."
        )
    return {name: PoseColumns(position, []) for name, position in positions.items()}


def evident_base(names: Collection[str], joint: str | None, armless: bool) -> PoseColumns | None:
    """The one pose that is named as a base's, or after the model's floating `joint`."""
    poses = poses_among(names)
    words = _BASE_WORDS | set(folded(joint or BASE).split("_"))
    named = [
        pose for name, pose in poses.items() if name and set(name.split("_")) <= words | {"link", "robot"}
    ]
    if not named and len(poses) == 1:
        [(name, pose)] = poses.items()
        # Beside a fixed arm, a plain x, y and z is more likely its hand, but x, y and yaw is not.
        drives = len(pose.position) == 2 and len(pose.rotation) == 1
        if armless or (not name and (joint or drives)):
            return pose
    if len(named) > 1:
        raise Doubt(
            f"Where is the robot's base: {listed(each.position[0] for each in named)}?", "base", "COLUMNS"
        )
    return named[0] if named else None


def is_figure(names: Collection[str]) -> bool:
    """Whether several positions are named as parts of a body."""
    return len({found[0] for name in poses_among(names) if (found := _BODY_PART.search(name))}) >= 4


def evident_hands(names: Collection[str], in_lengths: bool) -> dict[str, PoseColumns]:
    """For files that plainly hold one position, or those of a left and a right hand.

    `in_lengths` says that the format states a unit of length, so that its x, y and z are surely positions.
    """
    poses = poses_among(names)
    of_hands = [name for name in poses if set(name.split("_")) <= _HAND_WORDS]
    if len(poses) == len(of_hands) == 2 and all(re.search("left|right", name) for name in poses):
        return poses
    if len(poses) == 1:
        [pose] = poses.values()
        first = pose.position[0]
        plain = of_hands or in_lengths or stated_unit(first) or re.search(r"^p_|pos", stem_and_axis(first)[0])
        if plain and (len(pose.position) == 3 or not any(map(_HEIGHT.search, names))):
            return {HAND: pose}
    if len(poses) > 1:
        raise Doubt(
            f"There are several positions: {listed(name or _typeable(poses[name]) for name in poses)}. To "
            "draw them all as a figure, set the markers to all (--markers all). Otherwise, which is the hand "
            "or the vehicle, whose path is drawn?",
            "hand",
            (of_hands or list(poses))[0] or _typeable(poses[""]),
        )
    raise Doubt(
        f"What do the columns hold? They are {described(names)}. If they are joints, choose the robot, by "
        "name or as a URDF file (--robot). Otherwise, which are the hand's position, and its orientation "
        "if any?",
        "hand",
        next(map(_typeable, poses.values()), any_columns(names)),
    )


def _typeable(pose: PoseColumns) -> str:
    """Without units, whose brackets a shell would trip on."""
    return ",".join(map(bare, pose.columns))
