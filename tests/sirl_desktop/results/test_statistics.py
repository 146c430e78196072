import numpy as np
import pytest

from sirl_desktop.results.findings.pattern import noise_ceiling
from sirl_desktop.results.statistics import (
    clustered_error,
    holm,
    jackknife_estimate,
    mean_estimate,
    paired_tests,
    share_estimate,
    unpaired_t,
)


def test_intervals_and_tests_by_hand():
    assert mean_estimate([1, 2, 3]).bounds == pytest.approx(
        (2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3
    )
    # The jackknife of a mean gives the mean's own standard error.
    logs = np.array([0.0, 0.2, 0.7, 0.3])
    jackknifed = jackknife_estimate(np.exp(logs.mean()), np.exp((logs.sum() - logs) / 3).tolist())
    assert np.log(jackknifed.bounds) == pytest.approx(mean_estimate(logs.tolist()).bounds)
    tests = paired_tests([2, 4, 6, 8, 10], [1, 2, 3, 4, 5], anova=True)
    assert (tests.effect_size, tests.wilcoxon_p, tests.anova_f) == pytest.approx((3 / 2.5**0.5, 2 / 32, 3.6))


def test_wilcoxon_gives_equal_differences_equal_ranks():
    first, second = np.array([[21, 23, 27, 22, 19, 23, 23, 25], [19, 22, 24, 20, 20, 24, 22, 22]])
    assert (
        paired_tests(first / 30, second / 30).wilcoxon_p == paired_tests(first, second).wilcoxon_p == 22 / 256
    )


def test_holm_corrects_only_the_tests_that_were_made():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def test_a_spread_that_is_only_rounding_gives_no_t():
    assert unpaired_t([1e-7, 1.1e-7, 1.2e-7], [0.0174, 0.0174, 0.0174]) == (None, None)


def test_equal_groups_have_the_error_of_their_means():
    values, people = np.array([1, 1, 0, 1, 0, 0, 1, 0.0]), np.array([5, 5, 7, 7, 8, 8, 9, 9])
    assert clustered_error(values, people) == pytest.approx((np.std([1, 0.5, 0, 0.5], ddof=1) / 2, 3))


def test_a_few_lucky_answers_do_not_give_a_narrow_interval():
    assert share_estimate(np.ones(3), np.arange(3)).low < 1 / 3


def test_the_noise_ceiling_is_reached_by_people_who_err_evenly():
    for best in (1 / 3, 0.6, 1):
        assert noise_ceiling(best**2 + (1 - best) ** 2 / 2) == pytest.approx(best, abs=1e-6)
    assert noise_ceiling(0.5**2 + 0.5**2) > 0.5
    assert noise_ceiling(0.3) == 1 / 3
