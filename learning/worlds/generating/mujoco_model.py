"""An arm and the objects around it as a MuJoCo model. Each solid is the convex hull of what is drawn."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np

from learning.arrays import Floats
from learning.worlds.generating.arm import Arm
from learning.worlds.kinematics import rotation_of
from learning.worlds.scene import Body, Pose
from learning.worlds.solids.meshes import Mesh, shape_mesh

_THINNEST = 0.001  # m; a flat shape has no hull, so it is given this thickness


class MujocoModel(NamedTuple):
    model: Any  # its joints are the arm's, and those that mimic them; each has its link's name
    ids: dict[tuple[str, str], int]  # MuJoCo's number for each body's name and link's name


def compile_model(
    arm: Arm, objects: Sequence[Body] | None = None, apart: Sequence[Sequence[int]] = ()
) -> MujocoModel:
    """Without `objects` the model has no solids, and serves for kinematics.

    The pairs of links in `apart`, by MuJoCo's numbers, are never tested against each other.
    """
    spec, ids = mujoco.MjSpec(), dict[tuple[str, str], int]()
    spec.compiler.degree = False
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    for body in (arm.body, *(objects or ())):
        made = {None: spec.worldbody.add_body(**_placement(body.origin))}
        for link in body.links:
            made[link.name] = part = made[link.parent].add_body(  # type: ignore[index]
                name=f"{body.name}/{link.name}", mass=1, inertia=(1, 1, 1), **_placement(link.origin)
            )
            if body is arm.body and link in (*arm.joints, *arm.followers):
                kind = (
                    mujoco.mjtJoint.mjJNT_SLIDE if link.motion == "prismatic" else mujoco.mjtJoint.mjJNT_HINGE
                )
                part.add_joint(name=link.name, type=kind, axis=link.axis, range=link.limits or (0, 0))
            for shape in link.shapes if objects is not None else ():
                _add_hull(spec, part, shape_mesh(shape, arm.meshes))
    model = spec.compile()
    for body in (arm.body, *(objects or ())):
        ids |= {(body.name, link.name): model.body(f"{body.name}/{link.name}").id for link in body.links}
    for first, second in apart:
        spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)
    return MujocoModel(spec.compile() if apart else model, ids)


def _placement(pose: Pose) -> Mapping[str, Any]:
    quaternion = np.zeros(4)
    mujoco.mju_mat2Quat(quaternion, rotation_of(pose).ravel())
    return {"pos": pose.xyz, "quat": quaternion}


def _add_hull(spec: Any, part: Any, mesh: Mesh) -> None:
    name = str(len(spec.meshes))
    spec.add_mesh(name=name, uservert=_thickened(np.unique(mesh.vertices, axis=0)).ravel())
    part.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name)


def _thickened(vertices: Floats) -> Floats:
    centred = vertices - vertices.mean(axis=0)
    for direction in np.linalg.eigh(centred.T @ centred).eigenvectors.T:
        if np.ptp(vertices @ direction) < _THINNEST:
            vertices = np.vstack([vertices + side * _THINNEST / 2 * direction for side in (-1, 1)])
    return vertices
