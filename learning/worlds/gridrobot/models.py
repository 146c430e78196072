"""The board, what stands on it, and the robot with its mug. Metres."""

from itertools import product
from typing import Literal

import numpy as np

from learning.worlds.gridrobot.layout import ANGLES, LAPTOP, OBSTACLES, SIZE
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, Surface, Vector
from learning.worlds.solids.meshes import Mesh, lathe, merge, tube

COLOURS = {"blue": (0.2, 0.42, 0.85), "green": (0.2, 0.62, 0.3)}
DARK, STEEL, MUG = (0.13, 0.14, 0.17), (0.6, 0.63, 0.68), (0.98, 0.74, 0.1)
TILES = ((0.93, 0.91, 0.86), (0.84, 0.82, 0.77))
PATH_HEIGHT = 0.3  # above everything that a path may cross
MAST = 0.55  # from the path to the mug's pivot
LEAN = 0.75  # rad; the dial leans back to face the camera, or 30° would look like 40°
DIAL_RADIUS = 0.62


def _solid(
    kind: Literal["box", "cylinder", "sphere"],
    size: Vector,
    at: Vector,
    colour: Vector,
    rpy: Vector = (0, 0, 0),
) -> Shape:
    return Shape(kind=kind, size=size, origin=Pose(xyz=at, rpy=rpy), colour=colour)


def _prop(name: str, cell: tuple[float, float], shapes: list[Shape], surface: Surface | None = None) -> Body:
    links = (Link(name=name, shapes=tuple(shapes)),)
    return Body(name=name, links=links, origin=Pose(xyz=(*cell, 0)), surface=surface)


def _mug() -> Mesh:
    cup = lathe(
        [(0, -0.2), (0.15, -0.2), (0.15, -0.2), (0.21, 0.26), (0.18, 0.26), (0.13, -0.15), (0, -0.15)]
    )
    arc = np.linspace(-np.pi / 2, np.pi / 2, 9)
    return merge([cup, tube(np.column_stack([0.17 + 0.16 * np.cos(arc), 0 * arc, 0.14 * np.sin(arc)]), 0.03)])


def _robot() -> Body:
    """The mug turns on a mast, and a pointer shows its angle on a dial."""
    marks = [
        _solid("sphere", (0.11,) * 3, (DIAL_RADIUS * np.sin(a), 0, MAST + DIAL_RADIUS * np.cos(a)), DARK)
        for a in np.radians(ANGLES)
    ]
    mast = _solid("cylinder", (0.08, 0.08, MAST), (0, 0, MAST / 2), STEEL)
    pointer = _solid("cylinder", (0.06, 0.06, DIAL_RADIUS), (0, 0, DIAL_RADIUS / 2), (0.85, 0.1, 0.1))
    foot = _solid("cylinder", (0.3, 0.3, 0.1), (0, 0, 0.04), STEEL)
    rail = Pose(xyz=(0, 0, PATH_HEIGHT))
    links = (
        Link(name="rail", joint="x", motion="prismatic", axis=(1, 0, 0), origin=rail),
        Link(name="base", parent="rail", joint="y", motion="prismatic", axis=(0, 1, 0), shapes=(foot,)),
        Link(name="dial", parent="base", origin=Pose(rpy=(-LEAN, 0, 0)), shapes=(mast, *marks)),
        Link(
            name="mug",
            parent="dial",
            joint="angle",
            motion="revolute",
            axis=(0, 1, 0),
            origin=Pose(xyz=(0, 0, MAST)),
            shapes=(Shape(kind="mesh", mesh="gridrobot/mug", colour=MUG), pointer),
        ),
    )
    return Body(name="robot", links=links, joint_channels={name: name for name in ("x", "y", "angle")})


def build_scene(obstacles: bool) -> tuple[Scene, dict[str, Mesh]]:
    middle = (SIZE - 1) / 2
    tiles = [
        _solid("box", (1, 1, 0.1), (x, y, -0.05), TILES[(x + y) % 2])
        for x, y in product(range(SIZE), repeat=2)
    ]
    laptop = [
        _solid("box", (0.76, 0.5, 0.04), (0, -0.1, 0.02), DARK),
        _solid("box", (0.62, 0.22, 0.01), (0, -0.04, 0.045), STEEL),
        _solid("box", (0.76, 0.36, 0.03), (0, 0.28, 0.14), DARK, (0.7, 0, 0)),
    ]
    bodies = [
        _robot(),
        _prop("board", (0, 0), tiles, Surface(centre=(middle, middle, 0), size=(SIZE, SIZE))),
        _prop("laptop", LAPTOP, laptop),
        *(
            _prop(name, cell, [_solid("box", (0.7, 0.7, 0.2), (0, 0, 0.1), COLOURS[name])])
            for name, cell in OBSTACLES.items()
            if obstacles
        ),
    ]
    scene = Scene(
        bodies=tuple(bodies),
        traced_body="robot",
        traced_link="dial",  # it stands on the path, and what is traced is kept in view
        view_azimuth=-np.pi / 2,
        view_elevation=1.0,
    )
    return scene, {"gridrobot/mug": _mug()}
