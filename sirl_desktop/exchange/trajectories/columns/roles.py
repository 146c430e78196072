"""What each column is. Only a column with a role becomes a channel."""

import re
from dataclasses import dataclass, field

import numpy as np

from learning.errors import SirlError
from learning.worlds.robots import anatomy
from learning.worlds.robots.loading import Robot
from learning.worlds.scene import Pose, vector
from sirl_desktop.exchange.tables.names import bare, folded, listed
from sirl_desktop.exchange.trajectories.columns.choosing import choose, described
from sirl_desktop.exchange.trajectories.columns.joints import bind_joints, joints_by_name, only_joints
from sirl_desktop.exchange.trajectories.columns.pose_names import PoseColumns, poses_among
from sirl_desktop.exchange.trajectories.columns.poses import (
    BASE,
    HAND,
    evident_base,
    evident_hands,
    is_figure,
    typed_hands,
    typed_markers,
    typed_pose,
)
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import EPISODE_NAMES, STEP_NAMES, TIME_NAMES
from sirl_desktop.exchange.trajectories.reading.recording import Recording

ROBOT = "robot"
_BOOKKEEPING = EPISODE_NAMES | STEP_NAMES | (TIME_NAMES - {"t"})
_OUTCOME = re.compile(r"(.*[._/])?(rewards?|returns?|dones?|success)|index|task_index")


@dataclass
class Roles:
    """The columns of each thing, by its name."""

    joints: dict[str, str] = field(default_factory=dict)
    base: PoseColumns | None = None  # of a robot that moves about
    stand: Pose | None = None  # where a fixed robot is said to stand
    hands: dict[str, PoseColumns] = field(default_factory=dict)
    markers: dict[str, PoseColumns] = field(default_factory=dict)
    objects: dict[str, PoseColumns] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    has_robot: bool = False

    @property
    def poses(self) -> dict[str, PoseColumns]:
        return ({BASE: self.base} if self.base else {}) | self.hands | self.markers | self.objects

    @property
    def free_points(self) -> list[str]:
        """The poses that move freely, so that no robot's joints show which way is up."""
        if self.has_robot:
            return [BASE] if self.base else []
        return [*self.hands, *self.markers]

    def by_column(self) -> list[tuple[str, str]]:
        """Each column that is used, and its role in words."""
        roles = [(column, f"joint {joint}") for joint, column in self.joints.items()]
        for owner, pose in self.poses.items():
            roles += [(column, f"{owner} {axis}") for column, axis in zip(pose.position, "xyz", strict=False)]
            roles += [(column, f"{owner} orientation") for column in pose.rotation]
        return roles + [(column, "other channel") for column in self.others]


def assign_roles(
    recording: Recording, options: ImportOptions, robot: Robot | None, features: list[str], notes: list[str]
) -> Roles:
    """What the researcher typed comes first, then what the format settles, then what the names show."""
    names = list(recording.columns)
    roles = Roles(others=choose(options.channels, names).columns, has_robot=robot is not None)
    for item in options.object:
        name, _, typed = (part.strip() for part in item.partition("="))
        if not typed or not name or folded(name) in (HAND, ROBOT, *map(folded, roles.objects)):
            raise SirlError(
                f"Give each object a name of its own and its columns, as in cup=cup_*, not {item}."
            )
        roles.objects[name] = typed_pose(name, typed, names)
    hands = options.hand or ("" if options.markers else recording.known.get("hand", ""))
    if hands and hands.lower() != "none":
        roles.hands = typed_hands(hands, names)
    if robot:
        _assign_to_robot(roles, recording, options, robot)
    else:
        _assign_to_markers(roles, recording, options, notes)
    if len(roles.poses) < bool(roles.base) + len(roles.hands) + len(roles.markers) + len(roles.objects):
        raise SirlError("An object has the name of the base, a hand or a marker. Give it another.")
    reserved = dict.fromkeys(recording.episode, "the episode") | dict.fromkeys(features, "a true feature")
    _require_sound(roles, reserved | ({recording.time: "the time"} if recording.time else {}))
    _require_no_quaternion(recording, list(roles.joints.values()))
    return roles


def _unassigned(roles: Roles, recording: Recording) -> list[str]:
    # LeRobot has the same names under action. Whether its state is joints or a pose, only those names tell.
    taken = {column for pose in roles.poses.values() for column in pose.columns} | {recording.time}
    return [
        name
        for name in recording.columns
        if name not in taken and name.startswith(recording.known.get("state", ""))
    ]


