"""Fitting many encoders at once, on all cores."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

import learning
from learning.arrays import Floats, Ints
from learning.encoders import ENCODERS, Encoder
from learning.progress import Progress
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import in_job
from sirl_desktop.jobs.workers import Workers

_THREADS = min(os.cpu_count() or 1, 4)
_MOST_VALUES_COPIED = 50_000_000  # to each process: 200 MB
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Inputs(NamedTuple):
    """What learners see of a pool."""

    trajectories: Floats | list[Floats]
    times: Floats | list[Floats] | None
    channel_names: list[str]

    @classmethod
    def of(cls, pool: Pool) -> "Inputs":
        return cls(pool.trajectories, pool.times, pool.channel_names)


class FitOrder(NamedTuple):
    method: str
    triplets: Ints
    people: Ints
    seed: int
    settings: Mapping[str, Any] | None


Fit = Callable[[FitOrder, Progress], Encoder]


def side_by_side(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Runs tasks on all cores and yields in order. One BLAS thread each keeps results the same anywhere."""
    threads = ThreadPoolExecutor(_THREADS)
    with threadpool_limits(1, "blas"):
        try:
            yield from threads.map(work, tasks)
        finally:
            threads.shutdown(cancel_futures=True)


def fit_here(inputs: Inputs, order: FitOrder, progress: Progress) -> Encoder:
    return learning.fit_encoder(
        inputs.trajectories,
        order.triplets,
        order.people,
        inputs.times,
        inputs.channel_names,
        order.method,
        order.seed,
        settings=order.settings,
        progress=progress,
    )


def fit_on_one_core(inputs: Inputs, order: FitOrder, progress: Progress) -> Encoder:
    with threadpool_limits(1, "blas"):
        return fit_here(inputs, order, progress)


@contextmanager
def many_fits(pool: Pool) -> Iterator[Fit]:
    """For tasks run `side_by_side`. A learner is mostly Python, so each thread gets a process to fit in.

    Only a job starts processes, since they would run a researcher's own script again.
    """
    inputs = Inputs.of(pool)
    here = partial(fit_here, inputs)
    if not in_job() or _THREADS == 1 or len(pool.states) * len(inputs.channel_names) > _MOST_VALUES_COPIED:
        yield here
        return

    def fit(order: FitOrder, progress: Progress) -> Encoder:
        if not ENCODERS[order.method].uses_answers:
            return here(order, progress)
        encoder: Encoder = workers.call(order, progress=progress)
        return encoder

    with closing(Workers("sirl_desktop.results.fitting:fit_on_one_core", inputs)) as workers:
        yield fit
