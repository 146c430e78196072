"""Cloning a world's expert on a study's encoder, and rolling out both."""

from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from learning.checks import as_count, seeded
from learning.encoders import load_encoder
from learning.errors import SirlError
from learning.evaluation import action_prediction_error
from learning.policies.teaching import DAGGER_ROUNDS, teach
from learning.worlds.pool import Pool
from learning.worlds.task import Rollouts, load_task
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.jobs.progress import ProgressTotal
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.inspection import space_in
from sirl_desktop.results.methods import TRUE_FEATURES
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.results.views.tables import Table
from sirl_desktop.study.folder import Study

DEMONSTRATIONS, MOST_DEMONSTRATIONS = 800, 100_000
_PROBED_STATES = 10_000  # for APE; the expert may have to plan from each


@dataclass(frozen=True)
class Lesson:
    selection: Selection
    method: str = "sirl-fast"
    demonstrations: int = DEMONSTRATIONS  # state-action pairs
    dagger: bool = False
    rollouts: int = 100
    seed: int = 0
    first_state: int | None = None  # of the pool, where the first rollout starts


@dataclass(frozen=True)
class Comparison:
    """The clone and the expert, from the same starts."""

    lesson: Lesson
    label: str
    clone: Rollouts
    expert: Rollouts
    step_seconds: float
    ape: float
    stale: bool  # the encoder

    def figures(self) -> dict[str, dict[str, float]]:
        return {
            name: {"arr": float(each.rewards.sum(axis=1).mean()), "reached": float(each.reached.mean())}
            for name, each in (("clone", self.clone), ("expert", self.expert))
        }

    def table(self) -> Table:
        rows = [
            [name.capitalize(), f"{each['arr']:.4g}", f"{each['reached']:.0%}"]
            for name, each in self.figures().items()
        ]
        note = f"Over {len(self.clone.lengths)} rollouts. The embedding's APE is {self.ape:.3g}."
        return Table(self.label, ["Policy", "ARR", "Reached the goal"], rows, note)

    def episode(self, number: int, world: Pool) -> Pool:
        """Trajectory 0 is the clone's and 1 the expert's, in the scene of `world`."""
        paths = [each.states[number, : each.lengths[number] + 1] for each in (self.clone, self.expert)]
        return replace(
            world,
            states=np.concatenate(paths),
            starts=np.cumsum([0, *map(len, paths)]),
            source_ids=("clone", "expert"),
            row_times=np.concatenate([self.step_seconds * np.arange(len(each)) for each in paths]),
            features=None,
        )


def clone_expert(folder: str | PathLike[str], lesson: Lesson, report: Report = ignore) -> Comparison:
    """The demonstrations are the simulated expert's. Only the embedding is from the study's people."""
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        cache = Cache(study, take_snapshot(study, lesson.selection))
        pool = cache.snapshot.pool
        if pool.task is None:
            raise SirlError(
                "No policy can act in this study's world. The gridworld and robosuite templates have one."
            )
        if lesson.method == TRUE_FEATURES:
            raise SirlError("A policy needs a trained encoder: true features are known only for the pool.")
        space, saved = space_in(cache, lesson.method), cache.encoder_file(lesson.method)
        if not saved.exists():
            raise SirlError(f"A policy needs an encoder that can be saved, and {space.label} cannot be.")
        encoder = load_encoder(saved)
    task, total, seed = load_task(pool.task), ProgressTotal(3, report), lesson.seed
    # Spawned, since the seed's own stream may be the one that drew the pool.
    starts = task.starts(as_count(lesson.rollouts, "rollouts"), seeded(seed).spawn(1)[0])
    if pool.states.shape != (len(pool), starts.shape[1]) or len(encoder.channel_names) != task.channels:
        raise SirlError(f"This study's pool has been changed, so that it no longer holds {pool.task} states.")
    if lesson.first_state is not None:
        starts[0] = pool.states[lesson.first_state]
    rounds, teaching = DAGGER_ROUNDS if lesson.dagger else 1, total.part("Learning from demonstrations")
    policy = teach(task, encoder, lesson.demonstrations, rounds, seed, progress=teaching)
    clone = task.roll_out(policy, starts, total.part("Rolling out the clone"))
    expert = task.roll_out(task.expert, starts, total.part("Rolling out the expert"))
    probed = seeded(seed).permutation(len(pool))[:_PROBED_STATES]
    actions = task.expert(pool.states[probed, : task.channels])
    ape = action_prediction_error(space.points[probed], actions, task.discrete, seed)
    how = "DAgger" if lesson.dagger else "Behaviour cloning"
    label = f"{how} on {space.label} ({lesson.selection.label}), from {lesson.demonstrations:,} pairs"
    return Comparison(lesson, label, clone, expert, task.step_seconds, ape, space.stale)
