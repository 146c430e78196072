"""The stored pool with its script's objects and features. The pool's hash covers neither."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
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
_SIZES = {"table": (1.2, 0.8, 0.7), "mesh": (1.0, 1.0, 1.0)}


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtendedPool(Pool):
    stored: Pool
    additions: PoolAdditions


def stored_pool(pool: Pool) -> Pool:
    return pool.stored if isinstance(pool, ExtendedPool) else pool


def mismatches_with_pool(additions: PoolAdditions, pool: Pool) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Places in the script that do not agree with the stored pool, and what is wrong there."""
    actor = pool.scene.traced_body
    objects = sorted(
        {*(each.name for each in pool.scene.bodies), *(each.name for each in additions.object)} - {actor}
    )
    for index, each in enumerate(additions.object):
        if each.name == actor:
            yield ("object", index, "name"), f"{actor!r} is what moves; give the object another name"
    for index, feature in enumerate(additions.feature):
        if feature.name in pool.feature_names:
            yield ("feature", index, "name"), f"the pool already has a feature {feature.name!r}; rename this"
        if feature.object is not None and feature.object not in objects:
            fix = f"use {', '.join(objects)}" if objects else "add an [[object]]"
            yield ("feature", index, "object"), f"there is no object {feature.object!r}; {fix}"


def extend_pool(pool: Pool, additions: PoolAdditions, folder: Path) -> Pool:
    """`pool` is the stored one, and `folder` the study's."""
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
        traced = measures.traced_frames(pool)
        columns = [measures.scaled(each.name, _measure(each, result, traced)) for each in additions.feature]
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
    code = item.colour or ("#dbc7a3" if item.shape == "table" else "#8a7fb8")
    colour = vector(np.frombuffer(bytes.fromhex(code[1:]), np.uint8) / 255)
    mesh, surface = item.file and f"script:{item.file}", None
    if item.shape == "table":
        shapes, surface = props.table(size, colour), Surface(centre=(0, 0, 0), size=size[:2])
    else:
        shapes = (Shape(kind=item.shape, size=size, mesh=mesh, colour=colour),)
    pose = Pose(xyz=item.position, rpy=vector(np.radians(item.rpy_degrees)))
    if recorded and recorded.position_channels:  # then the pose is an offset from the recorded one
        link = Link(name=item.name, origin=pose, shapes=shapes)
        return recorded.model_copy(update={"links": (link,), "surface": surface})
    return Body(name=item.name, links=(Link(name=item.name, shapes=shapes),), origin=pose, surface=surface)


def _measure(feature: Feature, pool: Pool, traced: Frames) -> Floats:
    if feature.kind == "speed":
        return measures.speeds(pool, traced, feature.summary)
    if feature.kind == "distance":
        body = next(body for body in pool.scene.bodies if body.name == feature.object)
        values = np.linalg.norm(measures.offsets(pool, traced, body)[:, : 3 - feature.from_above], axis=1)
    elif feature.kind == "tilt":
        axis = pool.scene.upright_axis or measures.most_upright_axis(traced.rotation)
        if feature.axis != "usual":
            axis = vector(np.eye(3)["xyz".index(feature.axis[-1])] * (-1 if "-" in feature.axis else 1))
        values = measures.tilts(traced, axis)
    else:
        values = traced.position[:, 2]
    return measures.summarised(pool, values, feature.summary)
