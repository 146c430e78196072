"""The scene of imported trajectories: the robot or a gripper marker, and the recorded objects."""

from itertools import cycle

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.kinematics import link_frames
from learning.worlds.measures import most_upright_axis
from learning.worlds.robots import anatomy
from learning.worlds.robots.loading import Robot
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, vector
from learning.worlds.solids import props
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.columns.roles import HAND, ROBOT, Roles
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.staging.hand_fit import fit_hand
from sirl_desktop.exchange.trajectories.values.channels import position_names, quaternion_names

_COLOURS = ((0.54, 0.5, 0.72), (0.85, 0.72, 0.3), (0.8, 0.55, 0.68), (0.45, 0.45, 0.48))  # none is a pane's
_LOOSEST_FIT, _LONGEST_TOOL = 0.02, 0.5  # m; real logs of joints and hand lag each other by millimetres
_TOOL = "recorded_tool"


def build_scene(
    roles: Roles, robot: Robot | None, sample: dict[str, Floats], options: ImportOptions, notes: list[str]
) -> Scene:
    """`sample` holds (n,) values of each channel, from all over the pool."""
    bodies = {
        name: Body(
            name=name,
            links=(Link(name=name),),
            position_channels=position_names(name),
            quaternion_channels=quaternion_names(name) if pose.rotation else None,
        )
        for name, pose in roles.poses.items()
    }
    actor, hand = _robot(roles, robot, sample, options, notes) if robot else (bodies.pop(HAND), HAND)
    path = link_frames(actor, sample)[hand].position
    scale = 1.0 if robot else float(max(0.3, np.ptp(path, axis=0).max() / 0.6))
    if not robot:  # with no recorded orientation, the marker points down
        actor = actor.model_copy(
            update={"links": (props.gripper(HAND, scale),), "origin": Pose(rpy=(np.pi, 0, 0))}
        )
    for name, colour in zip([name for name in bodies if name != HAND], cycle(_COLOURS)):
        cube = Link(name=name, shapes=(Shape(kind="box", size=vector([0.08] * 3, scale), colour=colour),))
        bodies[name] = bodies[name].model_copy(update={"links": (cube,)})
    driven = [link for link in actor.links if link.joint in actor.joint_channels]
    arm = [link.name for link in anatomy.arm(actor.links) if link in driven]
    # As on the Jaco, the hand stands in for the last link, which it is fixed to.
    last = next((name for name in anatomy.lineage(actor.links, hand) if name in arm), None)
    ahead = path.mean(axis=0) - actor.origin.xyz
    return Scene(
        bodies=(actor, *bodies.values()),
        traced_body=actor.name,
        traced_link=hand,
        upright_axis=most_upright_axis(link_frames(actor, sample)[hand].rotation),
        posed_links=(*(name for name in arm if name != last), hand) if robot else (),
        periodic_channels=tuple(str(link.joint) for link in driven if anatomy.endless(link)),
        view_azimuth=round(float(np.arctan2(ahead[1], ahead[0])) + 0.5, 2),
    )


def _robot(
    roles: Roles, robot: Robot, sample: dict[str, Floats], options: ImportOptions, notes: list[str]
) -> tuple[Body, str]:
    """The body, and the link that is its hand."""
    body = Body(
        name=ROBOT,
        links=robot.links,
        origin=_base(options.base),
        joint_channels={each: each for each in roles.joints},
    )
    if still := [str(link.joint) for link in anatomy.arm(robot.links) if link.joint not in roles.joints]:
        notes.append(f"These joints have no column and stay at zero: {listed(still)}.")
    hands = _hands(robot, roles, options.hand_link)
    if HAND not in roles.poses:
        return body, hands[0]
    frames = link_frames(body, sample)
    recorded = np.column_stack([sample[each] for each in position_names(HAND)])
    fit = fit_hand({name: frames[name] for name in hands}, recorded, bool(options.base))
    if fit.typical > _LOOSEST_FIT or np.linalg.norm(fit.tool) > _LONGEST_TOOL:
        gap = np.linalg.norm(frames[hands[0]].position - recorded, axis=1).mean()
        raise Doubt(
            f"The joints put the hand about {1000 * gap:,.0f} mm from where its columns have it, and no "
            "tool or shifted base explains that. Check the robot, the units, the joints' order and whether "
            "the base is turned. Or should the hand's columns be left out?",
            "hand",
            "none",
        )
    hand = fit.link
    if fit.tool.any():
        tool = Link(name=(hand := _TOOL), parent=fit.link, origin=Pose(xyz=vector(fit.tool.round(5))))
        body = body.model_copy(update={"links": (*body.links, tool)})
        notes.append(
            f"The hand's columns follow a point {1000 * np.linalg.norm(fit.tool):.1f} mm from {fit.link}."
        )
    if fit.base.any():
        body = body.model_copy(update={"origin": Pose(xyz=vector(fit.base.round(5)))})
        notes.append(
            f"The hand's columns put the robot's base at {listed(f'{each:.3f}' for each in fit.base)} m."
        )
    worst_mm = 1000 * fit.errors.max()
    notes.append(f"The drawn hand is within {worst_mm:.2f} mm of the file's, on {len(recorded):,} steps.")
    return body, hand


def _hands(robot: Robot, roles: Roles, named: str) -> list[str]:
    names = [link.name for link in robot.links]
    if named:
        if found := [name for name in names if name.lower() == named.lower()]:
            return found
        raise SirlError(f"The robot has no link {named}. Its links are {listed(names, 60)}.")
    wrists = anatomy.wrists(robot.links, roles.joints)
    if not wrists or (len(wrists) > 1 and HAND not in roles.poses):
        raise Doubt(
            f"Which link is the hand, whose path is drawn? There are {listed(names, 60)}.",
            "hand_link",
            "LINK",
        )
    return [name for wrist in wrists for name in anatomy.hands(robot.links, wrist)]


def _base(typed: str) -> Pose:
    try:
        numbers = np.array(typed.split(",") if typed else [0, 0, 0], float)
    except ValueError:
        numbers = np.empty(0)
    if len(numbers) not in (3, 6) or not (np.abs(numbers) < 1e4).all():
        raise SirlError(
            f"The base is x,y,z in m, then roll,pitch,yaw in degrees if it is turned; not {typed}."
        )
    return Pose(
        xyz=vector(numbers[:3]), rpy=vector(np.radians(numbers[3:]) if len(numbers) == 6 else [0] * 3)
    )
