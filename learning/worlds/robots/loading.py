"""Any robot, by name or from its URDF, simplified for drawing."""

import os
import re
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from learning.errors import SirlError
from learning.extras import missing_extra
from learning.resources import resource
from learning.worlds.robots.urdf import read_urdf
from learning.worlds.robots.urdf_links import read_links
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


def load_robot(name_or_urdf: str) -> Robot:
    name = name_or_urdf.lower()
    if name == "jaco":
        return Robot(*read_urdf(resource("models/jaco.urdf")))
    path = Path(name_or_urdf).expanduser()
    if name in _IN_PYBULLET:
        if (package := find_spec("pybullet_data")) is None or package.origin is None:
            raise missing_extra("pybullet", f"Unless you give the path of your own URDF, the {name} model")
        path = Path(package.origin).parent / _IN_PYBULLET[name]
    if not path.is_file():
        raise SirlError(f"There is no robot {name_or_urdf!r}. Give a URDF file or {', '.join(NAMED_ROBOTS)}.")
    return _simplified(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(2)  # a preview asks again at every change
def _simplified(urdf: Path, modified: int) -> Robot:
    links = read_links(urdf)
    solids = [
        (link.name, shape, colour, mesh)
        for link in links
        for shape in link.shapes
        for colour, mesh in _solids(urdf, shape).items()
    ]
    if not any(link.shapes for link in links):
        solids = [(link.parent, Shape(kind="mesh"), None, _rod(link)) for link in links if link.parent]
    # By the root of the area, so that a finger keeps its form beside a forearm.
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


def _solids(urdf: Path, shape: Shape) -> dict[Vector | None, Mesh]:
    """Scaled here, since a negative scale mirrors a mesh and so turns it inside out."""
    found = read_solids(_mesh_path(urdf, shape.mesh)) if shape.mesh else {}
    urdf_decides = len(found) == 1 and "colour" in shape.model_fields_set
    return {None if urdf_decides else colour: mesh.scaled(shape.size) for colour, mesh in found.items()}


def _rod(link: Link) -> Mesh:
    """For a URDF without looks: a rod from the parent's origin to this link's joint."""
    end = np.array(link.origin.xyz)
    length = float(np.linalg.norm(end))
    return cylinder(0.025 * bool(length), length).placed(end / 2, towards(end if length else (0, 0, 1)))


def _mesh_path(urdf: Path, written: str) -> Path:
    """A package is looked for in the folders above the URDF, then where a ROS installation says."""
    scheme, _, name = unquote(written).replace("\\", "/").rpartition("://")
    name = re.sub(r"^/(?=[A-Za-z]:/)", "", name)  # file:///C:/ on Windows
    candidates = [urdf.parent / name]
    if scheme in ("package", "model"):
        installed = [
            Path(folder) / below
            for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share"))
            for folder in filter(None, os.environ.get(variable, "").split(os.pathsep))
        ]
        # A package that was downloaded on its own is often in a folder of another name.
        renamed = [folder / name.partition("/")[2] for folder in urdf.parents[:3]]
        candidates = [*(folder / name for folder in (*urdf.parents, *installed)), *renamed]
    if found := next(filter(Path.is_file, candidates), None):
        return found
    raise SirlError(
        f"{urdf.name} uses the mesh {written}, which was not found. Keep the URDF in its package's folder, "
        "with other packages beside that one or on ROS_PACKAGE_PATH."
    )
