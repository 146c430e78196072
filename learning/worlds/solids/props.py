"""Simple things to stand in a scene: markers, a table and a floor."""

import math
from itertools import product

from learning.worlds.scene import Link, Pose, Shape, Vector, vector

_DARK, _STEEL, _YELLOW = (0.25, 0.27, 0.31), (0.72, 0.74, 0.78), (0.95, 0.75, 0.1)
_TOP, _LEG = 0.03, 0.05  # m
_MOST_LINES = 300  # of a floor's grid, each way


def gripper(name: str, scale: float) -> Link:
    """A gripper that points along +z, with the origin between its fingertips. At scale 1 it is 9 cm wide."""
    parts = [  # size, centre and colour
        *(((0.02, 0.012, 0.06), (0, side * 0.034, -0.02), _STEEL) for side in (-1, 1)),
        ((0.035, 0.09, 0.025), (0, 0, -0.06), _DARK),
        ((0.035, 0.035, 0.05), (0, 0, -0.095), _DARK),
        ((0.004, 0.06, 0.012), (0.018, 0, -0.06), _YELLOW),  # on one side only, so that a half turn shows
    ]
    shapes = (
        Shape(kind="box", size=vector(size, scale), origin=Pose(xyz=vector(centre, scale)), colour=colour)
        for size, centre, colour in parts
    )
    return Link(name=name, shapes=tuple(shapes))


def marker(name: str, width: float, colour: Vector, ahead: Vector | None = None) -> Link:
    """A ball, `width` metres across, with a nose along the axis `ahead` if there is one."""
    shapes = [Shape(kind="sphere", size=(width, width, width), colour=colour)]
    if ahead:
        origin = Pose(xyz=vector(ahead, 0.6 * width))
        shapes.append(Shape(kind="sphere", size=vector([0.6] * 3, width), origin=origin, colour=_YELLOW))
    return Link(name=name, shapes=tuple(shapes))


def floor(size: Vector, colour: Vector) -> tuple[Shape, ...]:
    """A ruled floor, whose origin is the centre of its top. `size` is its length, width and grid spacing."""
    length, width, spacing = size
    spacing = max(spacing, length / _MOST_LINES, width / _MOST_LINES)
    line, relief, ink = 0.02 * spacing, 0.005 * spacing, vector(colour, 0.86)

    def slab(x: float, y: float, along: float, across: float, top: float, colour: Vector) -> Shape:
        origin = Pose(xyz=(x, y, top - relief / 2))
        return Shape(kind="box", size=(along, across, relief), origin=origin, colour=colour)

    def ticks(extent: float) -> list[float]:
        count = math.floor(extent / 2 / spacing)
        return [spacing * each for each in range(-count, count + 1)]

    return (
        slab(0, 0, length, width, -relief, colour),
        *(slab(x, 0, line, width, 0, ink) for x in ticks(length)),
        *(slab(0, y, length, line, 0, ink) for y in ticks(width)),
    )


def table(size: Vector, colour: Vector) -> tuple[Shape, ...]:
    """A table. Its origin is the centre of its top, and `size` reaches down to the floor."""
    length, width, height = size
    thick = min(_TOP, height)
    top = Shape(kind="box", size=(length, width, thick), origin=Pose(xyz=(0, 0, -thick / 2)), colour=colour)
    legs = (
        Shape(
            kind="box",
            size=(_LEG, _LEG, height - thick),
            origin=Pose(xyz=(x * (length / 2 - _LEG), y * (width / 2 - _LEG), -(height + thick) / 2)),
            colour=_DARK,
        )
        for x, y in product((-1, 1), repeat=2)
    )
    return (top, *legs) if height > thick else (top,)
