"""What there is to draw, as plain data. Metres and radians; z is up.

These models are part of the stored pool format: a new field needs a default.
"""

import math
from collections.abc import Iterable
from typing import Any, Literal, Self, SupportsFloat

from pydantic import BaseModel, ConfigDict, model_validator

Vector = tuple[float, float, float]


def vector(values: Iterable[SupportsFloat], scale: float = 1.0) -> Vector:
    x, y, z = (float(value) * scale for value in values)
    return x, y, z


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Pose(_Record):
    """A frame in its parent's frame, as URDF writes it: fixed-axis roll, then pitch, then yaw."""

    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)


def pose_of(position: Iterable[SupportsFloat], rotation: Any) -> Pose:
    """The pose with this position and this (3, 3) rotation matrix."""
    pitch = math.atan2(-rotation[2][0], math.hypot(rotation[0][0], rotation[1][0]))
    # Roll is what remains once yaw is undone, so it is right also where the pitch leaves yaw open.
    yaw = math.atan2(rotation[1][0], rotation[0][0])
    cos, sin = math.cos(yaw), math.sin(yaw)
    roll = math.atan2(
        sin * rotation[0][2] - cos * rotation[1][2], cos * rotation[1][1] - sin * rotation[0][1]
    )
    return Pose(xyz=vector(position), rpy=(roll, pitch, yaw))


class Shape(_Record):
    """A solid of one colour. `size` is a primitive's extent along each axis, or a mesh's scale."""

    kind: Literal["box", "cylinder", "sphere", "mesh"]
    size: Vector = (1.0, 1.0, 1.0)
    mesh: str | None = None
    origin: Pose = Pose()
    colour: Vector = (0.7, 0.7, 0.7)


class Link(_Record):
    """A rigid part, with the joint that attaches it to its parent."""

    name: str
    parent: str | None = None
    joint: str | None = None
    # No single channel can move a floating joint, so it stays at its origin.
    motion: Literal["fixed", "revolute", "continuous", "prismatic", "floating"] = "fixed"
    origin: Pose = Pose()
    axis: Vector = (0.0, 0.0, 1.0)
    limits: tuple[float, float] | None = None
    mimic: tuple[str, float, float] | None = None  # the joint that this one follows, a factor and an offset
    shapes: tuple[Shape, ...] = ()


class Surface(_Record):
    """A level rectangle, in its body's frame, that shadows fall on."""

    centre: Vector
    size: tuple[float, float]


class Body(_Record):
    """A robot, object or marker. Channels, where they are bound, replace the parts of `origin`."""

    name: str
    links: tuple[Link, ...]  # parents before children
    origin: Pose = Pose()
    joint_channels: dict[str, str] = {}
    position_channels: tuple[str, str, str] | None = None
    quaternion_channels: tuple[str, str, str, str] | None = None  # x, y, z, w
    surface: Surface | None = None
    plumbed: bool = False  # a line hangs from its origin to the ground, so that its place can be read
    trailed: bool = False  # a thin line shows where it goes


class Arrow(_Record):
    """A vector of a single state, such as its velocity, drawn from the traced point."""

    channels: tuple[str, str, str]  # world frame
    scale: float  # m for one unit of the channels
    colour: Vector


class TracedPoint(_Record):
    """A named place on what moves, such as a hand or a marker: the origin of a link."""

    name: str
    body: str
    link: str
    path: bool = True  # whether its path is drawn


class Bone(_Record):
    """A rod of a stick figure, from a traced point to a place on the line between two others."""

    point: str
    between: tuple[str, str]
    share: float = 0.0  # of the way from the first of those two to the second
    width: float = 0.04  # m


class Scene(_Record):
    """The bodies, and the points on them that people follow and learners get."""

    bodies: tuple[Body, ...]
    traced_body: str
    traced_link: str  # its origin draws the path
    upright_axis: Vector | None = None  # in the traced link's frame; vertical when nothing spills
    posed_links: tuple[str, ...] = ()  # links of the traced body whose poses learners get as channels
    periodic_channels: tuple[str, ...] = ()  # angles that learners get as cosine and sine
    hidden_channels: tuple[str, ...] = ()  # recorded for drawing alone; learners do not get them
    arrows: tuple[Arrow, ...] = ()
    named_points: tuple[TracedPoint, ...] = ()  # the traced link first; if empty, it alone, as "hand"
    bones: tuple[Bone, ...] = ()
    # The camera shows the whole pool's ground, or each trajectory's own, or goes along with what moves.
    camera: Literal["fixed", "centred", "following"] = "fixed"
    view_margin: float = 0.0  # m of ground that a following camera shows around what moves
    view_azimuth: float = 0.0  # where the camera starts, from +x towards +y
    view_elevation: float = 0.5

    @model_validator(mode="after")
    def _traced_link_exists(self) -> Self:
        known = {(body.name, link.name) for body in self.bodies for link in body.links}
        for link in (self.traced_link, *self.posed_links):
            if (self.traced_body, link) not in known:
                raise ValueError(f"the scene has no body {self.traced_body!r} with a link {link!r}")
        names = {point.name for point in self.traced_points}
        if any((point.body, point.link) not in known for point in self.named_points) or any(
            not {bone.point, *bone.between} <= names for bone in self.bones
        ):
            raise ValueError("a traced point or a bone names something that is not in the scene")
        return self

    @property
    def traced_points(self) -> tuple[TracedPoint, ...]:
        return self.named_points or (TracedPoint(name="hand", body=self.traced_body, link=self.traced_link),)

    @property
    def objects(self) -> list[Body]:
        """The bodies that carry no traced point."""
        traced = {point.body for point in self.traced_points}
        return [body for body in self.bodies if body.name not in traced]

    def body(self, name: str) -> Body:
        return next(body for body in self.bodies if body.name == name)

    @property
    def actor(self) -> Body:
        return self.body(self.traced_body)
