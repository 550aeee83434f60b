import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sexpr.types import (
    FLOAT,
    INT,
    Newtype,
    Type,
    TypeVariable,
    Vector,
    substitute,
    unify,
    variables_in,
)

A, B, C = map(TypeVariable, "ABC")
AGE = Newtype("Age", INT)


class Tuple(Type):
    name = "Tuple"


def test_variables_on_both_sides():
    bindings = unify(Tuple(A, Vector(A), C), Tuple(INT, B, B))
    assert [substitute(each, bindings) for each in (A, B, C)] == [INT, Vector(INT), Vector(INT)]


def test_no_more_is_bound_than_must_be():
    bindings = unify(Tuple(A, B), Tuple(C, B))
    assert variables_in(substitute(Tuple(A, B, C), bindings)) == [C, B]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (INT, FLOAT),
        (INT, AGE),
        (Vector(A), Tuple(A)),
        (Tuple(A, B), Tuple(A, B, C)),
        (Tuple(A, A), Tuple(INT, FLOAT)),
        (A, Vector(A)),
        (Tuple(A, B), Tuple(B, Vector(A))),
    ],
    ids=str,
)
def test_types_that_cannot_be_made_equal(left, right):
    assert unify(left, right) is unify(right, left) is None


def test_known_bindings_hold_and_are_left_as_they_were():
    known = {A: INT}
    assert unify(A, FLOAT, known) is None
    assert unify(Vector(A), B, known) == {A: INT, B: Vector(INT)}
    assert known == {A: INT}


def test_matching_by_base_keeps_the_distinct_type_in_a_variable():
    row = Newtype("Row", Vector(AGE))
    assert unify(Vector(A), row, by_base=True) == {A: AGE}
    assert unify(row, Vector(INT), by_base=True) == {}
    assert unify(Vector(FLOAT), row, by_base=True) is None


def types(*leaves):
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.builds(Vector, inner) | st.builds(Tuple, inner, inner),
        max_leaves=6,
    )


@settings(derandomize=True, database=None, deadline=None)
@given(types(A, B, C, INT), *[types(INT, FLOAT)] * 3)
def test_two_partial_instances_of_a_type_unify(pattern, a, b, c):
    left, right = substitute(pattern, {A: a, C: c}), substitute(pattern, {B: b})
    bindings = unify(left, right)
    whole = substitute(pattern, {A: a, B: b, C: c})
    assert substitute(left, bindings) == substitute(right, bindings) == whole
