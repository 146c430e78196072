"""Markers, camera and ground that suit the size of the movements, from a table top to a street."""

from dataclasses import replace
from itertools import cycle
from typing import Any, Literal, NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.measures import most_upright_axis
from learning.worlds.pool import Pool
from learning.worlds.robots import anatomy
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, Vector, vector
from learning.worlds.solids import props
from learning.worlds.solids.meshes import shape_mesh
from sirl_desktop.exchange.trajectories.columns.poses import BASE, HAND
from sirl_desktop.exchange.trajectories.columns.roles import ROBOT, Roles
from sirl_desktop.study.script.objects import SceneObject

_COLOURS = ((0.54, 0.5, 0.72), (0.85, 0.72, 0.3), (0.8, 0.55, 0.68), (0.45, 0.45, 0.48))  # none is a pane's
_DARK, _PALE = (0.22, 0.24, 0.29), (0.56, 0.58, 0.64)
_TRAJECTORIES, _STEPS = 200, 25  # that are looked at
_ARMS_REACH = 3.0  # m; what travels further is no hand over a table

# An arm or hand over a table; paths on the ground; something that drives or flies; a legged robot; markers.
_Setting = Literal["table", "map", "vehicle", "legs", "figure"]


class _Extents(NamedTuple):
    """Lengths in m, from a sample of the pool."""

    low: Floats  # (3,) corner of the box around everything that moves
    high: Floats
    travel: float  # how far a typical trajectory gets
    body: float  # the size of the robot or figure
    has_body: bool  # and not only separate markers
    heading: float  # rad from +x, of the typical movement

    @property
    def whole(self) -> float:
        return float((self.high - self.low).max())


def dressed(pool: Pool, roles: Roles) -> tuple[Pool, SceneObject]:
    """The pool with shapes for its markers and objects and with its camera, and a ground to put under it."""
    scene = pool.scene
    chosen = np.linspace(0, len(pool) - 1, min(len(pool), _TRAJECTORIES)).astype(int)
    states = pool.named(np.vstack([pool.states_at(each, np.linspace(0, 1, _STEPS)) for each in chosen]))
    frames = {body.name: link_frames(body, states) for body in scene.bodies}
    extents = _extents(pool, frames)
    setting = _setting(scene, roles, extents)
    camera, in_view = _camera(setting, extents)
    width = 0.045 * (extents.body if setting == "figure" else in_view)  # m, of a marker
    colours = dict(zip(roles.objects, cycle(_COLOURS)))
    bodies = []
    for body in scene.bodies:
        own = frames[body.name][body.links[0].name]
        if body.name in colours:
            small = 0.08 * (1.0 if roles.has_robot else _gripper_scale(extents))
            body = _object(body, own, setting, small if setting == "table" else width, colours[body.name])
        elif not roles.has_robot:
            body = _marker(body, own, setting, width, _gripper_scale(extents))
        bodies.append(body)
    ahead = frames[scene.traced_body][scene.traced_link].position.mean(axis=0) - scene.actor.origin.xyz
    azimuth, elevation = {
        "table": (round(float(np.arctan2(ahead[1], ahead[0])) + 0.5, 2), scene.view_elevation),
        "map": (-np.pi / 2, np.pi / 2),
        "vehicle": (extents.heading + 2.6, 0.75),
        "legs": (extents.heading + 0.9, 0.3),
        "figure": (extents.heading + 0.9, 0.2),
    }[setting]
    points = scene.traced_points
    if setting in ("map", "vehicle") and [point.name for point in points] == [HAND]:
        points = (points[0].model_copy(update={"name": ROBOT}),)
    changes = {
        "bodies": tuple(bodies),
        "named_points": points,
        "bones": tuple(bone.model_copy(update={"width": 0.7 * width}) for bone in scene.bones),
        "upright_axis": most_upright_axis(link_frames(bodies[0], states)[scene.traced_link].rotation),
        "camera": camera,
        "view_margin": in_view / 2 if (camera, setting) == ("following", "vehicle") else 0.0,
        "view_azimuth": azimuth,
        "view_elevation": elevation,
    }
    pool = replace(pool, scene=scene.model_copy(update=changes))
    return pool, _table(pool, extents) if setting == "table" else _floor(pool, extents, frames, in_view)


def _setting(scene: Scene, roles: Roles, extents: _Extents) -> _Setting:
    if roles.has_robot:
        if all(point.name != BASE for point in scene.traced_points):
            return "table"
        return "legs" if anatomy.has_legs(scene.actor.links) else "vehicle"
    if extents.high[2] - extents.low[2] < 1e-6 < extents.whole:
        return "map"
    if scene.bones and extents.body:
        return "figure"
    return "vehicle" if roles.markers or extents.travel > _ARMS_REACH else "table"


def _camera(setting: _Setting, extents: _Extents) -> tuple[str, float]:
    """The kind of camera, and how many metres it shows."""
    # Legs must be seen from close by. A vehicle is followed only where it would be a speck.
    lengths = {"figure": 2, "legs": 2, "vehicle": 25}.get(setting, np.inf)
    if extents.has_body and extents.travel > lengths * extents.body:
        return "following", extents.body * (6 if setting == "vehicle" else 1)
    own = extents.travel + extents.body
    if setting != "table" and extents.travel and extents.whole > 3 * own:
        return "centred", own
    return "fixed", extents.whole


def _gripper_scale(extents: _Extents) -> float:
    return max(0.3, extents.whole / 0.6)


