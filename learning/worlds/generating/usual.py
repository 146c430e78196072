"""A design that suits a robot of which nothing is known: from its right to its left, at any size."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.generating.arm import Arm, arm_scene
from learning.worlds.generating.design import Design, Grip, Region
from learning.worlds.generating.reaching import Reacher
from learning.worlds.generating.sampling import draw_movement, gripping_scene
from learning.worlds.scene import Link
from learning.worlds.solids.meshes import Mesh

# The regions' distance ahead of the shoulder and their height above it, in reaches; the likeliest first.
_PLACES = ((0.56, 0.05), (0.5, 0.25), (0.45, -0.1))
_TRIALS, _ENOUGH = 12, 9


def ground_height(arm: Arm) -> float:
    """The height in metres of what the robot stands on: the underside of its base."""
    moved = arm.moved_by(arm.joints[0])
    base = arm.vertices(link for link in arm.body.links if link not in moved)
    return float(base[:, 2].min()) if len(base) else 0.0


def facing(arm: Arm) -> Floats:
    """The (2,) world axis in front of the robot: +x, unless its first joint cannot turn it that way."""
    postures = arm.random_postures(500, np.random.default_rng(0))
    ahead = (arm.frames(postures)[arm.body.links[-1].name].position - arm.shoulder)[:, :2] / arm.reach
    axes = np.array([(1, 0), (0, 1), (0, -1), (-1, 0)])
    reached = (ahead @ axes.T > 0.5).mean(axis=0)
    return np.asarray(axes[np.argmax(reached >= 0.3 * reached.max())], float)


def usual_design(links: tuple[Link, ...], meshes: Mapping[str, Mesh], count: int) -> Design:
    """Tries a few places and both grips, and takes the first at which the arm can follow most movements."""
    grips: tuple[Grip, ...] = ("side", "above")
    tried = list[tuple[int, Design]]()
    for grip, (ahead, above) in product(grips, _PLACES):
        design = _design(Arm(arm_scene(links, meshes, grip).actor, meshes), grip, ahead, above, count)
        tried.append((_followed(Arm(gripping_scene(links, meshes, design).actor, meshes), design), design))
        if tried[-1][0] >= _ENOUGH:
            break
    followed, design = max(tried, key=lambda each: each[0])
    if not followed:
        raise SirlError(
            "This robot cannot move its hand from side to side in front of its base, so no pool can be "
            "generated for it. Check that the model is an arm in metres, with z up and its joint limits."
        )
    return design


def _design(arm: Arm, grip: Grip, ahead: float, above: float, count: int) -> Design:
    reach, front = arm.reach, facing(arm)
    left = np.array([-front[1], front[0]])
    height = max(arm.shoulder[2] + above * reach, ground_height(arm) + 0.28 * reach)
    size = reach * np.append(0.22 * np.abs(front) + 0.36 * np.abs(left), 0.3)

    def region(side: int) -> Region:
        centre = np.append(arm.shoulder[:2] + reach * (ahead * front + 0.38 * side * left), height)
        return Region(position=centre.round(2).tolist(), size=size.round(2).tolist())

    return Design(
        count=count,
        grip=grip,
        start=region(-1),
        goal=region(1),
        arc=(round(-0.08 * reach, 2), round(0.22 * reach, 2)),
        side=(round(-0.16 * reach, 2), round(0.12 * reach, 2)),
        approach_degrees=(-10, 70),
        turn_degrees=(-35, 35),
        wobble=(0, round(0.025 * reach, 3)),
        tilt_degrees=(0, 45),
        seconds=(3, 5.5),
        pace=(-0.6, 0.6),
        pauses=(0, 2),
        pause_seconds=(0.3, 0.8),
    )


def _followed(arm: Arm, design: Design) -> int:
    """How many of `_TRIALS` movements the arm can follow, whatever it would touch."""
    reacher, random = Reacher(arm, design.grip), np.random.default_rng(0)
    homes = reacher.postures(np.array(design.start.position), 0, 2 * _TRIALS, random)
    movements = [draw_movement(design, random) for _ in range(_TRIALS if homes else 0)]
    routes = [(each.route(), each.tilt_degrees) for each in movements]
    return sum(len(reacher.follow(route, tilt, homes[0])) == len(route) for route, tilt in routes)
