"""Where an imported robot stands, and which of its links are traced."""

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.kinematics import link_frames
from learning.worlds.robots import anatomy
from learning.worlds.robots.loading import Robot
from learning.worlds.scene import Body, Link, Pose, TracedPoint, vector
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.columns.poses import BASE, HAND
from sirl_desktop.exchange.trajectories.columns.roles import ROBOT, Roles
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.staging.hand_fit import HandFit, fit_hand
from sirl_desktop.exchange.trajectories.values.channels import positions_of

_TOOL = "recorded_tool"


def placed_robot(
    roles: Roles,
    robot: Robot,
    base: Body | None,
    sample: dict[str, Floats],
    options: ImportOptions,
    notes: list[str],
) -> tuple[Body, list[TracedPoint]]:
    """The robot's body and its traced points. `base` holds the channels of a base that moves."""
    links, free, rails = robot.links, anatomy.floating_base(robot.links), anatomy.base_joints(robot.links)
    body = Body(
        name=ROBOT,
        links=links,
        origin=roles.stand or Pose(),
        joint_channels={each: each for each in roles.joints},
    )
    base_link = rails[-1].name if any(link.joint in roles.joints for link in rails) else None
    if base:
        # The columns give the floating link's pose in the world, whatever pose the model starts it in.
        links = tuple(link.model_copy(update={"origin": Pose()}) if link is free else link for link in links)
        body = base.model_copy(update={"name": ROBOT, "links": links, "joint_channels": body.joint_channels})
        base_link = links[0].name
    idle = [link for link in anatomy.arm(robot.links) if not (base and link in rails)]
    idle += [link for link in robot.links if link.motion == "floating" and not (base and link is free)]
    if still := [str(link.joint) for link in idle if link.joint not in roles.joints]:
        notes.append(f"These joints have no column and stay at zero: {listed(still)}.")

    joints = set(roles.joints) - {str(link.joint) for link in rails}
    walks = base_link is not None and anatomy.has_legs(links) and not (options.hand_link or roles.hands)
    ends = anatomy.limb_ends(links, joints) if walks else anatomy.wrists(links, joints)
    choices = _named(links, options.hand_link) or [anatomy.hands(links, end) for end in ends]
    fitted: list[str] = []
    for name in roles.hands:
        body, chosen, link = _fitted(
            body, choices, name, sample, bool(roles.stand or base_link or fitted), notes
        )
        choices.remove(chosen)
        fitted.append(link)
    hands = fitted + [each[0] for each in choices if options.hand_link or not fitted]
    if not base_link and (not hands or (len(hands) > 2 and not (options.hand_link or fitted))):
        names = listed((link.name for link in links), 60)
        raise Doubt(f"Which link is the hand, whose path is drawn? There are {names}.", "hand_link", "LINK")

    points = [
        TracedPoint(name=HAND if len(hands) == 1 else link, body=ROBOT, link=link, path=not walks)
        for link in hands
        if link != base_link
    ]
    if base_link:
        points.insert(0 if walks else len(points), TracedPoint(name=BASE, body=ROBOT, link=base_link))
    drawn = [
        "the base" if point.link == base_link else f"the link {point.link}" for point in points if point.path
    ]
    notes.append(f"The path is that of {' and of '.join(drawn)}.")
    return body, points


def _named(links: tuple[Link, ...], typed: str) -> list[list[str]]:
    known = {link.name.lower(): link.name for link in links}
    wanted = dict.fromkeys(filter(None, map(str.strip, typed.lower().split(","))))
    if unknown := [name for name in wanted if name not in known]:
        raise SirlError(f"The robot has no link {unknown[0]}. Its links are {listed(known.values(), 60)}.")
    return [[known[name]] for name in wanted]


def _fitted(
    body: Body, choices: list[list[str]], hand: str, sample: dict[str, Floats], placed: bool, notes: list[str]
) -> tuple[Body, list[str], str]:
    """The body as a recorded hand shows it to be, the arm's links among `choices`, and the one to trace.

    Unless the robot is `placed` already, its base may be moved, and turned by half a turn.
    """
    candidates, recorded = [name for each in choices for name in each], positions_of(hand, sample)
    if not candidates:
        raise Doubt(
            "No arm is left that could move the hand. Should its columns be left out?", "hand", "none"
        )

    def fit(robot: Body, yaw: float = 0.0) -> HandFit:
        frames = link_frames(robot, sample)
        return fit_hand({name: frames[name] for name in candidates}, recorded, placed, yaw)

    best = fit(body)
    if body.position_channels and not best.plausible:  # a mobile robot often logs its hand from its own base
        best = fit(body.model_copy(update={"position_channels": None, "quaternion_channels": None}))
    # A UR controller and the UR's URDF differ by half a turn.
    if (
        not placed
        and (turned := fit(body, np.pi)).plausible
        and (not best.plausible or 3 * turned.typical < best.typical - 0.001)
    ):
        best = turned
    if not best.plausible:
        gap = np.linalg.norm(link_frames(body, sample)[candidates[0]].position - recorded, axis=1).mean()
        finding = f"The joints put the hand about {1000 * gap:,.0f} mm from where its columns have it"
        for yaw in () if placed else (90, -90):
            if (turned := fit(body, np.radians(yaw))).plausible:
                place = ",".join(f"{each:g}" for each in turned.base.round(4) + 0.0)
                raise Doubt(f"{finding}. Is the base turned by {yaw}° about z?", "base", f"{place},0,0,{yaw}")
        raise Doubt(
            f"{finding}, and no tool or shifted base explains that. Check the robot, the units, the joints' "
            "order, which axis is up and whether the base is turned. Or should the hand's columns be "
            "left out?",
            "hand",
            "none",
        )
    link = best.link
    if best.tool.any():
        link = (
            _TOOL
            if hand.endswith(HAND) and all(each.name != _TOOL for each in body.links)
            else f"{hand}_tool"
        )
        tool = Link(name=link, parent=best.link, origin=Pose(xyz=vector(best.tool.round(5))))
        body = body.model_copy(update={"links": (*body.links, tool)})
        notes.append(
            f"The hand's columns follow a point {1000 * np.linalg.norm(best.tool):.1f} mm from {best.link}."
        )
    if best.base.any() or best.yaw:
        body = body.model_copy(update={"origin": Pose(xyz=vector(best.base.round(5)), rpy=(0, 0, best.yaw))})
        place = listed(f"{each:.3f}" for each in best.base.round(3) + 0.0)
        turn = ", turned by half a turn about z" if best.yaw else ""
        notes.append(f"The hand's columns put the robot's base at {place} m{turn}.")
    worst_mm = 1000 * best.errors.max()
    notes.append(f"The drawn hand is within {worst_mm:.2f} mm of the file's, on {len(recorded):,} steps.")
    return body, next(each for each in choices if best.link in each), link
