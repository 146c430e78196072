"""A UR5e with a rigid tool, modelled from the arm's published lengths. Metres."""

import numpy as np
from numpy.typing import ArrayLike

from learning.worlds.jaco.parts import ConvexPart, Model
from learning.worlds.robosuite import arm
from learning.worlds.robosuite.layout import JOINTS, TOOL_LENGTH, TOOL_RADIUS
from learning.worlds.scene import Link, Pose, Vector
from learning.worlds.solids.meshes import Mesh, lathe, merge, sphere, towards

# Pale, so that hand, goal and velocity stand out against the arm.
HOUSING, TUBE, CAP, SEAM = (0.6, 0.62, 0.66), (0.86, 0.87, 0.89), (0.6, 0.76, 0.88), (0.3, 0.32, 0.36)
HAND = (0.08, 0.09, 0.12)
TRACED = "hand"

_Y, _Z = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_QUARTER_ABOUT_Y = (0, np.pi / 2, 0)
_JOINT_FRAMES: list[tuple[Pose, Vector]] = [  # the frame in its parent, and the axis in the frame
    (Pose(xyz=(0, 0, arm.SHOULDER_HEIGHT)), _Z),
    (Pose(xyz=(0, arm.SHOULDER_OFFSET, 0), rpy=_QUARTER_ABOUT_Y), _Y),
    (Pose(xyz=(0, arm.ELBOW_OFFSET, arm.UPPER_ARM)), _Y),
    (Pose(xyz=(0, 0, arm.FOREARM), rpy=_QUARTER_ABOUT_Y), _Y),
    (Pose(xyz=(0, arm.WRIST_OFFSET, 0)), _Z),
    (Pose(xyz=(0, 0, arm.WRIST)), _Y),
]
_LARGE, _SMALL = 0.058, 0.039  # radii of the two sizes of actuator
_SIDES = 20


def _turned(profile: ArrayLike, axis: ArrayLike, centre: ArrayLike = (0, 0, 0)) -> Mesh:
    return lathe(profile, _SIDES).placed(centre, towards(axis))


def _rod(radius: float, start: float, end: float, axis: ArrayLike, centre: ArrayLike = (0, 0, 0)) -> Mesh:
    low, high = (radius, start), (radius, end)
    return _turned([(0, start), low, low, high, high, (0, end)], axis, centre)


def _actuator(
    radius: float, length: float, axis: ArrayLike, centre: ArrayLike = (0, 0, 0)
) -> list[ConvexPart]:
    """A housing with its cap along `axis`, that meets the next link at a seam `length` the other way."""
    cap = np.array([(1, 0.95), (0.97, 1.1), (0.85, 1.22), (0.55, 1.28), (0, 1.3)]) * radius
    return [
        ConvexPart("housing", HOUSING, _rod(radius, -length, 0.95 * radius, axis, centre)),
        ConvexPart("cap", CAP, _turned(cap, axis, centre)),
        ConvexPart("seam", SEAM, _rod(radius + 0.001, -length - 0.003, -length + 0.003, axis, centre)),
    ]


def _limb(radius: float, length: float, ends: tuple[float, float]) -> list[ConvexPart]:
    """A tube along z, in a collar at each of two housings whose radii are `ends`."""
    parts = [ConvexPart("tube", TUBE, _rod(radius, 0, length, _Z))]
    for housing, direction, z in zip(ends, (1, -1), (0, length), strict=True):
        neck, wide = (radius + 0.003, 1.7 * housing), 0.97 * housing
        profile = [(wide, 0), (wide, 0.8 * housing), (neck[0], 1.45 * housing), neck, neck, (0, neck[1])]
        parts.append(ConvexPart("housing", HOUSING, _turned(profile, (0, 0, direction), (0, 0, z))))
    return parts


def _branch(radius: float, length: float, axis: ArrayLike) -> ConvexPart:
    return ConvexPart("housing", HOUSING, _rod(0.98 * radius, 0, length, axis))


