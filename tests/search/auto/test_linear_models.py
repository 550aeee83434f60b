"""Weighted sums as rivals to what a search evolves."""

import numpy as np
import pytest

from sexpr import search
from sexpr.search.fitting.drafting import Draft, declarations, load_draft
from sexpr.search.strategies.formulas.sparse import linear_fits, logistic_fits, standardised
from sexpr.types import BOOL, FLOAT, STRING

NAMES = [*"abcdefgh"]


def inputs(rows, seed=1):
    return dict(zip(NAMES, np.random.default_rng(seed).normal(size=(8, rows)), strict=True))


def noise(rows):
    return np.random.default_rng(9).normal(size=rows)


def problem_of(columns, target=BOOL, **settings):
    types = {name: BOOL if each.dtype == bool else FLOAT for name, each in columns.items()}
    used = [name for name in columns if name not in ("y", "w")]
    draft = Draft("y", used, types | {"y": target}, **settings)
    return load_draft(declarations(draft), "table").with_cases(columns)


def result_of(problem, strategy=None):
    return search.run(problem, strategy, budget=20_000, seed=1)


def names_in(program):
    return {node.symbol.name for node in program.walk()}


def total(columns):
    return sum(each * (1 + k / 4) * (-1) ** k for k, each in enumerate(map(columns.get, NAMES)))


def accuracy(program, columns, truth):
    return np.mean(np.asarray(program(**columns)) == truth)


def test_a_linear_rule_beats_evolution_where_every_input_tells_a_little():
    columns, unseen = inputs(300), inputs(2_000, seed=2)
    problem = problem_of(columns | {"y": total(columns) + noise(300) > 1})
    linear, evolved = (result_of(problem, each).program for each in (None, "(auto :linear false)"))
    assert names_in(linear) <= {*NAMES, "<", "+", "-", "*", "constant"}
    truth = total(unseen) > 1
    assert accuracy(linear, unseen, truth) > max(0.95, accuracy(evolved, unseen, truth))


def test_a_short_exact_rule_is_kept():
    columns = inputs(300)
    result = result_of(problem_of(columns | {"y": columns["a"] < columns["b"]}))
    assert str(result.program) == "(< a b)"


def test_each_class_has_a_test_and_the_rule_keeps_to_the_size():
    columns = inputs(600)
    classes = np.digitize(total(columns), [-2, 2])
    labels = {"y": ["low", "middle", "high"]}
    problem = problem_of(columns | {"y": classes}, STRING, labels=labels, size=59)
    result = result_of(problem)
    assert names_in(result.program) >= {"low", "middle", "high"}
    assert 51 < result.program.size <= 59
    assert result.score.error < 0.2


def test_truths_far_from_zero_columns_and_constant_ones():
    columns, truth = inputs(600), noise(600) > 0
    columns["y"] = total(columns) + 8 * truth > 4
    columns |= {"a": 1e6 + 1e3 * columns["a"], "t": truth, "k": np.full(600, 0.1)}
    result = result_of(problem_of(columns))
    assert "t" in names_in(result.program)
    assert "k" not in names_in(result.program)
    assert result.score.error < 0.04


def test_weights_steer_a_linear_rule():
    columns, is_heavy = inputs(900), np.arange(900) % 3 == 0
    targets = (total(columns) > 0) == is_heavy
    problem = problem_of(columns | {"y": targets, "w": 0.001 + is_heavy}, weights="w")
    assert accuracy(result_of(problem).program, columns | {"w": 1.0}, total(columns) > 0) > 0.93


def test_weak_effects_give_a_ridge_regression():
    columns, unseen = inputs(300), inputs(2_000, seed=2)
    program = result_of(
        problem_of(columns | {"y": 50 + total(columns) + 8 * noise(300)}, FLOAT)
    ).program
    assert len(names_in(program) & {*NAMES}) >= 7
    assert np.std(program(**unseen) - total(unseen)) < 0.35 * np.std(total(unseen))


def test_a_noisy_sum_keeps_its_round_coefficients():
    columns = inputs(300)
    targets = columns["a"] + columns["b"] + 2 * columns["c"] + noise(300)
    assert result_of(problem_of(columns | {"y": targets}, FLOAT)).program.infix() == "a + b + 2*c"


@pytest.mark.parametrize("fits", [linear_fits, logistic_fits])
def test_elimination_ends_with_the_column_that_matters_most(fits):
    table, _ = standardised(np.column_stack([*inputs(500).values()]))
    targets = table[:, 2] - 0.5 * table[:, 5] + noise(500)
    found = fits(table, targets > 0 if fits is logistic_fits else targets, np.ones(500), 8)
    assert [each.columns.tolist() for each in found[:2]] == [[2], [2, 5]]
    assert len(found) <= 4
