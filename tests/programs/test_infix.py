from functools import cache

import numpy as np
import pytest

import sexpr
from sexpr import search

SCIENCE = """(input x |arm length| |a`b| Float) (output y Float) (use Float + - * % pow sqrt)
    (use Float sin min < if) (ephemeral c Float (normal 0.0 3.0))"""


@cache
def problem(text=SCIENCE):
    return sexpr.loads(text)


@pytest.mark.parametrize(
    ("infix", "prefix"),
    [
        ("2*pi*x^1.5/`arm length`", "(% (* 6.283185307179586 (pow x 1.5)) |arm length|)"),
        ("x - (x - 1)", "(- x (- x 1.0))"),
        ("-x^2", "(* -1.0 (pow x 2.0))"),
        ("(-2)^x^(1/3)", "(pow -2.0 (pow x 0.3333333333333333))"),
        ("x/sqrt(2*pi) + 1e-20", "(+ (% x 2.5066282746310002) 1e-20)"),
        ("x*(-3/(4*pi^2))", "(* x -0.07599088773175333)"),
        ("if(x < `a``b`, min(x, 0), 0.25)", "(if (< x a`b) (min x 0.0) 0.25)"),
    ],
)
def test_both_notations_spell_the_same_program(infix, prefix):
    assert problem().parse(infix) == problem().parse(prefix)
    assert problem().parse(prefix).infix() == infix


@pytest.mark.parametrize(
    ("text", "plain"), [("X ** 2", "x^2"), ("(x + 1) * (2-x)", "(x + 1)*(2 - x)")]
)
def test_other_spellings(text, plain):
    assert problem().parse(text).infix() == plain


def test_random_programs_read_back_to_the_same_values():
    breeder, columns = (
        search.Breeder(problem(), seed=1),
        np.random.default_rng(1).normal(size=(3, 9)),
    )
    for _ in range(300):
        program = breeder.random()
        again = problem().parse(program.infix())
        np.testing.assert_allclose(again(*columns), program(*columns), rtol=1e-12)


def test_signs_mean_the_primitives_that_do_their_work():
    own = problem(
        """(input pi Float) (output y Float) (literals 2.0)
        (primitive (times (a Float) (b Float)) Float (* a b))
        (primitive (+ (a Float) (b Float)) Float (max a b))"""
    )
    assert str(own.parse("2*pi^2")) == "(times 2.0 (times pi pi))"
    assert own.parse("(+ pi (times pi 2.0))").infix() == "`+`(pi, pi*2)"
    with pytest.raises(sexpr.Error, match="no primitive for a sum"):
        own.parse("pi + 2")
    with pytest.raises(sexpr.Error, match="too long"):
        own.parse("(" * 9 + "pi*2" + ")^12" * 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2*x +", "ends too soon"),
        ("2x + 1", "write `\\*` for a product"),
        ("1 + |x|", "`\\|` cannot stand here"),
        ("sine(x)", "unknown name `sine`; did you mean `sin`"),
        ("min(x)", "`min` takes 2 arguments, not 1"),
        ("1e999*x", "too large"),
        ("(+ x (sin x x))", "`sin` takes 1 argument, not 2"),
        ("(+ x 1", "never closed"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(sexpr.Error, match=message):
        problem().parse(text)


def test_a_program_of_other_types_keeps_its_own_notation():
    program = problem("(input n Int) (output y Int) (use Int + *)").parse("(+ n (* n n))")
    assert program.infix() == "(+ n (* n n))"
