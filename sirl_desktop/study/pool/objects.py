"""The stored pool with its script's objects and features. The pool's hash covers neither."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds import measures
from learning.worlds.kinematics import Frames
from learning.worlds.pool import Pool
from learning.worlds.scene import Body, Link, Pose, Shape, Surface, vector
from learning.worlds.solids import props
from learning.worlds.solids.meshes import Mesh, merge
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.study.script.objects import Feature, PoolAdditions, SceneObject

_MESH_TRIANGLES = 2000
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
        {each.name for each in pool.scene.objects} | {each.name for each in additions.object} - moving
    )
    if len(points) > 1:
        objects += points
    for index, each in enumerate(additions.object):
        if each.name in moving:
            yield ("object", index, "name"), f"{each.name!r} is what moves; give the object another name"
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
    bodies = {body.name: body for body in pool.scene.bodies}
    meshes = {f"script:{each.file}": _mesh(folder, each.file) for each in additions.object if each.file}
    bodies |= {each.name: _body(each, bodies.get(each.name)) for each in additions.object}
    scene = pool.scene.model_copy(update={"bodies": tuple(bodies.values())})
    result = replace(pool, scene=scene, meshes=pool.meshes | meshes)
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


def _mesh(folder: Path, file: str) -> Mesh:
    # Imported here because the mesh libraries would slow the opening of every study.
    from learning.worlds.solids.mesh_files import read_solids
    from learning.worlds.solids.mesh_repair import drawable

    name = file.replace("\\", "/")
    if Path(name).is_absolute() or not file_within(folder, name):
        raise SirlError(
            f"The script's mesh {file!r} is not a file within the study. "
            'Copy it into the folder named pool, and write file = "pool/NAME".'
        )
    path = Path(os.path.normpath(folder / name))
    mesh = drawable(merge(read_solids(path, alone=True).values()), _MESH_TRIANGLES)
    if not len(mesh.faces):
        raise SirlError(f"The mesh {path} has no surface to draw.")
    return mesh


def _body(item: SceneObject, recorded: Body | None) -> Body:
    size = item.size or _SIZES.get(item.shape, (0.1, 0.1, 0.1))
    code = item.colour or _COLOURS.get(item.shape, "#8a7fb8")
    colour = vector(np.frombuffer(bytes.fromhex(code[1:]), np.uint8) / 255)
    mesh, surface = item.file and f"script:{item.file}", None
    if item.shape == "table" or item.shape == "floor":
        build = props.table if item.shape == "table" else props.floor
        shapes, surface = build(size, colour), Surface(centre=(0, 0, 0), size=size[:2])
    else:
        shapes = (Shape(kind=item.shape, size=size, mesh=mesh, colour=colour),)
    pose = Pose(xyz=item.position, rpy=vector(np.radians(item.rpy_degrees)))
    if recorded and recorded.position_channels:  # then the pose is an offset from the recorded one
        link = Link(name=item.name, origin=pose, shapes=shapes)
        return recorded.model_copy(update={"links": (link,), "surface": surface})
    return Body(name=item.name, links=(Link(name=item.name, shapes=shapes),), origin=pose, surface=surface)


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
