"""The person, the laptop and the mug, which any scene can have. Metres.

Each has its origin under its middle and faces +x. A mug's handle is behind it.
"""

from functools import cache

import numpy as np

from learning.worlds.jaco.arm_model import arm_model
from learning.worlds.jaco.parts import ConvexPart, Model, rounded_tube
from learning.worlds.jaco.prop_models import FRAME, SHIRT, SKIN, TROUSERS, human_model, laptop_model
from learning.worlds.kinematics import rotation_of
from learning.worlds.scene import Pose
from learning.worlds.solids.meshes import box, lathe

_SEAT = 0.45  # m above the floor
_LOWERED = 0.29  # m by which sitting brings the trunk down


@cache
def stand_in(name: str) -> list[ConvexPart]:
    """The parts of the "person", the "seated-person", the "laptop" or the "mug"."""
    if name == "mug":
        return _placed(_parts(arm_model())[-2:], Pose(xyz=(0, 0, 0.05), rpy=(0, -np.pi / 2, 0)))
    if name == "laptop":
        return _placed(_parts(laptop_model()), Pose(rpy=(0, 0, np.pi)))
    person = _placed(_parts(human_model()), Pose(rpy=(0, 0, -np.pi / 2)))
    return person if name == "person" else _seated(person)


def _parts(model: Model) -> list[ConvexPart]:
    shapes = [shape for link in model.links for shape in link.shapes]
    return [ConvexPart(str(shape.mesh), shape.colour, model.meshes[str(shape.mesh)]) for shape in shapes]


def _placed(parts: list[ConvexPart], pose: Pose) -> list[ConvexPart]:
    return [part._replace(mesh=part.mesh.placed(pose.xyz, rotation_of(pose))) for part in parts]


def _seated(standing: list[ConvexPart]) -> list[ConvexPart]:
    """The standing person's trunk and head on a chair, with the hands on the thighs."""
    upper = [part for part in standing if any(word in part.name for word in ("torso", "head", "hair"))]
    hips = lathe([(0, _SEAT), (0.14, _SEAT + 0.01), (0.165, _SEAT + 0.07), (0.15, _SEAT + 0.14)])
    parts = [
        *_placed(upper, Pose(xyz=(0, 0, -_LOWERED))),
        ConvexPart("hips", TROUSERS, hips.scaled((0.7, 1, 1))),
        ConvexPart("seat", FRAME, box((0.42, 0.42, 0.03)).placed((0.06, 0, _SEAT - 0.015))),
        ConvexPart("back", FRAME, box((0.025, 0.4, 0.22)).placed((-0.14, 0, _SEAT + 0.3))),
    ]
    limbs = [  # colour, centres on the left side, and radii
        (SHIRT, [(0, 0.15, 1.005), (0, 0.195, 0.96), (0.03, 0.215, 0.75)], (0.045, 0.05, 0.04)),
        (SHIRT, [(0.03, 0.215, 0.75), (0.22, 0.14, 0.64)], (0.04, 0.031)),
        (SKIN, [(0.22, 0.14, 0.64), (0.28, 0.12, 0.615), (0.335, 0.11, 0.595)], (0.022, 0.028, 0.018)),
        (TROUSERS, [(0.02, 0.085, 0.525), (0.41, 0.1, 0.51)], (0.078, 0.057)),
        (TROUSERS, [(0.41, 0.1, 0.51), (0.42, 0.1, 0.08)], (0.056, 0.04)),
        (TROUSERS, [(0.4, 0.1, 0.04), (0.54, 0.11, 0.03)], (0.04, 0.03)),
    ]
    for side in (1, -1):
        for colour, centres, radii in limbs:
            parts.append(ConvexPart("limb", colour, rounded_tube(np.multiply(centres, (1, side, 1)), radii)))
        for x, height in ((0.25, _SEAT - 0.03), (-0.14, _SEAT + 0.2)):
            leg = box((0.025, 0.025, height)).placed((x, side * 0.185, height / 2))
            parts.append(ConvexPart("leg", FRAME, leg))
    return parts
