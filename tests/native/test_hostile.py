"""No file or program may crash the process or hang it."""

import math
import threading

import pytest

import sexpr
from sexpr import Cause
from tests.platforms import ctrl_c_after

CASES = "(input x Int) (output y Int) (cases (rows (1 1) (2 2)))"
SPINNER = f"""{CASES} (limits :steps 1000000000)
(primitive (spin (a Int)) Int (while true (set! a (/ (+ a 99) 7))) a)"""


def score(declarations, program):
    return sexpr.loads(CASES + declarations).score(program)


def chain(template, length):
    return "".join(template.format(this=k, last=k - 1) for k in range(1, length + 1))


def test_an_explosion_of_adf_calls_runs_out_of_steps():
    adfs = chain("(adf (f{this} (a Int)) Int (uses + f{last}))", 50)
    defuns = chain("(defun f{this} (a) (+ (f{last} a) (f{last} a)))", 50)
    declarations = f"(use Int +) (adf (f0 (a Int)) Int (uses +)) {adfs}"
    assert score(declarations, f"(progn (defun f0 (a) a) {defuns} (f50 x))").cause is Cause.STEPS


def test_an_explosion_of_helper_calls_runs_out_of_steps():
    helpers = chain("(define (f{this} (a Int)) Int (+ (f{last} a) (f{last} a)))", 50)
    declarations = f"(define (f0 (a Int)) Int a) {helpers} (primitive (p (a Int)) Int (f50 a))"
    assert score(declarations, "(p x)").cause is Cause.STEPS


def test_a_sample_of_too_many_elements_names_that_limit(monkeypatch):
    monkeypatch.setattr("sexpr.memory.columns.MAX_DECODED", 1_000)
    with pytest.raises(sexpr.Error, match=r"drawing v: .* more than 1,000 elements in all"):
        sexpr.loads(
            "(input v (Vector Int)) (error (program) 0) (cases (sample 99 (v (make-vector 99 0))))"
        )


def test_nested_lazy_arguments_run_out_of_steps():
    twice = "(primitive (twice (a (Lazy Int))) Int (+ (a) (a)))"
    assert score(twice, "(twice " * 99 + "x" + ")" * 99).cause is Cause.STEPS


@pytest.mark.parametrize(
    ("declarations", "limit"),
    [
        (
            "(define (f0 (a (Lazy Int))) Int (+ (a) (a)))"
            + chain("(define (f{this} (a (Lazy Int))) Int (f{last} (f{last} (a))))", 50)
            + "(primitive (p (a Int)) Int (f50 a))",
            "levels of nesting",
        ),
        (f"(primitive (p (a Int)) Int {'(for (k 0 a) k)' * 500} a)", "loops"),
        (f"(primitive (p (a (Lazy Int))) Int (let ({chain('(v{this} (a))', 999)}) v1))", "instr"),
        (f"(primitive (p (a Int)) Int (cond {chain('((= a {this}) 7)', 3000)} (else 0)))", "tests"),
    ],
    ids=["deep", "loops", "instructions", "branches"],
)
def test_what_would_take_long_to_compile_is_refused(declarations, limit):
    with pytest.raises(sexpr.Error, match=f"too large to compile.*{limit}"):
        score(declarations, "(p x)")


def test_many_leaves_and_states_compile():
    literals = f"(use Int +) (literals {chain('{this} ', 5000)})"
    assert score(literals, "(+ x 4999)").hits == 0
    states = chain("(state s{this} Int {this})", 40)
    bump = "(primitive (bump (a Int)) Int (set! s40 (+ s40 a)) (- s40 s39 s1))"
    assert score(states + bump + literals, "(bump (+ x 4))").errors.tolist() == [1, 1]
    assert score(states + bump + literals, "(bump x)").solved


def test_deep_programs_and_recursion_need_no_native_stack():
    declarations = """(limits :calls 100000)
        (define (down (a Int)) Int (if (= a 0) 0 (- (down (- a 1)))))
        (primitive (dive (a Int)) Int (+ a (down 99999)))
        (primitive (pass (a (Lazy Int))) Int (+ 0 (a)))"""
    scores, program = [], "(pass " * 50_000 + "(dive x)" + ")" * 50_000
    usual = threading.stack_size(256 * 1024)
    try:
        thread = threading.Thread(target=lambda: scores.append(score(declarations, program)))
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert scores[0].solved


def test_a_vector_that_holds_itself_faults():
    knot = """(primitive (knot (a Int)) Int
        (let ((v (the (Vector Any) [nil]))) (put! v 0 v) (if (= v v) a a)))"""
    assert score(knot, "(knot x)").cause is Cause.RECURSION


def test_a_result_that_holds_itself_faults_in_its_own_case():
    problem = sexpr.loads("""(input x Int) (main Any)
        (primitive (knot) Any
          (let ((v (the (Vector Any) [nil]))) (when (> x 0) (put! v 0 v)) v))""")
    with pytest.raises(sexpr.Fault, match="in case 2: recursion"):
        problem.parse("(knot)")([0, 0, 1])


def test_a_runaway_output_is_refused():
    text = """(limits :steps 1000000000) (input x Int)
        (output y Int (sum (k 0 900000000) (bit-xor k x)))
        (cases (sample 100000 :seed 1 (x 1)))"""
    with pytest.raises(sexpr.Error, match="more than a billion steps"):
        sexpr.loads(text)


def test_a_time_limit_stops_scoring_and_leaves_the_problem_usable():
    problem = sexpr.loads(SPINNER)
    with pytest.raises(sexpr.TimedOut):
        problem.score("(spin x)", seconds=0.05)
    assert problem.score("x", seconds=60).solved


@pytest.mark.filterwarnings("error")
def test_a_time_limit_may_be_infinite():
    assert sexpr.loads(SPINNER).score("x", seconds=math.inf).solved


def test_ctrl_c_stops_scoring():
    problem = sexpr.loads(SPINNER)
    assert problem.score("x").solved
    with pytest.raises(KeyboardInterrupt):
        ctrl_c_after(0.3).start()
        problem.score("(spin x)", problem.cases.take([0] * 1000))
    assert problem.score("x").solved
