"""The job behind `sirl rank`: new files, read as the pool's were, in the order of one person's reward."""

from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.encoders import DEFAULT_ENCODER
from learning.errors import SirlError
from learning.rewards.personal import Layout
from learning.worlds.pool import Pool
from learning.worlds.robots.anatomy import TURN, endless
from learning.worlds.robots.loading import Robot
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.trajectories.columns.roles import ROBOT, assign_roles
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.reading.sources import read_recording
from sirl_desktop.exchange.trajectories.values.channels import channels
from sirl_desktop.exchange.trajectories.values.steps import cut_and_thinned, in_time_order
from sirl_desktop.exchange.trajectories.values.units import Units
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.personal import UNCLEAR, learn_person
from sirl_desktop.study.folder import study_folder
from sirl_desktop.study.pool.reading import Reading, stored_reading


class Ranked(NamedTuple):
    trajectory: str  # the episode's label
    score: float
    uncertainty: float


def rank(
    folder: str | PathLike[str],
    participant: str,
    said: dict[str, Any],
    method: str = DEFAULT_ENCODER,
    report: Report = ignore,
) -> tuple[list[Ranked], list[str]]:
    """The best first, and notes for the researcher. `said` has the files, and any options that differ."""
    reading = stored_reading(study_folder(folder))
    options = ImportOptions.of((reading.options if reading else {}) | said)
    recording = read_recording(options, report)
    learned = learn_person(folder, participant, method, report)
    notes = [*recording.notes, *([] if learned.is_clear else [UNCLEAR])]
    new = read_like(learned.pool, learned.reward.layout, recording, options, reading, notes)
    runs = np.split(new.states, new.starts[1:-1])
    scores, uncertainties = learned.reward.assess(runs, new.times)
    ranked = map(Ranked, new.source_ids, scores.tolist(), uncertainties.tolist())
    return sorted(ranked, key=lambda each: -each.score), notes + _far_from(learned.pool, new)


def read_like(
    pool: Pool,
    layout: Layout,
    recording: Recording,
    options: ImportOptions,
    reading: Reading | None,
    notes: list[str],
) -> Pool:
    """The recording with the channels and the scene of `pool`."""
    actor, units = pool.scene.actor, Units(recording, options)
    units.origin = np.array((reading or Reading()).origin)
    robot = Robot(actor.links, pool.meshes) if actor.joint_channels or actor.name == ROBOT else None
    found: dict[str, Floats] = {}
    # Without a record of the import, a column that has a channel's own name is that channel.
    if reading is None:
        named = [name for name in layout.names if folded(name) in recording.columns]
        found = {name: recording.values(folded(name)) for name in named}
    if robot or options.model_fields_set - {"trajectories"} or not set(layout.varying) <= found.keys():
        roles = assign_roles(recording, options, robot, [], notes)
        for channel in channels(recording, roles, robot, units, notes):
            found[channel.name] = channel.values
    if missing := [name for name in layout.varying if name not in found]:
        raise SirlError(f"The pool's trajectories have {listed(missing)}, and these files have not.")
    rows, seconds = recording.starts[-1], units.seconds()
    if layout.timed and seconds is None:
        raise Doubt(
            "The pool's trajectories have times, and these have none. How fast were they logged?",
            "rate",
            "HZ",
        )
    columns = [
        found[name] if name in found else np.full(rows, layout.constants[name]) for name in layout.names
    ]
    new = Pool(
        states=np.column_stack(columns).astype(np.float32),
        starts=recording.starts,
        row_times=seconds,
        recorded_names=layout.names,
        recorded_units=layout.units,
        source_ids=tuple(recording.ids),
        scene=pool.scene,
        meshes={},
    )
    _turn_like(pool, new)
    return cut_and_thinned(in_time_order(new, recording, notes), options, notes)


def _turn_like(pool: Pool, new: Pool) -> None:
    """Takes whole turns off the joints that turn freely, where that brings them into the pool's range."""
    actor = pool.scene.actor
    for link in actor.links:
        if link.joint in actor.joint_channels and endless(link):
            column = pool.recorded_names.index(actor.joint_channels[link.joint])
            low, high = pool.states[:, column].min(), pool.states[:, column].max()
            firsts = new.states[new.starts[:-1], column]
            turns = np.round((firsts - (low + high) / 2) / TURN) * ((firsts < low) | (firsts > high))
            new.states[:, column] -= TURN * np.repeat(turns, np.diff(new.starts))


def _far_from(pool: Pool, new: Pool) -> list[str]:
    """Names the trajectories that leave a channel's range in the pool by more than its whole width."""
    low, high = pool.states.min(axis=0), pool.states.max(axis=0)
    width = np.maximum(high - low, 0.1)
    outside = np.maximum.reduceat((new.states < low - width) | (new.states > high + width), new.starts[:-1])
    if not outside.any():
        return []
    labels = [new.source_ids[each] for each in np.flatnonzero(outside.any(axis=1))]
    names = [new.recorded_names[each] for each in np.flatnonzero(outside.any(axis=0))]
    return [
        f"Nobody has judged anything like {listed(labels, 5)}, far outside the pool's range of "
        f"{listed(names, 5)}. Such a score is a guess. Check the units and the frame."
    ]
