"""The jobs behind `sirl new --trajectories` and the wizard."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from learning.attention.paths import Paths
from learning.attention.variety import motionless
from learning.worlds.pool import Pool
from learning.worlds.robots.loading import load_robot
from sirl_desktop.exchange.limits import MAX_LEARNED_VALUES
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.assembly import Assembled, assemble
from sirl_desktop.exchange.trajectories.clips.attaching import account_of, add_clips
from sirl_desktop.exchange.trajectories.columns.choosing import described
from sirl_desktop.exchange.trajectories.feature_table import read_features
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.reading.sources import READING_SHARE, read_recording
from sirl_desktop.exchange.trajectories.staging.starter_script import script_for
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.folder import create_study, require_vacant

_TIRING_SECONDS = 30


class Survey(NamedTuple):
    """What the wizard needs to know of the files."""

    sample: Recording
    total: int  # trajectories
    ranges: dict[str, tuple[float, float]]  # by column, over all rows; none for one with a fault


def survey(options: ImportOptions, report: Report = ignore) -> Survey | Doubt:
    """Reads the files for the wizard. A doubt is returned, so that it learns which option answers it."""
    try:
        recording = read_recording(options, report)
    except Doubt as doubt:
        return doubt
    sound = {name: values for name, values in recording.columns.items() if name not in recording.faults}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in sound.items()}
    return Survey(recording.sample(), len(recording.ids), ranges)


def import_study(folder: Path, options: ImportOptions, report: Report = ignore) -> list[str]:
    """Makes the study, or nothing. Returns an account of how the files were understood."""
    require_vacant(folder)
    # The small files first, so that a mistake in one does not wait for the trajectories to be read.
    if options.robot:
        report(Progress(0, "Reading the robot"))
        load_robot(options.robot)
    features = read_features(options.features) if options.features else None
    recording = read_recording(options, report)
    report(Progress(READING_SHARE, "Checking the values"))
    assembled = assemble(recording, options, list(features.cells) if features else [])
    pool, lines = assembled.pool, account(assembled, recording)
    del recording
    require_usable(pool)
    if features:
        pool = replace(pool, features=features.of(pool.source_ids), feature_names=tuple(features.cells))
        lines.append(f"True features: {listed(pool.feature_names)}.")
    report(Progress(0.95, "Writing the study"))
    adding = partial(add_clips, assembled.clips, lines, report) if assembled.clips else None
    create_study(folder, script_for(pool, assembled.ground, bool(adding)), pool, adding, assembled.reading)
    return [size_of(pool), *lines]


def require_usable(pool: Pool) -> None:
    if len(pool) < 3:
        raise Doubt(
            f"A query needs 3 trajectories, and there {'is 1' if len(pool) == 1 else 'are 2'}. Add more "
            "files, or name the episode column, which tells trajectories apart. Or should a long run be "
            "cut up?",
            "split_every",
            "STEPS",
        )
    values = len(pool.states) * len(pool.channel_names)
    if values > MAX_LEARNED_VALUES:
        raise Doubt(
            f"Learning from these trajectories would take {values:,} values, and the limit is "
            f"{MAX_LEARNED_VALUES:,}. Can steps be left out?",
            "keep_every",
            str(-(-values // MAX_LEARNED_VALUES)),
        )


def size_of(pool: Pool) -> str:
    def span(values: Any, form: str) -> str:
        return " to ".join(dict.fromkeys(format(each, form) for each in (values.min(), values.max())))

    lasting = (
        "" if pool.row_times is None else f", lasting {span(pool.row_times[pool.starts[1:] - 1], ',.1f')} s"
    )
    return f"{len(pool):,} trajectories of {span(np.diff(pool.starts), ',')} steps{lasting}."


def account(assembled: Assembled, recording: Recording) -> list[str]:
    """Says how each column was understood, and what the researcher should check."""
    pool, roles = assembled.pool, assembled.roles
    used = {column for column, _ in roles.by_column()} | {recording.time, *recording.episode}
    joints = [joint if joint == column else f"{joint} = {column}" for joint, column in roles.joints.items()]
    lists = {"Joints": joints, "Markers": list(roles.markers)}
    lists |= {
        f"Pose of {name}": pose.columns for name, pose in roles.poses.items() if name not in roles.markers
    }
    lists |= {"Other channels": roles.others, "Episode": list(recording.episode)}
    lines = [f"{heading}: {listed(items)}." for heading, items in lists.items() if items]
    if recording.time:
        lines.append(f"Time: {recording.time}.")
    if unused := [name for name in recording.columns if name not in used]:
        lines.append(f"Not used: {described(unused)}.")
    if assembled.assumed:
        lines.append(f"Judging by the values, the units are {listed(assembled.assumed.values())}.")
    lines += account_of(pool, assembled.clips)
    if pool.row_times is None and assembled.clips:
        lines.append("There is no time or rate, so each trajectory is taken to last as long as its clip.")
    elif pool.row_times is None:
        lines.append("There is no time or rate, so every trajectory plays for the same time.")
    elif (longest := pool.row_times.max()) > _TIRING_SECONDS:
        lines.append(f"One lasts {longest:,.0f} s; playback_seconds in the script shortens it.")
    if still := [pool.source_ids[index] for index in motionless(Paths.of(pool))]:
        subject = "Trajectory {} does" if len(still) == 1 else "Trajectories {} do"
        lines.append(f"{subject.format(listed(still, 10))} not move.")
    return lines + assembled.notes
