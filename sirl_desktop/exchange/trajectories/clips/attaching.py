"""The import's steps for clips: find them, cut them as the trajectories are cut, and put them in the pool."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.worlds.pool import Pool
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.clips.folder import clips_in
from sirl_desktop.exchange.trajectories.clips.source import ClipSource
from sirl_desktop.exchange.trajectories.options import Doubt
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.jobs.job import Progress, Report
from sirl_desktop.study.pool.clips import clip_path, unequal_lengths

_MOST_THREADS = 8  # each holds a few frames of the original, which may be 4K
_STILL_HEIGHT = 180  # pixels


def require_video_extra() -> None:
    if not installed("av"):
        raise missing_extra("video", "Importing clips")


def with_sources(recording: Recording, typed: str) -> Recording:
    """Gives every trajectory its video: from the folder `typed`, unless the files themselves named them."""
    from sirl_desktop.exchange.trajectories.clips.preparing import require_openable

    if not recording.clips:
        if not (folder := Path(typed).expanduser().resolve()).is_dir():
            raise SirlError(f"There is no folder {folder}, and the files have no column or camera {typed}.")
        recording = replace(recording, clips=clips_in(folder, recording.ids))
    if len(recording.clips) < len(recording.ids):
        raise SirlError(
            f"Only some of the files have a column or camera {typed}. Every trajectory needs a clip."
        )
    owners: dict[ClipSource, str] = {}
    for source, name in zip(recording.clips, recording.ids, strict=True):
        if owners.setdefault(source, name) != name:
            raise SirlError(f"Trajectories {owners[source]} and {name} have the same clip, {source}.")
    for source in {source.file: source for source in recording.clips}.values():
        require_openable(source)
    return recording


def cut_like(pool: Pool, sources: Sequence[ClipSource], every: int | None) -> list[ClipSource]:
    """The sources of the pieces that `steps.split` makes of this pool. A clip begins at the first step."""
    if not (sources and every):
        return list(sources)
    if pool.row_times is None:
        raise Doubt("Clips can be cut up only by time. How many steps are there in a second?", "rate", "HZ")
    pieces: list[ClipSource] = []
    for index, source in enumerate(sources):
        times = pool.row_times[pool.rows(index)].tolist()
        last_step = times[-1] - times[-2] if len(times) > 1 else 0.0
        edges = [*times, times[-1] + last_step][::every]
        pieces += map(source.cut, edges[:-1], edges[1:])
    return pieces


def stills(sources: Sequence[ClipSource]) -> list[NDArray[np.uint8]]:
    """The first frame of each, as `decoding.Picture`."""
    if not sources:
        return []
    from sirl_desktop.exchange.trajectories.clips.preparing import first_picture

    return [first_picture(source, _STILL_HEIGHT) for source in sources]


def add_clips(
    sources: Sequence[ClipSource], notes: list[str], report: Report, pool: Pool, folder: Path
) -> Pool:
    """Prepares the clips in `folder`, and returns the pool with them."""
    from sirl_desktop.exchange.trajectories.clips.preparing import prepare

    folder.mkdir(parents=True)
    clips, targets = [], [clip_path(folder, index) for index in range(len(sources))]
    report(Progress(0, f"Preparing {len(sources):,} clips"))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        for done, clip in enumerate(threads.map(prepare, sources, targets), 1):
            clips.append(clip)
            report(Progress(done / len(sources), f"Prepared {done:,} of {len(sources):,} clips"))
    megabytes = sum(target.stat().st_size for target in targets) / 1e6
    notes.append(f"The study has its own copies of the clips, without sound: {megabytes:,.1f} MB.")
    pool = replace(pool, clips=tuple(clips), clip_folder=folder)
    if pool.row_times is None:
        return _timed_by_clips(pool)
    notes += _disagreements(pool)
    return pool


def _timed_by_clips(pool: Pool) -> Pool:
    """Spreads each trajectory's steps over its clip, so that speeds are those that people see."""
    if pool.noun == "state":
        return pool
    lengths = np.diff(pool.starts)
    times = [np.linspace(0, clip.seconds, steps) for clip, steps in zip(pool.clips, lengths, strict=True)]
    return replace(pool, row_times=np.concatenate(times))


def _disagreements(pool: Pool) -> list[str]:
    apart = [f"{pool.source_ids[index]} ({lengths})" for index, lengths in unequal_lengths(pool).items()]
    if not apart:
        return []
    return [
        f"Clip and recording differ in length for trajectory {listed(apart, 3)}. Check that they belong "
        "together: participants see the whole clip, and the learner only what was recorded."
    ]


def account_of(pool: Pool, sources: Sequence[ClipSource]) -> list[str]:
    """Says how trajectories and files were paired, by the first and the last."""
    if not sources:
        return []
    pairs = dict.fromkeys(f"{pool.source_ids[index]} = {sources[index]}" for index in (0, -1))
    return [f"Clips, which participants see in place of the 3D view: {', …, '.join(pairs)}."]
