"""Programs whose scores on the shipped problems are known from the literature or by hand."""

from functools import cache
from pathlib import Path

import pytest

import sexpr

load = cache(sexpr.load)

SELECTION_STEP = "(swap *array* (first-wrong *array*) (next-lowest *array* (first-wrong *array*)))"
SELECTION_SORT = f"(do-until-false {SELECTION_STEP})"
EXCHANGE = "(if-lt-swap *j* (minus1 *j*))"
SPELLED_OUT = "(if-lt (aref *j*) (aref (minus1 *j*)) (swap *j* (minus1 *j*)))"
BUBBLE_SORTS = {
    "sort-th0": ("(up *array-size* {})", f"(up *array-size* {EXCHANGE})"),
    "sort-th1": ("(down *array-size* 1 {})", f"(up 1 *array-size* {EXCHANGE})"),
    "sort-th2": ("(down *array-size* 1 {})", f"(up 1 *array-size* {SPELLED_OUT})"),
}
UNSTACK = "(do-until-true (not top-block-on-stack) (move-to-table top-block-on-stack))"
STACK = "(do-until-true (not next-needed) (move-to-stack next-needed))"
KOZAS_ANT = """(if-food-ahead (move) (progn3 (left)
    (progn2 (if-food-ahead (move) (right)) (progn2 (right) (progn2 (left) (right))))
    (progn2 (if-food-ahead (move) (left)) (move))))"""
PARITY_ADFS = """(defun adf0 (p q) (and (or p q) (nand p q)))
                 (defun adf1 (p q r) (adf0 p (adf0 q r)))"""


def multiplexer(address_bits, first=0):
    if address_bits == 0:
        return f"d{first}"
    bit = address_bits - 1
    return f"(if a{bit} {multiplexer(bit, first + 2**bit)} {multiplexer(bit, first)})"


def even_parity(inputs):
    if len(inputs) == 1:
        return f"(nand {inputs[0]} {inputs[0]})"
    half = len(inputs) // 2
    left, right = even_parity(inputs[:half]), even_parity(inputs[half:])
    return f"(or (and {left} {right}) (nor {left} {right}))"


def adder():
    carry, bits = "(and a0 b0)", ["(xor a0 b0)"]
    for k in (1, 2):
        bits.append(f"(xor {carry} (xor a{k} b{k}))")
        carry = f"(if {carry} (or a{k} b{k}) (and a{k} b{k}))"
    return f"(values {' '.join(bits)} {carry})"


SOLUTIONS = {
    "mux6": "(if a0 (if a1 d3 d1) (if a1 d2 d0))",
    "mux6-half": multiplexer(2),
    "mux6-three-quarters": multiplexer(2),
    "mux11": multiplexer(3),
    "mux20": multiplexer(4),
    "mux37": multiplexer(5),
    "even5": even_parity([f"d{k}" for k in range(5)]),
    "even7": even_parity([f"d{k}" for k in range(7)]),
    "even5-adf": f"(progn {PARITY_ADFS} (adf1 d0 d1 (adf1 d2 d3 (nand d4 d4))))",
    "even7-adf": f"(progn {PARITY_ADFS} (adf1 d0 d1 (adf1 d2 d3 (adf1 d4 d5 (nand d6 d6)))))",
    **dict.fromkeys(["sort-a", "sort-b", "sort-a-small", "sort-a-medium"], SELECTION_SORT),
    **{f"sort-credit-{s}": SELECTION_SORT for s in ("element", "case", "linear", "exponential")},
    **{name: outer.format(inner) for name, (outer, inner) in BUBBLE_SORTS.items()},
    **{
        f"{name}-adf": f"(progn (defun adf0 (p q) {inner}) {outer.format('(adf0 *i* *j*)')})"
        for name, (outer, inner) in BUBBLE_SORTS.items()
    },
    "block-stacking": f"(eq {UNSTACK} {STACK})",
    "santa-fe": KOZAS_ANT,
    "quartic": "(+ x (* x (+ x (* x (+ x (* x x))))))",
    "two-boxes": "(- (* l0 (* w0 h0)) (* l1 (* w1 h1)))",
    "two-boxes-adf": """(progn (defun volume (arg0 arg1 arg2) (* arg0 (* arg1 arg2)))
                               (- (volume l0 w0 h0) (volume l1 w1 h1)))""",
    "fibonacci": "(+ (recur (- j 1) 1) (recur (- j 2) 0))",
    "fruit": "(if (< (+ width width) height) banana (if (< width 3.5) cherry apple))",
    "short-name": '(append (take 1 name) (append ". " (last (words name))))',
    "slug": '(replace (lower heading) " " "-")',
    "acronym": "(filter (fn (c) (upper? c)) (title phrase))",
    "odd-squares": "(sum (map (fn (n) (* n n)) (filter (fn (n) (odd? n)) numbers)))",
    "longest-run": "(length (max-by (fn (run) (length run)) (group numbers)))",
    "adder3": adder(),
    "squared-norm": "(fold numbers 0 (+ total (* item item)))",
}


