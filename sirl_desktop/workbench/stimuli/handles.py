"""Things in the scene that the mouse can take hold of, and what a drag does to them. Metres; world frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np

from learning.arrays import Floats
from learning.worlds.generating.design import Region
from learning.worlds.kinematics import rotation_of
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, Vector, vector
from learning.worlds.solids.meshes import Mesh, merge, shape_mesh
from sirl_desktop.scene.camera import Ray
from sirl_desktop.study.script.reader import Place

Gesture = Literal["Move", "Lift", "Turn", "Size"]
_DEGREES_A_PIXEL, _PIXELS_TO_DOUBLE = 0.5, 200
_GRAZING = 0.12  # the sine of the angle below which a line of sight no longer finds a place on a level plane


@dataclass(frozen=True, eq=False)
class Handle:
    """An object or a region, with the settings that the script has for it at `place`."""

    place: Place
    position: Vector
    size: Vector
    rpy_degrees: Vector | None  # a region cannot be turned
    pose: Floats  # (4, 4) of its own frame
    corners: Floats  # (8, 3) of its bounding box, in that frame

    def distance(self, ray: Ray) -> float:
        """How far along the ray its box begins; infinite if the ray misses it."""
        rotation = self.pose[:3, :3]
        origin, direction = (ray.origin - self.pose[:3, 3]) @ rotation, ray.direction @ rotation
        bounds = np.array([self.corners.min(axis=0), self.corners.max(axis=0)])
        crossings = (bounds - origin) / np.where(direction == 0, 1e-12, direction)
        enters, leaves = crossings.min(axis=0).max(), crossings.max(axis=0).min()
        return float(enters) if enters <= leaves else np.inf

    def dragged(self, gesture: Gesture, first: Ray, now: Ray, pixels: tuple[float, float]) -> dict[str, Any]:
        """The settings that change when it is dragged from one ray to another, so far right and up."""
        if gesture == "Size":
            factor = 2 ** (sum(pixels) / _PIXELS_TO_DOUBLE)
            return {"size": [max(round(each * factor, 3), 0.001) for each in self.size]}
        if gesture == "Turn" and self.rpy_degrees:
            roll, pitch, yaw = self.rpy_degrees
            return {
                "rpy_degrees": [roll, pitch, (round(yaw + _DEGREES_A_PIXEL * pixels[0]) + 180) % 360 - 180]
            }
        grabbed, up = first.origin + self.distance(first) * first.direction, np.array([0.0, 0, 1])
        on_level = gesture != "Lift" and min(-first.direction[2], -now.direction[2]) > _GRAZING
        shift = now.meets(grabbed, up if on_level else first.direction) - grabbed
        shift *= up if gesture == "Lift" else 1 - up
        # The position is given in the frame of whatever carries the object, such as the hand.
        own = rotation_of(Pose(rpy=vector(np.radians(self.rpy_degrees or (0, 0, 0)))))
        moved = self.position + own @ self.pose[:3, :3].T @ shift
        return {"position": (moved.round(3) + 0.0).tolist()}


def wire_box(low: Floats, high: Floats, width: float, colour: Vector) -> tuple[Shape, ...]:
    """The twelve edges of a box, as bars."""
    bars = []
    for axis, first, second in product(range(3), (low, high), (low, high)):
        centre, size = (low + high) / 2, np.full(3, width)
        size[axis] += high[axis] - low[axis]
        centre[axis - 1], centre[axis - 2] = first[axis - 1], second[axis - 2]
        bars.append(Shape(kind="box", size=vector(size), origin=Pose(xyz=vector(centre)), colour=colour))
    return tuple(bars)


def region_body(name: str, region: Region, width: float, colour: Vector) -> Body:
    half = np.array(region.size) / 2
    link = Link(name=name, shapes=wire_box(-half, half, width, colour))
    return Body(name=name, links=(link,), origin=Pose(xyz=region.position))


def outlined(
    scene: Scene, meshes: Mapping[str, Mesh], names: tuple[str, str], width: float, colour: Vector
) -> Scene:
    """The scene with a wire box around one link, which `names` gives by its body's name and its own."""
    body = scene.body(names[0])
    link = next(each for each in body.links if each.name == names[1])
    vertices = merge(shape_mesh(shape, meshes) for shape in link.shapes).vertices
    boxed = link.model_copy(
        update={"shapes": link.shapes + wire_box(vertices.min(axis=0), vertices.max(axis=0), width, colour)}
    )
    changed = body.model_copy(update={"links": tuple(boxed if each is link else each for each in body.links)})
    return scene.model_copy(
        update={"bodies": tuple(changed if each is body else each for each in scene.bodies)}
    )
