"""Generating the pool that a script describes. This loads a simulator, so it runs in a job."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from learning.errors import SirlError
from learning.worlds.generating.arm import Arm
from learning.worlds.generating.contacts import ContactChecker
from learning.worlds.generating.sampling import (
    Drawn,
    Sampler,
    assemble_pool,
    cause,
    commonest,
    gripping_scene,
)
from learning.worlds.pool import Pool
from learning.worlds.scene import Link
from learning.worlds.solids.meshes import Mesh
from sirl_desktop.jobs.job import Progress, Report, in_job
from sirl_desktop.jobs.workers import Workers
from sirl_desktop.study.pool.objects import with_objects
from sirl_desktop.study.pool.origin import design_name
from sirl_desktop.study.script.model import Script

_FEWEST_A_WORKER, _MOST_WORKERS = 250, 8  # a worker takes as long to start as about 200 trajectories
_NARROWED = 0.05  # the share of draws given up, from which the researcher is told


def generate_pool(
    links: tuple[Link, ...], meshes: Mapping[str, Mesh], script: Script, folder: Path, report: Report
) -> tuple[Pool, list[str]]:
    """The pool for a robot's links and meshes, and an account of it. `folder` has the script's meshes."""
    if (design := script.generate) is None:
        raise SirlError("The script has no [generate] table, which says what to generate.")
    report(Progress(0, "Finding where the arm can go"))
    alone = gripping_scene(links, meshes, design)
    scene, added = with_objects(alone, script.object, folder)
    drawn = _draw_all(Sampler(scene, {**meshes, **added}, design).prepared(), report)
    pool = assemble_pool(alone, meshes, drawn, design_name(script))
    account = [f"Generated {len(pool):,} trajectories for an arm of {len(pool.recorded_names)} joints."]
    given_up = [each.given_up for each in drawn if each.given_up]
    if len(given_up) > _NARROWED * len(drawn):
        account.append(
            f"{len(given_up) / len(drawn):.0%} of them had to be drawn afresh, so the pool does not fill "
            f"its ranges evenly. Most often, {cause(commonest(given_up))}."
        )
    return pool, account


def _draw_all(sampler: Sampler, report: Report) -> list[Drawn]:
    count = sampler.design.count
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, count // _FEWEST_A_WORKER) if in_job() else 1
    parts = [part.tolist() for part in np.array_split(np.arange(count), max(1, workers))]
    done = np.zeros(len(parts))

    def advance(part: int, fraction: float) -> None:
        done[part] = fraction
        report(Progress(float(done.mean()), "Generating trajectories"))

    if len(parts) == 1:
        return sampler.draw(parts[0], partial(advance, 0))
    pool = Workers(len(parts), sampler)
    try:
        futures = [
            pool.submit(Sampler.draw, part, partial(advance, number)) for number, part in enumerate(parts)
        ]
        return [drawn for future in futures for drawn in future.result()]
    finally:
        pool.close(wait=False)


def contacts_in(pool: Pool, report: Report) -> dict[int, str]:
    """What each trajectory of a generated pool runs into, for those that do."""
    checker, found = ContactChecker(Arm(pool.scene.actor, pool.meshes), pool.scene.objects), {}
    for index in range(len(pool)):
        report(Progress(index / len(pool), "Looking for contacts"))
        if obstacle := checker.obstacle_on(pool.states[pool.rows(index)].astype(float), touching=True):
            found[index] = obstacle
    return found
