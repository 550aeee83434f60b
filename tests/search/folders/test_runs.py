import shutil

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.folders import state
from sexpr.search.runs import saving as runs
from tests.search.problems import problem_named
from tests.search.runs import contents, essence, rewrite, stop_after

HOSTED = "(host (h (n Int)) Int) (literals 1) (use Int +) (main Int) (error (+ 1 (abs (program))))"
CURVE = "(input x Float) (output y Float) (use Float + * /) (ephemeral c Float (normal 0.0 1.0))"


def run(problem="mux11", spec="(gp 100)", **settings):
    problem = problem_named(problem) if isinstance(problem, str) else problem
    return search.run(problem, spec, **{"budget": 9_000, "seed": 1, "stop": False} | settings)


@pytest.fixture
def begun(tmp_path):
    """A folder whose run was stopped at once."""
    assert run(out=tmp_path / "run", progress=stop_after(1)).stopped == "progress"
    return tmp_path / "run"


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("spec", [*search.STRATEGIES, "(gp 100 :modules adaptive)"])
def test_a_run_stopped_again_and_again_ends_as_if_it_never_were(tmp_path, spec, islands):
    result = run("typed", spec, islands=islands, out=tmp_path, progress=stop_after(1))
    for _ in range(2):
        assert essence(search.open_folder(tmp_path).result) == essence(result)
        result = search.resume(tmp_path, progress=stop_after(1))
    assert essence(search.resume(tmp_path)) == essence(run("typed", spec, islands=islands))
    assert search.open_folder(tmp_path).is_finished


def test_saving_after_every_slice_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(runs.SaveTimer, "is_due", True)
    rows = np.linspace(0, 1, 5_000)
    problem = sexpr.loads(CURVE).with_cases({"x": rows, "y": np.exp(rows)})
    assert essence(run(problem, "auto", out=tmp_path)) == essence(run(problem, "auto"))


@pytest.mark.parametrize("islands", [1, 2])
def test_a_larger_budget_continues_the_same_search(tmp_path, islands):
    run(budget=4_321, islands=islands, out=tmp_path)
    assert essence(search.resume(tmp_path, budget=9_000)) == essence(run(islands=islands))
    assert search.open_folder(tmp_path).result.budget == 9_000
    with pytest.raises(sexpr.Error, match="9,000 candidates are spent"):
        search.resume(tmp_path, budget=100)


def test_a_time_limit_is_a_total(tmp_path):
    first = run(budget=None, seconds=0.05, out=tmp_path)
    assert search.resume(tmp_path).processed == first.processed
    later = search.resume(tmp_path, seconds=first.seconds + 0.05)
    assert later.stopped == "seconds"
    assert essence(later) | {"budget": later.processed, "stopped": "budget"} == essence(
        run(budget=later.processed)
    )


def test_a_finished_run_is_left_as_it_is(tmp_path):
    result = run("mux6", "sihc", budget=10**6, stop=True, out=tmp_path)
    before = contents(tmp_path)
    assert essence(search.resume(tmp_path)) == essence(result)
    assert search.resume(tmp_path, budget=10**7).stopped == "solved"
    assert contents(tmp_path) == before


def test_the_folder_holds_the_problem_with_its_includes_and_data(tmp_path):
    (source := tmp_path / "source" / "deep").mkdir(parents=True)
    (source / "../ops é.sexp").write_text("(use Float + *)")
    (source / "data.csv").write_text("x,y\n1,3\n2,9\n3,28\n")
    (source / "p.sexp").write_text(
        '(include "../ops é.sexp") (input x Float) (output y Float) (cases (csv "data.csv"))',
        "utf-8",
    )
    problem = sexpr.load(source / "p.sexp", root=source.parent)
    run(problem, out=tmp_path / "out", start=["(* x x)"], progress=stop_after(1))
    shutil.rmtree(source.parent)
    (tmp_path / "out").rename(tmp_path / "moved")
    assert essence(search.resume(tmp_path / "moved")) == essence(run(problem, start=["(* x x)"]))
    assert [path.name for path in tmp_path.iterdir()] == ["moved"]


