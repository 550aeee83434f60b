from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.engine.trial import Detail
from sexpr.search.jit import Ints, kernel
from sexpr.search.numeric.random import Random
from sexpr.search.selection.masks import CaseMasks, note_member, select_by_masks
from sexpr.search.trees.pool import Pool
from tests.search.problems import problem_named
from tests.search.selection.test_selection import DRAWS, tally


def pool_of(errors, detail):
    members, cases = errors.shape
    pool = Pool(members, 1, False, detail.words(cases))
    pool.count = members
    if detail is Detail.MISSES:
        bits = np.packbits(errors > 0, axis=1, bitorder="little")
        pool.rows.view(np.uint8).reshape(members, -1)[:, : bits.shape[1]] = bits
    else:
        pool.rows[:] = errors.ravel().view(np.int64)
    return pool


def shares(selection, errors, detail):
    (members, cases), pool = errors.shape, pool_of(errors, detail)
    trial = SimpleNamespace(detail=detail, sample=SimpleNamespace(count=cases, capacity=cases))
    counts = np.zeros(members, np.int64)
    tally(selection.build(trial, members), pool, Random(1), counts)
    return counts / DRAWS


def by_definition(errors, epsilons):
    chances, orders = np.zeros(len(errors)), list(permutations(range(errors.shape[1])))
    for order in orders:
        left = np.arange(len(errors))
        for case in order:
            left = left[errors[left, case] <= errors[left, case].min() + epsilons[case]]
        chances[left] += 1 / len(left) / len(orders)
    return pytest.approx(chances, abs=0.006)


def lower_median(numbers):
    return np.quantile(numbers, 0.5, method="lower")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("detail", [Detail.MISSES, Detail.ERRORS])
def test_lexicase_gives_the_chances_of_its_definition(detail, seed):
    rng = np.random.default_rng(seed)
    errors = rng.integers(2 if detail is Detail.MISSES else 3, size=(7, 5)).astype(float)
    errors = errors[rng.integers(7, size=12)]  # with twins
    assert shares(search.Lexicase(), errors, detail) == by_definition(errors, np.zeros(5))


@kernel
def tally_by_masks(masks: CaseMasks, pool: Pool, rng: Random, counts: Ints) -> None:
    for _ in range(DRAWS):
        counts[select_by_masks(masks, pool, rng)] += 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("detail", [Detail.MISSES, Detail.ERRORS])
def test_masks_give_the_same_chances_after_members_are_replaced(detail, seed):
    rng, cases = np.random.default_rng(seed), 150
    errors, disputed = np.ones((12, cases)), rng.choice(cases, 5, replace=False)
    sample = SimpleNamespace(capacity=cases)
    masks = CaseMasks(
        SimpleNamespace(detail=detail, has_bits=detail is Detail.MISSES, sample=sample)
    )
    count = 0
    for member in [*range(12), *rng.integers(12, size=20).tolist()]:
        errors[member, disputed] = rng.integers(2 if detail is Detail.MISSES else 9, size=5)
        count = max(member + 1, count)
        note_member(masks, pool := pool_of(errors[:count], detail), member, cases)
    counts = np.zeros(12, np.int64)
    tally_by_masks(masks, pool, Random(1), counts)
    assert counts / DRAWS == by_definition(errors[:, disputed], np.zeros(5))


def test_cases_count_alike_in_every_word_of_bits():
    errors = np.ones((3, 150))
    errors[0, 3], errors[1, [63, 64]], errors[2, [100, 128, 149]] = 0, 0, 0
    chances = shares(search.Lexicase(), errors, Detail.MISSES)
    assert chances == pytest.approx([1 / 6, 2 / 6, 3 / 6], abs=0.006)


@pytest.mark.parametrize("seed", range(4))
def test_epsilon_is_the_median_absolute_deviation_of_the_finite_errors(seed):
    errors = np.random.default_rng(seed).exponential(size=(10, 4))
    errors[0], errors[3, 1], errors[9] = np.inf, np.inf, errors[8]
    finite = [column[np.isfinite(column)] for column in errors.T]
    epsilons = [lower_median(abs(column - lower_median(column))) for column in finite]
    chances = shares(search.EpsilonLexicase(), errors, Detail.ERRORS)
    assert chances == by_definition(errors, epsilons)


def test_gp_on_a_sample_solves_every_case():
    problem = problem_named("mux11")
    result = search.run(problem, "(gp :selection lexicase :sample 60)", budget=300_000, seed=1)
    assert result.stopped == "solved"
    assert result.score == problem.score(result.program)
    assert result.score.hits == 2048


def test_a_sample_needs_generations():
    with pytest.raises(sexpr.Error, match=":sample needs generations"):
        search.run(problem_named("mux6"), "(gp :steady true :sample 8)")
