from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sexpr
from sexpr import search
from tests.search.problems import KINDS, problem_named

OPERATORS = [*sorted(set(search.Operator.members()) - {"mix"}), "(hvl functions)"]
DRAWS = 1500


@cache
def children(operator, parent, mate=None, problem="shapes", draws=DRAWS):
    """The share of the draws that gave each child."""
    problem = problem_named(problem)
    breeder = search.Breeder(problem, seed=1)
    parents = [problem.parse(text) for text in (parent, mate) if text]
    counts = Counter(breeder.vary(operator, *parents) for _ in range(draws))
    return {str(child): count / draws for child, count in counts.items()}


def about(shares):
    return pytest.approx(shares, abs=0.04)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("operator", OPERATORS)
@settings(derandomize=True, max_examples=4, deadline=None, database=None)
@given(seed=st.integers(0, 2**32), init=st.sampled_from(["grow", "(full 4)", "(ramped 0 8)"]))
def test_children_are_well_typed_and_within_the_limits(kind, operator, seed, init):
    problem = problem_named(kind)
    breeder = search.Breeder(problem, seed=seed, init=init)
    program = breeder.random()
    for _ in range(25):
        program = breeder.vary(operator, program, breeder.random())
        assert problem.parse(str(program)) == program
        assert program.height <= problem.limits.height
        assert all(branch.size <= problem.limits.size for branch in program.branches)


def test_gp_crossover_biases_both_points_towards_functions():
    shares = children("(gp-xo :leaf-bias 0.25)", "(neg a)", "(+ b b)")
    assert shares == about(
        {"(+ b b)": 9 / 16, "b": 3 / 16, "(neg (+ b b))": 3 / 16, "(neg b)": 1 / 16}
    )


def test_gp_crossover_takes_a_leaf_where_there_is_no_function():
    assert children("(gp-xo 0)", "a", "b") == {"b": 1}


def test_fair_crossover_is_uniform_over_nodes():
    expected = dict.fromkeys(["b", "c", "d", "(three b c d)"], 1 / 4)
    assert children("fair-xo", "a", "(three b c d)") == about(expected)


def test_height_fair_crossover_is_uniform_over_heights_and_not_depths():
    mate = "(three b (neg c) (neg (neg c)))"
    expected = {mate: 1 / 4, "(neg (neg c))": 1 / 4, "(neg c)": 1 / 4, "c": 1 / 6, "b": 1 / 12}
    assert children("height-fair-xo", "a", mate) == about(expected)


def test_strong_context_crossover_swaps_only_at_the_same_path():
    shares = children("strong-context-xo", "(+ (+ a a) a)", "(three (neg b) (* c d) e)")
    expected = [
        "(three (neg b) (* c d) e)",
        "(+ (neg b) a)",
        "(+ (+ b a) a)",
        "(+ (+ a a) (* c d))",
    ]
    assert shares == about(dict.fromkeys(expected, 1 / 4))


def test_weak_context_crossover_takes_any_part_of_the_matching_subtree():
    below_the_root = {"(+ (neg b) a)", "(+ b a)", "(+ a c)"}
    at_the_root = {"(* (neg b) c)", "(neg b)", "b", "c"}
    assert (
        set(children("weak-context-xo", "(+ a a)", "(* (neg b) c)")) == below_the_root | at_the_root
    )


def test_a_crossover_over_the_limit_gives_the_parent_and_is_not_redrawn():
    tower = "(neg " * 15 + "a" + ")" * 15
    shares = children("(gp-xo 1)", tower, "b"), children("(gp-xo 0)", "(neg (neg b))", tower)
    assert shares[0] == {tower.replace("a", "b"): 1}
    assert shares[1]["(neg (neg b))"] == pytest.approx(1 / 30, abs=0.015)


def test_a_mutation_over_the_limit_is_redrawn():
    tower = "(+ a " * 15 + "a" + ")" * 15
    assert tower not in children("(hvl functions)", tower, draws=300)


def test_headless_chicken_ignores_the_mate():
    assert len(children("headless-chicken", "a", "b", draws=100)) > 50


def test_hvl_substitutes_deletes_and_inserts_equally_often():
    shares = children("(hvl functions)", "(+ (neg a) b)", draws=4000)
    one = 1 / 12  # four nodes and three actions
    assert shares["(* (neg a) b)"] == pytest.approx(one, abs=0.02)
    assert shares["(neg a)"] == pytest.approx(one, abs=0.02)
    assert shares["(+ a b)"] == pytest.approx(one, abs=0.02)
    assert shares["(+ (neg a) c)"] == pytest.approx(2 * one / 4, abs=0.02)
    assert shares["(+ (neg a) b)"] == pytest.approx(one, abs=0.02)  # nothing can replace `neg`
    assert "b" not in shares


def test_hvl_inserts_above_the_first_argument_and_fills_with_leaves():
    wrapped = [child for child in children("hvl", "(neg a)") if child.startswith("(three")]
    assert wrapped and all(child.startswith("(three (neg a) ") for child in wrapped)
    assert all(child.count("(") == 2 for child in wrapped)


def test_hvl_inserts_leaves_unless_told_not_to():
    assert "e" in children("hvl", "(neg a)")
    assert "e" not in children("(hvl functions)", "(neg a)")


def test_hvl_deletion_breaks_ties_at_random():
    shares = children("(hvl functions)", "(three (neg a) b (neg c))", draws=4000)
    assert shares["(neg a)"] == pytest.approx(shares["(neg c)"], abs=0.015)
    assert "b" not in shares


def test_juels_wattenberg_keeps_what_arguments_it_can():
    shares = children("juels-wattenberg", "(three a b c)", draws=4000)
    sums = {child for child in shares if child.startswith("(+")}
    assert sums == {"(+ a b)", "(+ a c)", "(+ b c)"}
    assert sum(shares[leaf] for leaf in "abcde") == pytest.approx(1 / 8, abs=0.02)


def test_permute_gives_every_new_order():
    orders = ["a c b", "b a c", "b c a", "c a b", "c b a"]
    assert children("permute", "(three a b c)") == about({f"(three {o})": 0.2 for o in orders})


def test_hoist_makes_a_smaller_subtree_the_program():
    assert set(children("hoist", "(+ (neg a) b)")) == {"(neg a)", "a", "b"}
    assert children("hoist", "a", draws=5) == {"a": 1}


def test_subtree_mutation_grows_no_higher_than_it_is_told():
    problem = problem_named("shapes")
    assert {problem.parse(child).height for child in children("(subtree 2)", "a")} == {0, 1, 2}


def test_create_forgets_the_parent():
    problem = problem_named("shapes")
    assert {problem.parse(child).height for child in children("create", "a", draws=50)} == {5}


def test_a_mix_follows_its_weights_however_they_nest():
    shares = children("(mix 1 (gp-xo 0) 3 (mix 2 hoist 1 permute))", "(+ a b)", "c")
    assert shares == about({"c": 1 / 4, "a": 1 / 4, "b": 1 / 4, "(+ b a)": 1 / 4})


def test_a_crossover_needs_a_mate_of_the_same_problem():
    breeder = search.Breeder(problem_named("shapes"))
    with pytest.raises(sexpr.Error, match="needs a mate"):
        breeder.vary("(mix 1 hoist 1 gp-xo)", breeder.random())
    with pytest.raises(sexpr.Error, match="another problem"):
        breeder.vary("gp-xo", breeder.random(), problem_named("mux6").parse("d0"))
