"""The stored pool with its script's objects, camera and features. The pool's hash covers none of them."""

import math
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds import measures
from learning.worlds.kinematics import Frames, rotation_of
from learning.worlds.pool import Pool
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, Surface, Vector, pose_of, vector
from learning.worlds.solids import props
from learning.worlds.solids.meshes import Mesh, merge
from learning.worlds.visibility import Sightlines
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.study.script.objects import Feature, PoolAdditions, SceneObject

HELD = "held:"  # begins the name of the link that a held object becomes
_MESH_TRIANGLES = 2000
STAND_INS = ("person", "seated-person", "laptop", "mug")
_COLOURS = {"table": "#dbc7a3", "floor": "#e6e2d8"}
_SIZES = {"table": (1.2, 0.8, 0.7), "floor": (10.0, 10.0, 1.0), "mesh": (1.0, 1.0, 1.0)}


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtendedPool(Pool):
    stored: Pool
    additions: PoolAdditions


def stored_pool(pool: Pool) -> Pool:
    return pool.stored if isinstance(pool, ExtendedPool) else pool


def mismatches_with_pool(additions: PoolAdditions, pool: Pool) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Places in the script that do not agree with the stored pool, and what is wrong there."""
    points = [point.name for point in pool.scene.traced_points]
    moving = {point.body for point in pool.scene.traced_points}
    objects = sorted(
        {each.name for each in pool.scene.objects}
        | {each.name for each in additions.object if not each.held} - moving
    )
    if len(points) > 1:
        objects += points
    for index, each in enumerate(additions.object):
        if each.name in moving:
            yield ("object", index, "name"), f"{each.name!r} is what moves; give the object another name"
        elif each.held and any(body.name == each.name for body in pool.scene.objects):
            yield ("object", index, "held"), f"the pool says where {each.name!r} is; use another name"
    for index, feature in enumerate(additions.feature):
        if feature.name in pool.feature_names:
            yield ("feature", index, "name"), f"the pool already has a feature {feature.name!r}; rename this"
        if feature.point not in (None, *points):
            yield ("feature", index, "point"), f"there is no point {feature.point!r}; use {', '.join(points)}"
        if feature.object is not None and feature.object not in objects:
            fix = f"use {', '.join(objects)}" if objects else "add an [[object]]"
            yield ("feature", index, "object"), f"there is no object {feature.object!r}; {fix}"


def extend_pool(pool: Pool, additions: PoolAdditions, folder: Path) -> Pool:
    """Adds the script's objects and features to the stored pool of the study in `folder`."""
    if additions == PoolAdditions():
        return pool
    for _, problem in mismatches_with_pool(additions, pool):
        raise SirlError(f"In the script, {problem}.")
    scene, meshes = with_objects(pool.scene, additions.object, folder)
    result = replace(pool, scene=scene, meshes=pool.meshes | meshes)
    azimuth, elevation = scene.view_azimuth, scene.view_elevation
    if additions.camera:
        azimuth, elevation = map(
            math.radians, (additions.camera.azimuth_degrees, additions.camera.elevation_degrees)
        )
    elif additions.object:
        azimuth, elevation = Sightlines(result).clear_view(azimuth, elevation)
    result = replace(
        result, scene=scene.model_copy(update={"view_azimuth": azimuth, "view_elevation": elevation})
    )
    if additions.feature:
        frames = cache(partial(measures.traced_frames, pool))
        columns = [measures.scaled(each.name, _measure(each, result, frames)) for each in additions.feature]
        result = replace(
            result,
            features=np.column_stack(columns if pool.features is None else [pool.features, *columns]),
            feature_names=(*pool.feature_names, *(each.name for each in additions.feature)),
        )
    parts: dict[str, Any] = {each.name: getattr(result, each.name) for each in fields(Pool)}
    return ExtendedPool(**parts, stored=pool, additions=additions)


def with_objects(scene: Scene, objects: Sequence[SceneObject], folder: Path) -> tuple[Scene, dict[str, Mesh]]:
    """The scene with a script's objects in it, and the meshes that they need."""
    bodies, meshes = {body.name: body for body in scene.bodies}, dict[str, Mesh]()
    for item in objects:
        shapes, recorded = _shapes(item, folder, meshes), bodies.get(item.name)
        pose = Pose(xyz=item.position, rpy=vector(np.radians(item.rpy_degrees)))
        is_ground = item.shape in ("table", "floor")
        surface = Surface(centre=(0, 0, 0), size=size_of(item)[:2]) if is_ground else None
        if item.held:
            link = Link(name=HELD + item.name, parent=scene.traced_link, origin=pose, shapes=shapes)
            actor = bodies[scene.traced_body]
            bodies[actor.name] = actor.model_copy(update={"links": (*actor.links, link)})
        elif recorded and recorded.position_channels:  # then the pose is an offset from the recorded one
            link = Link(name=item.name, origin=pose, shapes=shapes)
            bodies[item.name] = recorded.model_copy(update={"links": (link,), "surface": surface})
        else:
            link = Link(name=item.name, shapes=shapes)
            if item.shape in STAND_INS:  # distances are measured to a body's origin, so that is its middle
                rise, rotation = size_of(item)[2] / 2, rotation_of(pose)
                link = link.model_copy(update={"origin": Pose(xyz=(0, 0, -rise))})
                pose = pose_of(pose.xyz + rise * rotation[:, 2], rotation)
            bodies[item.name] = Body(name=item.name, links=(link,), origin=pose, surface=surface)
    return scene.model_copy(update={"bodies": tuple(bodies.values())}), meshes


