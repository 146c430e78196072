"""Differential evolution (Storn and Price 1997) over the pool's own movements, bent to the two postures.

A child is a good movement plus a part of the difference between two of the pool's. So a plan bends only as
the pool's movements do, and it keeps its parent's pauses.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats
from learning.checks import seeded
from learning.errors import SirlError
from learning.planning.movements import Movements
from learning.planning.workspace import Workspace
from learning.progress import Progress, unreported
from learning.rewards.linear import LinearReward
from learning.rewards.personal import PersonalReward
from learning.worlds.generating.contacts import ContactChecker
from learning.worlds.robots import anatomy

_SEEDS = 400  # movements of the pool that the search starts from
_ROUNDS, _CHILDREN, _PARENTS = 5, 120, 4
_CHECKS_A_ROUND = 30  # for contact, once a clear movement is known
_USUAL = 0.95  # the share of the pool's movements whose speed, acceleration and tilt count as usual
_STRANGENESS = 2.0  # what a step beyond the judged movements costs, relative to the most that it could gain
_TILT_ALLOWED = np.radians(3)  # beyond the usual, since levelling is not exact


class Plan(NamedTuple):
    joint_names: tuple[str, ...]
    times: Floats  # (steps,) s
    angles: Floats  # (steps, joints) in rad or m, to be played linearly between the steps
    score: float
    uncertainty: float
    clearance: float  # m that the arm keeps from the scene at each checked state


@dataclass(frozen=True, eq=False)
class _Bounds:
    """What is usual in the pool, widened where the start and the goal leave no choice."""

    lowest: Floats  # (joints,)
    highest: Floats
    peaks: Floats  # (2,) speed and acceleration
    seconds: tuple[float, float]
    tilt: float  # rad

    @classmethod
    def of(cls, workspace: Workspace, usual: Movements, bent: Movements, tilt: float) -> "_Bounds":
        lowest = np.minimum(usual.angles.min(axis=(0, 1)), np.median(bent.angles.min(axis=1), axis=0))
        highest = np.maximum(usual.angles.max(axis=(0, 1)), np.median(bent.angles.max(axis=1), axis=0))
        return cls(
            np.maximum(lowest - 1e-9, workspace.arm.limits[0]),
            np.minimum(highest + 1e-9, workspace.arm.limits[1]),
            np.maximum(np.quantile(usual.peaks(), _USUAL, axis=0), np.median(bent.peaks(), axis=0)),
            (usual.seconds.min(), usual.seconds.max()),
            tilt,
        )

    def kept_by(self, workspace: Workspace, movements: Movements) -> Bools:
        within = ((movements.angles >= self.lowest) & (movements.angles <= self.highest)).all(axis=(1, 2))
        level = workspace.tilts(movements.angles) <= self.tilt + _TILT_ALLOWED
        return np.asarray(within & level & (movements.peaks() <= self.peaks).all(axis=1))


def cautious_values(linear: LinearReward, embeddings: Floats, judged: Floats) -> Floats:
    """(n,): the score, less its uncertainty and a cost for leaving the range of the `judged` embeddings."""
    beyond = np.abs(embeddings - embeddings.clip(judged.min(axis=0), judged.max(axis=0)))
    most_gained = beyond @ (np.abs(linear.weights) + np.sqrt(np.diag(linear.covariance).clip(min=0)))
    return np.asarray(linear.score(embeddings) - linear.uncertainty(embeddings) - _STRANGENESS * most_gained)


def plan_movement(
    workspace: Workspace,
    reward: PersonalReward,
    judged: Floats,
    start: ArrayLike,
    goal: ArrayLike,
    seed: int = 0,
    progress: Progress = unreported,
) -> Plan:
    """`judged` (k, dimensions) embeds what the person has seen. `start` and `goal` are (joints,) postures."""
    random = seeded(seed)
    bent, bounds, contacts = _setting_out(workspace, start, goal, random)
    parents, candidates = bent.take(np.zeros(0, np.intp)), bent
    values: Floats = np.zeros(0)
    for number in range(_ROUNDS + 1):
        progress(number / (_ROUNDS + 1))
        candidates = candidates.take(bounds.kept_by(workspace, candidates))
        if len(candidates.seconds):
            own = cautious_values(reward.linear, reward.embed(*workspace.as_recorded(candidates)), judged)
            parents, values = _best_clear(parents, values, candidates, own, contacts)
        if number < _ROUNDS:  # while nothing is clear, any of the pool's movements is a parent
            candidates = _children(workspace, parents if len(values) else bent, bent, bounds, random)
    if not len(values):
        raise SirlError(
            "No movement like the pool's gets from this start to this goal within the limits and clear of "
            "the scene. Choose postures nearer to those of the pool."
        )
    best = parents.take(np.arange(1))
    [score], [uncertainty] = reward.assess(*workspace.as_recorded(best))
    return Plan(
        workspace.joint_names,
        best.times[0],
        best.angles[0],
        float(score),
        float(uncertainty),
        contacts.clearance,
    )


def _setting_out(
    workspace: Workspace, start: ArrayLike, goal: ArrayLike, random: np.random.Generator
) -> tuple[Movements, _Bounds, ContactChecker]:
    """The pool's movements in random order, bent to the ends, and what a movement between those keeps."""
    ends = workspace.checked_posture(start, "start"), workspace.checked_posture(goal, "goal")
    contacts, size = workspace.contacts(*ends), len(workspace.pool)
    usual = workspace.movements(random.choice(size, min(size, _SEEDS), replace=False))
    tilt = max(
        float(np.quantile(workspace.tilts(usual.angles), _USUAL)), workspace.tilts(np.array([ends]))[0]
    )
    bent = workspace.levelled(usual.between(*ends), tilt)
    return bent, _Bounds.of(workspace, usual, bent, tilt), contacts


def _best_clear(
    parents: Movements, values: Floats, candidates: Movements, own: Floats, contacts: ContactChecker
) -> tuple[Movements, Floats]:
    """The next parents and their values, the best first. Only a candidate that could be one is checked."""
    everyone, all_values, kept, checks = parents.joined(candidates), np.append(values, own), list[int](), 0
    for index in np.argsort(-all_values).tolist():
        if index >= len(values):
            if checks >= _CHECKS_A_ROUND and (kept or len(values)):
                continue
            checks += 1
            if contacts.obstacle_on(everyone.angles[index]):
                continue
        kept.append(index)
        if len(kept) == _PARENTS:
            break
    chosen = np.array(kept, np.intp)
    return everyone.take(chosen), all_values[chosen]


def _children(
    workspace: Workspace, parents: Movements, bent: Movements, bounds: _Bounds, random: np.random.Generator
) -> Movements:
    parent, first, second = (
        each.take(random.integers(len(each.seconds), size=_CHILDREN)) for each in (parents, bent, bent)
    )
    shares, parts = parent.progress(), random.uniform(0.1, 0.6, _CHILDREN)
    of_arm = anatomy.arm(workspace.arm.body.links)
    moved = np.array([link in of_arm for link in workspace.arm.joints])  # a gripper does as its parent did
    angles = parent.angles + parts[:, None, None] * moved * (first.at(shares) - second.at(shares))
    seconds = (parent.seconds * (first.seconds / second.seconds) ** parts).clip(*bounds.seconds)
    return workspace.levelled(Movements(angles, seconds), bounds.tilt)
