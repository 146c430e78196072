"""The exploratory comparisons of one method with the others, after chapter 6 of the thesis."""

from collections import Counter

import numpy as np
from pydantic import BaseModel

from sirl_desktop.results.fitting.executor import Run
from sirl_desktop.results.fitting.scoring import FOLDS
from sirl_desktop.results.records import Result
from sirl_desktop.results.statistics import (
    FEWEST_FOR_TESTS,
    Estimate,
    PairedTests,
    holm,
    jackknife_estimate,
    paired_tests,
    unpaired_t,
)
from sirl_desktop.results.training import Trainer, fold_name

FEWEST_ANSWERS = 10  # someone who gave fewer does not count towards having enough people for tests
THESIS_GROUPS = 10  # the thesis leaves out each of its ten participants in turn
THESIS_SEEDS = 3  # for its t-test on FPE
# The thesis's names for its three TPAs, which are the keys in the JSON.
REAL, HELD_OUT, SIMULATED = "Real", "Held-out", "Simulated"
SUBGROUP = ", several features"
_EXACT = 1e-3  # an FPE below this share of that of predicting the mean
TRIPLETS = "Triplet accuracy"
Values = dict[str, dict[str, list[float]]]  # by measure, then method: one for each person or simulated reward


class FpeComparison(BaseModel):
    baseline: str
    ratio: Estimate | None  # the baseline's FPE over the first method's
    t_over_seeds: float | None  # in the thesis's comparison alone
    p_over_seeds: float | None


class PairedComparison(BaseModel):
    baseline: str
    measure: str
    tests: PairedTests  # the first method minus the baseline


class Comparisons(BaseModel):
    fpe: dict[str, Estimate]  # by method; empty without true features
    tpa: Values
    fpe_comparisons: list[FpeComparison]
    tpa_comparisons: list[PairedComparison]
    triplet_comparisons: list[PairedComparison] = []
    groups: int  # of people, left out in turn
    enough_for_tests: bool


def compare(
    trainer: Trainer, results: list[Result], may_test: bool, span: tuple[float, float]
) -> Comparisons:
    """`results` are the trainer's own. Without `may_test` there are figures, but no p-values."""
    scorer, thesis = trainer.scorer, trainer.request.is_thesis_comparison
    given = Counter(
        entry.session.uuid for entry in trainer.snapshot.answers.entries if not entry.session.is_pooled
    )
    enough = sum(count >= FEWEST_ANSWERS for count in given.values()) >= FEWEST_FOR_TESTS
    may_test &= enough
    fpe = {each.method: each.fpe for each in results if each.fpe is not None}
    count = THESIS_GROUPS if thesis else FOLDS
    groups = scorer.folds(count) if len(scorer.judges) > 1 and (fpe or scorer.choosers) else []

    left_out = {
        trainer.fold_run(name, method, number, fold, True, count): fold_name(number, count)
        for name, method in trainer.methods.items()
        for number, fold in enumerate(groups if method.learns else ())
    }
    seeds = range(trainer.request.seed + 1, trainer.request.seed + THESIS_SEEDS)
    reseeded = [
        Run(scorer, name, "Retraining with other seeds", seed=seed)
        for name in fpe
        for seed in (seeds if thesis and may_test else ())
    ]
    simulated = [
        Run(scorer, name, "Fitting simulated rewards", simulated_rewards=True, known=trainer.fit_of(name))
        for name in fpe
    ]
    runs = [*left_out, *reseeded, *simulated]
    scores = dict(zip(runs, trainer.executor.scores(runs, span), strict=True))
    for run, fold in left_out.items():
        trainer.keep(run, trainer.methods[run.method], fold, scores[run])

    def errors(method: str, among: list[Run]) -> list[float]:
        return [error for run in among if run.method == method and (error := scores[run].fpe) is not None]

    own = {name: trainer.trained[name].whole.tpa for name in trainer.methods}
    held_out = {name: dict(by_person) for name, by_person in own.items()}
    for run in left_out:
        held_out[run.method] |= scores[run].tpa
    tpa = _by_subgroup(trainer, {REAL: own, HELD_OUT: held_out} if groups else {REAL: own})
    if simulated:
        tpa[SIMULATED] = {run.method: scores[run].simulated_tpa for run in simulated}
    triplets = {each.method: list(each.triplet_accuracy_by_session.values()) for each in results}

    # One shuffle is a random draw, so a test against it would be no test. The findings draw many.
    first, *others = trainer.methods
    baselines = [name for name in others if not trainer.methods[name].is_control]
    if trainer.methods[first].is_control:
        baselines = []
    # Where a feature is recovered exactly, its error is rounding, and has no meaningful spread.
    exact = _EXACT * (results[0].fpe_of_mean or 0)
    without_each = {
        name: [max(each, exact) for each in errors(name, list(left_out))] if fpe[name] > exact else []
        for name in fpe
    }
    by_seed = {name: [fpe[name], *errors(name, reseeded)] for name in fpe}
    paired = [
        PairedComparison(
            baseline=name, measure=measure, tests=paired_tests(values[first], values[name], may_test, thesis)
        )
        for name in baselines
        for measure, values in ({TRIPLETS: triplets} | tpa).items()
        if len(values[first]) > 1 or measure != TRIPLETS
    ]
    for each, p in zip(paired, holm([each.tests.paired_t_p for each in paired]), strict=True):
        each.tests.corrected_p = p
    return Comparisons(
        fpe={name: jackknife_estimate(fpe[name], without_each[name]) for name in fpe},
        tpa=tpa,
        fpe_comparisons=[_compare_fpe(first, name, without_each, by_seed) for name in baselines if fpe],
        tpa_comparisons=[each for each in paired if each.measure != TRIPLETS],
        triplet_comparisons=[each for each in paired if each.measure == TRIPLETS],
        groups=len(groups),
        enough_for_tests=enough,
    )


def _by_subgroup(trainer: Trainer, measures: dict[str, dict[str, dict[int, float]]]) -> Values:
    """Each measure for everyone, and again for those whose scenario weighs several features."""
    everyone, snapshot = trainer.scorer.choosers, trainer.snapshot

    def weighs_several(person: int) -> bool:
        session = snapshot.answers.sessions[person]
        scenario = snapshot.overview.scripts[session.script].scenario_named(session.scenario)
        return scenario is not None and sum(weight != 0 for weight in scenario.weights.values()) > 1

    return {
        name + suffix: {method: [scores[person] for person in people] for method, scores in by_method.items()}
        for suffix, people in (("", everyone), (SUBGROUP, list(filter(weighs_several, everyone))))
        for name, by_method in measures.items()
        if people
    }


def _compare_fpe(
    method: str, baseline: str, without_each: dict[str, list[float]], by_seed: dict[str, list[float]]
) -> FpeComparison:
    own, other, ratio = by_seed[method][0], by_seed[baseline][0], None
    if own > 0:
        ratios = np.divide(without_each[baseline] or [other], without_each[method] or [own])
        ratio = jackknife_estimate(other / own, ratios.tolist())
    t, p = unpaired_t(by_seed[method], by_seed[baseline])
    return FpeComparison(baseline=baseline, ratio=ratio, t_over_seeds=t, p_over_seeds=p)
