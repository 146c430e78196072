"""The tree of links in a URDF file, as wiki.ros.org/urdf/XML defines it."""

import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from learning.errors import SirlError
from learning.worlds.scene import Link, Pose, Shape, vector

MAX_LINKS = 1000
_MOVING = ("revolute", "continuous", "prismatic")


def read_links(path: Path, robot: Element) -> tuple[Link, ...]:
    """The links in the XML of `path`, parents before children. A shape's `mesh` is the name as written."""
    try:
        if robot.tag != "robot" or not 0 < len(robot.findall("link")) <= MAX_LINKS:
            raise ValueError(f"it needs a <robot> with 1 to {MAX_LINKS} <link> elements")
        return _tree(robot)
    except (ValueError, LookupError) as error:
        raise SirlError(f"{path} is not a usable URDF: {error}.") from error


def _tree(robot: Element) -> tuple[Link, ...]:
    elements = {link.get("name", ""): link for link in robot.findall("link")}
    colours = {each.get("name"): each for each in robot.iter("material") if each.find("color") is not None}
    joints: dict[str, Element] = {}
    children: dict[str, list[str]] = {name: [] for name in elements}
    for joint in robot.findall("joint"):
        parent, child = (_attribute(joint, end, "link") for end in ("parent", "child"))
        if unknown := [name for name in (parent, child) if name not in elements]:
            raise ValueError(f"joint {joint.get('name')!r} names a link {unknown[0]!r} that is not there")
        if joints.setdefault(child, joint) is not joint:
            raise ValueError(f"link {child!r} is the child of two joints")
        children[parent].append(child)
    waiting, links = [name for name in elements if name not in joints], []
    if len(waiting) > 1:
        raise ValueError(f"no joint connects the links {waiting[0]!r} and {waiting[1]!r}")
    while waiting:
        name = waiting.pop()
        shapes = tuple(_shape(visual, colours) for visual in elements[name].findall("visual"))
        link = Link(name=name, shapes=shapes, **(_joint(joints[name]) if name in joints else {}))
        links += _planar(link) if name in joints and joints[name].get("type") == "planar" else [link]
        waiting += reversed(children[name])
    if not elements.keys() <= {link.name for link in links}:
        raise ValueError("its joints form a loop")
    return tuple(links)


def _planar(link: Link) -> list[Link]:
    """A planar joint as three: JOINT_x and JOINT_y slide in its plane, and JOINT_yaw turns about its axis."""
    normal = np.array(link.axis) / np.linalg.norm(link.axis)
    # The first slide is along the frame's x axis or, where that is the normal, along its y axis.
    first = np.eye(3)[int(abs(normal[0]) > 0.9)]
    first -= normal * (first @ normal)
    x, y = f"{link.joint}_x", f"{link.joint}_y"
    return [
        Link(
            name=f"{x} frame",
            parent=link.parent,
            joint=x,
            motion="prismatic",
            axis=vector(first),
            origin=link.origin,
        ),
        Link(
            name=f"{y} frame",
            parent=f"{x} frame",
            joint=y,
            motion="prismatic",
            axis=vector(np.cross(normal, first)),
        ),
        Link(
            name=link.name,
            parent=f"{y} frame",
            joint=f"{link.joint}_yaw",
            motion="continuous",
            axis=link.axis,
            shapes=link.shapes,
        ),
    ]


def _attribute(element: Element, child: str, name: str, default: str = "") -> str:
    found = element.find(child)
    return default if found is None else found.get(name, default)


def _numbers(element: Element, child: str, name: str, default: str) -> Any:
    """The numbers in a child's attribute, which must be as many as `default` has."""
    text, count = _attribute(element, child, name, default), len(default.split())
    try:
        numbers = tuple(map(float, text.split()))
    except ValueError:
        numbers = ()
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        wanted = "1 number" if count == 1 else f"{count} numbers"
        raise ValueError(f'<{child} {name}="{text}"> should hold {wanted}')
    return numbers


def _pose(element: Element) -> Pose:
    return Pose(**{name: _numbers(element, "origin", name, "0 0 0") for name in ("xyz", "rpy")})


def _joint(joint: Element) -> dict[str, Any]:
    name, kind = joint.get("name"), joint.get("type")
    if kind not in (*_MOVING, "fixed", "floating", "planar"):
        raise ValueError(f"joint {name!r} has the unknown type {kind!r}")
    fields = {"parent": _attribute(joint, "parent", "link"), "joint": name, "origin": _pose(joint)}
    axis = _numbers(joint, "axis", "xyz", "1 0 0")
    if kind in ("fixed", "floating"):
        return fields | {"motion": kind, "axis": axis}
    if not any(axis):
        raise ValueError(f"joint {name!r} has an axis of zero length")
    if kind == "planar":
        # URDF's default axis is x, but a planar joint that states none is meant to move on the ground.
        return fields | {"axis": _numbers(joint, "axis", "xyz", "0 0 1")}
    lower, upper = _numbers(joint, "limit", "lower", "0") + _numbers(joint, "limit", "upper", "0")
    leader = _attribute(joint, "mimic", "joint")
    follows = _numbers(joint, "mimic", "multiplier", "1") + _numbers(joint, "mimic", "offset", "0")
    return fields | {
        "motion": kind,
        "axis": axis,
        "limits": (lower, upper) if kind != "continuous" and lower < upper else None,
        "mimic": (leader, *follows) if leader else None,
    }


def _shape(visual: Element, colours: dict[str | None, Element]) -> Shape:
    fields: dict[str, Any] = {"origin": _pose(visual)}
    material = visual.find("material")
    if material is not None and material.find("color") is None:
        material = colours.get(material.get("name"))
    if material is not None:
        fields["colour"] = _numbers(material, "color", "rgba", "0.7 0.7 0.7 1")[:3]
    if visual.find("geometry/box") is not None:
        return Shape(kind="box", size=_numbers(visual, "geometry/box", "size", "0 0 0"), **fields)
    for kind in ("sphere", "cylinder", "capsule"):
        if visual.find(element := f"geometry/{kind}") is not None:
            width = 2 * _numbers(visual, element, "radius", "0")[0]
            size = (width, width, *_numbers(visual, element, "length", str(width)))
            return Shape(kind="sphere" if kind == "sphere" else "cylinder", size=size, **fields)
    if not (file := _attribute(visual, "geometry/mesh", "filename")):
        raise ValueError("a <visual> has no box, cylinder, sphere or mesh")
    return Shape(kind="mesh", mesh=file, size=_numbers(visual, "geometry/mesh", "scale", "1 1 1"), **fields)
