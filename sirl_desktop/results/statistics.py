"""Intervals and tests, from SciPy. The unit is a person, unless a row says otherwise."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from sirl_desktop.results.views.tables import Estimate

FEWEST_FOR_TESTS = 5  # people; with fewer, no p-value is given


def _t_critical(count: int) -> float:
    from scipy.special import stdtrit  # a tenth of the import time of scipy.stats

    return float(stdtrit(count - 1, 0.975))


def mean_estimate(values: Sequence[float], limits: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    """The mean with its 95% t interval, cut off at what is possible; no interval from a single value."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(value=mean)
    half = _t_critical(len(values)) * float(np.std(values, ddof=1)) / len(values) ** 0.5
    return Estimate(value=mean, low=max(mean - half, limits[0]), high=min(mean + half, limits[1]))


def range_estimate(values: Sequence[float | None]) -> Estimate | None:
    """The mean of a few runs, with their least and greatest."""
    known = [value for value in values if value is not None]
    if not known or not np.ptp(known):
        return Estimate(value=known[0]) if known else None
    return Estimate(value=float(np.mean(known)), low=min(known), high=max(known))


def jackknife_estimate(whole: float, without_each: Sequence[float]) -> Estimate:
    """A positive figure with a 95% interval, from its values with each group of people left out in turn.

    The jackknife, on the logarithm. A bootstrap would repeat people, and a learner that checks itself
    on held-out answers would then meet the same answers on both sides.
    """
    count = len(without_each)
    if count < 3 or min(whole, *without_each) <= 0 or not np.ptp(without_each):
        return Estimate(value=whole)
    factor = float(np.exp(_t_critical(count) * np.std(np.log(without_each)) * (count - 1) ** 0.5))
    return Estimate(value=whole, low=whole / factor, high=whole * factor)


class PairedTests(BaseModel):
    """Two methods measured on the same units. A test is None where it cannot be made."""

    count: int
    difference: Estimate
    effect_size: float | None = None  # Cohen's d_z
    paired_t_p: float | None = None
    wilcoxon_p: float | None = None
    anova_f: float | None = None  # the thesis's one-way ANOVA, which ignores the pairing
    anova_p: float | None = None


def paired_tests(first: Sequence[float], second: Sequence[float], enough_people: bool = True) -> PairedTests:
    from scipy import stats

    differences = np.subtract(first, second)
    tests = PairedTests(count=len(first), difference=mean_estimate(differences.tolist()))
    if not enough_people or len(first) < FEWEST_FOR_TESTS or np.ptp(differences) < 1e-12:
        return tests
    tests.effect_size = float(differences.mean() / differences.std(ddof=1))
    tests.paired_t_p = float(stats.ttest_1samp(differences, 0).pvalue)
    tests.wilcoxon_p = float(stats.wilcoxon(differences[differences != 0]).pvalue)
    anova = stats.f_oneway(first, second)
    tests.anova_f, tests.anova_p = float(anova.statistic), float(anova.pvalue)
    return tests


def unpaired_t(first: Sequence[float], second: Sequence[float]) -> tuple[float | None, float | None]:
    """The two-sided t-test's t and p, where there is any spread to test against."""
    from scipy import stats

    if max(np.ptp(first), np.ptp(second)) == 0:
        return None, None
    one, other = ((float(np.mean(each)), float(np.std(each, ddof=1)), len(each)) for each in (first, second))
    test = stats.ttest_ind_from_stats(*one, *other)
    return float(test.statistic), float(test.pvalue)


def p_text(p: float | None) -> str:
    return "–" if p is None else "< 0.0001" if p < 1e-4 else f"{p:.4f}"
