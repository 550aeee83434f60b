import random
from collections import Counter

import numpy as np
import pytest

import sexpr
from sexpr import search
from tests.search.problems import problem_named


def population(problem, settings, size=2000):
    run = search.Search(problem, f"(gp :population {size} {settings})", seed=1, stop=False)
    run.advance(size)
    return run.population


def test_grow_gives_what_redrawing_short_trees_would():
    rng, arities = random.Random(1), [0] * 6 + [1, 2, 2, 3]

    def grow(ceiling):
        parts = [grow(ceiling - 1) for _ in range(rng.choice(arities) if ceiling else 0)]
        return 1 + sum(size for size, _ in parts), max((h + 1 for _, h in parts), default=0)

    sizes = [size for size, height in (grow(5) for _ in range(40_000)) if height == 5]
    drawn = population(problem_named("mux6"), "", 20_000)
    assert set(drawn.heights) == {5}
    assert drawn.sizes.mean() == pytest.approx(np.mean(sizes), rel=0.02)
    assert drawn.sizes.std() == pytest.approx(np.std(sizes), rel=0.05)


def test_full_trees_have_every_leaf_at_the_bottom():
    assert set(population(problem_named("counting"), ":init (full 4)").sizes) == {31}


def test_ramped_is_half_full_at_each_height():
    drawn = population(problem_named("counting"), ":init (ramped 2 4)")
    assert set(drawn.heights) == {2, 3, 4}
    assert np.mean(drawn.sizes == 31) == pytest.approx(1 / 6, abs=0.03)


@pytest.mark.parametrize(
    ("settings", "height"),
    [(":height 3", 3), (":size 7", 3), (":size 1", 0), (":size 7 :init full", 2)],
)
def test_trees_are_as_tall_as_the_limits_allow(settings, height):
    assert set(population(problem_named("counting"), settings, 100).heights) == {height}


def test_trees_are_taller_than_asked_where_the_types_need_it():
    problem = sexpr.loads("""
        (type A Int) (type B Int) (literals A 1)
        (primitive (ab (x A)) B x) (primitive (bi (x B)) Int x) (main Int) (error (program) 1)""")
    assert str(population(problem, ":init (full 0)", 2)[0]) == "(bi (ab 1))"
    with pytest.raises(sexpr.Error, match="no random program fits :height 1"):
        population(problem, ":height 1")


def constants(type_, distribution):
    problem = sexpr.loads(
        f"(ephemeral c {type_} {distribution}) (main {type_}) (error (program) 1)"
    )
    return [program.branches[0].value for program in population(problem, "", 1000)]


def test_ephemerals_follow_their_distributions():
    assert set(constants("Int", "(uniform -1 2)")) == {-1, 0, 1, 2}
    assert Counter(constants("Float", "(choice 0.5 2.0)"))[0.5] == pytest.approx(500, abs=60)
    uniform, normal = (
        constants("Float", "(uniform 2.0 4.0)"),
        constants("Float", "(normal 5.0 2.0)"),
    )
    assert (min(uniform), max(uniform)) == pytest.approx((2, 4), abs=0.02)
    assert (np.mean(normal), np.std(normal)) == pytest.approx((5, 2), abs=0.2)
    assert len(set(constants("Int", f"(uniform {-(2**63)} {2**63 - 1})"))) == 1000
