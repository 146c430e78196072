"""A Kinova j2s7s300 holding a mug, modelled from its published joint offsets. Metres."""

import numpy as np
from numpy.typing import ArrayLike

from learning.worlds.jaco.layout import GRIP, JOINTS, ROBOT_BASE, TABLE_TOP
from learning.worlds.jaco.parts import ConvexPart, Model, rounded_tube
from learning.worlds.scene import Link, Pose
from learning.worlds.solids.meshes import Mesh, cylinder, lathe, merge, towards, tube

CARBON, STEEL, FINGER = (0.15, 0.16, 0.19), (0.78, 0.8, 0.83), (0.55, 0.57, 0.61)
MUG, COFFEE = (0.98, 0.97, 0.94), (0.33, 0.18, 0.08)
_HALF, _PI = np.pi / 2, np.pi
_X, _Y, _Z = np.eye(3)

# Offset in the parent; roll, pitch, yaw; limits in degrees, or none for a joint that turns freely.
_JOINT_FRAMES = [
    ((0, 0, 0.15675), (0, _PI, 0), None),
    ((0, 0.0016, -0.11875), (-_HALF, 0, _PI), (47, 313)),
    ((0, -0.205, 0), (-_HALF, 0, 0), None),
    ((0, 0, -0.205), (_HALF, 0, _PI), (30, 330)),
    ((0, 0.2073, -0.0114), (-_HALF, 0, _PI), None),
    ((0, 0, -0.10375), (_HALF, 0, _PI), (65, 295)),
    ((0, 0.10375, 0), (-_HALF, 0, _PI), None),
]
_GRIP_FRAME = Pose(xyz=(0, 0, -0.16), rpy=(_PI, 0, _HALF))
_LARGE, _SMALL = 0.042, 0.032  # radii of the two sizes of actuator


def _limb(hinge: ArrayLike, side: ArrayLike, end: ArrayLike, radii: tuple[float, float]) -> Mesh:
    """A round housing on one `side` of a hinge, then a waisted tube that swings in to meet `end`."""
    (housing, collar), start, outward = radii, np.asarray(hinge), np.asarray(side)
    profile = np.array([(1, 0.1), (1, 0.75), (0.93, 1.02), (0.7, 1.17), (0, 1.22)]) * housing
    along = np.linspace(0, 1, 8)
    swing = np.clip((along - 0.3) / 0.6, 0, 1)
    offset = 0.6 * housing * (1 - swing**2 * (3 - 2 * swing))
    centres = start + np.outer(along, np.asarray(end) - start) + np.outer(offset, outward)
    widths = np.interp(
        along, (0, 0.3, 0.6, 0.86, 1), (0.5 * housing, 0.66 * housing, 0.8 * collar, collar, collar)
    )
    return merge([lathe(profile, 14).placed(start, towards(outward)), tube(centres, widths, 14)])


def _ring(radius: float) -> ConvexPart:
    return ConvexPart("ring", STEEL, cylinder(radius + 0.0015, 0.016, 14))


def _hand() -> list[ConvexPart]:
    palm = [(0, -0.116), (0.03, -0.114), (0.043, -0.1), (0.045, -0.075), (0.036, -0.035), (_SMALL, 0)]
    # Two fingers on one side of the mug and the thumb on the other; the mug's axis is this link's y.
    curl = np.array([(0.03, -0.095), (0.048, -0.125), (0.051, -0.155), (0.044, -0.18), (0.032, -0.196)])
    fingers = [
        rounded_tube(np.insert(curl * (side, 1), 1, height, axis=1), np.linspace(0.0125, 0.008, 5), 6)
        for side, height in ((1, 0.02), (1, -0.02), (-1, 0))
    ]
    return [
        ConvexPart("shell", CARBON, lathe(palm, 14)),
        ConvexPart("fingers", FINGER, merge(fingers)),
        _ring(_SMALL),
    ]


def _mug() -> list[ConvexPart]:
    foot, rim, lip = (0.035, -0.05), (0.042, 0.055), (0.037, 0.055)
    wall = lathe([(0, -0.05), foot, foot, rim, rim, lip, lip, (0.036, 0.042)]).placed(rotation=towards(_X))
    arc = np.linspace(-_HALF, _HALF, 7)
    handle = tube(
        np.outer(0.004 + 0.03 * np.sin(arc), _X) + np.outer(0.036 + 0.03 * np.cos(arc), _Z), 0.006, 6
    )
    coffee = lathe([(0.037, 0.043), (0, 0.043)]).placed(rotation=towards(_X))
    return [ConvexPart("mug", MUG, merge([wall, handle])), ConvexPart("coffee", COFFEE, coffee)]


def arm_model() -> Model:
    drop, origin = TABLE_TOP - ROBOT_BASE[2], (0, 0, 0)
    ends = [offset for offset, _, _ in _JOINT_FRAMES[1:]]
    shells = [
        _limb(ends[0], _Y, origin, (_LARGE, _LARGE)),
        _limb(origin, _Z, ends[1], (_LARGE, _LARGE)),
        _limb(ends[2], -_Y, origin, (_LARGE, _LARGE)),
        _limb(origin, _Z, ends[3], (_LARGE, _SMALL)),
        _limb(ends[4], -_Y, origin, (_SMALL, _SMALL)),
        _limb(origin, _Z, ends[5], (_SMALL, _SMALL)),
    ]
    rings = [_LARGE] * 4 + [_SMALL] * 2
    parts = [
        [ConvexPart("shell", CARBON, shell), _ring(ring)] for shell, ring in zip(shells, rings, strict=True)
    ]
    plate, neck = (0.075, drop + 0.012), (0.05, drop + 0.012)
    mount = lathe([(0.075, drop), plate, plate, neck, neck, (0.05, 0), (0.05, 0), (0, 0)])
    column = lathe([(0.046, 0), (0.046, 0.05), (0.04, 0.1), (_LARGE, 0.15)], 14)

    model = Model("jaco")
    model.add(Link(name="base"), [ConvexPart("mount", FINGER, mount), ConvexPart("shell", CARBON, column)])
    for number, (xyz, rpy, limits) in enumerate(_JOINT_FRAMES):
        link = Link(
            name=f"link_{number + 1}",
            parent=model.links[-1].name,
            joint=JOINTS[number],
            motion="revolute" if limits else "continuous",
            origin=Pose(xyz=xyz, rpy=rpy),
            limits=(np.radians(limits[0]), np.radians(limits[1])) if limits else None,
        )
        model.add(link, [*parts, _hand()][number])
    model.add(Link(name=GRIP, parent="link_7", joint="grip_mount", origin=_GRIP_FRAME), _mug())
    return model
