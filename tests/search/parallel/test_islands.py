import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import sexpr
from sexpr import search
from sexpr.search.parallel.islands import seed_of_island
from tests.search.problems import problem_named
from tests.search.runs import essence, stop_after

HOSTED = "(host (h (n Int)) Int) (literals 1) (use Int +) (main Int) (error (+ 1 (abs (program))))"


def on_islands(spec="(gp 100)", name="mux11", **settings):
    settings = {"budget": 20_000, "seed": 5, "islands": 3} | settings
    return search.run(problem_named(name), spec, **settings)


@pytest.mark.parametrize("spec", ["auto", "(gp 100)", "sa", "gp+mu-hc"])
def test_the_result_does_not_depend_on_who_runs_the_islands(spec):
    expected = essence(on_islands(spec, workers=1))
    assert essence(on_islands(spec, workers=2)) == expected
    assert essence(on_islands(spec, workers=7)) == expected
    with ThreadPoolExecutor(2) as threads:
        assert essence(on_islands(spec, executor=threads)) == expected


def test_processes_run_islands_and_their_loss_is_an_error():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert essence(on_islands(executor=processes)) == essence(on_islands())
        os.kill(processes.submit(os.getpid).result(), signal.SIGTERM)
        with pytest.raises(sexpr.Error, match="workers were lost"):
            on_islands(executor=processes)


def test_one_island_is_the_plain_search():
    with ThreadPoolExecutor(1) as thread:
        assert essence(on_islands(islands=1, executor=thread)) == essence(on_islands(islands=None))


@pytest.mark.parametrize("budget", [3, 4, 5_999, 6_000, 6_001, 12_002])
def test_the_islands_spend_the_budget_exactly(budget):
    result = on_islands(budget=budget)
    assert (result.processed, result.stopped) == (budget, "budget")
    assert result.history.processed[-1] == budget
    assert result.history.best_error[-1] == result.score.error


def test_until_they_meet_they_are_separate_searches():
    alone = [on_islands(islands=1, budget=2_000, seed=seed_of_island(5, n)) for n in range(3)]
    together = on_islands(budget=6_000)
    assert together.score.error == min(each.score.error for each in alone)
    assert together.mean_size == pytest.approx(sum(each.mean_size for each in alone) / 3)


def test_the_best_migrate():
    """Climbers that never restart all stand on the best program once it has gone round."""
    history = on_islands("(sihc 1000000 :operator permute)", budget=30_000).history
    assert history.mean_error[len(history) // 8] > history.best_error[len(history) // 8]
    assert history.mean_error[-1] == history.best_error[-1]


def test_a_solution_ends_the_run_with_its_epoch():
    result = on_islands("sihc", "mux6", budget=10**6)
    assert result.stopped == "solved"
    assert result.processed < 100_000
    assert result.program.problem.score(result.program).solved
    assert essence(on_islands("sihc", "mux6", budget=10**6, workers=1)) == essence(result)


def test_time_progress_and_ctrl_c_stop_all_islands():
    def interrupt(_):
        raise KeyboardInterrupt

    endless = {"budget": 10**12, "stop": False}
    assert on_islands(**endless, seconds=0.1).stopped == "seconds"
    assert on_islands(**endless, progress=stop_after(1)).stopped == "progress"
    with pytest.raises(search.Interrupted):
        on_islands(**endless, progress=interrupt)


def test_a_hosts_exception_reaches_the_caller():
    problem = sexpr.loads(HOSTED, hosts={"h": lambda n: n // 0})
    with pytest.raises(ZeroDivisionError):
        search.run(problem, "gp", islands=2, workers=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"islands": 0}, "islands must be"),
        ({"workers": 0}, "workers must be"),
        ({"workers": 10**6}, "workers must be"),
        ({"budget": 2}, "too little for 3 islands"),
        ({"executor": ThreadPoolExecutor(), "islands": None}, "number of islands"),
        ({"executor": ThreadPoolExecutor(), "workers": 2}, "not both"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(sexpr.Error, match=message):
        on_islands(**settings)