def _assign_to_robot(roles: Roles, recording: Recording, options: ImportOptions, robot: Robot) -> None:
    names, known, links = list(recording.columns), recording.known, robot.links
    if options.markers or options.bones:
        raise SirlError(
            "Markers and bones are for a figure with no robot. Beside a robot, give them as objects."
        )
    base = options.base or known.get("base", "")
    if re.fullmatch(r"[-+\d.,\s]*\d[-+\d.,\seE]*", base):
        roles.stand = _stand(base)
    elif base and base.lower() != "none":
        roles.base = typed_pose(BASE, base, names)
    elif not base:
        floating, driving = anatomy.floating_base(links), joints_by_name(names, links, strict=False)
        typed = {*roles.others, *driving.values(), *re.split(r"[,=]", folded(options.joints))}
        free = [name for name in _unassigned(roles, recording) if name not in typed]
        armless = not anatomy.arm(links) or options.joints.lower() == "none"
        if not any(
            link.joint in driving or f"{link.joint}=" in options.joints for link in anatomy.base_joints(links)
        ):
            roles.base = evident_base(free, floating.joint if floating else None, armless)
        if armless and not roles.base and not options.hand and HAND in roles.hands:
            roles.base = roles.hands.pop(HAND)  # the format's only pose
    joints = options.joints or known.get("joints", "")
    if joints.lower() != "none":
        rails = anatomy.base_joints(links) if roles.base else []
        movable = [link for link in links if link not in rails]
        roles.joints = bind_joints(
            joints, names if joints else _unassigned(roles, recording), movable, robot.format
        )
    if not (roles.joints or roles.base):
        raise Doubt("No column moves the robot. Which columns hold the pose of its base?", "base", "COLUMNS")
    # The channels of a recorded hand must not take the names of a link's.
    link_names = {link.name for link in links}
    roles.hands = {
        f"recorded_{name}" if name in link_names else name: pose for name, pose in roles.hands.items()
    }


def _assign_to_markers(roles: Roles, recording: Recording, options: ImportOptions, notes: list[str]) -> None:
    if options.base or options.hand_link:
        raise SirlError(
            "A base and a hand link belong to a robot. Choose one, or leave them out. "
            "If the files have another axis than z up, say so with --up."
        )
    names, free = list(recording.columns), _unassigned(roles, recording)
    if options.markers.lower() == "all" or (not options.markers and not roles.hands and is_figure(free)):
        of_objects = {column for pose in roles.objects.values() for column in pose.columns}
        found = typed_markers("all", [name for name in names if name not in {*of_objects, *roles.others}])
        broken = [name for name, pose in found.items() if recording.faults.keys() & set(pose.position)]
        if 0 < len(broken) < len(found):
            notes.append(f"Left out these markers, which have gaps: {listed(broken)}.")
            found = {name: pose for name, pose in found.items() if name not in broken}
        roles.markers = found
    elif options.markers:
        roles.markers = typed_markers(options.markers, names)
    elif not roles.hands and "pose" in recording.known:  # the only one in the files
        roles.hands = typed_hands(recording.known["pose"], names)
    elif not roles.hands:
        if options.joints or only_joints(free) or ("angle_unit" in recording.known and not poses_among(free)):
            raise Doubt(
                "Joint values alone cannot be drawn, and no columns are given as the hand's pose. Which "
                f"robot is it? The columns are {described(free)}.",
                "robot",
                "jaco, panda, kuka or the path of its URDF",
            )
        roles.hands = evident_hands(free, "length_unit" in recording.known)
    # A hand that is one of the markers goes by the marker's name.
    marker_at = {tuple(pose.position): name for name, pose in roles.markers.items()}
    roles.hands = {marker_at.get(tuple(pose.position), name): pose for name, pose in roles.hands.items()}
    roles.markers = {name: pose for name, pose in roles.markers.items() if name not in roles.hands}
    if ROBOT in roles.poses:
        raise SirlError(
            "A hand or marker cannot be named robot. Rename its columns, or give it alone as the hand."
        )
    roles.joints = {column: column for column in choose(options.joints, names).columns}


def _stand(typed: str) -> Pose:
    try:
        numbers = np.array(typed.split(","), float)
    except ValueError:
        numbers = np.empty(0)
    if len(numbers) not in (3, 6) or not (np.abs(numbers) < 1e4).all():
        raise SirlError(
            f"A fixed base is x,y,z in m, then roll,pitch,yaw in degrees if it is turned; not {typed}. "
            "For numbered columns, write a slice such as 0:7, or x=0,y=1,yaw=2."
        )
    return Pose(
        xyz=vector(numbers[:3]), rpy=vector(np.radians(numbers[3:]) if len(numbers) == 6 else [0] * 3)
    )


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
