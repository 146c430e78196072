"""What each column is. Only a column with a role becomes a channel."""

import re
from dataclasses import dataclass

import numpy as np

from learning.errors import SirlError
from learning.worlds.robots.loading import Robot
from sirl_desktop.exchange.tables.names import bare, folded, listed
from sirl_desktop.exchange.trajectories.columns.choosing import choose, described
from sirl_desktop.exchange.trajectories.columns.joints import bind_joints, only_joints
from sirl_desktop.exchange.trajectories.columns.poses import PoseColumns, evident_hand, pose_columns
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import EPISODE_NAMES, STEP_NAMES, TIME_NAMES
from sirl_desktop.exchange.trajectories.reading.recording import Recording

HAND, ROBOT = "hand", "robot"
_BOOKKEEPING = EPISODE_NAMES | STEP_NAMES | (TIME_NAMES - {"t"})
_OUTCOME = re.compile(r"(.*[._/])?(rewards?|returns?|dones?|success)|index|task_index")


@dataclass(frozen=True)
class Roles:
    joints: dict[str, str]  # column by joint
    poses: dict[str, PoseColumns]  # of the hand and each object, by name
    others: list[str]

    def by_column(self) -> list[tuple[str, str]]:
        return [
            *((column, f"joint {joint}") for joint, column in self.joints.items()),
            *(
                (column, f"{owner} {part}")
                for owner, pose in self.poses.items()
                for column, part in zip(pose.columns, [*"xyz", *["orientation"] * 4], strict=False)
            ),
            *((column, "other channel") for column in self.others),
        ]


def assign_roles(
    recording: Recording, options: ImportOptions, robot: Robot | None, features: list[str]
) -> Roles:
    reserved = dict.fromkeys(recording.episode, "the episode") | dict.fromkeys(features, "a true feature")
    if recording.time:
        reserved[recording.time] = "the time"
    names, known = list(recording.columns), recording.known
    hand = "" if options.hand.lower() == "none" else options.hand or known.get("hand", "")
    poses = {HAND: pose_columns(HAND, hand, names)} if hand else {}
    for item in options.object:
        name, _, typed = item.partition("=")
        if not typed or not name.strip() or folded(name) in (HAND, ROBOT, *map(folded, poses)):
            raise SirlError(
                f"Give each object a name of its own and its columns, as in cup=cup_*, not {item}."
            )
        poses[name.strip()] = pose_columns(name.strip(), typed, names)
    free = [name for name in names if name not in {each for pose in poses.values() for each in pose.columns}]
    # LeRobot has the same names under action. Whether its state is joints or a pose, only those names tell.
    free = [name for name in free if name.startswith(known.get("state", ""))]
    if robot:
        typed = options.joints or known.get("joints", "")
        joints = bind_joints(typed, names if typed else free, robot.links)
    else:
        if HAND not in poses and (options.joints or only_joints(free) or "angle_unit" in known):
            raise Doubt(
                "Joint values alone cannot be drawn, and no columns are given as the hand's pose. Which "
                f"robot is it? The columns are {described(free)}.",
                "robot",
                "jaco, panda, kuka or the path of its URDF",
            )
        poses = poses if HAND in poses else {HAND: evident_hand(free)} | poses
        joints = {column: column for column in choose(options.joints, names).columns}
    roles = Roles(joints, poses, choose(options.channels, names).columns)
    _require_sound(roles, reserved)
    _require_no_quaternion(recording, list(joints.values()))
    return roles


def _require_sound(roles: Roles, reserved: dict[str, str]) -> None:
    given: dict[str, str] = {}
    for column, role in roles.by_column():
        if column in reserved or bare(column) in _BOOKKEEPING or _OUTCOME.fullmatch(column):
            raise SirlError(
                f"The column {column} is {reserved.get(column, 'bookkeeping or an outcome')}, which the "
                f"learner must not see. Take it out of the columns for: {role}."
            )
        if given.setdefault(column, role) != role:
            raise SirlError(f"The column {column} has two roles: {given[column]} and {role}.")


def _require_no_quaternion(recording: Recording, columns: list[str]) -> None:
    values = np.array(
        [recording.columns[each][:: max(1, recording.starts[-1] // 500)] for each in columns], float
    )
    for start in range(len(columns) - 3):
        four = values[start : start + 4].clip(-2, 2)
        if np.abs(np.linalg.norm(four, axis=0) - 1).max() < 1e-3 and np.ptp(four, axis=1).max() > 0.02:
            raise Doubt(
                f"The columns {listed(columns[start : start + 4])} always have length 1, so they are a "
                "quaternion and not joints. Are they part of the hand's pose?",
                "hand",
                "COLUMNS",
            )
