import math
from types import SimpleNamespace

import numpy as np
import pytest

from sexpr import search
from sexpr.search.jit import Ints, kernel
from sexpr.search.numeric.random import Random
from sexpr.search.selection.schemes import Selector, rank
from sexpr.search.trees.pool import Pool

DRAWS = 100_000


@kernel
def tally(selector: Selector, pool: Pool, rng: Random, counts: Ints) -> None:
    selector.prepare(selector, pool, rng)
    for _ in range(DRAWS):
        counts[selector.choose(selector, pool, rng)] += 1


def pool_of(errors):
    pool = Pool(len(errors), 1, False)
    pool.count = len(errors)
    pool.scores["error"] = errors
    return pool


def shares(selection, errors, worst=math.inf):
    counts = np.zeros(len(errors), np.int64)
    selector = selection.build(SimpleNamespace(worst=worst), len(errors))
    tally(selector, pool_of(errors), Random(1), counts)
    return counts / DRAWS


def in_proportion(*weights):
    return pytest.approx(np.array(weights) / sum(weights), abs=0.006)


def test_roulette_stretches_the_best_to_twice_the_mean_and_squares():
    # Fitnesses 9, 8, 6 and 1 have a mean of 6, and become 12, 10, 6 and 0 (not -4).
    assert shares(search.Roulette(), [1, 2, 4, 9], worst=9) == in_proportion(144, 100, 36, 0)


def test_unscaled_roulette_follows_the_worst_plus_one_less_the_error():
    assert shares(search.Roulette(False), [1, 2, 4, 9], worst=9) == in_proportion(9, 8, 6, 1)


@pytest.mark.parametrize("error", [0.1, 3, math.inf])
def test_roulette_is_uniform_among_equals(error):
    assert shares(search.Roulette(), [error] * 7, worst=9) == in_proportion(*[1] * 7)


@pytest.mark.parametrize("worst", [9, math.inf])
def test_roulette_leaves_out_infinite_errors(worst):
    with_infinity = shares(search.Roulette(), [1, math.inf, 2, 4], worst)
    assert with_infinity[1] == 0
    assert with_infinity[[0, 2, 3]] == in_proportion(*shares(search.Roulette(), [1, 2, 4], worst))


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_roulette_without_a_worst_works_at_any_scale_and_with_an_outlier(scale):
    errors = np.array([*range(-20, 20), 1e20])
    usual = shares(search.Roulette(), errors)
    assert usual[:10].sum() > 1.5 * usual[30:40].sum()
    assert shares(search.Roulette(), errors * scale) == in_proportion(*usual)


def test_a_tournament_draws_without_replacement():
    assert shares(search.Tournament(2), [3, 1, 4, 2]) == in_proportion(1, 3, 0, 2)
    assert shares(search.Tournament(7), [3, 1, 4, 2]) == in_proportion(0, 1, 0, 0)
    assert shares(search.Tournament(2), [math.inf] * 3) == in_proportion(1, 1, 1)


def test_rank_lists_the_best_first():
    ranking = np.zeros(3, np.int64)
    rank(pool_of([5, 2, math.inf, 1, 2, 9]), ranking, 3)
    assert ranking.tolist() == [3, 1, 4]
