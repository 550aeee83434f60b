"""Replacing a node's subtree."""

import pytest

import sexpr
from sexpr import search
from tests.search.problems import KINDS, TEXTS


def nodes(problem, text):
    return list(problem.parse(text).walk())


def test_a_subtree_is_replaced_by_a_node_or_by_text():
    problem = sexpr.load("quartic")
    _, product, x, half, _ = nodes(problem, "(+ (* x 0.5) x)")
    assert str(product.replace(half)) == "(+ 0.5 x)"
    assert str(x.replace(product)) == "(+ (* (* x 0.5) 0.5) x)"
    assert str(half.replace(f"(SIN {half.value * 3}) ; by the full parser")) == (
        "(+ (* x (sin 1.5)) x)"
    )
    assert (product.is_leaf, half.is_leaf) == (False, True)
    assert set(product.alternatives) == {"+", "-", "%"}


@pytest.mark.parametrize("name", KINDS)
def test_any_replacement_is_a_valid_program_or_refused(name):
    problem, refused = sexpr.loads(TEXTS[name]), 0
    breeder = search.Breeder(problem, seed=1)
    for _ in range(4):
        parent, mate = breeder.random(), breeder.random()
        for cut in parent.walk():
            assert cut.replace(str(cut)) == parent
            for graft in mate.walk():
                try:
                    child = cut.replace(graft)
                except sexpr.Error:
                    assert not cut.accepts(graft)
                    refused += 1
                    continue
                assert child == problem.program(child.ops, child.values)
                assert child.size == parent.size - cut.size + graft.size
    assert refused or name == "dynamic"


def test_a_misfit_is_explained():
    problem = sexpr.loads(TEXTS["typed"])
    _, n = nodes(problem, "(widen n)")
    with pytest.raises(sexpr.Error, match="`x` gives Float, but Int is needed"):
        n.replace(nodes(problem, "x")[0])
    with pytest.raises(sexpr.Error, match="by a node or by text, not by int"):
        n.replace(3)
    assert not n.accepts(nodes(sexpr.loads(TEXTS["typed"]), "(widen n)")[1])


def test_a_variable_stays_inside_its_lambda():
    problem = sexpr.loads(TEXTS["lambdas"])
    _, function, body, x, _, start, _ = nodes(problem, "(fold (fn (x y) (+ x y)) 0 v)")
    assert str(x.replace("(* y x)")) == "(fold (fn (x y) (+ (* y x) y)) 0 v)"
    assert str(function.replace("(fn (a b) b)")) == "(fold (fn (x y) y) 0 v)"
    assert x.accepts(body) and not start.accepts(body)
    with pytest.raises(sexpr.Error, match="unknown name `x`"):
        start.replace(body)
