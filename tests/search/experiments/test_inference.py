import math

import numpy as np
import pytest
from scipy import stats

from sexpr.search.experiments.inference import (
    computational_effort,
    estimate_mean,
    estimate_rate,
    fisher_test,
    holm,
    ratio_sample,
    t_test,
)


def rate(successes, runs):
    return estimate_rate([100.0] * successes + [0.0] * (runs - successes))


def test_a_mean_has_students_interval():
    # t(0.975, 4) is 2.776, and the standard error is sqrt(2.5 / 5).
    estimate = estimate_mean([1, 2, 3, 4, 5])
    assert estimate == pytest.approx((3, 5, math.sqrt(2.5), 1.0368, 4.9632), abs=1e-4)


def test_one_value_has_no_interval_and_no_test():
    assert estimate_mean([7]) == (7, 1, None, None, None)
    assert t_test(estimate_mean([7]), estimate_mean([1, 2])) is None


def test_equal_values_have_no_spread_and_differ_only_from_other_values():
    tenth, fifth = estimate_mean([0.1] * 3), estimate_mean([0.2] * 3)
    assert tenth.deviation == 0
    assert (t_test(tenth, estimate_mean([0.1] * 7)), t_test(tenth, fifth)) == (1, 0)


def test_huge_values_do_not_overflow():
    small, huge = estimate_mean([1, 2, 3]), estimate_mean([1e300, 2e300, 3e300])
    assert huge.deviation == pytest.approx(1e300)
    assert t_test(small, huge) == pytest.approx(
        stats.ttest_ind([1, 2, 3], [0, 0, 0], equal_var=False).pvalue
    )
    assert estimate_mean([0, 1.7e308]).high is None


@pytest.mark.parametrize(
    ("successes", "low", "high"), [(0, 0, 11.35), (24, 62.69, 90.49), (30, 88.65, 100)]
)
def test_a_rate_has_wilsons_interval(successes, low, high):
    assert rate(successes, 30)[3:] == pytest.approx((low, high), abs=0.01)


def test_fishers_test_is_two_sided():
    assert fisher_test(rate(4, 4), rate(0, 4)) == pytest.approx(2 / 70)


def test_the_t_test_is_welchs():
    first, second = [1, 2, 3, 4], [2, 30, 7, 19, 11, 40]
    expected = stats.ttest_ind(first, second, equal_var=False).pvalue
    assert t_test(estimate_mean(first), estimate_mean(second)) == pytest.approx(expected)


@pytest.mark.parametrize("spread", [5, 0.2])
def test_samples_of_unequal_size_and_spread_seldom_differ_by_chance(spread):
    draw = np.random.default_rng(1).normal
    pairs = [(draw(0, spread, 5).tolist(), draw(0, 1, 30).tolist()) for _ in range(500)]
    p_values = np.array([t_test(*map(estimate_mean, pair)) for pair in pairs])
    assert 0.02 < np.mean(p_values < 0.05) < 0.08


def test_holms_correction_steps_down_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.7, 0.9]) == [1, 1]


def test_a_ratio_is_of_totals_and_allows_runs_with_nothing_below():
    assert estimate_mean(ratio_sample([(10, 1), (10, 9), (5, 0)])).mean == pytest.approx(2.5)
    assert estimate_mean(ratio_sample([(2, 1), (6, 3)])).deviation == 0
    assert ratio_sample([(5, 0)]) == []


@pytest.mark.parametrize(
    ("solved_at", "runs", "effort"),
    [
        ([], 10, None),
        ([1000], 2, 7000),  # 0.5 ** 7 is the first power below 0.01
        ([1000] * 9, 10, 2000),  # and 0.1 ** 2 is exactly that
        ([9000, 1000], 2, 7000),  # restarting early beats waiting
        ([3000, 1000], 2, 3000),
    ],
)
def test_computational_effort(solved_at, runs, effort):
    assert computational_effort(solved_at, runs) == effort
