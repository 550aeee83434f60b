import math
import random
from itertools import combinations

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.analysis import Schema
from tests.search.problems import KINDS, problem_named

THESIS = sexpr.loads("""
    (input x y a b Int) (literals 1 2 3 4 5) (use Int + -) (main Int)
    (error (program) 0) (cases (rows (1 1 1 1)))
    (primitive (IF (p Int) (q Int) (r Int)) Int p)
    (primitive (AND (p Int) (q Int) (r Int) (s Int)) Int p)
    (primitive (dec (p Int)) Int p)""")
PROGRAM_I = "(IF (+ 3 4) (+ 3 4) (dec x))"
PROGRAM_II = "(- (- (+ 3 4) (+ 3 4)) (- (+ 3 4) (+ 3 4)))"
PAIR = Schema(THESIS, "((+ 3 4) 2)")


@pytest.mark.parametrize(
    ("schema", "program", "count"),
    [
        ("{((+ 3 4), 2), ((- # #), 1)}", "(IF (+ 3 4) (+ 3 4) (- x 2))", 1),
        ("((+ 3 4) 2) (- # #)", "(IF (- x 2) (+ 3 4) (+ 3 4))", 1),
        ("(+ 3 4) (- # #) (+ 3 4)", "(AND (+ 3 4) (+ 3 4) (+ 3 4) (- x y))", 3),
        ("(# (+ 3 4))", "(- (+ 3 4) 5)", 1),
        ("(# (+ 3 4))", "(- 5 (+ 3 4))", 1),
        ("(# (+ 3 4))", "(+ 3 4)", 1),
        ("(+ 3 4)", "(+ 4 3)", 0),
        ("(+ # b)", "(+ (+ a b) b)", 2),
        ("(+ (# 3 4) b)", "(+ (- 3 4) b)", 1),
        ("(+ (# 3 4) b)", "(+ (IF 3 4 4) b)", 0),
        ("((+ 3 4) 2)", PROGRAM_I, 1),
        ("((+ 3 4) 2)", PROGRAM_II, 6),
    ],
)
def test_the_counts_of_section_4_1(schema, program, count):
    assert Schema(THESIS, schema).count(program) == count


def test_the_orders_and_fixed_lengths_of_section_4_1():
    texts = ["((+ 3 4) 2)", "(IF # # #)", "(if a # #)", "(+ (# 3 4) b)"]
    schemas = [Schema(THESIS, text) for text in texts]
    assert [(s.order, s.fixed_length) for s in schemas] == [(6, 4), (1, 0), (2, 1), (4, 1)]


def test_the_variable_lengths_of_figure_49():
    assert [each.variable_length for each in PAIR.instantiations(PROGRAM_I)] == [2]
    assert [each.variable_length for each in PAIR.instantiations(PROGRAM_II)] == [2, 4, 4, 4, 4, 2]
    assert PAIR.measure([PROGRAM_I, PROGRAM_II]).variable_length.tolist() == [2, 4]


def test_the_disruption_of_program_i():
    found, absent = PAIR.measure([PROGRAM_I, "x"]).to_json()
    assert found == pytest.approx(
        {
            "instances": 1,
            "variable_length": 2,
            "defining_length": 6,
            "disruption": 2 / 3,
            "biased_disruption": 2.2 / 9,  # printed as 0.24
            "corrected_disruption": 0.1 * 4 / 5 + 0.9 * 2 / 4,
            "compactness": 1 / 3,
        }
    )
    assert absent["instances"] == 0 and math.isnan(absent["disruption"])


def test_crossover_disrupts_as_the_corrected_formula_says_and_not_as_the_printed_one():
    breeder, parent, mate = search.Breeder(THESIS, seed=1), *map(THESIS.parse, [PROGRAM_I, "y"])
    children = [breeder.vary("gp-xo", parent, mate) for _ in range(3000)]
    at_root = np.mean([child == mate for child in children])  # the other child then has it whole
    lost = np.mean(PAIR.measure(children).instances == 0) - at_root
    assert lost == pytest.approx(0.53, abs=0.03)


