import pytest

import sexpr
from sexpr import search
from tests.search.problems import KINDS, problem_named


def simplified(name, text):
    return str(search.simplify(problem_named(name).parse(text), passes=3_000))


@pytest.mark.parametrize("name", [*KINDS, "sort-a", "fibonacci", "fruit", "trading", "adder3"])
def test_no_case_gets_worse(name):
    problem = problem_named(name)
    breeder, saved = search.Breeder(problem, seed=1), 0
    for _ in range(6):
        program = breeder.random()
        simpler = search.simplify(program, passes=300)
        before, after = problem.score(program), problem.score(simpler)
        assert (after.errors <= before.errors).all()
        assert after.faults <= before.faults
        assert simpler.size <= program.size
        saved += program.size - simpler.size
    assert saved > 0


def test_code_that_does_nothing_goes():
    text = "(if (not (not a0)) (if a1 (and d3 d3) d1) (if (or a1 (and a0 d0)) d2 (if a1 d3 d0)))"
    assert simplified("mux6", text) == "(if a0 (if a1 d3 d1) (if a1 d2 d0))"


def test_adfs_shrink_and_unused_ones_become_leaves():
    problem = problem_named("adf")
    program = problem.parse(
        """(progn (defun f (p q) (and (or p (or q q)) (not (and p (not (not q))))))
                  (defun g (p) (not (and p (f p p))))
                  (f (f a b) (f c d)))"""
    )
    simpler = search.simplify(program, passes=3_000)
    assert problem.score(simpler).solved
    assert [branch.size for branch in simpler.branches] == [8, 1, 7]


def test_constants_are_worked_out():
    problem = sexpr.loads(
        """(input x Float) (output y Float (* 7.25 x)) (use Float + *)
        (ephemeral c Float (uniform 0.0 1.0)) (cases (sample 9 :seed 1 (x (uniform 1.0 2.0))))"""
    )
    assert (
        str(search.simplify(problem.parse("(* (+ (* 2.0 3.5) 0.25) x)"), passes=500))
        == "(* 7.25 x)"
    )


def test_a_threshold_loses_the_digits_that_change_nothing():
    text = "(if (< (+ width width) height) banana (if (< width 3.50001234) cherry apple))"
    assert simplified("fruit", text) == text.replace("3.50001234", "3.5")


def test_auto_simplifies_its_result_apart_from_the_budget():
    problem = problem_named("mux6")
    plain, result = (search.run(problem, search.Auto(simplify=s), seed=2) for s in (False, True))
    assert result.solved_at == plain.processed
    assert result.score.solved
    assert result.program.size < plain.program.size
    assert result.counters["simplification_passes"] > 0


def test_candidates_that_would_take_minutes_are_given_up():
    problem = sexpr.loads(
        """(use Int +) (literals 1) (main Int) (limits :steps 1000000000) (state s Int 0)
        (input n Int) (cases (sample 1000 :seed 1 (n 1)))
        (error (when (!= (program) 3) (for (k 0 900000000) (set! s (+ (* s s) k)))) (mod s 2))"""
    )
    assert search.simplify(problem.parse("(+ 1 (+ 1 1))"), passes=3).size == 5


def test_a_hosts_exception_reaches_the_caller():
    problem = problem_named("mux6").with_fitness(lambda program: 1 / (program.size - 1))
    with pytest.raises(ZeroDivisionError):
        search.simplify(problem.parse("(not a0)"))


def test_bad_arguments():
    with pytest.raises(sexpr.Error, match="takes a program"):
        search.simplify("(not a0)")
    with pytest.raises(sexpr.Error, match="passes"):
        search.simplify(problem_named("mux6").parse("a0"), passes=0)
