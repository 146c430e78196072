"""The bodies of an imported scene, and which points on them are traced. `looks` then dresses them."""

from learning.arrays import Floats
from learning.worlds.robots import anatomy
from learning.worlds.robots.loading import Robot
from learning.worlds.scene import Body, Link, Scene, TracedPoint
from sirl_desktop.exchange.trajectories.columns.poses import BASE
from sirl_desktop.exchange.trajectories.columns.roles import Roles
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.staging.robot import placed_robot
from sirl_desktop.exchange.trajectories.staging.skeleton import bones_of, trunk
from sirl_desktop.exchange.trajectories.values.channels import position_names, positions_of, quaternion_names

_MOST_PATHS = 3  # more markers than this are a figure, and only its trunk draws a path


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
    if robot:
        actor, points = placed_robot(roles, robot, bodies.pop(BASE, None), sample, options, notes)
        driven = [link for link in actor.links if link.joint in actor.joint_channels]
        return Scene(
            bodies=(actor, *bodies.values()),
            traced_body=actor.name,
            traced_link=points[0].link,
            named_points=tuple(points),
            posed_links=_posed_links(actor, points),
            periodic_channels=tuple(str(link.joint) for link in driven if anatomy.endless(link)),
        )
    places = {name: positions_of(name, sample) for name in (*roles.hands, *roles.markers)}
    with_paths = list(roles.hands) or (list(places) if len(places) <= _MOST_PATHS else [trunk(places)])
    names, first = list(dict.fromkeys([*with_paths, *places])), with_paths[0]
    bones = bones_of(places, options.bones) if roles.markers or options.bones else ()
    if bones:
        notes.append(f"The figure has {len(places)} markers and {len(bones)} bones.")
    return Scene(
        bodies=(bodies.pop(first), *bodies.values()),
        traced_body=first,
        traced_link=first,
        named_points=tuple(
            TracedPoint(name=name, body=name, link=name, path=name in with_paths) for name in names
        ),
        bones=bones,
    )


def _posed_links(actor: Body, points: list[TracedPoint]) -> tuple[str, ...]:
    """The driven links of the arms, and the traced ones. A hand stands in for its arm's last link."""
    rails = [link.name for link in anatomy.base_joints(actor.links)[:-1]]
    arm = [link.name for link in anatomy.arm(actor.links) if link.joint in actor.joint_channels]
    traced = [
        point.link for point in points if not (actor.position_channels and point.link == actor.links[0].name)
    ]
    last = {
        next((name for name in anatomy.lineage(actor.links, link) if name in arm), None) for link in traced
    }
    return (*(name for name in arm if name not in last and name not in rails), *traced)