def size_of(item: SceneObject) -> Vector:
    """Its own size, or the usual one of its shape."""
    if item.size:
        return item.size
    if item.shape in STAND_INS:
        return vector(np.ptp(merge(mesh for _, mesh in _stand_in(item.shape)).vertices, axis=0))
    return _SIZES.get(item.shape, (0.1, 0.1, 0.1))


def _stand_in(name: str) -> list[tuple[Vector, Mesh]]:
    from learning.worlds.stand_ins import stand_in  # it loads the mesh libraries, as `_read_mesh` does

    return [(part.colour, part.mesh) for part in stand_in(name)]


def _mesh(folder: Path, file: str) -> Mesh:
    name = file.replace("\\", "/")
    if Path(name).is_absolute() or not file_within(folder, name):
        raise SirlError(
            f"The script's mesh {file!r} is not a file within the study. "
            'Copy it into the folder named pool, and write file = "pool/NAME".'
        )
    path = Path(os.path.normpath(folder / name))
    return _read_mesh(path, path.stat().st_mtime_ns)


@lru_cache(16)  # dragging an object asks again at every move
def _read_mesh(path: Path, modified: int) -> Mesh:
    # Imported here because the mesh libraries would slow the opening of every study.
    from learning.worlds.solids.mesh_files import read_solids
    from learning.worlds.solids.mesh_repair import drawable

    mesh = drawable(merge(read_solids(path, alone=True).values()), _MESH_TRIANGLES)
    if not len(mesh.faces):
        raise SirlError(f"The mesh {path} has no surface to draw.")
    return mesh


def keep_mesh(folder: Path, source: Path) -> str:
    """Copies a usable mesh into a study, beside any of the same name, and returns its `file` setting."""
    _read_mesh(source, source.stat().st_mtime_ns)
    names = (f"pool/{source.stem}-{number}{source.suffix}" for number in count(2))
    file = next(each for each in chain([f"pool/{source.name}"], names) if not (folder / each).exists())
    with replacing(folder / file) as scratch:
        shutil.copyfile(source, scratch)
    return file


def _shapes(item: SceneObject, folder: Path, meshes: dict[str, Mesh]) -> tuple[Shape, ...]:
    """The object's looks. The meshes that they name are added to `meshes`."""
    size, code = size_of(item), item.colour or _COLOURS.get(item.shape, "#8a7fb8")
    colour = vector(np.frombuffer(bytes.fromhex(code[1:]), np.uint8) / 255)
    match item.shape:
        case "table":
            return props.table(size, colour)
        case "floor":
            return props.floor(size, colour)
        case "box" | "cylinder" | "sphere":
            return (Shape(kind=item.shape, size=size, colour=colour),)
        case "mesh":
            meshes[name := f"script:{item.file}"] = _mesh(folder, str(item.file))
            return (Shape(kind="mesh", size=size, mesh=name, colour=colour),)
    scale = vector(np.divide(size, size_of(item.model_copy(update={"size": None}))))
    parts, shapes = _stand_in(item.shape), []
    for number, (own, mesh) in enumerate(parts):
        meshes[name := f"stand-in:{item.shape}/{number}"] = mesh
        painted = item.colour and own == parts[0][0]  # the shirt, the laptop's case or the mug itself
        shapes.append(Shape(kind="mesh", size=scale, mesh=name, colour=colour if painted else own))
    return tuple(shapes)


def _measure(feature: Feature, pool: Pool, frames: Callable[[str | None], Frames]) -> Floats:
    """The (n,) values of a feature. `frames` gives the poses of a traced point, by name."""
    traced = frames(feature.point)
    if feature.kind == "speed":
        return measures.speeds(pool, traced, feature.summary)
    if feature.kind == "distance":
        if body := next((body for body in pool.scene.objects if body.name == feature.object), None):
            offsets = measures.offsets(pool, traced, body)
        else:
            offsets = traced.position - frames(feature.object).position
        values = np.linalg.norm(offsets[:, :2] if feature.from_above else offsets, axis=1)
    elif feature.kind == "tilt":
        first = feature.point in (None, pool.scene.traced_points[0].name)
        axis = (pool.scene.upright_axis if first else None) or measures.most_upright_axis(traced.rotation)
        if feature.axis != "usual":
            axis = vector(np.eye(3)["xyz".index(feature.axis[-1])] * (-1 if "-" in feature.axis else 1))
        values = measures.tilts(traced, axis)
    else:
        values = traced.position[:, 2]
    return measures.summarised(pool, values, feature.summary)
