"""A braked loop is cut short when a pass leaves everything as it was, and only then."""

import pytest

import sexpr

PROBLEM = """(input v (Vector Int)) (state a Int 0) (state b Int 0)
    (primitive (spin) Unit (braked-while true {}))
    (limits :loop 1000 :loops 1000) (main Unit) (cases (rows ([1 2 3])))
    (error (program) (abs (+ a (* 2 b) (* 10 (ref v 0)))))"""


@pytest.mark.parametrize(
    ("body", "error", "is_cut_short"),
    [
        ("(set! a (+ a 5)) (set! a (- a 5))", 10, True),
        ("(swap! v 0 1) (swap! v 1 0)", 10, True),
        ("(set! a (+ a 1)) (set! b (- b 1))", 990, False),
        ("(swap! v 0 1) (swap! v 1 2)", 20, False),
    ],
)
def test_only_changes_that_undo_each_other_are_idle(body, error, is_cut_short):
    problem = sexpr.loads(PROBLEM.format(body))
    program = problem.parse("(spin)")
    [score], _ = problem.scorer.score(problem.cases.table, [(program.ops, program.values)])
    assert (score["error"], score["work"] < 100) == (error, is_cut_short)
