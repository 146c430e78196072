"""Takes any set of measurements, training each encoder once, on all cores."""

import threading
import time
from collections.abc import Callable, Container, Iterable
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits

from learning.batches import best_device
from learning.checks import as_count
from learning.errors import SirlError
from learning.experiments.fitting import fit_sources
from learning.experiments.forecast import Forecast, Piece, fitting_piece, measuring_piece
from learning.experiments.measurements import Measurement, Source
from learning.experiments.measures import MEASURES, Candidate
from learning.experiments.plan import Plan
from learning.experiments.worlds import WORLDS, load_arena
from learning.progress import Progress

GPU_WORKERS = 2  # one prepares and scores while the other keeps the device busy


class Status(NamedTuple):
    fraction: float  # of what was left when the run began
    seconds_left: float | None
    doing: str


# Encoders that train as one batch, and what is still to measure of each.
Task = dict[Source, list[Measurement]]


def _tasks(measurements: Iterable[Measurement], known: Container[Measurement]) -> list[Task]:
    """A batch is kept whole even if partly measured, so that an interruption changes no rounding."""
    tasks: dict[object, Task] = {}
    for measurement in dict.fromkeys(measurements):
        source = measurement.source
        task = tasks.setdefault((source.world, source.method, source.budget, source.left_out is None), {})
        task.setdefault(source, []).extend([] if measurement in known else [measurement])
    pending = [task for task in tasks.values() if any(task.values())]
    # World by world, so that an interrupted run has whole figures to show.
    return sorted(pending, key=lambda task: list(WORLDS).index(next(iter(task)).world))


def _await(started: list[Future[None]]) -> None:
    for finished in wait(started, return_when=FIRST_EXCEPTION).done:
        finished.result()


def measure_all(
    plan: Plan,
    measurements: Iterable[Measurement],
    keep: Callable[[Measurement, list[float]], None],
    known: Container[Measurement] = (),
    watch: Callable[[Status], None] = lambda status: None,
    workers: int | None = None,
) -> None:
    """Hands `keep` each measurement that is not `known` as soon as it is measured, one call at a time.

    Workers are threads, since batches spend their time outside Python, and so an encoder registered in a
    script or notebook needs no pickling. Each computes on one core, which keeps results the same.
    """
    cores = torch.get_num_threads()
    count = as_count(
        (cores if best_device() == "cpu" else GPU_WORKERS) if workers is None else workers, "workers"
    )
    tasks = _tasks(measurements, known)
    worlds = {source.world for task in tasks for source in task}
    arenas = {world: load_arena(world, plan.scales[world].pool_size) for world in worlds}
    inputs = {world: arena.trajectories[0].size for world, arena in arenas.items()}
    fits = [fitting_piece(plan, list(task), inputs[next(iter(task)).world]) for task in tasks]
    pending = [measurement for task in tasks for each in task.values() for measurement in each]
    pieces = {
        measurement: measuring_piece(plan, measurement, inputs[measurement.source.world])
        for measurement in pending
    }
    forecast = Forecast([*fits, *pieces.values()], min(count, len(pending)), time.monotonic)
    lock, stopped = threading.Lock(), threading.Event()

    def watched(piece: Piece, doing: str) -> Progress:
        if stopped.is_set():
            raise CancelledError
        advance = forecast.start(piece)

        def progress(fraction: float) -> None:
            if stopped.is_set():
                raise CancelledError
            with lock:
                watch(Status(*advance(fraction), doing))

        return progress

    def train(task: Task, fit: Piece, doing: str) -> list[Candidate]:
        world = next(iter(task)).world
        encoders = fit_sources(plan, arenas[world], list(task), progress := watched(fit, doing))
        progress(1)
        return [Candidate(arenas[world], plan.scales[world], encoder) for encoder in encoders]

    def measure(candidate: Candidate, measurement: Measurement, doing: str) -> None:
        values = MEASURES[measurement.measure].take(
            candidate, measurement, progress := watched(pieces[measurement], doing)
        )
        with lock:
            keep(measurement, values)
        progress(1)

    def see_through(task: Task, fit: Piece) -> None:
        first = next(iter(task))
        doing = f"{WORLDS[first.world].label}: {first.method}" + f", N = {first.budget}" * bool(first.budget)
        try:
            trained = zip(computing.submit(train, task, fit, doing).result(), task.values(), strict=True)
            started = [
                computing.submit(measure, each, measurement, doing)
                for each, own in trained
                for measurement in own
            ]
            _await(started)
        except SirlError as error:
            raise SirlError(f"{doing}: {error}") from error

    # Only so many tasks are under way, which bounds memory, and their measurements share all the cores.
    computing, waiting = ThreadPoolExecutor(count), ThreadPoolExecutor(count)
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            try:
                _await([waiting.submit(see_through, *each) for each in zip(tasks, fits, strict=True)])
            finally:
                stopped.set()
                waiting.shutdown(cancel_futures=True)
                computing.shutdown()
    finally:
        torch.set_num_threads(cores)