def test_cases_from_python_are_kept_exactly(tmp_path):
    rows = {"x": [0.1, 1e-310, np.inf], "y": [1 / 3, -0.0, 2.0]}
    run(sexpr.loads(CURVE).with_cases(rows, holdout={"x": [1.0], "y": [2.0]}), out=tmp_path)
    problem = search.open_folder(tmp_path).problem
    assert problem.cases.column("y").tobytes() == np.array(rows["y"]).tobytes()
    assert (problem.cases.column("x").tolist(), len(problem.holdout)) == (rows["x"], 1)


@pytest.mark.parametrize("binding", [{"hosts": {"h": abs}}, {"fitness": lambda p: p.size % 7 + 1}])
def test_python_functions_are_needed_to_resume_but_not_to_read(tmp_path, binding):
    problem = sexpr.loads(HOSTED, hosts=binding.get("hosts"))
    problem = problem.with_fitness(binding["fitness"]) if "fitness" in binding else problem
    stopped = run(problem, budget=300, out=tmp_path, progress=stop_after(1))
    assert essence(search.open_folder(tmp_path).result) == essence(stopped)
    with pytest.raises(sexpr.Error, match="calls Python"):
        search.resume(tmp_path)
    assert essence(search.resume(tmp_path, **binding)) == essence(run(problem, budget=300))


def test_state_that_another_user_sealed_is_not_loaded_unless_trusted(begun, monkeypatch, caplog):
    monkeypatch.setattr(state, "_key", lambda: b"another user's")
    trusted = shutil.copytree(begun, begun.with_name("trusted"))
    assert essence(search.resume(trusted, trust=True)) == essence(run())
    assert not caplog.text
    monkeypatch.setattr(search.Search, "restore", lambda *_: pytest.fail("it was loaded"))
    assert essence(search.resume(begun)) == essence(run())
    assert "being repeated" in caplog.text


def test_a_repeated_search_keeps_its_first_schedule_and_saves_nothing_earlier(tmp_path):
    run(spec="sa", budget=3_000, out=(kept := tmp_path / "kept"))
    search.resume(kept, budget=6_000)
    (lost := shutil.copytree(kept, tmp_path / "lost")).joinpath("state.bin").unlink()
    before = contents(lost)
    search.resume(lost, budget=9_000, progress=stop_after(1))
    assert contents(lost) == before
    assert essence(search.resume(lost, budget=9_000)) == essence(search.resume(kept, budget=9_000))


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("spec", ["auto", "(gp 100)", "sa", "random"])
def test_other_code_goes_on_from_the_saved_programs(tmp_path, caplog, spec, islands):
    earlier = run(spec=spec, budget=7_001, islands=islands, out=tmp_path)
    rewrite(tmp_path / "manifest.json", lambda m: m["versions"].update(engine="older"))
    (tmp_path / "state.bin").write_bytes(b"of another layout")
    later = search.resume(tmp_path, budget=7_002)
    assert "not the identical run" in caplog.text
    assert later.processed == 7_002 and later.score.error <= earlier.score.error
    assert later.history.processed[0] == earlier.history.processed[0]
    caplog.clear()
    last = search.resume(tmp_path, budget=9_000)
    assert not caplog.text
    assert last.processed == 9_000 and last.score.error <= later.score.error
    assert last.history.processed[0] == earlier.history.processed[0]
    assert (np.diff(last.history.processed) > 0).all()


def test_the_state_of_another_run_is_refused(begun, tmp_path):
    run(seed=2, out=tmp_path / "other")
    shutil.copy(tmp_path / "other" / "state.bin", begun)
    with pytest.raises(sexpr.Error, match=r"state\.bin is damaged"):
        search.resume(begun, trust=True)


def test_a_strategy_that_no_spec_spells_is_refused(tmp_path):
    class Mine(search.GP):
        pass

    with pytest.raises(sexpr.Error, match="no SPEC"):
        run(spec=Mine(), out=tmp_path / "out")
    assert not any(tmp_path.iterdir())
