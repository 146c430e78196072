"""Compiles an MJCF model with MuJoCo, and writes its links and meshes to a file.

It runs as a program of its own, `python -m ... MODEL RESULT`, so that no window's process loads a simulator.
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from learning.arrays import Floats
from learning.worlds.scene import Link, Pose, Shape, pose_of, vector
from learning.worlds.solids.meshes import Mesh

_FREE, _BALL, _SLIDE = 0, 1, 2  # MuJoCo's kinds of joint; 3 is a hinge
_SPHERE, _CAPSULE, _ELLIPSOID, _CYLINDER, _BOX, _MESH = range(2, 8)  # its kinds of geom
_SHOWN_GROUPS = 3  # MuJoCo's viewer hides the later groups, which hold collision shapes


def links_and_meshes(model: Any) -> tuple[tuple[Link, ...], dict[str, Mesh]]:
    """The robot is the tree of bodies with the most joints. The rest of a scene is left out."""
    root = np.bincount(model.body_rootid[model.jnt_bodyid], minlength=2)[1:].argmax() + 1
    names = [model.body(body).name or f"body_{body}" for body in range(model.nbody)]
    links, meshes = [Link(name=names[0])], dict[str, Mesh]()
    for body in np.flatnonzero(model.body_rootid == root).tolist():
        parent, turn = names[model.body_parentid[body]], _rotation(model.body_quat[body])
        place, pivot = model.body_pos[body], np.zeros(3)
        # A body may have several joints, each about a point of its own, so each gets a link.
        for joint in np.flatnonzero(model.jnt_bodyid == body).tolist():
            origin = pose_of(place + turn @ (model.jnt_pos[joint] - pivot), turn)
            links.append(_joint_link(model, joint, parent, origin))
            parent, place, turn, pivot = links[-1].name, np.zeros(3), np.eye(3), model.jnt_pos[joint]
        shapes = tuple(shape for geom in _shown_geoms(model, body) for shape in _shapes(model, geom, meshes))
        if model.body_jntnum[body] and not pivot.any():
            links[-1] = links[-1].model_copy(update={"name": names[body], "shapes": shapes})
        else:
            links.append(
                Link(name=names[body], parent=parent, origin=pose_of(place - pivot, turn), shapes=shapes)
            )
        for site in map(model.site, np.flatnonzero(model.site_bodyid == body)):
            if site.name and site.name not in names:  # a site often marks the tool's point
                links.append(
                    Link(name=site.name, parent=names[body], origin=pose_of(site.pos, _rotation(site.quat)))
                )
    return tuple(links), meshes


def _rotation(wxyz: Floats) -> Floats:
    return np.asarray(Rotation.from_quat(wxyz, scalar_first=True).as_matrix())


def _joint_link(model: Any, joint: int, parent: str, origin: Pose) -> Link:
    name, kind = model.joint(joint).name or f"joint_{joint}", model.jnt_type[joint]
    link = Link(name=f"{name} frame", parent=parent, joint=name, origin=origin)
    if kind in (_FREE, _BALL):
        return link.model_copy(update={"motion": "floating"})
    axis, at_rest = model.jnt_axis[joint], model.qpos0[model.jnt_qposadr[joint]]
    limits = tuple(model.jnt_range[joint].tolist()) if model.jnt_limited[joint] else None
    # The model is written in the pose that the joint has at the value `at_rest`, which need not be zero.
    turn = Rotation.from_euler("xyz", origin.rpy)
    if kind == _SLIDE:
        motion, origin = "prismatic", pose_of(origin.xyz - turn.apply(axis * at_rest), turn.as_matrix())
    else:
        motion = "revolute" if limits else "continuous"
        origin = pose_of(origin.xyz, (turn * Rotation.from_rotvec(-axis * at_rest)).as_matrix())
    return link.model_copy(
        update={"motion": motion, "origin": origin, "axis": vector(axis), "limits": limits}
    )


def _shown_geoms(model: Any, body: int) -> list[int]:
    """Where a body has geoms that collide with nothing, those alone are its looks."""
    geoms = np.flatnonzero((model.geom_bodyid == body) & (model.geom_group < _SHOWN_GROUPS)).tolist()
    looks = [each for each in geoms if not (model.geom_contype[each] or model.geom_conaffinity[each])]
    return looks if any(model.geom_type[each] == _MESH for each in looks) else geoms


def _shapes(model: Any, geom: int, meshes: dict[str, Mesh]) -> list[Shape]:
    """Adds any mesh to `meshes`. MuJoCo's sizes are radii and half lengths."""
    kind, size, material = model.geom_type[geom], 2 * model.geom_size[geom], model.geom_matid[geom]
    rgba = model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom]
    place, turn = model.geom_pos[geom], _rotation(model.geom_quat[geom])

    def shape(form: Any, extent: Any, along_z: float = 0.0, mesh: str | None = None) -> Shape:
        origin = pose_of(place + turn[:, 2] * along_z, turn)
        return Shape(kind=form, size=vector(extent), origin=origin, colour=vector(rgba[:3]), mesh=mesh)

    if kind == _MESH:
        index = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
        faces = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
        meshes[str(index)] = Mesh(np.array(vertices, float), np.array(faces))
        return [shape("mesh", (1, 1, 1), mesh=str(index))]
    ball, rod = size[[0, 0, 0]], shape("cylinder", size[[0, 0, 1]])
    return {
        _SPHERE: [shape("sphere", ball)],
        _ELLIPSOID: [shape("sphere", size)],
        _BOX: [shape("box", size)],
        _CYLINDER: [rod],
        _CAPSULE: [rod, shape("sphere", ball, size[1] / 2), shape("sphere", ball, -size[1] / 2)],
    }.get(kind, [])


if __name__ == "__main__":
    try:
        spec = mujoco.MjSpec.from_file(sys.argv[1])
        # Only the form is needed, so a thin mesh or a body without mass must not be an error.
        spec.compiler.boundmass = spec.compiler.boundinertia = 1e-6
        for each in spec.meshes:
            each.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        compiled = spec.compile()
    except ValueError as error:
        sys.exit(" ".join(str(error).split()))
    Path(sys.argv[2]).write_bytes(pickle.dumps(links_and_meshes(compiled)))