def test_occurrences_share_no_node_but_may_lie_in_holes():
    chain = "(dec (dec (dec (dec x))))"
    assert Schema(THESIS, "((dec (dec #)) 2)").count(chain) == 1
    assert Schema(THESIS, "((dec #) 2)").count(chain) == 6
    assert Schema(THESIS, "(IF # # #) (IF a # #)").count("(IF a x x)") == 0


def test_a_shared_edge_counts_once():
    schema = Schema(THESIS, "(x 2) y")
    assert schema.measure(["(+ (dec (+ x x)) y)"]).defining_length.tolist() == [5]


def test_a_lone_leaf_cannot_be_disrupted():
    (row,) = Schema(THESIS, "x").measure(["(+ x x)"]).to_json()
    assert (row["instances"], row["biased_disruption"], row["compactness"]) == (2, 0, 1)


def pruned(node, rng):
    inner = [pruned(child, rng) if rng.random() < 0.3 else "#" for child in node.children]
    if node.variables and not inner:
        return f"${node.program.values[node.index]}"
    return f"({node.name} {' '.join(inner)})" if inner else str(node)


@pytest.mark.parametrize("kind", [*KINDS, "mux6"])
def test_counting_agrees_with_listing(kind):
    problem, rng = problem_named(kind), random.Random(1)
    breeder, several = search.Breeder(problem, seed=1, init="(grow 2 3)"), 0
    for _ in range(60):
        program = breeder.random()
        nodes = rng.choices(list(program.walk()), k=rng.randint(1, 3))
        schema = Schema(problem, " ".join(pruned(node, rng) for node in nodes))
        listed, measures = schema.instantiations(program), schema.measure([program, program])
        assert measures.instances.tolist() == [len(listed)] * 2
        if listed:
            assert measures.variable_length[1] == max(each.variable_length for each in listed)
        assert str(Schema(problem, str(schema))) == str(schema)
        several += len(listed) > 1
    assert several > 15


def test_a_name_matches_in_every_branch():
    program = "(progn (defun f (p q) (and p q)) (defun g (p) (and p p)) (and a b))"
    schema = Schema(problem_named("adf"), "((and # #) 2)")
    assert [each.roots for each in schema.instantiations(program)] == [*combinations([0, 3, 6], 2)]
    assert schema.measure([program]).variable_length.tolist() == [2]


def test_an_ephemeral_matches_by_value():
    assert Schema(problem_named("typed"), "(* 2 #)").count("(+ (* 2.0 x) (* 2.5 x))") == 1


def test_counts_far_past_listing_are_exact_or_refused():
    program = "x"
    for _ in range(9):
        program = f"(+ {program} {program})"
    assert Schema(THESIS, "(x 6)").count(program) == math.comb(512, 6)
    with pytest.raises(sexpr.Error, match="too many to list"):
        Schema(THESIS, "(x 6)").instantiations(program)
    with pytest.raises(sexpr.Error, match="too many to count exactly"):
        Schema(THESIS, "(x 9)").count(program)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("#", "not a wildcard"),
        ("(# # #)", "not a wildcard"),
        ("(dek #)", "did you mean `dec`"),
        ("(+ #)", "takes 2 arguments, not 1"),
        ("(+ 9 #)", "`9` is not among the literals"),
        ("((+ 3 4) 0)", "a count must be"),
        ("((+ 3 4) 1.5)", "a count must be"),
        ("((+ 3 4) x)", "expected a name"),
        ("()", "expected a name"),
        ("(x 1000000000000)", "too many occurrences"),
        ("(+ 3", "never closed"),
    ],
)
def test_a_bad_schema_is_explained(text, message):
    with pytest.raises(sexpr.Error, match=message):
        Schema(THESIS, text)
