"""URDF files to links and meshes, and back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import trimesh

from learning.worlds.robots.urdf_links import read_links
from learning.worlds.robots.urdf_xml import read_xml
from learning.worlds.scene import Link
from learning.worlds.solids.meshes import Mesh


def read_urdf(path: Path) -> tuple[tuple[Link, ...], dict[str, Mesh]]:
    """The links and meshes of one of the package's own models, unsimplified."""
    links, meshes = read_links(path, read_xml(path)), {}
    for name in sorted({shape.mesh for link in links for shape in link.shapes if shape.mesh}):
        # Unprocessed, because merging vertices would round off sharp edges.
        loaded = trimesh.load_mesh(path.parent / name, process=False)
        meshes[name] = Mesh(np.asarray(loaded.vertices, np.float32), np.asarray(loaded.faces, np.int32))
    return links, meshes


def write_urdf(path: Path, links: Sequence[Link], meshes: Mapping[str, Mesh]) -> None:
    """Writes links whose shapes are all meshes. Each shape is its own collision shape too."""
    robot = Element("robot", name=path.stem)
    for link in links:
        element = SubElement(robot, "link", name=link.name)
        inertial = SubElement(element, "inertial")  # placeholders: the models are for kinematics only
        SubElement(inertial, "mass", value="1")
        SubElement(inertial, "inertia", ixx="1", iyy="1", izz="1", ixy="0", ixz="0", iyz="0")
        for shape in link.shapes:
            visual, collision = SubElement(element, "visual"), SubElement(element, "collision")
            for use in (visual, collision):
                SubElement(SubElement(use, "geometry"), "mesh", filename=str(shape.mesh))
            material = SubElement(visual, "material", name=Path(str(shape.mesh)).stem)
            SubElement(material, "color", rgba=_words((*shape.colour, 1)))
        if link.parent:
            joint = SubElement(robot, "joint", name=str(link.joint), type=link.motion)
            SubElement(joint, "parent", link=link.parent)
            SubElement(joint, "child", link=link.name)
            SubElement(joint, "origin", xyz=_words(link.origin.xyz), rpy=_words(link.origin.rpy))
            SubElement(joint, "axis", xyz=_words(link.axis))
            if link.limits:
                lower, upper = _words(link.limits).split()
                SubElement(joint, "limit", lower=lower, upper=upper, effort="0", velocity="0")
    ElementTree.indent(robot)
    for name, mesh in meshes.items():
        (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
        trimesh.Trimesh(*mesh, process=False).export(path.parent / name, digits=5, header=None)
    ElementTree.ElementTree(robot).write(path, encoding="utf-8", xml_declaration=True)


def _words(numbers: Sequence[float]) -> str:
    return " ".join(f"{number:.10g}" for number in numbers)
