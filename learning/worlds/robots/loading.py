"""Any robot, by name or from its URDF, xacro or MJCF file, simplified for drawing."""

import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learning.errors import SirlError
from learning.extras import missing_extra
from learning.resources import resource
from learning.worlds.robots.urdf import read_urdf
from learning.worlds.robots.urdf_links import read_links
from learning.worlds.robots.urdf_xml import mesh_path, read_xml
from learning.worlds.scene import Link, Shape, Vector
from learning.worlds.solids.mesh_files import read_solids
from learning.worlds.solids.mesh_repair import area_vectors, drawable
from learning.worlds.solids.meshes import Mesh, cylinder, towards

TRIANGLES = 10_000  # a robot; three panes of it play smoothly without a graphics card
_FEWEST = 24  # triangles for a solid, however small
_IN_PYBULLET = {"panda": "franka_panda/panda.urdf", "kuka": "kuka_iiwa/model.urdf"}
NAMED_ROBOTS = ("jaco", *_IN_PYBULLET)


class Robot(NamedTuple):
    links: tuple[Link, ...]
    meshes: dict[str, Mesh]
    format: str = "URDF"  # or MJCF


def load_robot(name_or_path: str) -> Robot:
    """A xacro file's arguments follow its path, as in `ur.urdf.xacro ur_type:=ur5e`."""
    written, *arguments = re.split(r"\s+(?=\w+:=)", name_or_path)
    name, path = written.lower(), Path(written).expanduser()
    if name == "jaco":
        return Robot(*read_urdf(resource("models/jaco.urdf")))
    if name in _IN_PYBULLET:
        if (package := find_spec("pybullet_data")) is None or package.origin is None:
            raise missing_extra("pybullet", f"Unless you give the path of your own URDF, the {name} model")
        path = Path(package.origin).parent / _IN_PYBULLET[name]
    if not path.is_file():
        raise SirlError(
            f"There is no robot {written!r}. Give a URDF, xacro or MJCF file, or {', '.join(NAMED_ROBOTS)}."
        )
    return _read(path.absolute(), tuple(arguments), path.stat().st_mtime_ns)


@lru_cache(2)  # a preview asks again at every change
def _read(path: Path, arguments: tuple[str, ...], modified: int) -> Robot:
    root = read_xml(path, dict(each.split(":=", 1) for each in arguments))
    if root.tag == "mujoco":
        links, meshes, _ = _compiled_mjcf(path)
        return _simplified(links, lambda name: {None: meshes[name]})._replace(format="MJCF")
    return _simplified(read_links(path, root), lambda name: read_solids(mesh_path(path, name)))


def _compiled_mjcf(path: Path) -> Robot:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "robot")
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.mjcf", path, result],
            capture_output=True,
            cwd=folder,  # MuJoCo writes a log where it runs
            env=os.environ
            | {"MUJOCO_GL": "disable", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if child.returncode:
            reason = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SirlError(f"MuJoCo cannot compile the MJCF model {path}. {reason}")
        return Robot(*pickle.loads(result.read_bytes()))  # our own child has just written it


def _simplified(links: tuple[Link, ...], solids_of: Callable[[str], dict[Vector | None, Mesh]]) -> Robot:
    """Shares `TRIANGLES` among the meshes. `solids_of` gives a named mesh's parts by colour."""
    solids: list[tuple[str, Shape, Vector | None, Mesh]] = []
    for link in links:
        for shape in link.shapes:
            parts = solids_of(shape.mesh) if shape.mesh else {}
            model_decides = len(parts) == 1 and "colour" in shape.model_fields_set
            for colour, mesh in parts.items():
                # Scaled before it is repaired, since a negative scale turns a mesh inside out.
                solids.append((link.name, shape, None if model_decides else colour, mesh.scaled(shape.size)))
    if not any(link.shapes for link in links):
        solids = [(link.parent, Shape(kind="mesh"), None, _rod(link)) for link in links if link.parent]
    # Shares go by the square root of the area, so that a finger keeps its form beside a forearm.
    shares = np.sqrt([np.linalg.norm(area_vectors(mesh), axis=1).sum() for *_, mesh in solids])
    shapes = {link.name: [shape for shape in link.shapes if not shape.mesh] for link in links}
    meshes = {}
    for (owner, shape, colour, mesh), share in zip(solids, shares / (shares.sum() or 1), strict=True):
        if share and len((light := drawable(mesh, max(_FEWEST, int(TRIANGLES * share)))).faces):
            meshes[name := f"{owner}/{len(shapes[owner])}"] = light
            shapes[owner].append(
                Shape(kind="mesh", mesh=name, origin=shape.origin, colour=colour or shape.colour)
            )
    return Robot(
        tuple(link.model_copy(update={"shapes": tuple(shapes[link.name])}) for link in links), meshes
    )


def _rod(link: Link) -> Mesh:
    """For a URDF without looks: a rod from the parent's origin to this link's joint."""
    end = np.array(link.origin.xyz)
    length = float(np.linalg.norm(end))
    return cylinder(0.025 if length else 0, length).placed(end / 2, towards(end if length else (0, 0, 1)))
