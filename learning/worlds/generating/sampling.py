"""Drawing a pool's movements from a design, and saying what is to blame where none can be made."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.progress import Progress, unreported
from learning.worlds.generating.arm import Arm, arm_scene
from learning.worlds.generating.contacts import ITSELF
from learning.worlds.generating.design import Design
from learning.worlds.generating.movements import STEPS, Movement
from learning.worlds.generating.planner import Blocked, Planner
from learning.worlds.generating.reaching import Reacher
from learning.worlds.pool import Pool
from learning.worlds.scene import Link, Scene
from learning.worlds.solids.meshes import Mesh

_ENDS_A_DRAW = 8  # pairs of ends that are tried before the qualities are drawn again
_MOST_DRAWS = 100
_PLACES, _GUESSES = 12, 12  # in a region, and from which each is sought, before it is called impossible
_HOMES, _TRIALS = 4, 20  # starting postures that are compared, and movements that each is tried on
_RANGES = ("arc", "side", "approach_degrees", "turn_degrees", "wobble", "tilt_degrees", "seconds", "pace")


class Drawn(NamedTuple):
    path: Floats  # (STEPS, joints)
    seconds: float
    given_up: Blocked | None  # what most stood in the way, if the first draw of qualities was impossible


def draw_movement(design: Design, random: np.random.Generator) -> Movement:
    qualities: dict[str, Any] = {name: random.uniform(*getattr(design, name)) for name in _RANGES}
    qualities["tilt_degrees"] *= random.choice((-1, 1))
    count = int(random.integers(*design.pauses, endpoint=True))
    # Each pause falls in a part of the way of its own, so that no two run together.
    shares = 0.15 + 0.7 * (np.arange(count) + random.uniform(0.2, 0.8, count)) / max(count, 1)
    pauses = zip(shares.tolist(), random.uniform(*design.pause_seconds, count).tolist(), strict=True)
    return Movement(design.start.draw(random), design.goal.draw(random), pauses=tuple(pauses), **qualities)


def gripping_scene(links: tuple[Link, ...], meshes: Mapping[str, Mesh], design: Design) -> Scene:
    """The robot alone, with its hand turned to the side that strains it less at the start."""

    def awkwardness(scene: Scene) -> float:
        reacher = Reacher(Arm(scene.actor, meshes), design.grip)
        found = reacher.postures(np.array(design.start.position), 0, 2 * _GUESSES, np.random.default_rng(0))
        return reacher.awkwardness(found[0]) if found else np.inf

    return min((arm_scene(links, meshes, design.grip, flipped) for flipped in (False, True)), key=awkwardness)


@dataclass(frozen=True, eq=False)
class Sampler:
    """Trajectory i depends on the design and on i alone, so any process can make any part of a pool."""

    scene: Scene  # from `gripping_scene`, with the objects to avoid and whatever the hand holds
    meshes: Mapping[str, Mesh]
    design: Design
    home: Floats | None = None  # (joints,) the posture that every path starts near; `prepared` finds it

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.scene, self.meshes, self.design.grip)

    def prepared(self) -> "Sampler":
        """One that has its `home`, and can be sent to other processes. Raises if the design is impossible."""
        homes = self._postures_in("start")[:_HOMES]
        self._postures_in("goal")
        counts = list[int]()
        while len(counts) < len(homes) and max(counts, default=0) < 0.75 * _TRIALS:
            counts.append(self.successes(homes[len(counts)]))
        return replace(self, home=homes[int(np.argmax(counts))])

    def successes(self, home: Floats) -> int:
        """How many of `_TRIALS` movements can be made from this posture."""
        random = np.random.default_rng(0)
        plans = (self.planner.plan(draw_movement(self.design, random), home) for _ in range(_TRIALS))
        return sum(not isinstance(plan, Blocked) for plan in plans)

    def _postures_in(self, name: Literal["start", "goal"]) -> list[Floats]:
        """Clear postures at some place in a region, the most natural first."""
        region, random, blocks = getattr(self.design, name), np.random.default_rng(0), list[Blocked]()
        for number in range(_PLACES):
            place = region.draw(random) if number else np.array(region.position)
            guesses = _GUESSES if number or name == "goal" else 4 * _GUESSES
            postures = self.planner.reacher.postures(place, self.design.tilt_degrees[0], guesses, random)
            obstacles = [self.planner.contacts.obstacle_at(posture) for posture in postures]
            if None in obstacles:
                return [each for each, obstacle in zip(postures, obstacles, strict=True) if obstacle is None]
            blocks += [Blocked(name, obstacle) for obstacle in obstacles[:1]]
        raise _impossible(blocks or [Blocked(name, None)])

    def draw(self, indices: Sequence[int], progress: Progress = unreported) -> list[Drawn]:
        drawn = []
        for index in indices:
            drawn.append(self._draw_one(np.random.default_rng([self.design.seed, index])))
            progress(len(drawn) / len(indices))
        return drawn

    def _draw_one(self, random: np.random.Generator) -> Drawn:
        """Other ends are tried before other qualities, so that those stay even and independent."""
        assert self.home is not None
        design, blocks = self.design, list[Blocked]()
        for number in range(_MOST_DRAWS):
            movement = draw_movement(design, random)
            for _ in range(_ENDS_A_DRAW):
                plan = self.planner.plan(movement, self.home)
                if not isinstance(plan, Blocked):
                    return Drawn(plan, movement.seconds, commonest(blocks) if number else None)
                blocks.append(plan)
                movement = replace(movement, start=design.start.draw(random), goal=design.goal.draw(random))
        raise _impossible(blocks)


def commonest(blocks: Sequence[Blocked]) -> Blocked:
    return Counter(blocks).most_common(1)[0][0]


def cause(block: Blocked) -> str:
    """Such as "in the goal region the arm comes too close to the object 'person'"."""
    where = "between start and goal" if block.where == "way" else f"in the {block.where} region"
    if block.obstacle is None:
        return f"{where} the hand is out of the arm's reach"
    what = "itself" if block.obstacle == ITSELF else f"the object {block.obstacle!r}"
    return f"{where} the arm runs into {what}"


def _impossible(blocks: Sequence[Blocked]) -> SirlError:
    block = commonest(blocks)
    if block.where == "way":
        fixes = ["change the ranges of arc, side, approach and tilt", "move the regions"]
    else:
        fixes = [f"move the {block.where} region"]
    if block.obstacle is None:
        fixes.append("try the other grip")
    elif block.obstacle != ITSELF:
        fixes.append(f"move {block.obstacle!r}")
    return SirlError(f"No pool can be generated: {cause(block)}. You could {', or '.join(fixes)}.")


def assemble_pool(scene: Scene, meshes: Mapping[str, Mesh], drawn: Sequence[Drawn], name: str) -> Pool:
    """`scene` has the robot alone. The trajectories' source IDs are `name`, a slash and their number."""
    joints = Arm(scene.actor, meshes).joints
    return Pool(
        states=np.vstack([each.path for each in drawn]).astype(np.float32),
        starts=np.arange(len(drawn) + 1, dtype=np.int64) * STEPS,
        recorded_names=tuple(str(link.joint) for link in joints),
        recorded_units=tuple("m" if link.motion == "prismatic" else "rad" for link in joints),
        source_ids=tuple(f"{name}/{index}" for index in range(len(drawn))),
        scene=scene,
        meshes=dict(meshes),
        row_times=np.concatenate([np.linspace(0, each.seconds, STEPS) for each in drawn]),
    )
