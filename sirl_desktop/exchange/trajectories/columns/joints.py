"""Which column drives which joint of the robot."""

import re
from collections.abc import Collection, Sequence

from learning.errors import SirlError
from learning.worlds.robots.anatomy import arm, moving
from learning.worlds.scene import Link
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.trajectories.columns.choosing import (
    Chosen,
    any_columns,
    choose,
    described,
    leaf,
    numbered,
)
from sirl_desktop.exchange.trajectories.columns.pose_names import is_rate
from sirl_desktop.exchange.trajectories.options import Doubt

_POSITION = re.compile(r"[._](pos|position|angle)$|^(pos|position|angle)[._]")
_NUMBERED_JOINT = re.compile(r"(q|j|theta|joint|joint_pos|joint_position|joint_angle|qpos)_?\d+")
_JOINT_ARRAYS = {"joints", "q", "qpos", "joint_pos", "joint_positions", "joint_angles"}


def bind_joints(
    typed: str, names: Collection[str], links: Sequence[Link], model_format: str
) -> dict[str, str]:
    """The column that drives each joint, by the joint's name, from the base outwards."""
    # A joint may itself have a name such as speed_lever.
    own = {folded(str(link.joint)) for link in moving(links)}
    rates = {name for name in names if is_rate(name) and name not in own}
    if "=" in typed:
        bound = dict(_pair(item, names, links) for item in typed.split(",") if item.strip())
    elif typed:
        chosen = choose(typed, names)
        bound = joints_by_name(chosen.columns, links)
        if not bound:
            bound = _in_order(chosen, links, f"{model_format} model")
        elif strangers := [column for column in chosen.columns if column not in bound.values()]:
            raise Doubt(
                f"The robot has no joint named like {listed(strangers)}. Its joints are "
                f"{_joints(moving(links))}. Which column drives which?",
                "joints",
                "JOINT=COLUMN,JOINT=COLUMN",
            )
    else:
        bound = _evident([name for name in names if name not in rates], links)
    if wrong := [column for column in bound.values() if column in rates]:
        raise SirlError(
            f"By its name or unit, the column {wrong[0]} is a rate or a force, not a joint's position."
        )
    return {link.joint: bound[link.joint] for link in links if link.joint in bound}


def only_joints(names: Collection[str]) -> bool:
    """Whether some names say joint, and none could be a position's z."""
    leaves = list(map(leaf, names))
    joints = any(_NUMBERED_JOINT.fullmatch(each) or each.endswith(".pos") for each in leaves)
    return joints and not any(re.search(r"(^|[_.])z|z$", each) for each in leaves)


def _joints(links: Sequence[Link]) -> str:
    return listed(str(link.joint) for link in links)


def _pair(item: str, names: Collection[str], links: Sequence[Link]) -> tuple[str, str]:
    name, _, column = item.partition("=")
    joint = next((link.joint for link in moving(links) if folded(str(link.joint)) == folded(name)), None)
    if joint is None:
        raise SirlError(f"The robot has no joint {name.strip()}. Its joints are {_joints(moving(links))}.")
    if len(columns := choose(column, names).columns) != 1:
        raise SirlError(f"Give the joint {joint} one column, as in {joint}=COLUMN.")
    return joint, columns[0]


def joints_by_name(columns: Collection[str], links: Sequence[Link], strict: bool = True) -> dict[str, str]:
    """The columns that are named like joints, by joint. If `strict`, two for one joint raise a question."""
    bound = {}
    for link in moving(links):
        joint = folded(str(link.joint)).replace("/", "_")
        # MoveIt calls the parts of a planar joint JOINT/x, JOINT/y and JOINT/theta.
        spellings = {joint, re.sub("_yaw$", "_theta", joint)}
        exact = [column for column in columns if column.replace("/", "_") in spellings]
        found = exact or [each for each in columns if spellings & {leaf(each), _POSITION.sub("", leaf(each))}]
        if len(found) > 1 and strict:
            raise Doubt(
                f"Which columns are the joints? {link.joint} could be {listed(found)}.", "joints", "COLUMNS"
            )
        if found:
            bound[str(link.joint)] = found[0]
    return bound


def _in_order(chosen: Chosen, links: Sequence[Link], model: str = "robot") -> dict[str, str]:
    choices = (arm(links), [link for link in moving(links) if not link.mimic], moving(links))
    driven = next((each for each in choices if len(each) == len(chosen.columns)), None)
    if driven is None or not chosen.ordered:
        raise Doubt(
            f"The {model}'s arm joints are {_joints(arm(links))}. The {len(chosen.columns)} "
            f"columns {listed(chosen.columns)} are named otherwise. Which drives which?",
            "joints",
            "and a column for each joint in that order, or with JOINT=COLUMN,JOINT=COLUMN",
        )
    return {str(link.joint): column for link, column in zip(driven, chosen.columns, strict=True)}


def _evident(names: Collection[str], links: Sequence[Link]) -> dict[str, str]:
    """Finds the joints by the columns' names alone. That their number fits the robot proves nothing."""
    if bound := joints_by_name(names, links):
        if missing := [link for link in arm(links) if link.joint not in bound]:
            raise Doubt(
                f"No column is named like {_joints(missing)}. Which columns are the joints? "
                f"A joint that is left out stays at zero. The columns are {described(names)}.",
                "joints",
                "COLUMNS",
            )
        return bound
    if not arm(links):
        return {}
    likely = [
        name
        for name in names
        if _NUMBERED_JOINT.fullmatch(leaf(name)) or name.partition("/")[0] in _JOINT_ARRAYS
    ]
    if numbered(likely) and len(likely) == len(arm(links)):
        numbers = sorted(int(re.findall(r"\d+", name)[-1]) for name in likely)
        if numbers[0] <= 1 and numbers[-1] - numbers[0] == len(likely) - 1:
            return _in_order(choose(re.sub(r"\d+(?=\D*$)", "*", likely[0]), likely), links)
    raise Doubt(
        f"Which columns are the robot's {len(arm(links))} joints? Their number does not tell: seven columns "
        f"may as well be a hand pose. The columns are {described(names)}.",
        "joints",
        any_columns(names),
    )
