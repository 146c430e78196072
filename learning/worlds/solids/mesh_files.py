"""Mesh files as solids of one colour each."""

import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from learning.errors import SirlError
from learning.worlds.scene import Vector, vector
from learning.worlds.solids.meshes import Mesh, merge

MESH_SUFFIXES = (".stl", ".obj", ".dae", ".ply", ".glb")
MAX_MESH_BYTES = 200_000_000


def read_solids(path: Path, alone: bool = False) -> dict[Vector | None, Mesh]:
    """The file's triangles by colour, which is None where it gives none. Metres, with z up.

    With `alone`, no file that this one names is opened.
    """
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise SirlError(f"{path} is not a mesh that can be read. Save it as {', '.join(MESH_SUFFIXES)}.")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise SirlError(f"{path} is larger than a mesh may be ({MAX_MESH_BYTES // 10**6} MB).")
    source = io.BytesIO(path.read_bytes()) if alone else path
    solids: dict[Vector | None, list[Mesh]] = defaultdict(list)
    try:
        scene = trimesh.load_scene(source, file_type=suffix[1:], process=False)
        for node in scene.graph.nodes_geometry:
            transform, name = scene.graph[node]
            if isinstance(part := scene.geometry[name], trimesh.Trimesh) and len(part.faces):
                # Of these formats only COLLADA states a unit, and ROS applies it.
                metres = trimesh.units.unit_conversion(part.units or "m", "m") if suffix == ".dae" else 1.0
                vertices = trimesh.transform_points(part.vertices, transform) * metres
                if suffix == ".glb":  # glTF has y up
                    vertices = vertices[:, [0, 2, 1]] * (1, -1, 1)
                corners = np.arange(part.faces.size).reshape(-1, 3)  # drops vertices that no face uses
                solids[_colour(part.visual)].append(Mesh(vertices[part.faces.ravel()], corners))
    except Exception as error:  # each of the library's loaders fails in its own way
        raise SirlError(f"The mesh {path} cannot be read: {error}") from error
    merged = {colour: merge(parts) for colour, parts in solids.items()}
    if not merged or not all(np.isfinite(mesh.vertices).all() for mesh in merged.values()):
        raise SirlError(f"The mesh {path} is damaged or holds no triangles.")
    return merged


def _colour(visual: Any) -> Vector | None:
    if not visual.defined:
        return None
    rgba = visual.material.main_color if visual.kind == "texture" else visual.main_color
    return vector((np.asarray(rgba[:3]) / 255).round(3))
