"""The job behind `sirl plan`: a new movement for one participant, and its file."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats
from learning.encoders import DEFAULT_ENCODER
from learning.errors import SirlError
from learning.planning.movements import Movements
from learning.planning.search import Plan, plan_movement
from learning.planning.workspace import Workspace
from learning.worlds.generating.movements import minimum_jerk
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.personal import UNCLEAR, Learned, learn_person

NO_SAFETY_CHECK = (
    "This is no safety check for a real robot: it knows only the scene as drawn, and nothing of torques, "
    "the robot's own speed limits or people who move."
)


def plan_for(
    folder: str | PathLike[str],
    participant: str,
    like: str | int | None = None,
    start: Sequence[float] | None = None,
    goal: Sequence[float] | None = None,
    method: str = DEFAULT_ENCODER,
    seed: int = 0,
    report: Report = ignore,
) -> tuple[Plan, list[str]]:
    """The plan, and what the researcher should know. `start` and `goal` take the place of those of `like`."""
    if like is None and (start is None or goal is None):
        raise SirlError("Say where to move: --like TRAJECTORY, or both --start and --goal.")
    learned = learn_person(folder, participant, method, report)
    workspace = Workspace(learned.pool, learned.reward.layout)
    first, last = _ends(workspace, 0 if like is None else like)
    ends = first if start is None else start, last if goal is None else goal
    return _plan(workspace, learned, *ends, seed, report), [
        *([] if learned.is_clear else [UNCLEAR]),
        NO_SAFETY_CHECK,
    ]


def _plan(
    workspace: Workspace, learned: Learned, start: ArrayLike, goal: ArrayLike, seed: int, report: Report
) -> Plan:
    judged = learned.taste.judged
    return plan_movement(
        workspace, learned.reward, judged, start, goal, seed, lambda done: report(Progress(done, "Planning"))
    )


def _ends(workspace: Workspace, trajectory: str | int) -> tuple[Floats, Floats]:
    [angles] = workspace.movements(np.array([_index_of(workspace.pool, trajectory)])).angles
    return angles[0], angles[-1]


def compare_plans(
    folder: str | PathLike[str], people: Sequence[str], like: int, method: str, report: Report = ignore
) -> dict[str, Any]:
    """The job behind the inspector's Plan tab."""
    return plans_beside_plain([learn_person(folder, each, method, report) for each in people], like, report)


def plans_beside_plain(everyone: Sequence[Learned], like: int, report: Report) -> dict[str, Any]:
    """The first person's plan, the plain path and the others' plans, all scored by the first's reward.

    It is plain data, so that the windows' process loads no simulator to read it.
    """
    first = everyone[0]
    workspace = Workspace(first.pool, first.reward.layout)
    start, goal = _ends(workspace, like)
    own, *theirs = (_plan(workspace, each, start, goal, 0, report) for each in everyone)
    clock = own.times / own.times[-1]
    plain = own._replace(angles=start + np.outer(minimum_jerk(clock), goal - start))
    shown = [own, plain, *theirs]
    movements = Movements(
        np.array([each.angles for each in shown]), np.array([each.times[-1] for each in shown])
    )
    return {
        "trajectories": workspace.as_trajectories(movements),
        "scores": first.reward.score(*workspace.as_recorded(movements)).tolist(),
        "unclear": [each.own.sessions[0].participant for each in everyone if not each.is_clear],
    }


def _index_of(pool: Pool, trajectory: str | int) -> int:
    """A whole number is an index, as everywhere else. Anything else is an episode's label."""
    text = str(trajectory).strip()
    if text.isdecimal() and int(text) < len(pool):
        return int(text)
    if text in pool.source_ids:
        return pool.source_ids.index(text)
    raise SirlError(f"There is no trajectory {text}. Use an index from 0 to {len(pool) - 1}, or a label.")


def plan_to_file(path: Path, *arguments: Any, report: Report = ignore) -> list[str]:
    """Takes the arguments of `plan_for` after the path, and returns an account."""
    plan, notes = plan_for(*arguments, report=report)  # type: ignore[misc]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        rows = np.column_stack([plan.times, plan.angles]).round(7).tolist()
        csv.writer(file).writerows([("time", *plan.joint_names), *rows])
    return [
        f"Wrote {path}: {len(plan.times)} steps over {plan.times[-1]:.1f} s, clear of the scene.",
        f"It scores {plan.score:+.1f} ± {plan.uncertainty:.1f}, where the pool's mean is 0.",
        *notes,
    ]
