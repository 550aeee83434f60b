"""Extensions in folders and in other processes."""

import json
import os
import pickle
import threading
from collections import Counter, defaultdict, deque

import cloudpickle
import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search import extend
from sexpr.search.experiments import compare
from sexpr.search.extensions import memory
from sexpr.search.extensions.functions import explanation
from sexpr.search.report import report_html
from sexpr.search.settings import spec
from tests.search.problems import KINDS, TEXTS
from tests.search.runs import command, contents, essence

GP = "(gp 30 :selection truncation :operator (mix 1 small-graft 1 point 1 hvl))"


def forget():
    spec._NAMED[:] = [kind for kind in spec._NAMED if kind.is_shipped()]


@pytest.mark.parametrize(
    ("strategy", "islands"), [("plus", 1), ("plus", 2), (GP, 1), (f"{GP[:-1]} :steady true)", 1)]
)
def test_a_resumed_run_is_the_uninterrupted_one(define, tmp_path, caplog, strategy, islands):
    problem, budget = sexpr.loads(TEXTS["typed"]), 4500 if islands > 1 else 600
    settings = {"seed": 1, "stop": False, "islands": islands}
    define()
    search.run(problem, strategy, budget=budget // 4 + 7, out=tmp_path, **settings)
    search.resume(tmp_path, budget=budget // 2 + 1)
    define()  # as a new process would
    resumed = search.resume(tmp_path, budget=budget)
    assert essence(resumed) == essence(search.run(problem, strategy, budget=budget, **settings))
    assert not caplog.text


@pytest.mark.parametrize("name", KINDS)
def test_the_manuals_operators_suit_every_kind_of_program(define, name):
    define()
    run = search.Search(problem := sexpr.loads(TEXTS[name]), GP, seed=1, stop=False)
    run.advance(300)
    assert run.population.errors.tolist() == [problem.score(str(p)).error for p in run.population]


def test_a_folder_opens_without_its_code_but_does_not_resume(mux11, define, tmp_path):
    define()
    run, experiment = tmp_path / "run", tmp_path / "experiment"
    result = search.run(mux11, GP, budget=100, out=run)
    records = compare(mux11, ["plus", "sa"], runs=2, budget=50, workers=1, out=experiment).records
    forget()
    saved = search.open_folder(run)
    assert (saved.best, str(saved.result.strategy)) == (result.program, str(result.strategy))
    assert search.open_folder(experiment).results.records == records
    assert "truncation" in report_html(run)
    for folder in (run, experiment):
        before = contents(folder)
        assert not any(b"toolbox" in data or b"__main__" in data for data in before.values())
        with pytest.raises(sexpr.Error, match=r"whose code it does not hold.*--load"):
            search.resume(folder, budget=200)
        assert contents(folder) == before
    with pytest.raises(sexpr.Error, match="unknown"):
        search.run(mux11, saved.result.strategy)


def test_an_edit_is_noticed_and_the_population_kept(mux11, define, tmp_path, caplog):
    define()
    search.run(mux11, "plus", budget=200, seed=1, out=tmp_path)
    define(old="def error(", new="unrelated = 1\n\n\ndef error(")
    search.resume(tmp_path, budget=300)
    assert not caplog.text
    define(old="return member.score.error", new="return member.score.error + 1")
    resumed = search.resume(tmp_path, budget=400)
    assert "the strategy `plus` has changed" in caplog.text
    assert essence(resumed) == essence(search.run(mux11, "plus", budget=400, seed=1))


def test_an_edited_kernel_is_not_given_the_old_state(mux11, define, tmp_path, caplog):
    shrinking = "(sihc :operator shrink)"
    define("fast.py")
    first = search.run(mux11, shrinking, budget=200, seed=1, out=tmp_path)
    search.resume(tmp_path, budget=300)
    assert not caplog.text
    define("fast.py", "return fits and", "return fits and fits and")
    assert search.resume(tmp_path, budget=400).score.error <= first.score.error
    assert "`shrink` has changed" in caplog.text and "from its saved programs" in caplog.text


def test_a_bug_loses_nothing(mux11, define, tmp_path):
    define(old="    chosen =", new="    assert toolbox.processed < 400\n    chosen =")
    with pytest.raises(AssertionError):
        search.run(mux11, "plus", seed=1, out=tmp_path)
    define()
    expected = search.run(mux11, "plus", seed=1, budget=400)
    assert search.open_folder(tmp_path).best == expected.program
    assert search.resume(tmp_path, budget=500).processed == 500


def test_memory_keeps_plain_data_and_its_sharing(mux11):
    program = mux11.parse("(not d0)")
    shared = [search.Scored(program, mux11.score(program)), program.branches[0], {program}]
    kept = {
        "shared": (shared, shared),
        "containers": [deque([1], 3), Counter("aab"), defaultdict(list, a=[2**80]), range(3)],
        "numbers": [np.float32(1.5), np.bool_(True), 1j, b"x", frozenset([None])],
    }
    found, array = memory.load(memory.dump((kept, np.eye(2)), mux11), mux11)
    assert found == kept and np.array_equal(array, np.eye(2))
    assert found["shared"][0] is found["shared"][1]
    assert found["shared"][0][0].score.errors.sum() == 1152


def test_memory_can_name_no_code(mux11, tmp_path):
    with pytest.raises(sexpr.Error, match=r"it names .*getcwd"):
        memory.load(pickle.dumps(os.getcwd), mux11)

    @extend.strategy
    def hoarding(toolbox, scored):
        toolbox.memory["file"] = tmp_path
        return ["d0"]

    with pytest.raises(sexpr.Error, match=r"`hoarding` holds a \w+Path, which cannot be saved"):
        search.run(mux11, hoarding, budget=5, out=tmp_path)
    assert str(search.open_folder(tmp_path).best) == "d0"


def test_new_processes_give_the_same_results(mux11, define, monkeypatch):
    """`plus` names `point` only in a SPEC, and no process could import either."""
    monkeypatch.setattr("sexpr.search.experiments.jobs.can_fork", bool)
    define(
        old="    chosen =",
        new="    toolbox.counters['seed'] = __import__('os').getpid()\n    chosen =",
    )
    here, there = (compare(mux11, "plus", runs=2, budget=100, workers=n) for n in (1, 2))
    assert [run.program for run in here.records] == [run.program for run in there.records]
    assert os.getpid() not in [run.counters["seed"] for run in there.records]
    assert f"{here.records[0].seed}," in here.files()["runs.csv"]  # a counter hides no column

    here, there = (
        search.run(mux11, "plus", budget=4500, seed=1, islands=2, workers=n) for n in (1, 2)
    )
    assert here.counters["seed"] == os.getpid() != there.counters["seed"]
    assert essence(here) | {"counters": None} == essence(there) | {"counters": None}


def test_a_function_that_cannot_be_sent_is_explained(mux11):
    lock = threading.Lock()

    @extend.strategy
    def locking(toolbox, scored):
        with lock:
            return [toolbox.random()]

    with pytest.raises(sexpr.Error, match=r"cannot be sent to a worker \(.*lock.*one worker"):
        search.run(mux11, locking, budget=10, islands=2, workers=2)


def test_a_native_extension_can_be_sent_without_its_file(mux11, define):
    strategy = search.HillClimbing(operator=define("fast.py")["Shrink"]())
    expected = search.run(mux11, strategy, budget=100, seed=1).program
    sent = pickle.loads(cloudpickle.dumps(strategy))
    assert search.run(mux11, sent, budget=100, seed=1).program == expected


BUGGY = """
from sexpr.search import extend

@extend.mutation
def buggy(toolbox, parent):
    return parent.walk()[0]
"""


def test_the_command_shows_the_users_line_even_from_a_worker(tmp_path):
    (tmp_path / "bug.py").write_text(BUGGY)
    arguments = ("--load", tmp_path / "bug.py", "--strategy", "(sihc :operator buggy)")
    with command("compare", "mux6", *arguments, "--workers", 2) as process:
        _, complaints = process.communicate(timeout=120)
    assert process.returncode == 2
    assert "error: the operator `buggy` failed:" in complaints
    assert complaints.count("File ") == 1 and 'bug.py", line 6' in complaints
    assert "TypeError" in complaints and "The best program so far was" in complaints


def test_the_manifest_lists_the_extensions_that_a_problem_names(define, tmp_path):
    define()
    problem = sexpr.loads('(include "mux6.sexp") (strategy (lang :operator small-graft))')
    compare(problem, "lang", runs=1, budget=10, out=tmp_path)
    listed = json.loads((tmp_path / "manifest.json").read_text())["extensions"]
    assert [(each["kind"], each["name"]) for each in listed] == [("operator", "small-graft")]


def test_a_function_that_was_sent_to_a_new_process_is_still_blamed_by_its_file(mux11):
    def sent(toolbox, scored):
        return 1 / len(scored)

    received = extend.strategy(pickle.loads(cloudpickle.dumps(sent)))
    with pytest.raises(ZeroDivisionError) as caught:
        search.run(mux11, received)
    assert f'{__file__}", line' in explanation(caught.value)
    assert "return 1 / len(scored)" in explanation(caught.value)
