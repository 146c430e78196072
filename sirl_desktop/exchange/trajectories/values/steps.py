"""Which rows become the steps of which trajectory."""

from dataclasses import replace

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.worlds.pool import Pool
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, require_within
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of

_LONGEST_TICK = 0.02  # s; the clock of Windows ticks every 15.6 ms


def _steps(pool: Pool) -> tuple[Ints, Ints]:
    """For each row, its step and the length of its trajectory."""
    lengths = np.diff(pool.starts)
    return np.arange(len(pool.states)) - np.repeat(pool.starts[:-1], lengths), np.repeat(lengths, lengths)


def _only(pool: Pool, kept: Bools, starts: Ints | None = None) -> Pool:
    starts = starts_of(np.add.reduceat(kept.astype(np.int64), pool.starts[:-1])) if starts is None else starts
    times = None if pool.row_times is None else pool.row_times[kept]
    if times is not None:
        times = times - np.repeat(times[starts[:-1]], np.diff(starts))
    return replace(pool, states=pool.states[kept], starts=starts, row_times=times)


def in_time_order(pool: Pool, recording: Recording, notes: list[str]) -> Pool:
    """Makes time rise with every step.

    Rows that share one tick of a fast log's clock are spread over it, and a row that was logged twice is
    dropped. Any other stall or step back may hide a second trajectory, and raises a question.
    """
    if pool.row_times is None:
        return pool
    gaps, later = np.diff(pool.row_times, prepend=0.0), _steps(pool)[0] > 0
    stalled = np.flatnonzero((gaps <= 0) & later)
    if not len(stalled):
        return pool
    copies = (gaps[stalled] == 0) & (pool.states[stalled] == pool.states[stalled - 1]).all(axis=1)
    kept = np.ones(len(gaps), bool)
    kept[stalled] = False
    if copies.all():
        notes.append(f"Dropped {len(stalled):,} rows that repeat the row before, time included.")
        return _only(pool, kept)
    if not gaps[stalled].any() and (times := _spread(pool, pool.row_times, kept)) is not None:
        notes.append(
            f"{len(stalled):,} rows have the time of the row before, and are spread evenly up to the next."
        )
        return replace(pool, row_times=times)
    row = int(stalled[np.argmax(gaps[stalled] < 0) if gaps[stalled].any() else copies.argmin()])
    stamps = recording.columns[str(recording.time)]
    raise Doubt(
        f"{recording.place(row)}: the time goes from {stamps[row - 1]:.12g} to {stamps[row]:.12g}, and "
        "must rise. Sort the rows, or save times with more digits. Or does a column mark a new "
        "trajectory there?",
        "episode",
        "COLUMN",
    )


def _spread(pool: Pool, times: Floats, is_first: Bools) -> Floats | None:
    """Times that rise within each tick, or None if the ties are not a coarse clock's.

    `is_first` marks the first row of each tick.
    """
    firsts, tied = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    gaps = np.diff(times[firsts], append=0.0)
    longest = _LONGEST_TICK if 20 * len(tied) > len(times) else 5 * _LONGEST_TICK  # a few ties are a hiccup
    if not (gaps > 0).any() or (tick := np.median(gaps[gaps > 0])) > longest:
        return None
    # Rows of several bodies at one time differ far more from each other than from one tick to the next.
    within = np.abs(pool.states[tied] - pool.states[tied - 1]).max(axis=1).mean()
    across = np.abs(np.diff(pool.states[firsts], axis=0)).max(axis=1)[gaps[:-1] > 0].mean()
    if within > 3 * across:
        return None
    counts = np.diff(firsts, append=len(times))
    shares = np.where(gaps > 0, np.minimum(gaps, tick), tick) / counts
    return times + (np.arange(len(times)) - np.repeat(firsts, counts)) * np.repeat(shares, counts)


def cut_and_thinned(pool: Pool, options: ImportOptions, notes: list[str]) -> Pool:
    if options.split_every:
        pool = split(pool, options.split_every, notes)
    return thinned(pool, options.keep_every) if options.keep_every else pool


def split(pool: Pool, every: int, notes: list[str]) -> Pool:
    """Cuts trajectories into pieces of `every` steps. What is left over at an end is dropped."""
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
    """Keeps one step in `every`, and each trajectory's last, so that its goal and its duration stay."""
    step, length = _steps(pool)
    return _only(pool, (step % every == 0) | (step == length - 1))
