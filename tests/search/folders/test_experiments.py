import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import compare, reproduce
from tests.search.problems import problem_named
from tests.search.runs import rewrite


def comparison(**settings):
    problems = [problem_named("mux6"), problem_named("typed")]
    return compare(problems, ["sa", "(gp 50)"], **{"runs": 3, "budget": 500} | settings)


def interrupt_after(runs):
    seen = []

    def progress(record):
        seen.append(record)
        if len(seen) == runs:
            raise KeyboardInterrupt

    return progress


def test_an_interrupted_comparison_makes_only_the_runs_that_are_left(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        comparison(out=tmp_path, progress=interrupt_after(5))
    saved, later = search.open_folder(tmp_path), []
    assert (len(saved.results.records), saved.is_finished) == (5, False)
    resumed, expected = search.resume(tmp_path, progress=later.append), comparison()
    assert (resumed.records, len(later)) == (expected.records, 7)
    assert (tmp_path / "summary.md").read_text("utf-8") == expected.to_markdown()
    with pytest.raises(sexpr.Error, match="several problems"):
        saved.best  # noqa: B018


def test_an_interrupted_reproduction_resumes(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        reproduce(14, runs=2, out=tmp_path, progress=interrupt_after(1))
    assert search.resume(tmp_path).to_json() == reproduce(14, runs=2).to_json()
    with pytest.raises(sexpr.Error, match="budgets of the thesis"):
        search.resume(tmp_path, budget=10**6)


def test_a_new_budget_keeps_the_records_of_the_old(tmp_path):
    first = comparison(out=tmp_path)
    assert search.resume(tmp_path, budget=800).records == comparison(budget=800).records
    assert search.open_folder(tmp_path).results.rows[0].budget == 800
    assert search.resume(tmp_path, budget=500, progress=pytest.fail).records == first.records


def test_other_code_keeps_the_finished_runs_and_says_that_it_made_the_rest(tmp_path, caplog):
    with pytest.raises(KeyboardInterrupt):
        comparison(out=tmp_path, progress=interrupt_after(1))
    rewrite(tmp_path / "manifest.json", lambda m: m["versions"].update(engine="older"))
    assert search.resume(tmp_path).records == comparison().records
    assert "begun by other code" in caplog.text


def test_problems_with_different_python_functions_cannot_share_a_folder(tmp_path):
    def hosted(function):
        text = "(input x Int) (output y Int x) (host (f (a Int)) Int) (cases (rows (1) (-2)))"
        return sexpr.loads(text, hosts={"f": function})

    def scored(function):
        return problem_named("mux6").with_fitness(function)

    def by_size(program):
        return [program.size]

    for problems in (
        [hosted(abs), hosted(lambda a: -a)],
        [scored(by_size), scored(lambda program: [program.height])],
    ):
        with pytest.raises(sexpr.Error, match="give each problem a folder of its own"):
            compare(problems, "sa", runs=1, budget=20, out=tmp_path / "refused")
    assert not (tmp_path / "refused").exists()

    alike = [scored(by_size), scored(by_size)]
    with pytest.raises(KeyboardInterrupt):
        compare(alike, "sa", runs=2, budget=20, out=tmp_path, progress=interrupt_after(1))
    resumed = search.resume(tmp_path, fitness=by_size)
    assert resumed.records == compare(alike, "sa", runs=2, budget=20).records
