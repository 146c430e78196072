"""Intervals and tests. SciPy is imported on use, because the windows' process seldom needs it."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from learning.arrays import Floats, Ints

FEWEST_FOR_TESTS = 5  # people; with fewer, nothing is said about people in general
CHANCE = 1 / 3  # of predicting a similarity answer


class Estimate(BaseModel):
    """A figure, with an interval where it has one."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        return (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)

    def text(self, form: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{form}}, {self.high:{form}}]"
        return f"{self.value:{form}}{interval}"


def t_critical(freedom: float) -> float:
    """The half width of a 95% interval, in standard errors."""
    from scipy.special import stdtrit  # a tenth of the import time of scipy.stats

    return float(stdtrit(freedom, 0.975))


def t_p_value(t: float, freedom: float) -> float:
    """Two-sided."""
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(t)))


def mean_estimate(values: Sequence[float], limits: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    """The mean with its 95% t interval, cut off at what is possible; no interval from a single value."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(value=mean)
    half = t_critical(len(values) - 1) * float(np.std(values, ddof=1)) / len(values) ** 0.5
    return Estimate(value=mean, low=max(mean - half, limits[0]), high=min(mean + half, limits[1]))


def clustered_error(values: Floats, units: Ints) -> tuple[float, int]:
    """The standard error of the mean of `values` (m,), and its degrees of freedom.

    Values with the same number in `units` (m,), such as one person's answers, may depend on each other.
    """
    totals = np.bincount(np.unique(units, return_inverse=True)[1], values - values.mean())
    freedom = max(len(totals) - 1, 1)
    return float(np.sqrt(len(totals) / freedom * np.sum(totals**2)) / len(values)), freedom


def share_error(hits: Floats, units: Ints) -> tuple[float, int]:
    """As `clustered_error`, but never below the error of independent answers, which a few units can miss."""
    error, freedom = clustered_error(hits, units)
    return max(error, independent_error(hits)), freedom


def independent_error(hits: Floats) -> float:
    """The standard error of the mean of `hits` (m,), were they independent (Agresti and Coull 1998)."""
    share = (hits.sum() + 2) / (len(hits) + 4)
    return float(np.sqrt(share * (1 - share) / len(hits)))


def share_estimate(hits: Floats, units: Ints) -> Estimate:
    """The mean of `hits` (m,), each from 0 to 1, with its 95% interval."""
    return share_interval(float(hits.mean()), *share_error(hits, units))


def share_interval(mean: float, error: float, freedom: int) -> Estimate:
    half = t_critical(freedom) * error
    return Estimate(value=mean, low=max(mean - half, 0), high=min(mean + half, 1))


def range_estimate(values: Sequence[float | None]) -> Estimate | None:
    """The mean of a few runs, with their least and greatest."""
    known = [value for value in values if value is not None]
    if not known or not np.ptp(known):
        return Estimate(value=known[0]) if known else None
    return Estimate(value=float(np.mean(known)), low=min(known), high=max(known))


def jackknife_half_width(without_each: Sequence[float] | Floats) -> float:
    """Half of a figure's 95% interval, from its values with each group of people left out in turn.

    A bootstrap would repeat people, and a learner that checks itself on held-out answers would then meet
    the same answers on both sides.
    """
    freedom = len(without_each) - 1
    return t_critical(freedom) * float(np.std(without_each) * freedom**0.5)


def jackknife_estimate(whole: float, without_each: Sequence[float]) -> Estimate:
    """A positive figure with its 95% interval, by the jackknife on its logarithm."""
    if len(without_each) < 3 or min(whole, *without_each) <= 0 or not np.ptp(without_each):
        return Estimate(value=whole)
    factor = float(np.exp(jackknife_half_width(np.log(without_each))))
    return Estimate(value=whole, low=whole / factor, high=whole * factor)


class PairedTests(BaseModel):
    """Two things measured on the same units. A test is None where it cannot or may not be made."""

    count: int
    difference: Estimate
    effect_size: float | None = None  # Cohen's d_z
    paired_t_p: float | None = None
    corrected_p: float | None = None  # the paired t-test's, by Holm's method over its table
    wilcoxon_p: float | None = None
    anova_f: float | None = None  # the thesis's one-way ANOVA, which ignores the pairing
    anova_p: float | None = None


def paired_tests(
    first: Sequence[float], second: Sequence[float], allowed: bool = True, anova: bool = False
) -> PairedTests:
    from scipy import stats

    # Rounded, so that differences which are equal on paper get equal ranks.
    differences = np.round(np.subtract(first, second), 10)
    tests = PairedTests(count=len(first), difference=mean_estimate(differences.tolist()))
    if not allowed or len(first) < FEWEST_FOR_TESTS or not np.ptp(differences):
        return tests
    tests.effect_size = float(differences.mean() / differences.std(ddof=1))
    tests.paired_t_p = t_p_value(tests.effect_size * len(first) ** 0.5, len(first) - 1)
    tests.wilcoxon_p = float(stats.wilcoxon(differences[differences != 0]).pvalue)
    if anova:
        one_way = stats.f_oneway(first, second)
        tests.anova_f, tests.anova_p = float(one_way.statistic), float(one_way.pvalue)
    return tests


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Corrected for the number of tests that were made (Holm 1979)."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        highest = max(highest, (len(ranked) - rank) * p)
        corrected[place] = min(highest, 1)
    return corrected


def unpaired_t(first: Sequence[float], second: Sequence[float]) -> tuple[float | None, float | None]:
    """The two-sided t-test's t and p, where the values spread by more than rounding."""
    from scipy import stats

    if max(np.ptp(first), np.ptp(second)) <= 1e-4 * np.abs([*first, *second]).max():
        return None, None
    one, other = ((float(np.mean(each)), float(np.std(each, ddof=1)), len(each)) for each in (first, second))
    test = stats.ttest_ind_from_stats(*one, *other)
    return float(test.statistic), float(test.pvalue)
