"""Children whose edit never ran keep their parents' scores, which must be their own."""

import numpy as np
import pytest

import sexpr
from sexpr.search import Search
from tests.random_programs import VARIED


def unreached_nodes(problem, text):
    program = problem.parse(text)
    [record], _ = problem.scorer.score(problem.cases.table, [(program.ops, program.values)])
    mask = int(record["unreached"])
    return [node for node in range(program.size) if mask >> 64 * node // program.size & 1]


def test_the_scorer_marks_a_lazy_argument_that_no_case_forced():
    problem = sexpr.load("block-stacking")
    loop = "(do-until-true {} (move-to-stack (next-needed)))"
    assert unreached_nodes(problem, loop.format("(eq (next-needed) (next-needed))")) == [4, 5]
    assert unreached_nodes(problem, loop.format("(not (next-needed))")) == []


def test_the_scorer_marks_an_adf_that_was_not_called():
    problem = sexpr.load("sort-th2-adf")
    adf = "(defun adf0 (p q) (swap p q))"
    assert unreached_nodes(problem, f"(progn {adf} (swap 1 *i*))") == [0, 1, 2]
    assert unreached_nodes(problem, f"(progn {adf} (adf0 1 *i*))") == []


@pytest.mark.parametrize("name", ["santa-fe", "sort-th2-adf", "lambdas", "self", "recursive-adfs"])
@pytest.mark.parametrize(
    "strategy",
    [
        "(gp :population 100 :selection (tournament 5) :size 200)",
        "(gp :population 100 :selection lexicase :steady true :size 200)",
        "(auto :simplify false :memory 0 :nearness false)",
    ],
)
def test_every_member_has_its_own_score(name, strategy):
    problem = sexpr.load(VARIED.get(name, name))
    search = Search(problem, strategy, seed=1, stop=False)
    for until in range(500, 3_001, 500):
        search.advance(until)
        held = search.trial.state.population.scores[["error", "hits"]].tolist()
        assert held == [(s.error, s.hits) for s in problem.score_all(search.population)]


def test_most_of_a_bloated_population_is_never_run():
    search = Search(sexpr.load("santa-fe"), "(gp :selection (tournament 7))", seed=1, stop=False)
    search.advance(20_000)
    words = search.trial.state.population.scores["unreached"]
    assert np.unpackbits(words.copy().view(np.uint8)).mean() > 0.5
