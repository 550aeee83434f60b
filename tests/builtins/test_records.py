"""What each builtin's record claims is true of its native code."""

import itertools

import numpy as np
import pytest

import sexpr
from sexpr.builtins import BUILTINS, Trait
from sexpr.types import BOOL, FLOAT, INT

POINTS = {
    BOOL: [False, True],
    INT: [0, 1, -1, 7, -2, 64, 2**53 + 1, 2**63 - 1, -(2**63)],
    FLOAT: [0.0, 1.0, -2.25, 0.5, 3.0, 7.0],  # few bits, so that no sum or product rounds
}
SMOOTH = [-2.3, -0.83, -0.17, 0.31, 0.71, 1.9, 4.1]
"""No two of these are at a kink or a jump of any builtin."""
STEP = 1e-6

PURE = [each for overloads in BUILTINS.values() for each in overloads if not each.effects]
REAL = [each for each in PURE if {each.result, *each.parameters} == {FLOAT}]
CLOSED = [each for each in PURE if each.parameters == (each.result, each.result)]


def each_of(overloads):
    ids = [" ".join(map(str, [each.name, *each.parameters])) for each in overloads]
    return pytest.mark.parametrize("builtin", overloads, ids=ids)


def compiled(type_, result, bodies):
    """A function from columns of `a`, `b` and `c` to a column for each body."""
    parts = [
        f"(output y{k} {result}) (primitive (f{k}) {result} {b})" for k, b in enumerate(bodies)
    ]
    problem = sexpr.loads(f"(input a b c {type_}) {' '.join(parts)}")
    return problem.parse(f"(values {' '.join(f'f{k}' for k in range(len(bodies)))})")


def grid(points):
    return np.array(list(itertools.product(points, repeat=3))).T


def value_and_derivatives(builtin):
    call = f"({builtin.name} {' '.join('ab'[: len(builtin.parameters)])})"
    bodies = [f"(let ((result {call})) {body})" for body in builtin.derivatives]
    return compiled(FLOAT, FLOAT, [call, *bodies])


@each_of(REAL)
def test_derivatives_match_finite_differences(builtin):
    assert len(builtin.derivatives) == len(builtin.parameters)
    function, points = value_and_derivatives(builtin), grid(SMOOTH)
    points = points[:, points[0] != points[1]]
    value, *derivatives = function(*points)
    defined = np.isfinite(value)
    assert defined.sum() > len(value) / 4
    for exact, step in zip(derivatives, STEP * np.eye(3)[:, :, None], strict=False):
        slope = (function(*points + step)[0] - function(*points - step)[0]) / (2 * STEP)
        assert exact[defined] == pytest.approx(slope[defined], rel=1e-6, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "a", "b", "wanted"),
    [
        ("%", 3, 0, (1, 0, 0)),
        ("pow", 0, 2, (0, 0, 0)),
        ("pow", 0, 1, (0, 1, 0)),
        ("min", 2, 2, (2, 1, 0)),
        ("max", 2, 2, (2, 1, 0)),
    ],
)
def test_derivatives_at_special_points(name, a, b, wanted):
    [builtin] = [each for each in REAL if each.name == name]
    assert value_and_derivatives(builtin)(a, b, 0) == wanted


def always_equal(builtin, left, right):
    type_ = builtin.parameters[0]
    bodies = [body.replace("?", builtin.name) for body in (left, right)]
    return np.array_equal(*compiled(type_, builtin.result, bodies)(*grid(POINTS[type_])))


@each_of([each for each in PURE if len(each.parameters) == 2])
def test_a_builtin_is_commutative_exactly_if_it_says_so(builtin):
    assert always_equal(builtin, "(? a b)", "(? b a)") == (Trait.COMMUTATIVE in builtin.traits)


@each_of([each for each in CLOSED if Trait.ASSOCIATIVE in each.traits])
def test_associative_builtins(builtin):
    assert always_equal(builtin, "(? (? a b) c)", "(? a (? b c))")


@each_of([each for each in CLOSED if each.identity is not None])
def test_identities(builtin):
    assert always_equal(builtin, f"(? a {builtin.result.write(builtin.identity)})", "a")


@each_of([each for each in REAL if each.traits & (Trait.ODD | Trait.EVEN)])
def test_odd_and_even_builtins(builtin):
    bodies = [f"({builtin.name} a)", f"({builtin.name} (- a))"]
    values, mirrored = compiled(FLOAT, FLOAT, bodies)(*grid(SMOOTH))
    np.testing.assert_array_equal(mirrored, -values if Trait.ODD in builtin.traits else values)
