import json
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import Record, comparison_jobs, run_job, run_jobs

ENDLESS = "(input x Int) (use Int +) (cases (rows (1))) (main Int) (error (program) 1)"


@pytest.fixture(scope="module")
def jobs():
    return comparison_jobs(["mux6", "quartic"], ["gp", "sihc"], runs=3, budget=2_000)


@pytest.fixture(scope="module")
def records(jobs):
    return run_jobs(jobs, workers=1)


def test_records_do_not_depend_on_who_runs_them(jobs, records):
    assert run_jobs(jobs, workers=3) == records
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert run_jobs(jobs, executor=processes) == records


def test_many_runs_go_to_new_processes_where_there_is_no_fork(jobs, records, monkeypatch):
    monkeypatch.setattr("sexpr.search.experiments.jobs.can_fork", bool)
    monkeypatch.setattr("sexpr.search.experiments.jobs._WORTH_SPAWNING", len(jobs))
    children = []
    found = run_jobs(
        jobs, workers=2, progress=lambda _: children.append(len(multiprocessing.active_children()))
    )
    assert found == records
    assert min(children) == len(multiprocessing.active_children()) + 2


def test_a_records_seed_repeats_its_run(records):
    record = records[-1]
    problem = sexpr.load(record.problem)
    result = search.run(problem, record.strategy, budget=record.budget, seed=record.seed)
    assert (str(result.program), result.processed) == (record.program, record.processed)
    assert record.holdout_error == problem.score(record.program, problem.holdout).error


def test_a_record_survives_strict_json(records):
    texts = [json.dumps(asdict(record), allow_nan=False) for record in records]
    assert [Record(**json.loads(text)) for text in texts] == records


def test_a_pickled_job_needs_no_files(tmp_path):
    (tmp_path / "cases.csv").write_text("x,y\n1,2\n2,4\n")
    path = tmp_path / "double.sexp"
    path.write_text('(input x Int) (output y Int) (use Int +) (cases (csv "cases.csv"))')
    (job,) = comparison_jobs(path, "sihc", runs=1)
    sent = pickle.dumps(job)
    for file in tmp_path.iterdir():
        file.unlink()
    assert run_job(pickle.loads(sent)).solved


def test_more_runs_extend_an_experiment_and_another_seed_shares_none():
    def seeds(runs, seed):
        return [job.seed for job in comparison_jobs("mux6", "gp", runs=runs, seed=seed)]

    assert seeds(50, 1)[:10] == seeds(10, 1)
    assert len({*seeds(50, 1), *seeds(50, 2)}) == 100


def test_progress_sees_every_record(jobs, records):
    seen = []
    run_jobs(jobs, progress=seen.append)
    assert sorted(seen, key=records.index) == records


def test_an_interruption_ends_the_runs_under_way():
    def interrupt(_):
        raise KeyboardInterrupt

    endless = comparison_jobs(sexpr.loads(ENDLESS), "sihc", runs=5, budget=10**15)
    short = replace(endless[0], cell=endless[0].cell._replace(budget=10))
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        run_jobs([short, *endless], workers=2, progress=interrupt)
    assert threading.active_count() <= threads


def test_a_hosts_function_is_called_from_one_thread_by_default():
    callers = set()

    def fitness(_):
        callers.add(threading.get_ident())
        return 1.0

    problem = sexpr.load("mux6").with_fitness(fitness)
    run_jobs(comparison_jobs(problem, "sihc", runs=8, budget=200))
    assert len(callers) == 1


def test_workers_and_an_executor_exclude_each_other(jobs):
    with ThreadPoolExecutor() as threads, pytest.raises(sexpr.Error, match="not both"):
        run_jobs(jobs, workers=2, executor=threads)
