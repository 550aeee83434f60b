import itertools

import numpy as np
import pytest

import sexpr
from sexpr.export import to_numpy
from tests.export.test_formulas import FLOATS, INTS, POINTS, SCALAR_BUILTINS
from tests.random_programs import random_programs
from tests.seeds import seeded


def exported(program):
    module = {}
    exec(to_numpy(program), module)
    return module["program"]


def assert_agrees(program):
    types = [each.type for each in program.problem.checked.inputs]
    columns = list(map(np.array, zip(*itertools.product(*map(POINTS.get, types)), strict=True)))
    wanted, found = program(*columns), exported(program)(*columns)
    assert found.dtype == wanted.dtype
    if wanted.dtype == float:
        np.testing.assert_allclose(found, wanted, rtol=1e-12, err_msg=str(program))
    else:
        np.testing.assert_array_equal(found, wanted, err_msg=str(program))


@pytest.mark.parametrize(
    "builtin", SCALAR_BUILTINS, ids=lambda b: " ".join(map(str, [b.name, *b.parameters]))
)
def test_each_builtin_agrees_with_the_scorer(builtin):
    names = "ab"[: len(builtin.parameters)]
    pairs = zip(names, builtin.parameters, strict=True)
    inputs = "".join(f"(input {name} {type_})" for name, type_ in pairs)
    call = f"(primitive (f) {builtin.result} ({builtin.name} {' '.join(names)}))"
    assert_agrees(sexpr.loads(f"{inputs} {call} (main {builtin.result})").parse("f"))


@seeded(2)
def test_integers_wrap_in_random_programs(random):
    for program in random_programs(random, sexpr.loads(INTS), 20, height=3):
        assert_agrees(program)


def test_a_deep_formula_is_not_written_twice_at_each_level():
    program = sexpr.loads(FLOATS).parse("(% z " * 90 + "x" + ")" * 90)
    assert len(to_numpy(program)) < 10_000
    assert_agrees(program)


def test_labels_go_by_name_and_no_name_captures_another():
    problem = sexpr.loads("""(type Kind (enum a |b'"|)) (input np Kind) (input shape part Float)
        (output k Kind) (output c Float) (use Kind if) (use Float <) (literals 2.0)""")
    function = exported(problem.parse("(values (if (< shape part) np a) 2.0)"))
    kinds, constants = function(["b'\"", "b'\"", "a"], [0, 2, 0], 1)
    assert (kinds.tolist(), constants.tolist()) == (["b'\"", "a", "a"], [2, 2, 2])