def _link_parts() -> list[list[ConvexPart]]:
    back, down = np.negative(_Y), np.negative(_Z)
    shoulder, elbow, wrist = arm.SHOULDER_OFFSET / 2, -arm.ELBOW_OFFSET / 2, arm.WRIST / 2
    flange = arm.FLANGE
    # Thinner than the tool that collides, so that an arrow which points up it shows.
    cone = [(0.03, flange), (0.03, flange + 0.006), (0.012, flange + 0.02), (0.005, flange + 0.04)]
    return [
        [*_actuator(_LARGE, 0.064, _Z), _branch(_LARGE, shoulder, _Y)],
        [
            *_actuator(_LARGE, shoulder, _Y),
            *_limb(0.043, arm.UPPER_ARM, (_LARGE, _LARGE)),
            *_actuator(_LARGE, elbow, _Y, (0, 0, arm.UPPER_ARM)),
        ],
        [
            _branch(_LARGE, elbow, _Y),
            ConvexPart("housing", HOUSING, sphere(0.98 * _LARGE, _SIDES).scaled((1, 0.75, 1))),
            *_limb(0.033, arm.FOREARM, (0.75 * _LARGE, _SMALL)),
            *_actuator(_SMALL, arm.WRIST_OFFSET - wrist, back, (0, 0, arm.FOREARM)),
        ],
        [
            ConvexPart("housing", HOUSING, _rod(0.98 * _SMALL, 0, wrist, back, (0, arm.WRIST_OFFSET, 0))),
            *_actuator(_SMALL, wrist, down, (0, arm.WRIST_OFFSET, 0)),
        ],
        [
            ConvexPart("housing", HOUSING, _rod(0.98 * _SMALL, 0, wrist, down, (0, 0, arm.WRIST))),
            *_actuator(_SMALL, wrist, back, (0, 0, arm.WRIST)),
            # From above the wrist hides the hand, so a spot on its cap stands in for it.
            ConvexPart("spot", HAND, _rod(0.4 * _SMALL, 0, 1.31 * _SMALL, back, (0, 0, arm.WRIST))),
        ],
        [
            ConvexPart("tube", TUBE, _rod(0.97 * _SMALL, wrist, flange, _Y)),
            ConvexPart("seam", SEAM, _turned([*cone, (0.005, flange + TOOL_LENGTH)], _Y)),
        ],
    ]


def _by_name(parts: list[ConvexPart]) -> list[ConvexPart]:
    """Parts of one name as one mesh, rounded so that every processor builds the same."""
    colours = {part.name: part.colour for part in parts}
    meshes = {name: merge(part.mesh for part in parts if part.name == name) for name in colours}
    return [
        ConvexPart(name, colours[name], Mesh(mesh.vertices.round(6) + 0.0, mesh.faces))
        for name, mesh in meshes.items()
    ]


def arm_model() -> Model:
    foot, ankle = (0.0755, 0.014), (_LARGE, 0.045)
    base = lathe([(0.0755, 0), foot, foot, (0.064, 0.022), ankle, (_LARGE, 0.099)], _SIDES)
    model = Model("ur5e").add(Link(name="base"), _by_name([ConvexPart("housing", HOUSING, base)]))
    for joint, (origin, axis), parts in zip(JOINTS, _JOINT_FRAMES, _link_parts(), strict=True):
        parent = model.links[-1].name
        link = Link(
            name=f"{joint}_link", parent=parent, joint=joint, motion="continuous", origin=origin, axis=axis
        )
        model.add(link, _by_name(parts))
    tip = Pose(xyz=(0, arm.FLANGE + TOOL_LENGTH, 0))
    hand = Link(name=TRACED, parent=model.links[-1].name, joint="tool", origin=tip)
    return model.add(hand, _by_name([ConvexPart("ball", HAND, sphere(1.15 * TOOL_RADIUS, _SIDES))]))
