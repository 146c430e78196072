"""Which rows become the steps of which trajectory."""

from dataclasses import replace

import numpy as np

from learning.arrays import Bools, Ints
from learning.worlds.pool import Pool
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, require_within
from sirl_desktop.exchange.trajectories.options import Doubt
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of


def _steps(pool: Pool) -> tuple[Ints, Ints]:
    """(rows,) each: a row's step, and the length of its trajectory."""
    lengths = np.diff(pool.starts)
    return np.arange(len(pool.states)) - np.repeat(pool.starts[:-1], lengths), np.repeat(lengths, lengths)


def _only(pool: Pool, kept: Bools, starts: Ints | None = None) -> Pool:
    starts = starts_of(np.add.reduceat(kept.astype(np.int64), pool.starts[:-1])) if starts is None else starts
    times = None if pool.row_times is None else pool.row_times[kept]
    if times is not None:
        times = times - np.repeat(times[starts[:-1]], np.diff(starts))
    return replace(pool, states=pool.states[kept], starts=starts, row_times=times)


def in_time_order(pool: Pool, recording: Recording, notes: list[str]) -> Pool:
    """A row that was logged twice is dropped. Any other stall or step back may hide a second trajectory."""
    if pool.row_times is None:
        return pool
    gaps = np.diff(pool.row_times, prepend=0.0)
    stalled = np.flatnonzero((gaps <= 0) & (_steps(pool)[0] > 0))
    copies = (gaps[stalled] == 0) & (pool.states[stalled] == pool.states[stalled - 1]).all(axis=1)
    if not copies.all():
        row, stamps = int(stalled[copies.argmin()]), recording.columns[str(recording.time)]
        raise Doubt(
            f"{recording.place(row)}: the time goes from {stamps[row - 1]:.12g} to {stamps[row]:.12g}, and "
            "must rise. Sort the rows, or save times with more digits. Or does a column mark a new "
            "trajectory there?",
            "episode",
            "COLUMN",
        )
    if not len(stalled):
        return pool
    notes.append(f"Dropped {len(stalled):,} rows that repeat the row before, time included.")
    kept = np.ones(len(gaps), bool)
    kept[stalled] = False
    return _only(pool, kept)


def split(pool: Pool, every: int, notes: list[str]) -> Pool:
    """Into pieces of `every` steps. What is left over at a trajectory's end is dropped."""
    step, length = _steps(pool)
    kept, counts = step < length - length % every, np.diff(pool.starts) // every
    require_within("Split like this, the import", int(counts.sum()), MAX_TRAJECTORIES, "trajectories")
    if not kept.any():
        raise Doubt(
            f"No trajectory has {every:,} steps. Into what pieces should they be cut?", "split_every", "STEPS"
        )
    if not kept.all():
        notes.append(f"Dropped {(~kept).sum():,} steps that were left over from splitting.")
    ids = (
        f"{name}/{piece * every}-{(piece + 1) * every - 1}"
        for name, count in zip(pool.source_ids, counts, strict=True)
        for piece in range(count)
    )
    return replace(_only(pool, kept, np.arange(counts.sum() + 1) * every), source_ids=tuple(ids))


def thinned(pool: Pool, every: int) -> Pool:
    """Keeps each trajectory's last step too, and so its goal and its duration."""
    step, length = _steps(pool)
    return _only(pool, (step % every == 0) | (step == length - 1))
