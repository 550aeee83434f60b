import math
from functools import cache

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.analysis import (
    NoExactNeighbourhood,
    landscape,
    neighbourhood,
    neighbourhood_size,
    syntax_correlation,
    tree_distance,
)
from tests.search.problems import KINDS, problem_named

SHAPES = problem_named("shapes")
SMALL = sexpr.loads("""
    (input n Int) (literals 1) (ephemeral k Int (uniform 0 2)) (use Int + < if) (use Bool not)
    (main Int) (error (program) 0) (cases (rows (1))) (limits :height 4 :size 11)""")


def plain(node):
    if node.variables and not node.children:
        return ((node.symbol.type, node.program.values[node.index]),)
    return (node.name if node.value is None else node.value, *map(plain, node.children))


@cache
def defined_distance(a, b):
    """Between forests, straight from the definition."""
    if not a and not b:
        return 0
    options = [1 + defined_distance(a[0][1:] + a[1:], b)] if a else []
    options += [1 + defined_distance(a, b[0][1:] + b[1:])] if b else []
    if a and b:
        change = 2 if len(a[0]) != len(b[0]) else repr(a[0][0]) != repr(b[0][0])
        options += [change + defined_distance(a[0][1:], b[0][1:]) + defined_distance(a[1:], b[1:])]
    return min(options)


@pytest.mark.parametrize(
    ("a", "b", "distance"),
    [
        ("(+ a b)", "(+ a b)", 0),
        ("(+ a b)", "(* a b)", 1),
        ("(+ a b)", "(+ a (neg b))", 1),
        ("(+ a b)", "(three a b c)", 3),
        ("(neg a)", "(+ a b)", 3),
        ("a", "(three (+ b c) d e)", 6),
    ],
)
def test_the_costs_are_the_thesis_s(a, b, distance):
    a, b = SHAPES.parse(a), SHAPES.parse(b)
    assert tree_distance(a, b) == tree_distance(b, a) == distance
    assert syntax_correlation(a, b) == 1 - distance / (a.size + b.size)


@pytest.mark.parametrize("kind", [*KINDS, "counting"])
def test_distance_agrees_with_its_definition(kind):
    breeder = search.Breeder(problem_named(kind), seed=1, init="(grow 1 3)")
    for operator in ["hvl", "fair-xo", "permute", "hoist", "create"] * 30:
        a = breeder.random()
        b = breeder.vary(operator, a, a)
        forests = (tuple(map(plain, program.branches)) for program in (a, b))
        assert tree_distance(a, b) == defined_distance(*forests), (a, b)


def test_a_distance_that_would_take_too_long_is_refused():
    a, b = "a", "b"
    for _ in range(12):
        a, b = f"(+ {a} {a})", f"(* {b} {b})"
    with pytest.raises(sexpr.Error, match="differ too widely"):
        tree_distance(SHAPES.parse(a), b)
    assert tree_distance(SHAPES.parse(a), a.replace("a", "c", 1)) == 1


LAMBDAS = sexpr.loads("""
    (input a Int) (use Int neg) (primitive (each (f (-> Int Int)) (n Int)) Int (f n))
    (forbid (neg (neg #))) (main Int) (error (program) 1) (cases (rows (1)))""")


def test_the_neighbourhoods_of_section_6_1():
    two, three = SHAPES.parse("(neg a)"), SHAPES.parse("(+ a b)")
    assert set(map(str, neighbourhood("gp-xo", two, two))) == {"a", "(neg (neg a))"}
    assert neighbourhood_size("gp-xo", three, three) == 9 - 3


@pytest.mark.parametrize(
    ("problem", "parent", "mate"),
    [
        (SHAPES, "(+ a (neg b))", "(neg b)"),
        (SMALL, "(if (not (< n 2)) 1 (+ n n))", "(if (< 1 1) (+ 0 (+ n 1)) n)"),
        (
            problem_named("adf"),
            "(progn (defun f (p q) p) (defun g (p) (not p)) (g a))",
            "(progn (defun f (p q) (or q q)) (defun g (p) p) (g (g b)))",
        ),
        (LAMBDAS, "(each (fn (x) (neg x)) a)", "(each (fn (x) (each (fn (y) x) x)) a)"),
    ],
)
@pytest.mark.parametrize(
    "operator", ["hvl", "(hvl functions)", "fair-xo", "(gp-xo 0)", "(gp-xo 1)", "height-fair-xo"]
)
def test_a_neighbourhood_is_what_the_operator_makes(problem, parent, mate, operator):
    parent, mate = problem.parse(parent), problem.parse(mate)
    listed = neighbourhood(operator, parent, mate)
    breeder, missing = search.Breeder(problem, seed=1), set(listed)
    allowed = {*listed, parent, *([mate] if "xo" in operator else [])}
    assert len(missing) == len(listed) and parent not in missing
    for draw in range(50_000):
        child = breeder.vary(operator, parent, mate)
        assert child in allowed
        missing.discard(child)
        if not missing and draw > 300:
            break
    assert not missing


def test_neighbourhoods_that_cannot_be_listed_are_refused():
    with pytest.raises(NoExactNeighbourhood, match="endless, since `c`"):
        neighbourhood_size("hvl", problem_named("typed").parse("x"))
    with pytest.raises(NoExactNeighbourhood, match="not subtree"):
        neighbourhood_size("subtree", SHAPES.parse("a"))
    large = search.Breeder(SHAPES, seed=1, init="(full 11)").random()
    with pytest.raises(NoExactNeighbourhood, match="too large"):
        neighbourhood_size("gp-xo", large, large)


def test_hvl_keeps_more_syntax_and_fitness_than_crossover_and_that_more_than_chance():
    found = landscape(problem_named("mux6"), ["hvl", "gp-xo", "create"], seed=1).operators
    hvl, crossover, chance = (each.summary() for each in found)
    for key in ["syntax_correlation", "fitness_correlation", "neutrality"]:
        assert hvl[key] > crossover[key] > chance[key]
    assert abs(chance["fitness_correlation"]) < 0.15 and chance["unchanged"] == 0
    assert hvl["better"] + hvl["neutrality"] + hvl["worse"] == pytest.approx(1)
    assert np.allclose(found[2].autocorrelation, [1] + [0] * 20, atol=0.04)
    assert all(np.diff(found[0].autocorrelation[:8]) < 0)


def test_measures_of_a_landscape_that_is_known():
    # Each of hoist's children is 1, with the same error, and then nothing is left to hoist.
    problem = problem_named("counting")
    (hoist,) = landscape(problem, "hoist", parents=["(+ 1 1)", "0"], samples=6, steps=3).operators
    assert hoist.errors.T.tolist() == [[58, 59, 59, 59], [60] * 4] * 3
    summary = hoist.summary()
    assert math.isnan(summary["fitness_correlation"]) and math.isnan(summary["neighbourhood"])
    wanted = {"syntax_correlation": 0.5, "distance": 2, "size_change": -2, "unchanged": 0.5}
    assert summary.items() >= (wanted | {"worse": 1, "neutrality": 0}).items()


def test_parents_may_be_evolved_and_a_seed_repeats():
    options = {"samples": 50, "steps": 2, "seed": 3}
    young, old, again = (
        landscape(problem_named("mux6"), "hvl", generations=n, **options).operators[0]
        for n in (0, 20, 20)
    )
    assert old.errors[0].mean() < young.errors[0].mean() - 3
    assert np.array_equal(old.errors, again.errors)
