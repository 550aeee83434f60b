import pytest

import sexpr
from sexpr.builtins.registry import BUILTINS, Overload
from sexpr.native import lowering_cache
from sexpr.typed.vocabulary import Sort
from sexpr.types import INT, Vector

TEXT = """
(input n Int) (output y Int {}) (state calls Int 0)
(define (down (k Int)) Int (if (<= k 0) 0 (+ {} (down (- k 1)))))
(primitive (grown (a Int)) Int (down a))
(cases (rows (3) (40)))
"""


@pytest.fixture
def lowerings(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))
    monkeypatch.setattr(lowering_cache, "_FUNCTIONS_WORTH_KEEPING", 0)
    calls, lower = [], lowering_cache.lower

    def counted(facts, *rest):
        calls.extend([facts] if facts.job.scoring else [])
        return lower(facts, *rest)

    monkeypatch.setattr(lowering_cache, "lower", counted)
    return calls


def hits(step):
    return sexpr.loads(TEXT.format("(* 2 n)", step)).score("(grown n)").hits


def test_a_job_is_lowered_once_and_a_changed_one_anew(lowerings):
    assert (hits("2"), hits(" 2"), len(lowerings)) == (2, 2, 1)
    assert (hits("3"), len(lowerings)) == (0, 2)


def test_a_job_with_a_builtin_from_elsewhere_is_always_lowered(lowerings, monkeypatch):
    for step, expected in [(2, 2), (3, 0)]:
        overload = Overload("step", (INT,), INT, emit=lambda k, step=step: k * 0 + step)
        monkeypatch.setitem(BUILTINS, "step", [overload])
        assert hits("(step k)") == expected


def test_equal_types_that_are_not_one_object_give_one_digest():
    def digest(bound):
        return lowering_cache._digest((Vector(INT), known, Sort(0, INT, frozenset([bound]))))

    known = Vector(INT)
    assert digest(known) == digest(Vector(INT)) != digest(INT)
