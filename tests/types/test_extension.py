"""What `extension.py` defines in one place works in every stage, with no other change."""

import contextlib
import importlib.util
import math
from unittest import mock

import pytest
import sympy

import sexpr
from sexpr import search
from sexpr.builtins.registry import BUILTINS, EXPORTED
from sexpr.export import to_latex, to_sympy
from sexpr.types import CONSTRUCTORS, NAMED_TYPES
from tests.builtins.calling import exported, function


@pytest.fixture(autouse=True, scope="module")
def extension():
    with contextlib.ExitStack() as undo:
        for table in (BUILTINS, EXPORTED, CONSTRUCTORS, NAMED_TYPES):
            undo.enter_context(mock.patch.dict(table))
        spec = importlib.util.find_spec("tests.types.extension")
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
        yield


def test_a_container():
    program = function("(Ring String)", "String", "(around x -4)")
    assert program(["a", "b", "c"]) == exported(program)(["a", "b", "c"]) == "c"
    assert function("(Ring Int)", "Bool", "(is? (Vector Int) x)")([1]) is False


def test_a_search():
    problem = sexpr.loads("""
        (input r (Ring Int)) (input k Int) (output y Int) (use (Ring Int) around)
        (cases (rows ([4 5] 3 5) ([6 7 8] -1 8)))""")
    assert search.run(problem, "gp", budget=500, seed=1).score.solved


def test_a_function_of_floats():
    problem = sexpr.loads("(input x Float) (output y Float (sech x)) (use Float sech)")
    program = problem.parse("(sech x)")
    assert problem.scorer.shape == "lanes"
    assert [program(0.5), exported(program)(0.5)] == pytest.approx([1 / math.cosh(0.5)] * 2)
    assert to_sympy(program) == sympy.sech(sympy.Symbol("x", real=True))
    assert to_latex(program) == "y = \\operatorname{sech}\\left(x\\right)\n"