def _marker(body: Body, frames: Frames, setting: _Setting, width: float, gripper_scale: float) -> Body:
    if setting == "table":  # with no recorded orientation, a gripper points down
        links, origin = (props.gripper(body.name, gripper_scale),), Pose(rpy=(np.pi, 0, 0))
        return body.model_copy(update={"links": links, "origin": origin})
    size = 2.6 * width if body.name.endswith("head") else width
    colour = _PALE if "left" in body.name else _DARK  # so that the sides of a figure can be told apart
    return body.model_copy(update={"links": (props.marker(body.name, size, colour, _nose(body, frames)),)})


def _object(body: Body, frames: Frames, setting: _Setting, width: float, colour: Vector) -> Body:
    """An object is a cube, unless it moves about on the ground. It is then another agent."""
    if setting in ("map", "vehicle") and np.ptp(frames.position.reshape(-1, _STEPS, 3), axis=1).any():
        agent = props.marker(body.name, width, colour, _nose(body, frames))
        return body.model_copy(update={"links": (agent,), "trailed": True})
    cube = Shape(kind="box", size=(width, width, width), colour=colour)
    return body.model_copy(update={"links": (Link(name=body.name, shapes=(cube,)),)})


def _extents(pool: Pool, frames: dict[str, dict[str, Frames]]) -> _Extents:
    scene, rails = pool.scene, anatomy.base_joints(pool.scene.actor.links)
    unseen = anatomy.lineage(scene.actor.links, rails[-1].name)[1:] if rails else []
    actors = dict.fromkeys(point.body for point in scene.traced_points)
    places = np.array(
        [each.position for body in actors for link, each in frames[body].items() if link not in unseen]
    )
    paths = frames[scene.traced_body][scene.traced_link].position.reshape(-1, _STEPS, 3)
    gone = (paths[:, -1] - paths[:, 0]).mean(axis=0)
    size = float(np.median(np.ptp(places, axis=0).max(axis=1)))
    if scene.traced_body == ROBOT:  # a vehicle may be a single link
        shapes = [shape_mesh(shape, pool.meshes) for link in scene.actor.links for shape in link.shapes]
        size = max([size, *(float(np.ptp(mesh.vertices, axis=0).max()) for mesh in shapes)])
    return _Extents(
        low=places.min(axis=(0, 1)).astype(np.float64),
        high=places.max(axis=(0, 1)).astype(np.float64),
        travel=float(np.median(np.ptp(paths, axis=1).max(axis=1))),
        body=size,
        has_body=size > 0 and (scene.traced_body == ROBOT or bool(scene.bones)),
        heading=round(float(np.arctan2(gone[1], gone[0])), 2),
    )


def _nose(body: Body, frames: Frames) -> Vector | None:
    """The axis of a marker's own frame that faces ahead: x, unless it plainly travels along another."""
    if not body.quaternion_channels:
        return None
    steps = np.diff(frames.position.reshape(-1, _STEPS, 3), axis=1)
    own = np.einsum("ntij,nti->ntj", frames.rotation.reshape(-1, _STEPS, 3, 3)[:, :-1], steps).reshape(-1, 3)
    if own[:, 2].sum() > 0.9 * np.linalg.norm(own, axis=1).sum() > 0:  # a camera looks along its z axis
        return 0.0, 0.0, 1.0
    return 1.0, 0.0, 0.0


def _table(pool: Pool, extents: _Extents) -> SceneObject:
    """Height can be judged only against a surface with shadows on it."""
    is_robot, base, lowest = pool.scene.traced_body == ROBOT, pool.scene.actor.origin.xyz[2], extents.low[2]
    margin = max(0.25 if is_robot else 0.1, 0.1 * extents.whole)
    # A robot stands on its table, unless it reaches below its base. A marker needs room beneath it.
    top = base if is_robot and lowest > base - 0.01 else lowest - max(0.05, 0.05 * extents.whole)
    return _ground(pool, "table", extents, margin, top, 0.7)


def _floor(
    pool: Pool, extents: _Extents, frames: dict[str, dict[str, Frames]], in_view: float
) -> SceneObject:
    """The floor is at height 0 where that is plausible, and otherwise under the lowest point."""
    lowest = extents.low[2]
    for link in pool.scene.actor.links if pool.scene.traced_body == ROBOT else ():
        rotation, position = frames[ROBOT][link.name]
        for shape in link.shapes:
            heights = rotation[::10, 2] @ shape_mesh(shape, pool.meshes).vertices.T + position[::10, 2:]
            lowest = min(lowest, heights.min())
    level = extents.high[2] - extents.low[2] < 1e-6
    top = 0.0 if -0.03 < lowest < max(0.3, in_view) and not level else lowest
    spacings = np.outer(10.0 ** np.arange(-3, 5), [1, 2, 5]).ravel()
    spacing = spacings[np.abs(np.log(spacings * 5 / max(in_view, 1e-3))).argmin()]
    return _ground(pool, "floor", extents, 4 * max(in_view, 0.01), top, spacing)


def _ground(
    pool: Pool, shape: Any, extents: _Extents, margin: float, top: float, third: float
) -> SceneObject:
    low, high = extents.low[:2], extents.high[:2]
    return SceneObject(
        name="ground" if any(body.name == shape for body in pool.scene.bodies) else shape,
        shape=shape,
        size=vector([*(high - low + 2 * margin).clip(max=100_000).round(2), third]),
        position=vector(np.append((low + high) / 2, top).clip(-100_000, 100_000).round(3) + 0.0),
    )
