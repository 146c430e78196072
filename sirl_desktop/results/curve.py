"""FPE, TPA and held-out triplet accuracy against the number of participants."""

from collections import defaultdict
from os import PathLike

import numpy as np
from pydantic import BaseModel

from learning.encoders import ENCODERS
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.jobs.progress import ProgressTotal
from sirl_desktop.results.cache import Derived, Origin, Result, write_derived
from sirl_desktop.results.fitting import many_fits, side_by_side
from sirl_desktop.results.request import Request
from sirl_desktop.results.scoring import Bench, Fitted
from sirl_desktop.results.statistics import mean_estimate, range_estimate
from sirl_desktop.results.training import open_bench, train_on
from sirl_desktop.results.views.tables import Estimate
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.planning import seeded

DRAWS = 3  # sets of people at each size


class Point(BaseModel):
    people: int  # whose similarity answers the encoder was trained on
    fpe: Estimate | None  # the interval is the range over the draws
    tpa: Estimate | None  # 95% over people
    triplet_accuracy: Estimate | None  # on people outside the training set; 95% over them


class Curve(Derived):
    points: dict[str, list[Point]]  # by method


def curve_name(reward: str) -> str:
    return f"curve+{reward}"


def train_with_curve(folder: str | PathLike[str], request: Request, report: Report = ignore) -> list[Result]:
    """What the trainer panel runs: the results first, since someone is waiting for them, then the curve."""
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        bench = open_bench(study, request)
        results, whole = train_on(study, bench, report)
        if len(bench.judges) > 1 and any(ENCODERS[method].uses_answers for method in whole):
            report(Progress(1, item=curve_on(study, bench, whole, report)))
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


def curve_on(study: Study, bench: Bench, whole: dict[str, Fitted], report: Report) -> Curve:
    """`whole` holds each method trained on everyone."""
    request, methods, sets = bench.request, list(whole), draw_people(bench.judges, bench.request.seed)
    tasks = [(method, people) for size in sets for people in sets[size] for method in methods]
    total = ProgressTotal(sum(ENCODERS[method].uses_answers for method, _ in tasks), report)
    scores_of_whole = {method: _scores(bench, whole[method]) for method in methods}

    def run(task: tuple[str, list[int]]) -> tuple[float | None, dict[int, float], dict[int, float]]:
        method, people = task
        fitted, (fpe, tpa) = whole[method], scores_of_whole[method]
        if ENCODERS[method].uses_answers:
            progress = total.part("Retraining on fewer participants")
            if len(people) < len(bench.judges):
                fitted = bench.fit(method, people, progress, using=fit)
                fpe, tpa = _scores(bench, fitted)
            progress(1)
        return fpe, tpa, bench.triplet_accuracies(fitted.embeddings, people)

    outcomes = defaultdict(list)
    with many_fits(bench.pool) as fit:
        for (method, people), outcome in zip(tasks, side_by_side(run, tasks), strict=True):
            outcomes[method, len(people)].append(outcome)
    points = {
        method: [
            Point(
                people=size,
                fpe=range_estimate([fpe for fpe, _, _ in outcomes[method, size]]),
                tpa=_over_people([tpa for _, tpa, _ in outcomes[method, size]]),
                triplet_accuracy=_over_people([accuracy for _, _, accuracy in outcomes[method, size]]),
            )
            for size in sets
        ]
        for method in methods
    }
    curve = Curve(origin=Origin.of(request, bench.answers, bench.pool), points=points)
    write_derived(study, curve_name(request.reward), curve)
    return curve


def _scores(bench: Bench, fitted: Fitted) -> tuple[float | None, dict[int, float]]:
    return bench.fpe(fitted.embeddings), {person: bench.tpa(fitted, person) for person in bench.choosers}


def _over_people(draws: list[dict[int, float]]) -> Estimate | None:
    """Draws are not people: average within each person first."""
    people = sorted({person for draw in draws for person in draw})
    means = [float(np.mean([draw[person] for draw in draws if person in draw])) for person in people]
    return mean_estimate(means, (0, 1)) if means else None


def outlook(curve: Curve, fpe_of_mean: float | None) -> str:
    """Would another participant still help? Extends the last stretch of the first learner's curve."""
    points = next((curve.points[each] for each in curve.points if ENCODERS[each].uses_answers), [])
    if not points or points[-1].people < 4:
        return "Very likely. With fewer than four participants there is no trend to extend yet."
    count, facts, helps = points[-1].people, [], False

    def last_doubling(measure: str) -> tuple[float, float, float] | None:
        """The values at its two ends, and one more person as a share of it on a logarithmic scale."""
        known = {point.people: value.value for point in points if (value := getattr(point, measure))}
        last = max(known, default=0)
        earlier = max((size for size in known if size <= last / 2), default=0)
        return (
            (known[earlier], known[last], np.log(1 + 1 / count) / np.log(last / earlier)) if earlier else None
        )

    if (fpe := last_doubling("fpe")) and fpe_of_mean and fpe[1] < 0.01 * fpe_of_mean:
        facts.append("the true features are already recovered (R² above 0.99)")
    elif fpe and fpe[0]:
        change = (fpe[1] / fpe[0]) ** fpe[2] - 1
        helps = change <= -0.02
        facts.append(f"FPE would change by about {change:+.0%}")
    if accuracy := last_doubling("triplet_accuracy"):
        change = 100 * accuracy[2] * (accuracy[1] - accuracy[0])
        helps |= change >= 0.5
        facts.append(f"held-out triplet accuracy would change by about {change:+.1f} points")
    if not facts:
        return "There is nothing to tell it by: no true features, and no triplets held out."
    return (
        f"{'Yes, probably' if helps else 'Only a little'}: going by the trend so far, {' and '.join(facts)}."
    )
