import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import compare
from tests.search.problems import problem_named


def strings(run):
    state = run.trial.state
    return state.parents.ops.reshape(-1, state.encoding.length)[: state.size].copy()


def two_generations(spec, start=()):
    run = search.Search(problem_named("mux6"), spec, seed=1, stop=False)
    run.insert(start)
    run.advance(run.strategy.population)
    first = strings(run)
    run.advance(2 * run.strategy.population)
    return first, strings(run), run


def test_a_program_lies_in_a_full_tree_and_the_rest_are_introns():
    text = "(if (not a0) d1 (and d2 d3))"
    first, _, run = two_generations("(ep-i :population 2 :height 2)", [text] * 2)
    names = np.array([symbol.name for symbol in run.problem.vocabulary.symbols])[first]
    assert names.shape == (2, 1 + 3 + 9)
    assert (
        names[:, [0, 1, 2, 5, 9, 10, 11]].tolist()
        == [text.replace("(", "").replace(")", "").split()] * 2
    )
    assert (first[0] != first[1]).any()


def test_strings_express_the_programs_that_they_were_made_from():
    run = search.Search(problem_named("typed"), "(ep-i uniform 2 :copies 0 :mutation 0)", seed=1)
    breeder = search.Breeder(run.problem, seed=1)
    for program in (breeder.random() for _ in range(20)):
        run.insert([program] * 2)
        run.advance(run.processed + 4)
        assert list(run.population) == [program] * 2


@pytest.mark.parametrize(
    ("crossover", "switches"), [("one-point", (0, 1)), ("uniform", (200, 700))]
)
def test_children_share_out_their_parents_genes_in_place(crossover, switches):
    first, second, _ = two_generations(f"(ep-i {crossover} 20 :copies 0 :mutation 0)")
    counts = []
    for a, b in second.reshape(10, 2, -1):
        held = [k for k, string in enumerate(first) if ((string == a) | (string == b)).all()]
        parent, mate = first[held[0]], first[held[-1]]
        assert (a + b == parent + mate).all()
        if len(held) == 2:
            counts.append(np.count_nonzero(np.diff((a == parent)[parent != mate])))
    assert switches[0] <= min(counts) and 0 < max(counts) <= switches[1]


def test_mutation_redraws_genes_at_its_rate():
    first, second, _ = two_generations("(ep-i uniform 2 :copies 0 :mutation 0.25)")
    new = (second != first[0]) & (second != first[1])
    assert 0.15 < new.mean() < 0.22  # a redrawn gene is often what a parent had


def test_the_default_height_keeps_strings_short_and_long_ones_are_refused():
    heights = [search.LinearGP().limits(problem_named(name))[0] for name in ("mux6", "even5")]
    assert heights == [6, 9]
    with pytest.raises(sexpr.Error, match="too long for a :population of 500"):
        search.run(problem_named("mux6"), "(ep-i :height 60000)")


def test_compare_sets_it_beside_gp():
    rows = compare([problem_named("mux6")], ["gp", "ep-i"], runs=30).to_json()
    assert [row["strategy"] for row in rows] == ["gp", "ep-i"] and rows[1]["successes"] >= 4
