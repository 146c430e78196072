"""What there is to draw, as plain data. Metres and radians; z is up.

These models are part of the stored pool format: a new field needs a default.
"""

from collections.abc import Iterable
from typing import Literal, Self, SupportsFloat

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
    motion: Literal["fixed", "revolute", "continuous", "prismatic"] = "fixed"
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


class Arrow(_Record):
    """A vector of a single state, such as its velocity, drawn from the traced point."""

    channels: tuple[str, str, str]  # world frame
    scale: float  # m for one unit of the channels
    colour: Vector


class Scene(_Record):
    bodies: tuple[Body, ...]
    traced_body: str
    traced_link: str  # its origin draws the path
    upright_axis: Vector | None = None  # in the traced link's frame; vertical when nothing spills
    posed_links: tuple[str, ...] = ()  # links of the traced body whose poses learners get as channels
    periodic_channels: tuple[str, ...] = ()  # angles that learners get as cosine and sine
    hidden_channels: tuple[str, ...] = ()  # recorded for drawing alone; learners do not get them
    arrows: tuple[Arrow, ...] = ()
    view_azimuth: float = 0.0  # where the camera starts, from +x towards +y
    view_elevation: float = 0.5

    @model_validator(mode="after")
    def _traced_link_exists(self) -> Self:
        known = {(body.name, link.name) for body in self.bodies for link in body.links}
        for link in (self.traced_link, *self.posed_links):
            if (self.traced_body, link) not in known:
                raise ValueError(f"the scene has no body {self.traced_body!r} with a link {link!r}")
        return self

    @property
    def actor(self) -> Body:
        return next(body for body in self.bodies if body.name == self.traced_body)
