"""The studies that commands, workbench and Python calls are timed on."""

import dataclasses
import pkgutil
import shutil
from typing import NamedTuple

import numpy as np

from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.templates import TEMPLATES, new_study, template_script


def tenfold(pool):
    random, size = np.random.default_rng(0), 10 * len(pool)
    states = np.tile(pool.states, (10, 1))
    states[:, :7] += random.normal(0, 0.01, (size, 7)).repeat(21, axis=0).astype(np.float32)
    return dataclasses.replace(
        pool,
        states=states,
        starts=np.arange(size + 1) * 21,
        source_ids=tuple(map(str, range(size))),
        features=np.tile(pool.features, (10, 1)),
    )


def uneven(pool):
    """Each trajectory keeps 8 to 21 of its steps, with their times."""
    lengths = np.random.default_rng(0).integers(8, 22, len(pool))
    steps = [np.linspace(0, 20, length).round().astype(int) for length in lengths]
    return dataclasses.replace(
        pool,
        states=pool.states[np.concatenate([21 * index + each for index, each in enumerate(steps)])],
        starts=np.cumsum([0, *lengths]),
        row_times=0.2 * np.concatenate(steps),
    )


class Size(NamedTuple):
    template: str
    participants: int
    change: object = None  # to the template's pool


SIZES = {
    "demo": Size("demo", 3),
    "usual": Size("jaco-study", 10),
    "large": Size("jaco-study", 100, tenfold),
    "generated": Size("handover", 10),
    "states": Size("robosuite", 10),
    "uneven": Size("jaco-full", 30, uneven),
}


def unanswered(scratch, size):
    template, _, change = SIZES[size]
    if TEMPLATES[template].is_generated:
        return new_study(scratch / size, template)
    pool = pkgutil.resolve_name(TEMPLATES[template].loader)(TEMPLATES[template].pool)
    return create_study(scratch / size, template_script(template), change(pool) if change else pool)


def count_as(folder, kind):
    with Study(folder) as study:
        study.store.execute("UPDATE sessions SET kind = ?", kind)


def answered(scratch, size):
    """Its simulated sessions count as real, because the application does more with those."""
    folder = unanswered(scratch, size)
    simulate(folder, SIZES[size].participants)
    count_as(folder, "real")
    return folder


def copy_of(folder, scratch):
    return shutil.copytree(folder, scratch / "copy")


def own_trajectories(folder, scratch):
    """A file with as many trajectories of a hand as the study has."""
    with Study(folder) as study:
        steps = np.random.default_rng(0).normal(0, 0.01, (len(study.pool), 21, 3))
    np.save(scratch / "runs.npy", steps.cumsum(axis=1))
    return scratch / "runs.npy"
