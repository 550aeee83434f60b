import numpy as np
import pytest

from sexpr import search
from sexpr.search.engine.history import merge
from tests.search.problems import problem_named


def history_of(spec, budget, name="mux6", seed=1):
    return search.run(problem_named(name), spec, budget=budget, seed=seed, stop=False).history


def test_each_generation_is_as_the_population_was():
    run = search.Search(problem_named("mux6"), "(gp 40)", seed=1, stop=False)
    seen = []
    for generation in range(10):
        run.advance(40 * (generation + 1))
        members = run.population
        seen.append((members.errors, members.hits, members.sizes, members.heights, run.progress()))
    history = run.result().history
    assert history.processed.tolist() == list(range(40, 401, 40))
    for row, (errors, hits, sizes, heights, best) in enumerate(seen):
        assert history.censuses[row] == search.Census(row, hits, sizes, heights)
        assert (history.best_error[row], history.best_size[row]) == (best.error, best.size)
        means = {"error": errors, "hits": hits, "size": sizes, "height": heights}
        for name, values in (means | {"size_per_height": sizes / np.maximum(heights, 1)}).items():
            assert getattr(history, f"mean_{name}")[row] == pytest.approx(values.mean())


def test_a_long_history_is_an_even_sample_of_a_short_one():
    short, long = (history_of("(gp 20 :size 30)", budget) for budget in (20_000, 200_000))
    assert 512 <= len(long) <= 1025
    assert np.ptp(np.diff(long.processed[1:-1])) <= 20
    early = long.processed <= 20_000
    rows = np.searchsorted(short.processed, long.processed[early])
    assert long.mean_size[early].tolist() == short.mean_size[rows].tolist()
    generations = [census.generation for census in long.censuses]
    assert generations == [*range(0, 9_999, 512), 9_999]


def test_annealing_cools_and_climbing_restarts():
    annealed, climbed = history_of("sa", 25_500), history_of("(sihc 50)", 5_000)
    assert annealed.temperature[1] == 1.5 > 0.001 > annealed.temperature[-1] > 0
    assert (annealed.mean_error > annealed.best_error).any()
    worsens = np.diff(climbed.mean_error) > 0
    assert worsens.any()
    assert (np.diff(climbed.climbs)[worsens] > 0).all()
    assert annealed.censuses == ()


def test_a_run_that_ends_within_its_first_generation_has_no_means():
    history = history_of("gp", 7)
    assert (history.processed.tolist(), history.censuses) == ([7], ())
    assert np.isnan(history.mean_error).all()


def test_merging_takes_the_best_of_the_bests_and_the_mean_of_the_means():
    one, other = (history_of("gp", 5_000, seed=seed) for seed in (1, 2))
    both = merge([one, other])
    assert both.processed.tolist() == (2 * one.processed).tolist()
    assert both.best_error.tolist() == np.minimum(one.best_error, other.best_error).tolist()
    assert both.mean_size == pytest.approx((one.mean_size + other.mean_size) / 2)
    assert both.censuses[3].size[:250].tolist() == one.censuses[3].size[::2].tolist()
    assert merge([one]) == one
