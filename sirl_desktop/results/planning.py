"""The job behind `sirl plan`: a new movement for one participant, and its file."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from learning.encoders import DEFAULT_ENCODER
from learning.errors import SirlError
from learning.planning.search import Plan, plan_movement
from learning.planning.workspace import Workspace
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.personal import UNCLEAR, learn_person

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
    [angles] = workspace.movements(np.array([0 if like is None else _index_of(learned.pool, like)])).angles
    plan = plan_movement(
        workspace,
        learned.reward,
        learned.embeddings[learned.seen],
        angles[0] if start is None else start,
        angles[-1] if goal is None else goal,
        seed,
        lambda done: report(Progress(done, "Planning")),
    )
    return plan, [*([] if learned.is_clear else [UNCLEAR]), NO_SAFETY_CHECK]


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
