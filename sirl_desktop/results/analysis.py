"""The analysis of the thesis's chapter 6, with paired tests beside its own."""

from collections import Counter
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
from sirl_desktop.results.statistics import (
    FEWEST_FOR_TESTS,
    PairedTests,
    jackknife_estimate,
    paired_tests,
    unpaired_t,
)
from sirl_desktop.results.training import open_bench, train_on
from sirl_desktop.results.views.tables import Estimate
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import SessionKind, SessionRecord

MOST_GROUPS = 10  # with more participants than this, they are left out several at a time
FEWEST_ANSWERS = 10  # someone who gave fewer does not count towards having enough people for tests
SEEDS = 3  # for the thesis's t-test on FPE
REAL, HELD_OUT, SIMULATED = "Real", "Held-out", "Simulated"
SUBGROUP = ", several features"


class FpeComparison(BaseModel):
    baseline: str
    ratio: Estimate | None  # the baseline's FPE over the first method's
    t_over_seeds: float | None
    p_over_seeds: float | None


class TpaComparison(BaseModel):
    baseline: str
    measure: str
    tests: PairedTests  # the first method minus the baseline


class Analysis(Derived):
    results: list[Result]
    fpe: dict[str, Estimate]  # by method; empty without true features
    tpa: dict[
        str, dict[str, list[float]]
    ]  # by measure, then method: one value a person, or a simulated reward
    fpe_comparisons: list[FpeComparison]
    tpa_comparisons: list[TpaComparison]
    groups: int  # left out in turn
    enough_for_tests: bool
    interim: bool  # fewer have finished than the script plans for


def analysis_name(reward: str) -> str:
    return f"analysis+{reward}"


def analyse(folder: str | PathLike[str], request: Request | None = None, report: Report = ignore) -> Analysis:
    """Compares the request's first method with each of the others, and stores the outcome."""
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        return analyse_on(study, open_bench(study, request or Request()), report)


def analyse_on(study: Study, bench: Bench, report: Report) -> Analysis:
    request, count = bench.request, min(len(bench.judges), MOST_GROUPS)
    groups = [bench.judges[start::count] for start in range(count)] if count > 1 else []
    interim = is_interim(study, request.selection.kind)
    given = Counter(entry.session.uuid for entry in bench.answers.entries)
    enough = sum(count >= FEWEST_ANSWERS for count in given.values()) >= FEWEST_FOR_TESTS
    seeds = (
        range(request.seed + 1, request.seed + SEEDS)
        if enough and bench.pool.features is not None
        else range(0)
    )
    # One scale for both stages, so that the time left can be told from the share done.
    first = 1.5 / (1.5 + len(groups) + len(seeds))
    results, whole = train_on(study, bench, lambda step: report(Progress(first * step.fraction, step.doing)))
    learners = [method for method in whole if ENCODERS[method].uses_answers]
    tasks: list[tuple[str, list[int], int | None]] = [
        (method, group, None) for group in groups for method in learners
    ]
    tasks += [(method, [], seed) for seed in seeds for method in whole]
    total = ProgressTotal(
        len(tasks) + len(whole),
        lambda step: report(Progress(first + (1 - first) * step.fraction, step.doing)),
    )

    def retrain(task: tuple[str, list[int], int | None]) -> tuple[float | None, dict[int, float]]:
        method, group, seed = task
        doing = f"Retraining {request.label(method)}"
        fitted = bench.fit(method, set(bench.judges) - set(group), total.part(doing), seed, fit)
        tpa = {
            each: bench.tpa(fitted, each, total.part(doing, 0)) for each in group if each in bench.choosers
        }
        return bench.fpe(fitted.embeddings), tpa

    def simulated(fitted: Fitted) -> list[float]:
        return bench.simulated_tpa(fitted, total.part("Fitting simulated rewards"))

    real = {
        each.method: dict(zip(bench.choosers, each.tpa_by_session.values(), strict=True)) for each in results
    }
    held_out = {method: dict(scores) for method, scores in real.items()}
    fpe = {each.method: each.fpe for each in results if each.fpe is not None}
    without_each: dict[str, list[float]] = {
        each: [] if each in learners else [fpe[each]] * len(groups) for each in fpe
    }
    by_seed = {method: [value] for method, value in fpe.items()}
    with many_fits(bench.pool) as fit:
        retrained = list(side_by_side(retrain, tasks))
    for (method, group, _), (error, scores) in zip(tasks, retrained, strict=True):
        held_out[method] |= scores
        if error is not None:
            (without_each if group else by_seed)[method].append(error)

    several = [person for person in bench.choosers if _involves_several_features(study, bench, person)]
    measures = {REAL: real, HELD_OUT: held_out} if groups else {REAL: real}
    tpa = {
        name + suffix: {method: [scores[person] for person in people] for method, scores in by_method.items()}
        for suffix, people in (("", bench.choosers), (SUBGROUP, several))
        for name, by_method in measures.items()
        if people
    }
    if fpe:
        tpa[SIMULATED] = dict(zip(whole, side_by_side(simulated, whole.values()), strict=True))

    method, *baselines = whole
    analysis = Analysis(
        origin=Origin.of(request, bench.answers, bench.pool),
        results=results,
        fpe={each: jackknife_estimate(fpe[each], without_each[each]) for each in fpe},
        tpa=tpa,
        fpe_comparisons=[_compare_fpe(method, each, without_each, by_seed) for each in baselines if fpe],
        tpa_comparisons=[
            TpaComparison(
                baseline=each, measure=measure, tests=paired_tests(values[method], values[each], enough)
            )
            for each in baselines
            for measure, values in tpa.items()
        ],
        groups=len(groups),
        enough_for_tests=enough,
        interim=interim,
    )
    write_derived(study, analysis_name(request.reward), analysis)
    return analysis


def is_interim(study: Study, kind: SessionKind) -> bool:
    finished = study.store.select(
        SessionRecord, "kind = ? AND finished_at NOT NULL AND excluded IS NULL", kind
    )
    return len(finished) < (study.read_script().planned_participants or 0)


def _involves_several_features(study: Study, bench: Bench, person: int) -> bool:
    session = bench.answers.sessions[person]
    scenario = study.store.script(session.script).scenario_named(session.scenario)
    return scenario is not None and sum(weight != 0 for weight in scenario.weights.values()) > 1


def _compare_fpe(
    method: str, baseline: str, without_each: dict[str, list[float]], by_seed: dict[str, list[float]]
) -> FpeComparison:
    ratio = None
    if min(by_seed[method][0], *without_each[method], 1) > 0:
        ratios = np.divide(without_each[baseline], without_each[method]).tolist()
        ratio = jackknife_estimate(by_seed[baseline][0] / by_seed[method][0], ratios)
    t, p = unpaired_t(by_seed[method], by_seed[baseline])
    return FpeComparison(baseline=baseline, ratio=ratio, t_over_seeds=t, p_over_seeds=p)
