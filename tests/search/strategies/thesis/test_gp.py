from itertools import pairwise

import numpy as np
import pytest

import sexpr
from sexpr import search
from tests.search.problems import problem_named


def generations(spec, every, count, problem="mux11"):
    """The search, when it has processed each multiple of `every`."""
    run = search.Search(problem_named(problem), spec, seed=1, stop=False)
    for generation in range(1, count + 1):
        run.advance(generation * every)
        yield run


def test_the_thesis_budget_is_fifty_generations_after_the_first():
    result = search.run(problem_named("mux11"), "gp", seed=1)
    assert (result.processed, result.counters["generations"]) == (25_500, 50)


def test_a_tenth_of_each_generation_is_copied():
    first, second = (list(r.population) for r in generations("(gp 200 :operator create)", 200, 2))
    assert sum(program in first for program in second) == 20


def test_crossover_swaps_subtrees_between_two_children():
    *_, run = generations("(gp 100 :copies 0 :init (full 3))", 100, 2, "counting")
    pairs = run.population.sizes.reshape(-1, 2)
    assert set(pairs.sum(axis=1)) == {2 * 15} and len(set(pairs[:, 0])) > 3


def test_elites_are_the_best_of_the_last_generation():
    spec = "(gp 50 :operator create :copies 0 :elites 3)"
    errors = [run.population.errors for run in generations(spec, 50, 6)]
    for old, new in pairwise(errors):
        assert new[:3].tolist() == sorted(old)[:3]


def test_a_brood_is_counted_whole_and_its_best_two_survive():
    run = search.Search(
        problem_named("mux11"), "(gp 5 :copies 0 :brood 4 :operator create)", seed=1
    )
    run.advance(5 + 19)
    assert run.result().counters["generations"] == 0
    scored = run.trial.batch.scores["error"].copy()
    run.advance(5 + 20)
    survivors = run.population.errors
    assert (len(survivors), run.result().counters["generations"]) == (5, 1)
    assert sorted(survivors[:2]) == sorted(scored[:8])[:2]
    assert sorted(survivors[2:4]) == sorted(scored[8:16])[:2]
    assert survivors[4] <= scored[16:19].min()


def test_a_steady_state_replaces_poor_members_two_at_a_time():
    errors = [run.population.errors for run in generations("(gp 20 :steady true)", 2, 300)][9:]
    for old, new in pairwise(errors):
        assert np.count_nonzero(old != new) <= 2
        assert (np.sort(new)[:6] <= np.sort(old)[:6]).all()
    assert errors[-1].mean() < errors[0].mean()


def test_the_population_counters_describe_the_last_generation():
    *_, run = generations("(gp 30)", 30, 4)
    members, counters = list(run.population), run.result().counters
    assert counters["population_error"] == pytest.approx(
        np.mean([run.problem.score(member).error for member in members])
    )
    assert counters["population_size_per_height"] == pytest.approx(
        np.mean([member.size / max(member.height, 1) for member in members])
    )


@pytest.mark.parametrize(
    ("settings", "budget", "generations", "climbed"),
    [
        ("", 25_465, 15, 17_500),
        (":every 5", 25_975, 26, 12_500),
        (":every 3 :evaluations 100", 26_435, 39, 6_500),
    ],
)
def test_hybrids_count_as_the_paper_does(settings, budget, generations, climbed):
    for short, expected in [(1, generations - 1), (0, generations)]:
        spec = f"(gp+mu-hc {settings})"
        result = search.run(problem_named("mux6"), spec, budget=budget - short, seed=1, stop=False)
        assert result.counters["generations"] == expected
        assert result.counters["evaluations"] == climbed


def test_the_fittest_climb_and_enter_the_next_generation():
    spec = "(gp+mu-hc 50 :fittest 3 :evaluations 40 :every 1)"
    run = search.Search(problem_named("mux11"), spec, seed=1)
    run.advance(50)
    fittest, summits = sorted(run.population.errors)[:3], []
    for start in fittest:
        assert run.trial.state.walk.population.scores["error"] == start
        run.advance(run.processed + 40)
        summits = run.trial.state.climbed.scores["error"].tolist()
    run.advance(run.processed + 47)
    assert run.population.errors[:3].tolist() == summits
    assert sum(summits) < sum(fittest)


@pytest.mark.parametrize("mates", ["best", "population", "random"])
def test_a_crossover_hybrid_finds_mates_where_it_is_told(mates):
    run = search.Search(problem_named("mux11"), f"(gp+xohc 50 :every 1 :mates {mates})", seed=1)
    run.advance(50)
    members, errors, seen = list(run.population), run.population.errors, set()
    for _ in range(30):
        run.advance(run.processed + 10)
        seen.add(run.problem.program(*run.trial.state.walk.mate.nodes(0)))
    best = {members[index] for index in np.flatnonzero(errors == errors.min())}
    assert (seen <= best, seen <= set(members)) == (mates == "best", mates != "random")


@pytest.mark.parametrize(
    "spec",
    ["(gp 5 :elites 5)", "(gp :elites 1 :steady true)", "(gp+mu-hc 4)", "(sa :temperature 1e-9)"],
)
def test_impossible_settings_are_refused_before_the_search(spec):
    with pytest.raises(sexpr.Error):
        search.Search(problem_named("mux6"), spec)
