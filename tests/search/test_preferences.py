"""Costs and forbidden patterns, from their declarations to the results of every strategy."""

import pickle

import pytest

import sexpr
from sexpr import search
from sexpr.search.jit import kernel
from sexpr.search.trees.patterns import Matcher, has_pattern_within
from sexpr.search.trees.pool import Pool
from sexpr.search.trees.space import space_of
from sexpr.search.trees.tree import program as tree_of
from tests.random_programs import random_programs
from tests.seeds import seeded

CUBE = """(input x Int) (output y Int (* x x x)) (use Int + *) (cases (rows (2) (3) (5) (-7)))
    (primitive (cube (a Int)) Int :cost {} (* a a a))"""
TRIG = """(input x z Float) (output y Float (sin (sin x))) (use Float + - sin cos) (literals 0 1)
    (ephemeral c Float (choice 0.0 2.0)) (cases (sample 12 (x z (uniform -2.0 2.0))))"""


def test_every_declaration_of_a_symbol_takes_a_cost():
    problem = sexpr.loads(
        """(input x Int) (use Int + :cost 2) (literals :cost 3 7) (host (h (a Int)) Int :cost 11)
        (ephemeral k Int (uniform 0 3) :cost 5) (adf (f (p Int)) Int :cost 17 (uses))"""
    )
    program = problem.parse("(progn (defun f (p) p) (+ (+ 7 2) (f (h x))))")
    assert (program.size, program.cost) == (8, 1 + 2 + 2 + 3 + 5 + 17 + 11 + 1)


@pytest.mark.parametrize("cost", ["0", "101", "1.5", "", "true"])
def test_a_cost_is_a_small_whole_number(cost):
    with pytest.raises(sexpr.Error, match="a whole number from 1 to 100"):
        sexpr.loads(f"(use Int + :cost {cost})")


@pytest.mark.parametrize(("cost", "size"), [(3, 2), (5, 5)])
def test_the_cheapest_solution_is_preferred(cost, size):
    problem = sexpr.loads(CUBE.format(cost))
    assert search.run(problem, seed=1, budget=20_000, stop=False).program.size == size
    assert search.run(problem, "gp", seed=1, budget=20_000, stop=False).program.size == size
    for text in ("(cube x)", "(* x (* x x))"):
        assert search.simplify(problem.parse(text), passes=20_000).size == size


def test_the_front_rises_in_cost():
    problem = sexpr.loads("""(input x Float) (output y Float (+ (exp x) (abs x))) (use Float + *)
        (use Float exp sin :cost 6) (ephemeral c Float (normal 0.0 1.0))
        (cases (sample 30 (x (uniform -2.0 2.0))))""")
    result = search.run(problem, seed=1, budget=20_000)
    costs, errors = zip(*((p.cost, s.error) for p, s in result.front + result.larger), strict=True)
    assert list(costs) == sorted(set(costs))
    assert list(errors) == sorted(errors, reverse=True)
    assert any(program.cost > program.size for program, _ in result.front + result.larger)


@pytest.mark.parametrize(
    ("pattern", "holders", "others"),
    [
        (
            "(sin (# (sin #)))",
            ["(sin (sin x))", "(cos (sin (+ z (sin x))))"],
            ["(+ (sin x) (sin z))"],
        ),
        ("(sin (sin #))", ["(cos (sin (sin x)))"], ["(sin (cos (sin x)))"]),
        ("(- a a)", ["(- x x)", "(sin (- (+ x 2) (+ x 2)))"], ["(- x z)", "(- (+ x 2) (+ x 3))"]),
        ("(- x x)", ["(- x x)"], ["(- z z)"]),
        ("(# #a #a)", ["(+ z z)", "(- 3 3)"], ["(+ 3 4)"]),
        (
            "(+ (# (sin #a)) (# (cos #a)))",
            ["(+ (- (sin x) (sin z)) (cos z))"],
            ["(+ (sin x) (cos z))"],
        ),
        ("(+ # 0)", ["(+ x 0)"], ["(+ 0 x)", "(+ x 2)"]),
        ("(# c c)", ["(+ 1 7)"], ["(+ 1 x)"]),
        ("(# z)", ["z", "(sin z)"], ["x"]),
    ],
)
def test_what_a_pattern_matches(pattern, holders, others):
    problem = sexpr.loads(f"{TRIG} (forbid {pattern})")
    for text in holders:
        with pytest.raises(sexpr.Error) as raised:
            problem.parse(text)
        assert f"holds the pattern {pattern}, which the problem forbids" in str(raised.value)
    for text in others:
        assert problem.parse(text).forbidden_pattern is None


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(sine #)", "unknown name `sine`; did you mean `sin`"),
        ("(- a b)", "unknown name `a`"),
        ("(sin # #)", "`sin` takes 1 argument, not 2"),
        ("(# # #)", "needs a name, a constant or a repeated variable"),
        ("(sin (# (sin (# (sin (# x))))))", "at most 2"),
        ("", r"expected \(forbid PATTERN…\)"),
    ],
)
def test_mistakes_in_patterns(pattern, message):
    with pytest.raises(sexpr.Error, match=message):
        sexpr.loads(f"{TRIG} (forbid {pattern})")


