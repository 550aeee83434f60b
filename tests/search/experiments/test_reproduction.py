from collections import Counter

import pytest

import sexpr
from sexpr.search.experiments import Reproduction, reproduce, reproduction_jobs
from sexpr.search.experiments.measures import MEASURES
from sexpr.search.experiments.published import published_tables


def figures(table, records, strategy="gp"):
    reproduction = Reproduction(table, records)
    return {(f.statistic, f.measure): f for f in reproduction.figures if f.strategy == strategy}


def test_every_table_of_results_is_declared():
    tables = published_tables()
    assert [table.number for table in tables] == [*range(1, 8), *range(9, 13), *range(14, 39)]
    assert {column.measure for table in tables for column in table.columns} <= set(MEASURES)


def test_tables_are_chosen_by_number_and_range():
    assert [table.number for table in published_tables(["7-10", 1, "9"])] == [1, 7, 9, 10]


@pytest.mark.parametrize("wanted", [8, 13, "39", "x", "5-2", "-1", ""])
def test_a_table_without_results_is_refused(wanted):
    with pytest.raises(sexpr.Error, match="the tables are 1-7"):
        published_tables(wanted)


def test_every_cell_can_run_and_is_listed_once():
    jobs = reproduction_jobs(runs=1)
    assert len({(job.problem.name, job.strategy, job.cell.budget) for job in jobs}) == len(jobs)
    assert Counter(job.cell[:2] for job in jobs)["mux6", "gp"] == 1


def test_every_published_figure_gets_a_measurement():
    reproduction = reproduce([2, 10, 15, 18, 27], runs=4)
    assert [f for f in reproduction.figures if f.measured is None] == []
    assert "80.9 " in reproduction.to_markdown()


@pytest.mark.parametrize(("successes", "differs"), [(24, False), (18, False), (5, True)])
def test_a_success_rate_is_marked_only_beyond_chance(record, successes, differs):
    runs = [record(solved=k < successes) for k in range(30)]
    success = figures(14, runs)["mean", "success"]
    assert (success.published, success.differs) == (79.5, differs)
    assert success.measured == pytest.approx(100 * successes / 30)
    assert ("79.5 ≠" in str(Reproduction(14, runs))) == differs


def test_a_mean_of_successful_runs_is_tested_on_those_alone(record):
    # 42.8 (32.0) is 2.6 standard errors from 60 with the 24 published successes, and 2.9 with 30.
    runs = [record(solved=True, size=size) for size in (59, 61) * 12]
    assert figures(1, runs)["mean", "size_solved"].p == pytest.approx(0.0151, abs=5e-4)


def test_rounding_in_print_is_no_difference(record):
    runs = [record(solved=True, height=7)] * 9_390 + [record(solved=True, height=6)] * 610
    assert figures(1, runs)["mean", "height_solved"].p == 1  # 6.939 was printed as 6.9


def test_a_figure_is_not_tested_when_neither_side_shows_its_spread(record):
    runs = [record(strategy="sa", solved=True, processed=100)] * 30
    assert figures(14, runs, "sa")["mean", "used"].p is None


def test_extremes_and_the_best_run(record):
    strategy = "(sihc :max-mutations 50)"
    runs = [
        record(
            problem="mux11", strategy=strategy, error=error, counters={"best_climb_steps": steps}
        )
        for error, steps in [(26.0, 9), (13.0, 4), (None, 7)]
    ]
    measured = figures(18, runs, strategy)
    assert measured["best", "best_climb_steps"].measured == 4
    assert measured["max", "fitness"].measured == pytest.approx(80)
    assert measured["max", "fitness"].p is None
