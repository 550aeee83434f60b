"""Credit for nearness changes the errors by case that a search asks for, and nothing else."""

import functools
import math

import numpy as np
import pytest

import sexpr
from sexpr import search
from tests.native.agreement import Asker, scorers_for
from tests.random_programs import random_programs
from tests.seeds import seeded


def errors_of(problem, programs, scorer=None, **fields):
    """The scores, and each program's errors by case."""
    errors = np.empty((len(programs), len(problem.cases)))
    ask = Asker(scorer or problem.scorer, problem.cases.table, programs)
    return ask.results(errors=errors.ctypes.data, **fields), errors


@functools.cache
def identity(type_):
    return sexpr.loads(f"(input x {type_}) (output y {type_})")


def nearness(type_, pairs):
    """For each actual and expected value, the nearness that its error shows."""
    problem = identity(type_).with_cases({"x": [a for a, _ in pairs], "y": [b for _, b in pairs]})
    [errors] = errors_of(problem, [problem.parse("x")], nearness=1)[1]
    return np.where(errors, 2 * (1 - errors), 1).tolist()


def common_subsequence(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        before = row.copy()
        for k, y in enumerate(b):
            row[k + 1] = before[k] + 1 if x == y else max(row[k], before[k + 1])
    return row[-1]


def shared_start(a, b):
    return next(
        (k for k, pair in enumerate(zip(a, b, strict=False)) if len(set(pair)) > 1),
        min(len(a), len(b)),
    )


@seeded(3)
def test_strings_against_a_plain_formula(random):
    texts = ["".join(random.choices("abc ", k=random.randint(0, 64))) for _ in range(200)]
    pairs = [(a, b) for a, b in zip(texts[::2], texts[1::2], strict=True) if a != b]
    wanted = []
    for a, b in pairs:
        start = shared_start(a, b)
        ends = start + shared_start(a[start:][::-1], b[start:][::-1])
        wanted.append(common_subsequence(a, b) / len(a + b) + ends / max(len(a), len(b)) / 2)
    assert nearness("String", pairs) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("type_", "expected", "nearer_and_nearer"),
    [
        ("Int", 100, [-(2**63), 0, 150, 99]),
        ("Int", 2**63 - 1, [-(2**63), 0, 2**63 - 2]),
        ("String", "é. Lovelace", ["", "x" * 10**5 + "e", "Love", "Lovelace", "é Lovelace"]),
        (
            "String",
            "abcdefg" * 50,
            ["gfe" * 9, "x" + "abcdefg" * 25 + "x", "x" + "abcdefg" * 50 + "x"],
        ),
        ("(Vector Int)", [10, 20, 30], [[], [900], [11, 21, 31], [10, 20, 31]]),
        ("(Vector Int)", [1000, -2000, 3000], [[0, 0, 0, 0], [0, 1000, -2000, 3000]]),
        ("(Vector Float)", [1.5, 2.5], [[math.nan, math.inf], [1.0, 2.0], [1.5, 2.4]]),
        ("(Vector Bool)", [True, False, True], [[], [False] * 3, [True, False]]),
        ("(Vector String)", ["ab", "cd"], [[], ["a"], ["a", "c"], ["ab", "c"]]),
        ("(Pair Int String)", (5, "five"), [(90, ""), (5, ""), (5, "fiv")]),
        ("Any", [1, "a"], [3, [2, "b"], [1, "b"]]),
    ],
    ids=range(11),
)
def test_nearer_values_get_more_credit(type_, expected, nearer_and_nearer):
    found = nearness(type_, [(each, expected) for each in [*nearer_and_nearer, expected]])
    assert found[0] >= 0
    assert found == sorted(set(found))
    assert found[-1] == 1


@pytest.mark.parametrize(
    "text",
    [
        """(input a b Int) (output y Int (* a b)) (output z Float (float a)) (output t Bool (< a b))
        (use Int + - * < float) (cases (sample 37 (a b (uniform -4 4))))""",
        """(input s String) (output y String (sort s)) (output n Int (length s)) (literals 1 2)
        (use String append slice length) (limits :steps 12) (cases (rows ("cab") ("") ("ab")))""",
        """(typing dynamic) (input s String) (output y String (sort s)) (literals 1)
        (use String append length) (cases (rows ("cab") ("") ("ab")))""",
    ],
    ids=["lanes", "faults", "dynamic"],
)
@seeded(1)
def test_no_score_changes_and_every_shape_agrees(text, random):
    problem = sexpr.loads(text)
    programs = random_programs(random, problem, 30, height=2)
    scores, plain = errors_of(problem, programs)
    found = [errors_of(problem, programs, s, nearness=1) for s in scorers_for(problem, [1, 4])]
    for graded_scores, graded in found:
        assert graded_scores == scores
        np.testing.assert_array_equal(graded, found[0][1])
        assert (graded < plain).any()
        assert (plain >= graded).all()
        assert (graded >= plain / 2).all()


def test_auto_follows_nearness_but_reports_the_plain_error():
    problem = sexpr.loads("""
        (input a b c String) (output y String (append c ", " a " " b "!")) (use String append sort)
        (ephemeral text String (choice ", " " " "!" "?" "-" "."))
        (cases (rows ("Ada" "King" "Lovelace") ("Alan" "Mathison" "Turing")))""")
    early = search.run(problem, seed=1, budget=100)
    assert {each.score.error for each in early.front} == {2}
    assert early.history.mean_error[1:] == pytest.approx(2)
    assert search.run(problem, seed=1, budget=20_000).score.solved
    assert not search.run(problem, search.Auto(nearness=False), seed=1, budget=20_000).score.solved