def test_a_pattern_that_no_program_could_hold_is_left_out():
    problem = sexpr.loads(f'{TRIG} (use Bool not) (forbid (not (not #)) (sin "a"))')
    assert len(problem.patterns) == 0


@kernel
def _holds_one(matcher: Matcher, pool: Pool, roots: int) -> bool:
    return has_pattern_within(matcher, tree_of(pool, 0), roots)


def is_plainly_forbidden(node):
    """(- a a), or a sin inside a sin."""
    inside = list(node.program.walk())[node.index + 1 : node.index + node.size]
    if node.name == "sin":
        return any(each.name == "sin" for each in inside)
    return node.name == "-" and len(set(map(str, node.children))) == 1


@seeded(2)
def test_python_and_the_kernel_agree_with_a_plain_test(random):
    problem = sexpr.loads(f"{TRIG} (forbid (- a a) (sin (# (sin #))))")
    space = space_of(problem, 15, 400)
    matcher, verdicts = Matcher(problem.patterns, space.largest), set()
    for program in random_programs(random, problem, 150, height=5):
        space.add(pool := space.pool(1), program)
        by_node = list(map(is_plainly_forbidden, program.walk()))
        assert bool(program.forbidden_pattern) == any(by_node)
        assert _holds_one(matcher, pool, program.size) == any(by_node)
        assert _holds_one(matcher, pool, 1) == by_node[0]
        assert str(pickle.loads(pickle.dumps(program))) == str(program)
        verdicts.add(any(by_node))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    "strategy", [*search.STRATEGIES, "(gp :selection lexicase :modules adaptive)"]
)
def test_no_strategy_returns_a_forbidden_program(strategy):
    text = TRIG.replace("(choice 0.0 2.0)", "(uniform 0.0 2.0)") if strategy == "formulas" else TRIG
    problem = sexpr.loads(f"{text} (forbid (- a a) (sin (# (sin #))))")
    result = search.run(problem, strategy, seed=1, budget=3_000)
    for program, _ in result.front + result.larger:
        assert not any(map(is_plainly_forbidden, program.walk()))


def test_breeding_wastes_no_candidate_on_a_forbidden_program():
    problem = sexpr.loads(f"{TRIG} (forbid (- a a) (sin (# (sin #))))")
    run = search.Search(problem, "(gp :population 100)", seed=1)
    for generation in range(1, 11):
        run.advance(100 * generation)
        assert not any(program.forbidden_pattern for program in run.population)


def test_a_forbidden_start_is_refused():
    problem = sexpr.loads(f"{TRIG} (forbid (sin (sin #)))")
    sound = sexpr.loads(TRIG).parse("(sin (sin x))")
    for start in (str(sound), sound, problem.program(sound.ops)):
        with pytest.raises(sexpr.Error, match="which the problem forbids"):
            search.run(problem, start=start, budget=10)


def test_patterns_and_costs_with_the_standard_library():
    problem = sexpr.loads("""(include "standard.sexp") (input xs (Vector Int)) (main (Vector Int))
        (primitive (twice (s (Seq T))) (Seq T) :cost 4 (append s s))
        (forbid (reverse (reverse #)) (map (fn (- #a #a)) #) (upper (upper #)))""")
    assert problem.parse("(twice xs)").cost == 5
    problem.parse("(map (fn (x) (- x 1)) xs)")
    for text in ("(reverse (reverse xs))", "(map (fn (x) (- x x)) xs)"):
        with pytest.raises(sexpr.Error, match="forbids"):
            problem.parse(text)
