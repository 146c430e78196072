"""Training and scoring many encoders on all cores. Training, curves, analyses and dry runs all use it."""

import json
import os
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

import learning
from learning.arrays import Floats, Ints
from learning.checks import as_matrix, seeded
from learning.encoders import ENCODERS, Encoder
from learning.encoders.encoder import MODEL_KINDS
from learning.encoders.memo import Memo
from learning.errors import SirlError
from learning.evaluation import feature_prediction_error
from learning.plugins import naming_plugin
from learning.progress import Progress, part_of
from learning.trajectories import as_trajectories
from learning.worlds.points import seen_channels
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Report, in_job
from sirl_desktop.jobs.progress import ProgressTotal
from sirl_desktop.jobs.workers import Workers
from sirl_desktop.results.cache import Fit
from sirl_desktop.results.fitting.feedback import embedding_by
from sirl_desktop.results.fitting.scoring import Scorer, unfrozen_fit

_CORES = min(os.cpu_count() or 1, 4)
_MOST_VALUES_COPIED = 50_000_000  # to each worker process: 200 MB


@dataclass(frozen=True, eq=False)
class Run:
    """One encoder to train, and what to measure of it besides FPE."""

    scorer: Scorer
    method: str
    doing: str  # for the progress bar
    rows: Ints | None = None  # the similarity answers to train on; by default all
    people: Sequence[int] = ()  # whose TPA to measure
    simulated_rewards: bool = False
    seed: int | None = None  # of the training; by default the request's
    shuffle: int | None = None  # the seed with which each answer is first replaced by a guess
    known: Fit | None = None  # takes the place of training
    wants_encoder: bool = False

    @property
    def unfrozen(self) -> bool:
        return self.method in self.scorer.request.unfrozen

    @property
    def trains(self) -> bool:
        """A known fit has no encoder, which unfreezing and corrected movements both need."""
        embeds = self.method in ENCODERS and self.scorer.has_corrections(self.people)
        return self.known is None or self.unfrozen or embeds


class Scores(NamedTuple):
    fit: Fit
    encoder: Encoder | None  # where the run wants it, and it can be saved
    fpe: float | None
    tpa: dict[int, float]  # by person
    simulated_tpa: list[float]


def carry_out(pool: Pool, run: Run, progress: Progress, memo: Memo | None = None) -> Scores:
    """Runs on one pool may share a `memo`. It changes no result."""
    scorer, scoring, memo = run.scorer, part_of(progress, 1, 2), memo or Memo()
    encoder, fit = (None, run.known) if run.known and not run.trains else _train(pool, run, progress, memo)
    embeddings, fit_rewards = fit.embeddings, None
    if encoder and run.unfrozen:
        embeddings, fit_rewards = unfrozen_fit(pool, encoder, scorer.request, lambda _: scoring(0))
    embed = None if run.unfrozen else embedding_by(encoder, pool)
    steps = len(run.people) + run.simulated_rewards

    def accuracies() -> dict[int, float]:
        return {
            person: scorer.tpa(person, embeddings, fit_rewards, part_of(scoring, number, steps), embed)
            for number, person in enumerate(run.people)
        }

    # Shuffled answers mostly give the first guess, which needs scoring only once.
    shuffled = run.shuffle is not None and not fit_rewards
    tpa = (
        memo.recall("TPA", pickle.dumps((scorer, run.people, embeddings)), accuracies)
        if shuffled
        else accuracies()
    )
    fpe, simulated = None, []
    if pool.features is not None:
        fpe = feature_prediction_error(fit.embeddings, pool.features, scorer.request.seed)
        if run.simulated_rewards:
            last = part_of(scoring, steps - 1, steps)
            simulated = scorer.simulated_tpa(pool.features, embeddings, fit_rewards, last)
    saveable = encoder is not None and getattr(encoder.model, "kind", None) in MODEL_KINDS
    return Scores(fit, encoder if run.wants_encoder and saveable else None, fpe, tpa, simulated)


def _carry_out_in_worker(shared: tuple[Pool, Memo], run: Run, progress: Progress) -> Scores:
    return carry_out(shared[0], run, progress, shared[1])


