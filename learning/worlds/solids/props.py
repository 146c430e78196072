"""Simple things to stand in a scene: a gripper marker and a table."""

from itertools import product

from learning.worlds.scene import Link, Pose, Shape, Vector, vector

_DARK, _STEEL, _YELLOW = (0.25, 0.27, 0.31), (0.72, 0.74, 0.78), (0.95, 0.75, 0.1)
_TOP, _LEG = 0.03, 0.05  # m


def gripper(name: str, scale: float) -> Link:
    """Points along +z, with the origin between its fingertips. At scale 1 it is 9 cm wide."""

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


def table(size: Vector, colour: Vector) -> tuple[Shape, ...]:
    """The origin is the centre of its top, and `size` reaches down to the floor."""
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
