"""The table, the laptop and the person. Metres; each model's origin is under its middle."""

from itertools import product

import numpy as np

from learning.worlds.jaco.layout import LAPTOP_SIZE, TABLE_SIZE, TABLE_TOP
from learning.worlds.jaco.parts import ConvexPart, Model, rounded_tube
from learning.worlds.kinematics import rotation_of
from learning.worlds.scene import Link, Pose
from learning.worlds.solids.meshes import box, lathe, merge, sphere

# Muted, so that the colours of the paths stand out against all of them.
WOOD, FRAME = (0.89, 0.82, 0.71), (0.42, 0.44, 0.48)
ALUMINIUM, KEYS, DISPLAY = (0.74, 0.76, 0.8), (0.4, 0.42, 0.46), (0.17, 0.21, 0.3)
SKIN, HAIR, SHIRT, TROUSERS = (0.78, 0.6, 0.48), (0.22, 0.16, 0.13), (0.58, 0.56, 0.68), (0.27, 0.3, 0.38)


def table_model() -> Model:
    thickness, (length, width) = 0.035, TABLE_SIZE
    height = TABLE_TOP - thickness
    legs = [
        box((0.045, 0.045, height)).placed((x * (length / 2 - 0.07), y * (width / 2 - 0.07), height / 2))
        for x, y in product((-1, 1), repeat=2)
    ]
    top = box((length, width, thickness)).placed((0, 0, height + thickness / 2))
    return Model("table").add(
        Link(name="table"), [ConvexPart("top", WOOD, top), ConvexPart("legs", FRAME, merge(legs))]
    )


def laptop_model() -> Model:
    """An open laptop, with its display facing -x, away from the robot."""
    depth, width, height = LAPTOP_SIZE
    keys = [
        box((0.0155, 0.0185, 0.001)).placed((0.072 - 0.019 * row, 0.022 * (column - 5.5), height))
        for row, column in product(range(5), range(12))
    ]
    pad = box((0.055, 0.095, 0.001)).placed((-0.06, 0, height))
    hinge, lean = (depth / 2 - 0.004, 0, height), rotation_of(Pose(rpy=(0, 0.3, 0)))
    lid = box((0.007, width, 0.19)).placed((0, 0, 0.095)).placed(hinge, lean)
    display = box((0.002, width - 0.018, 0.168)).placed((-0.0035, 0, 0.098)).placed(hinge, lean)
    parts = [
        ConvexPart("deck", ALUMINIUM, box(LAPTOP_SIZE).placed((0, 0, height / 2))),
        ConvexPart("keys", KEYS, merge([*keys, pad])),
        ConvexPart("lid", ALUMINIUM, lid),
        ConvexPart("display", DISPLAY, display),
    ]
    return Model("laptop").add(Link(name="laptop"), parts)


def human_model() -> Model:
    """An adult of 1.62 m, standing and gazing along +y."""
    torso = [
        (0.155, 0.84),
        (0.158, 0.9),
        (0.142, 1.02),
        (0.16, 1.18),
        (0.178, 1.28),
        (0.15, 1.335),
        (0.04, 1.375),
    ]
    hips = [(0, 0.72), (0.12, 0.74), (0.158, 0.8), (0.15, 0.88)]
    skull = [(0, 1.39), (0.035, 1.397), (0.06, 1.43), (0.074, 1.48), (0.077, 1.53), (0.062, 1.58), (0, 1.605)]
    crown = [(0.07, -0.035), (0.083, 0.0), (0.08, 0.04), (0.062, 0.078), (0.033, 0.097), (0, 0.102)]
    face = [
        lathe(skull).scaled((1, 1.14, 1)).placed((0, 0.012, 0)),
        rounded_tube([(0, -0.005, 1.34), (0, 0.002, 1.44)], (0.045, 0.04)),
        rounded_tube([(0, 0.094, 1.505), (0, 0.1, 1.478)], (0.007, 0.012), 6),
    ]
    hair = [lathe(crown).scaled((1, 1.17, 1)).placed((0, 0.006, 1.522), rotation_of(Pose(rpy=(0.75, 0, 0))))]
    legs = [lathe(hips).scaled((1, 0.62, 1))]
    parts = [ConvexPart("torso", SHIRT, lathe(torso, 18).scaled((1, 0.62, 1)))]
    for name, side in (("right", 1), ("left", -1)):
        mirror = np.array((side, 1, 1))
        arm = mirror * [(0.15, 0, 1.295), (0.195, -0.005, 1.25), (0.22, -0.025, 1.05), (0.225, 0.02, 0.85)]
        hand = mirror * [(0.225, 0.02, 0.85), (0.225, 0.032, 0.79), (0.22, 0.04, 0.735)]
        leg = mirror * [(0.078, 0, 0.78), (0.085, 0.008, 0.46), (0.088, -0.008, 0.3), (0.09, -0.01, 0.08)]
        parts.append(ConvexPart(f"{name}_arm", SHIRT, rounded_tube(arm, (0.045, 0.05, 0.04, 0.031))))
        parts.append(ConvexPart(f"{name}_hand", SKIN, rounded_tube(hand, (0.022, 0.03, 0.019), 8)))
        legs.append(rounded_tube(leg, (0.082, 0.057, 0.054, 0.04)))
        legs.append(rounded_tube(mirror * [(0.09, -0.03, 0.04), (0.1, 0.12, 0.03)], (0.04, 0.03), 8))
        face.append(sphere(0.016, 6).scaled((0.5, 0.8, 1.2)).placed(mirror * (0.076, 0.012, 1.495)))
        hair.append(sphere(0.008, 6).placed(mirror * (0.03, 0.088, 1.512)))
    parts += [
        ConvexPart("head", SKIN, merge(face)),
        ConvexPart("hair", HAIR, merge(hair)),
        ConvexPart("legs", TROUSERS, merge(legs)),
    ]
    return Model("human").add(Link(name="human"), parts)
