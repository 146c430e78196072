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
from learning.experiments.fitting import fit_encoders
from learning.experiments.forecast import Forecast, WorkItem, fitting_work, measuring_work
from learning.experiments.measurements import EncoderSpec, Measurement
from learning.experiments.measures import MEASURES, TrainedEncoder
from learning.experiments.plan import Plan
from learning.experiments.worlds import WORLDS, load_dataset
from learning.progress import Progress

GPU_WORKERS = 2  # one prepares and scores while the other keeps the device busy


class Status(NamedTuple):
    fraction: float  # of what was left when the run began
    seconds_left: float | None
    doing: str


# A batch holds the encoders that train together, each with the measurements that it still lacks.
Batch = dict[EncoderSpec, list[Measurement]]


def _batches(measurements: Iterable[Measurement], known: Container[Measurement]) -> list[Batch]:
    """Groups the work. A partly measured batch stays whole, since its size affects the rounding."""
    batches: dict[object, Batch] = {}
    for measurement in dict.fromkeys(measurements):
        spec = measurement.spec
        batch = batches.setdefault((spec.world, spec.method, spec.budget, spec.left_out is None), {})
        batch.setdefault(spec, []).extend([] if measurement in known else [measurement])
    pending = [batch for batch in batches.values() if any(batch.values())]
    # Worlds are finished one by one, so that an interrupted run has whole figures to show.
    return sorted(pending, key=lambda batch: list(WORLDS).index(next(iter(batch)).world))


def _wait_for_all(started: list[Future[None]]) -> None:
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
    if workers is None:
        workers = cores if best_device() == "cpu" else GPU_WORKERS
    count = as_count(workers, "workers")
    batches = _batches(measurements, known)
    worlds = {spec.world for batch in batches for spec in batch}
    datasets = {world: load_dataset(world, plan.scales[world].pool_size) for world in worlds}
    inputs = {world: dataset.trajectories[0].size for world, dataset in datasets.items()}
    fits = [fitting_work(plan, list(batch), inputs[next(iter(batch)).world]) for batch in batches]
    pending = [measurement for batch in batches for each in batch.values() for measurement in each]
    items = {
        measurement: measuring_work(plan, measurement, inputs[measurement.spec.world])
        for measurement in pending
    }
    forecast = Forecast([*fits, *items.values()], min(count, len(pending)), time.monotonic)
    lock, stopped = threading.Lock(), threading.Event()

    def progress_of(item: WorkItem, doing: str) -> Progress:
        if stopped.is_set():
            raise CancelledError
        advance = forecast.start(item)

        def progress(fraction: float) -> None:
            if stopped.is_set():
                raise CancelledError
            with lock:
                watch(Status(*advance(fraction), doing))

        return progress

    def train(batch: Batch, fit: WorkItem, doing: str) -> list[TrainedEncoder]:
        world = next(iter(batch)).world
        encoders = fit_encoders(plan, datasets[world], list(batch), progress := progress_of(fit, doing))
        progress(1)
        return [TrainedEncoder(datasets[world], plan.scales[world], encoder) for encoder in encoders]

    def measure(trained: TrainedEncoder, measurement: Measurement, doing: str) -> None:
        progress = progress_of(items[measurement], doing)
        values = MEASURES[measurement.measure].take(trained, measurement, progress)
        with lock:
            keep(measurement, values)
        progress(1)

    def train_and_measure(batch: Batch, fit: WorkItem) -> None:
        first = next(iter(batch))
        budget = f", N = {first.budget}" if first.budget else ""
        doing = f"{WORLDS[first.world].label}: {first.method}{budget}"
        try:
            trained = zip(computing.submit(train, batch, fit, doing).result(), batch.values(), strict=True)
            started = [
                computing.submit(measure, each, measurement, doing)
                for each, own in trained
                for measurement in own
            ]
            _wait_for_all(started)
        except SirlError as error:
            raise SirlError(f"{doing}: {error}") from error

    # `waiting` limits the batches in memory at once. `computing` shares the cores among their work.
    computing, waiting = ThreadPoolExecutor(count), ThreadPoolExecutor(count)
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            try:
                work = zip(batches, fits, strict=True)
                _wait_for_all([waiting.submit(train_and_measure, batch, fit) for batch, fit in work])
            finally:
                stopped.set()
                waiting.shutdown(cancel_futures=True)
                computing.shutdown()
    finally:
        torch.set_num_threads(cores)
