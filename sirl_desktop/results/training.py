"""Training on a study's answers, and scoring each method by held-out triplet accuracy, FPE and TPA."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.evaluation import feature_prediction_error
from learning.evaluation.similarity import triplet_hits
from learning.evaluation.splits import Fold, query_numbers
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.cache import Cache, Fit
from sirl_desktop.results.fitting.active_queries import publish_with
from sirl_desktop.results.fitting.executor import Executor, Run, Scores
from sirl_desktop.results.fitting.scoring import FOLDS, Scorer
from sirl_desktop.results.methods import Method, find_method, imported_embedding, requested_methods
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import Request
from sirl_desktop.results.snapshot import Snapshot, take_snapshot
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, Estimate, share_estimate
from sirl_desktop.study.folder import Study

# Once so many answers and people are tested, accuracy is known to a few points, and no more folds are run.
ENOUGH_TESTED, ENOUGH_PEOPLE = 1500, 20


@dataclass
class Trained:
    """One method, trained on all the answers and then without each fold's."""

    whole: Scores
    folds: dict[int, Scores] = field(default_factory=dict)  # by number; none if it learns nothing

    def embeddings_without(self, fold: int) -> Floats:
        return self.folds.get(fold, self.whole).fit.embeddings


class Trainer:
    """Trains a request's methods on a snapshot, and keeps the outcome in the study."""

    def __init__(self, study: Study, snapshot: Snapshot, request: Request, executor: Executor) -> None:
        self.snapshot, self.request, self.executor = snapshot, request, executor
        self.methods = requested_methods(snapshot, request)
        self.cache, self.scorer = Cache(study, snapshot), Scorer.of_snapshot(snapshot, request)
        self.folds = self.scorer.folds()
        answers = np.cumsum([len(fold.test) for fold in self.folds])
        people = np.cumsum([len(fold.left_out) for fold in self.folds])
        enough = (answers >= ENOUGH_TESTED) & (people >= ENOUGH_PEOPLE if people.any() else True)
        self.test_folds = self.folds[: np.argmax(enough) + 1] if enough.any() else self.folds
        self.tested: Ints = np.concatenate([np.zeros(0, int), *(fold.test for fold in self.test_folds)])
        self.trained: dict[str, Trained] = {}
        self.further_methods: dict[str, Method] = {}  # trained, though not asked for

    def results(self, span: tuple[float, float] = (0, 1)) -> list[Result]:
        """Stores and delivers each result as soon as it is there. A plug-in that fails spoils no other."""
        plugins = [name for name in self.methods if name in ENCODERS and ENCODERS[name].is_plugin]
        batches = [[name for name in self.methods if name not in plugins], *([name] for name in plugins)]
        edges, results, problems = np.linspace(*span, len(batches) + 1), {}, []
        for number, batch in enumerate(batches):
            methods = {name: self.methods[name] for name in batch}
            try:
                for name, complete in self._train(methods, (edges[number], edges[number + 1])):
                    results[name] = result = self._result(name, complete)
                    if complete:
                        self.cache.write(f"{name}+{result.reward}", result)
                    self.executor.deliver(result)
            except SirlError as error:
                if not number:
                    raise
                problems.append(str(error))
        if problems:
            kept = " The other methods' results are kept." if len(self.methods) > len(problems) else ""
            raise SirlError("\n".join(problems) + kept)
        return [results[name] for name in self.methods]

    def require_trained(self, names: Sequence[str], span: tuple[float, float]) -> None:
        """Trains those of these methods that the request did not ask for."""
        missing = {name: find_method(self.snapshot, name) for name in names if name not in self.trained}
        self.further_methods = {name: method for name, method in missing.items() if method}
        list(self._train(self.further_methods, span))

    def _train(self, methods: Mapping[str, Method], span: tuple[float, float]) -> Iterator[tuple[str, bool]]:
        """Fills `trained`. Yields a method once it has FPE and TPA, and with True once it has its folds."""
        waiting: dict[Run, tuple[str, int | None]] = {
            self._whole_run(name, method): (name, None) for name, method in methods.items()
        }
        for name in (name for name, method in methods.items() if method.learns):
            for number, fold in enumerate(self.test_folds):
                waiting[self.fold_run(name, methods[name], number, fold, scored=False)] = name, number
        wholes, folds = {}, {name: dict[int, Scores]() for name in methods}
        for run, scores in self.executor.as_finished(list(waiting), span):
            name, fold_number = waiting.pop(run)
            self.keep(run, methods[name], fold_name(fold_number), scores)
            if fold_number is None:
                wholes[name] = scores
            else:
                folds[name][fold_number] = scores
            complete = all(other != name for other, _ in waiting.values())
            if complete or fold_number is None:
                self.trained[name] = Trained(wholes[name], folds[name])
                yield name, complete

    def _whole_run(self, name: str, method: Method) -> Run:
        """Training on all the answers, with everyone's TPA."""
        if method.imported and (values := imported_embedding(self.snapshot, name)) is not None:
            known: Fit | None = Fit(values, {}, [])
        else:
            known = self.cache.reusable_fit(self.request, name)
        doing, people = f"Training {method.label}", self.scorer.choosers
        return Run(self.scorer, name, doing, people=people, known=known, wants_encoder=True)

    def fold_run(
        self, name: str, method: Method, number: int, fold: Fold, scored: bool, count: int = FOLDS
    ) -> Run:
        """Training without one of `count` folds; if `scored`, with the TPA of the people left out."""
        people = [person for person in self.scorer.choosers if person in fold.left_out] if scored else []
        known = self.cache.reusable_fit(self.request, name, fold_name(number, count))
        doing = f"Retraining {method.label} without held-out answers"
        return Run(self.scorer, name, doing, fold.train, people, known=known)

    def keep(self, run: Run, method: Method, fold: str, scores: Scores) -> None:
        if run.trains or method.imported:
            origin = self.cache.origin(self.request, {run.method: method})
            self.cache.keep_fit(origin, run.method, fold, scores.fit, scores.encoder)

    def fit_of(self, name: str) -> Fit:
        return self.trained[name].whole.fit

    def hits(self, trained: Trained) -> Floats:
        """For each of `tested`, whether an embedding that was not trained on it predicts it."""
        hits = [
            triplet_hits(trained.embeddings_without(number), self.scorer.triplets[fold.test])
            for number, fold in enumerate(self.test_folds)
        ]
        return np.concatenate([np.zeros(0), *hits])

    @property
    def units(self) -> Ints:
        """For each of `tested`, its independent unit: the person, or the triplet where people are few."""
        people = self.scorer.triplet_people[self.tested]
        enough = len(np.unique(people)) >= FEWEST_FOR_TESTS
        return people if enough else query_numbers(self.scorer.triplets[self.tested])

    def accuracy(self, hits: Floats) -> Estimate:
        return share_estimate(hits, self.units)

    def by_session(self, hits: Floats) -> dict[str, float]:
        people, sessions = self.scorer.triplet_people[self.tested], self.snapshot.answers.sessions
        return {sessions[each].uuid: float(hits[people == each].mean()) for each in np.unique(people)}

    def _result(self, name: str, complete: bool) -> Result:
        trained, sessions, pool = self.trained[name], self.snapshot.answers.sessions, self.snapshot.pool
        whole, hits = trained.whole, self.hits(trained) if complete else np.zeros(0)
        accuracy, fpe_of_mean, r_squared = self.accuracy(hits) if len(hits) else None, None, {}
        if pool.features is not None:
            constant, seed = np.zeros((len(pool), 1)), self.request.seed
            fpe_of_mean = feature_prediction_error(constant, pool.features, seed)
            for feature, values in zip(pool.feature_names, pool.features.T[..., None], strict=True):
                if spread := feature_prediction_error(constant, values, seed):
                    r_squared[feature] = (
                        1 - feature_prediction_error(whole.fit.embeddings, values, seed) / spread
                    )
        return Result(
            origin=self.cache.origin(self.request, {name: self.methods[name]}),
            method=name,
            reward=self.request.reward,
            settings=whole.fit.settings,
            dimensions=whole.fit.dimensions,
            triplet_accuracy=accuracy.value if accuracy else None,
            triplet_accuracy_interval=accuracy.bounds if accuracy else None,
            triplets_tested=len(hits),
            triplet_accuracy_by_session=self.by_session(hits) if accuracy else {},
            fpe=whole.fpe,
            fpe_of_mean=fpe_of_mean,
            r_squared=r_squared,
            tpa=float(np.mean(list(whole.tpa.values()))) if whole.tpa else None,
            tpa_by_session={sessions[person].uuid: tpa for person, tpa in whole.tpa.items()},
        )


def fold_name(number: int | None, count: int = FOLDS) -> str:
    """The cache's name for what is trained without this fold; empty for all the answers."""
    return "" if number is None else f"without-fold-{number + 1}-of-{count}"


@contextmanager
def open_trainer(folder: str | PathLike[str], request: Request, report: Report) -> Iterator[Trainer]:
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        snapshot = take_snapshot(study, request.selection)
        with Executor(snapshot.pool, report) as executor:
            yield Trainer(study, snapshot, request, executor)


def train(
    folder: str | PathLike[str], request: Request | None = None, report: Report = ignore
) -> list[Result]:
    """Stores each method's result, and reports it as soon as it is there."""
    with open_trainer(folder, request or Request(), report) as trainer:
        results = trainer.results()
        publish_with(trainer.cache, trainer.executor)
    return results
