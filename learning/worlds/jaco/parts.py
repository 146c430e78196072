"""Assembles coloured meshes into a URDF model."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.worlds.robots.urdf import write_urdf
from learning.worlds.scene import Link, Shape, Vector
from learning.worlds.solids.meshes import Mesh, tube, unit


class ConvexPart(NamedTuple):
    """A coloured piece of a link. It should be roughly convex, because pybullet collides with its hull."""

    name: str
    colour: Vector
    mesh: Mesh


@dataclass
class Model:
    name: str
    links: list[Link] = field(default_factory=list)
    meshes: dict[str, Mesh] = field(default_factory=dict)

    def add(self, link: Link, parts: list[ConvexPart]) -> "Model":
        files = {f"{self.name}/{link.name}_{part.name}.obj": part for part in parts}
        self.meshes |= {file: part.mesh for file, part in files.items()}
        shapes = tuple(Shape(kind="mesh", mesh=file, colour=part.colour) for file, part in files.items())
        self.links.append(link.model_copy(update={"shapes": shapes}))
        return self

    def write(self, folder: Path) -> None:
        write_urdf(folder / f"{self.name}.urdf", self.links, self.meshes)


def rounded_tube(centres: ArrayLike, radii: ArrayLike, sides: int = 10) -> Mesh:
    """A tube with a dome on each end."""
    path, widths = np.asarray(centres, float), np.asarray(radii, float)
    height, width = np.array([0.6, 0.85]), np.array([0.7, 0])
    first, last = (
        path[end] + np.outer(height * widths[end], unit(path[end] - path[inner]))
        for end, inner in ((0, 1), (-1, -2))
    )
    return tube([*first[::-1], *path, *last], [*width[::-1] * widths[0], *widths, *width * widths[-1]], sides)
