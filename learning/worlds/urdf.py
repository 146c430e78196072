"""URDF files to links and meshes, and back."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import trimesh

from learning.worlds.meshes import Mesh
from learning.worlds.scene import Link, Pose, Shape


def read_urdf(path: Path) -> tuple[tuple[Link, ...], dict[str, Mesh]]:
    """Links, parents first, and their meshes by the name that the shapes use."""
    robot = ElementTree.parse(path).getroot()
    joints = {_attribute(joint, "child", "link"): joint for joint in robot.findall("joint")}
    links = {
        link.attrib["name"]: _link(link, joints.get(link.attrib["name"])) for link in robot.findall("link")
    }
    order = TopologicalSorter({name: [link.parent] if link.parent else [] for name, link in links.items()})
    meshes = {}
    for name in sorted({shape.mesh for link in links.values() for shape in link.shapes if shape.mesh}):
        # Unprocessed, because merging vertices would round off sharp edges.
        loaded = trimesh.load_mesh(path.parent / name, process=False)
        meshes[name] = Mesh(np.asarray(loaded.vertices, np.float32), np.asarray(loaded.faces, np.int32))
    return tuple(links[name] for name in order.static_order()), meshes


def _attribute(element: Element, child: str, name: str, default: str = "") -> str:
    found = element.find(child)
    return default if found is None else found.get(name, default)


def _numbers(element: Element, child: str, name: str, default: str = "") -> Any:
    return tuple(float(word) for word in _attribute(element, child, name, default).split())


def _pose(element: Element) -> Pose:
    return Pose(
        xyz=_numbers(element, "origin", "xyz", "0 0 0"), rpy=_numbers(element, "origin", "rpy", "0 0 0")
    )


def _link(link: Element, joint: Element | None) -> Link:
    fields: dict[str, Any] = {}
    if joint is not None:
        fields = {
            "parent": _attribute(joint, "parent", "link"),
            "joint": joint.get("name"),
            "motion": joint.get("type"),
            "origin": _pose(joint),
            "axis": _numbers(joint, "axis", "xyz", "1 0 0"),
        }
        if joint.get("type") in ("revolute", "prismatic"):
            fields["limits"] = _numbers(joint, "limit", "lower", "0") + _numbers(joint, "limit", "upper", "0")
    return Link(name=link.attrib["name"], shapes=tuple(map(_shape, link.findall("visual"))), **fields)


def _shape(visual: Element) -> Shape:
    mesh = _attribute(visual, "geometry/mesh", "filename")
    return Shape(
        kind="mesh",
        mesh=mesh,
        size=_numbers(visual, "geometry/mesh", "scale", "1 1 1"),
        origin=_pose(visual),
        colour=_numbers(visual, "material/color", "rgba", "0.7 0.7 0.7 1")[:3],
    )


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
