"""Held-out triplet accuracy, FPE and TPA against the number of participants."""

from os import PathLike

import numpy as np
from pydantic import BaseModel

from learning.evaluation.similarity import triplet_hits
from learning.evaluation.splits import Fold
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.fitting.active_queries import publish_with
from sirl_desktop.results.fitting.executor import Run, Scores
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.records import Derived, Result
from sirl_desktop.results.request import Request
from sirl_desktop.results.statistics import Estimate, mean_estimate, range_estimate
from sirl_desktop.results.training import Trainer, open_trainer
from sirl_desktop.study.session.planning import seeded

DRAWS = 3  # sets of people at each size


class Point(BaseModel):
    people: int  # whose similarity answers the encoder was trained on
    fpe: Estimate | None  # the interval is the range over the draws
    tpa: Estimate | None  # 95% over people
    triplet_accuracy: Estimate | None  # on people outside the training set; 95% over them


class Curve(Derived):
    points: dict[str, list[Point]]  # by method


def read_curve(cache: Cache, reward: str) -> Curve | None:
    return cache.read(f"curve+{reward}", Curve)


def train_with_curve(folder: str | PathLike[str], request: Request, report: Report = ignore) -> list[Result]:
    """What the trainer panel runs: the results first, since someone is waiting for them, then the curve."""
    with open_trainer(folder, request, report) as trainer:
        results = trainer.results()
        publish_with(trainer.cache, trainer.executor)
        if len(trainer.scorer.judges) > 1 and any(method.learns for method in trainer.methods.values()):
            curve = _curve(trainer)
            trainer.cache.write(f"curve+{request.reward}", curve)
            trainer.executor.deliver(curve)
        return results


def draw_people(judges: list[int], seed: int) -> dict[int, list[list[int]]]:
    """By size: 1, 2, 4, ... people, two thirds of them, and all.

    Below the full size everyone is left out of some draw, so each size is tested on the same people.
    """
    order, count = seeded(seed, "curve").permutation(judges).tolist() * 2, len(judges)
    most = count * (DRAWS - 1) // DRAWS
    sizes = [2**power for power in range(count.bit_length()) if 1.5 * 2**power <= most] + [most]
    starts = sorted({draw * count // DRAWS for draw in range(DRAWS)})
    return {size: [order[start : start + size] for start in starts] for size in sizes} | {count: [judges]}


def _curve(trainer: Trainer) -> Curve:
    scorer = trainer.scorer
    draws = draw_people(scorer.judges, trainer.request.seed)
    folds = {size: list(map(scorer.fold_of, sets)) for size, sets in draws.items()}
    runs = {
        (name, size, draw): Run(scorer, name, "Retraining on fewer participants", fold.train, scorer.choosers)
        for name, method in trainer.methods.items()
        for size in folds
        for draw, fold in enumerate(folds[size])
        if method.learns and fold.left_out
    }
    retrained = dict(zip(runs, trainer.executor.scores(list(runs.values())), strict=True))

    def point(name: str, size: int) -> Point:
        whole = trainer.trained[name].whole
        scores = [retrained.get((name, size, draw), whole) for draw in range(len(folds[size]))]
        accuracies = [_accuracy_by_person(scorer, *each) for each in zip(scores, folds[size], strict=True)]
        return Point(
            people=size,
            fpe=range_estimate([each.fpe for each in scores]),
            tpa=_over_people([each.tpa for each in scores]),
            triplet_accuracy=_over_people(accuracies),
        )

    points = {name: [point(name, size) for size in folds] for name in trainer.methods}
    return Curve(origin=trainer.cache.origin(trainer.request, trainer.methods), points=points)


def _accuracy_by_person(scorer: Scorer, scores: Scores, fold: Fold) -> dict[int, float]:
    hits, people = (
        triplet_hits(scores.fit.embeddings, scorer.triplets[fold.test]),
        scorer.triplet_people[fold.test],
    )
    return {int(person): float(hits[people == person].mean()) for person in np.unique(people)}


def _over_people(draws: list[dict[int, float]]) -> Estimate | None:
    """The interval is over people, so each person's draws are averaged first."""
    people = sorted({person for draw in draws for person in draw})
    means = [float(np.mean([draw[person] for draw in draws if person in draw])) for person in people]
    return mean_estimate(means, (0, 1)) if means else None