def _train(pool: Pool, run: Run, progress: Progress, memo: Memo) -> tuple[Encoder, Fit]:
    """The learner is given the trajectories and the answers, and never the pool's true features."""
    scorer, request, row = run.scorer, run.scorer.request, ENCODERS[run.method]
    rows = slice(None) if run.rows is None else run.rows
    triplets = scorer.triplets[rows]
    if run.shuffle is not None:
        triplets = seeded(run.shuffle).permuted(triplets, axis=1)
    trajectories = memo.recall("trajectories", None, lambda: as_trajectories(pool.trajectories, pool.times))
    encoder = learning.fit_encoder(
        trajectories,
        triplets,
        scorer.triplet_people[rows],
        None,
        pool.channel_names,
        run.method,
        request.seed if run.seed is None else run.seed,
        **seen_channels(pool),
        settings=request.settings.get(run.method),
        progress=part_of(progress, 0, 2),
        memo=memo,
    )

    def embedded() -> tuple[Floats, Encoder]:
        """Keeping the encoder keeps its model's identity from passing to another."""
        return as_matrix(encoder.embed(trajectories), "The embedding"), encoder

    with naming_plugin(run.method, row.fit, row.is_plugin):
        embeddings, _ = (
            memo.recall("embeddings", id(encoder.model), embedded) if run.shuffle is not None else embedded()
        )
        if len(embeddings) != len(pool):
            raise SirlError(f"The embedding has {len(embeddings)} rows for {len(pool)} trajectories.")
        # A plug-in's settings may hold arrays or other objects, and are stored as JSON.
        settings = json.loads(json.dumps(encoder.settings, default=_plain), parse_constant=str)
        return encoder, Fit(embeddings, settings, list(map(str, encoder.describe())))


def _plain(value: Any) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


class Executor:
    """Use it in a `with` statement. Each run has one BLAS thread, so results are the same on any computer.

    Learning from answers is mostly Python, so a job gives it worker processes. Outside a job there are only
    threads, because a new process would run the researcher's own script again.
    """

    def __init__(self, pool: Pool, report: Report) -> None:
        self._pool, self.report = pool, report
        self._memo = Memo()
        self._threads = ThreadPoolExecutor(_CORES)
        self._workers: Workers | None = None
        self._total = ProgressTotal(1, report)
        self._limits = ExitStack()

    def __enter__(self) -> Self:
        self._limits.enter_context(threadpool_limits(1, "blas"))
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._limits:
            if self._workers:
                self._workers.close(wait=error is None)
            self._threads.shutdown(cancel_futures=True)

    def as_finished(self, runs: Sequence[Run], span: tuple[float, float]) -> Iterator[tuple[Run, Scores]]:
        """Yields each run as soon as it is done. Together they fill `span` of the progress bar."""
        self._total, pending = ProgressTotal(len(runs), self.report, span), {}
        if any(run.trains and not self._needs_process(run) for run in runs):
            self._pool.trajectories  # noqa: B018 (worked out once, not in each thread)
        for run in sorted(runs, key=self._needs_process):  # quick ones first, while the workers start
            progress = self._total.part(run.doing)
            pending[self._submit(run, progress)] = run, progress
        try:
            for future in as_completed(pending):
                run, progress = pending[future]
                progress(1)
                yield run, future.result()
        except BrokenProcessPool as error:
            raise SirlError(
                f"{run.doing} stopped unexpectedly: it crashed, or the computer ran out of memory."
            ) from error
        finally:
            for future in pending:
                future.cancel()

    def scores(self, runs: Sequence[Run], span: tuple[float, float] = (0, 1)) -> list[Scores]:
        """In the order of `runs`."""
        finished = dict(self.as_finished(runs, span))
        return [finished[run] for run in runs]

    def deliver(self, item: object) -> None:
        """Hands a partial result to whoever is watching."""
        self._total.deliver(item)

    def _needs_process(self, run: Run) -> bool:
        if not (in_job() and run.trains and ENCODERS[run.method].uses_answers):
            return False
        values = len(self._pool.states) * len(self._pool.channel_names)
        # A plug-in always gets one, so that a crash in it cannot end the job.
        return ENCODERS[run.method].is_plugin or (_CORES > 1 and values <= _MOST_VALUES_COPIED)

    def _submit(self, run: Run, progress: Progress) -> Future[Scores]:
        if not self._needs_process(run):
            return self._threads.submit(carry_out, self._pool, run, progress, self._memo)
        # A copy leaves the pool's `trajectories` behind, which are quicker to work out again than to send.
        self._workers = self._workers or Workers(_CORES, (replace(self._pool), Memo()))
        return self._workers.submit(_carry_out_in_worker, run, progress)