def score(name, text, first=None):
    problem = load(name)
    cases = problem.cases.take(range(first)) if first else None
    result = problem.score(problem.parse(text), cases)
    return result.error, result.hits


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_known_solution_solves_the_cases_and_the_holdout(name):
    problem = load(name)
    program = problem.parse(SOLUTIONS[name])
    result = problem.score(program)
    assert result.solved
    assert result.error < 1e-20
    if problem.holdout is not None:
        assert problem.score(program, problem.holdout).solved


@pytest.mark.parametrize(
    ("name", "program", "error", "hits"),
    [
        ("mux6", "(IF A0 (IF A1 D3 D0) (IF A1 D2 D0))", 8, 56),
        ("mux6", "d0", 24, 40),
        ("mux11", "d0", 2049 - 1153, 1152),
        ("mux11", "(if a0 d1 d0)", 2049 - 1281, 1280),
        ("mux20", "d0", 2**19 - 2**15, 2**19 + 2**15),
        ("sort-a-small", SELECTION_STEP, 4, 6),
        ("sort-a-small", "(do-until-false *array*)", 14, 2),
        ("sort-a-medium", "*array*", 86, 3),
        ("sort-a-medium", SELECTION_STEP, 44, 13),
        ("sort-a", "*array*", 198 - 47, 3),
        ("sort-credit-case", "*array*", 44, 3),
        ("sort-credit-linear", "*array*", pytest.approx(15 - 2.5 - 2 / 3 - 1 / 8), 3),
        ("sort-credit-exponential", "*array*", 9300 - 2400 - 400 - 50, 3),
        ("santa-fe", "(move)", 86, 0),
        ("fibonacci", "(recur j 0)", 20, 0),
    ],
)
def test_an_imperfect_program_scores_as_expected(name, program, error, hits):
    assert score(name, program) == (error, hits)


def test_sort_b_counts_inversions():
    assert score("sort-b", "*array*", first=32) == (82, 3)
    assert score("sort-b", SELECTION_STEP, first=32) == (31, 13)


@pytest.mark.parametrize("name", BUBBLE_SORTS)
def test_one_bubbling_pass_sorts_fourteen_of_the_short_arrays(name):
    assert score(name, BUBBLE_SORTS[name][1], first=32) == (42, 14)


@pytest.mark.parametrize(
    ("program", "hits"), [("next-needed", 1), ("(move-to-stack next-needed)", 2), (STACK, 10)]
)
def test_block_stacking_on_its_structured_cases(program, hits):
    assert score("block-stacking", program, first=19) == (19 - hits, hits)


def test_block_stacking_can_unstack_just_the_wrong_blocks():
    unstack = """(do-until-true (eq top-block-on-stack top-correct-block)
                                (move-to-table top-block-on-stack))"""
    assert score("block-stacking", f"(eq {unstack} {STACK})") == (0, 167)


def test_only_the_top_block_can_be_moved_to_the_table():
    buried = "(do-until-true (not top-correct-block) (move-to-table top-correct-block))"
    assert score("block-stacking", f"(eq {buried} {STACK})", first=19) == (9, 10)


@pytest.mark.parametrize(("moves", "eaten"), [(400, 79), (544, 88), (545, 89)])
def test_kozas_ant_finishes_the_trail_at_move_545(moves, eaten):
    problem = sexpr.loads(f'(include "santa-fe.sexp") (define allowed-moves {moves})')
    assert problem.score(problem.parse(KOZAS_ANT)).error == 89 - eaten


def test_folds_nest():
    problem = load("squared-norm")
    program = problem.parse("(fold numbers 0 (+ (fold numbers 0 (+ total item)) (+ total item)))")
    assert program(numbers=[1, 2, 3]) == 3 * 6 + 6


def test_following_the_momentum_beats_holding_the_asset():
    problem = load("trading")
    rules = ["(< (price-before 1) price)", "(not (< price price))", "(< price price)"]
    for cases in (problem.cases, problem.holdout):
        follow, hold, stay_out = (problem.score(problem.parse(rule), cases) for rule in rules)
        assert follow.error < min(hold.error, 0)
        assert stay_out.error == 0
        assert not stay_out.solved


@pytest.mark.parametrize(("program", "uneaten"), [("(move)", 9), ("(if-food-ahead move right)", 7)])
def test_an_ant_on_a_small_trail(program, uneaten):
    assert score(Path(__file__).with_name("small-ant.sexp"), program) == (uneaten, 0)
