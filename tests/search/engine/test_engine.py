import re
from pathlib import Path

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.errors import Cause
from sexpr.search.engine import memo, slices
from sexpr.search.trees import pool
from tests.platforms import ctrl_c_after
from tests.search.problems import KINDS, problem_named

ROOT = Path(__file__).parents[3]
SPECS = [
    "(gp 41 :elites 2 :operator (mix 3 gp-xo 1 hvl))",
    "(gp 40 (tournament 3) :brood 3)",
    "(gp 40 :steady true :brood 2)",
    "(gp 41 :brood 2 :operator (mix 3 gp-xo 1 hvl 1 permute) :modules (compression 0.5 0.3 2))",
    "(gp 40 :elites 1 :modules adaptive)",
    "(ep-i one-point 41)",
    "(ep-i uniform 40 (tournament 3))",
    "(sihc 30)",
    "sa",
    "xo-sihc",
    "lang",
    "(xosa one)",
    "(xosa each)",
    "(xosa average)",
    "(gp+mu-hc 40 :evaluations 20)",
    "(gp+xohc 40 :evaluations 20)",
    "random",
    "(gp 40 lexicase)",
    "auto",
]
SAMPLED = ["(gp 40 epsilon-lexicase :sample 5)", "(auto :sample 5)"]
ENDLESS = """(use Int +) (literals 1) (main Int) (limits :steps 1000000000) (state s Int 0)
    (error (when (> (program) 2) (for (k 0 900000000) (set! s (+ (* s s) k)))) (+ 1 (mod s 2)))
    (input n Int) (cases (sample 1000 :seed 1 (n 1)))"""


def begun(kind, spec, **options):
    return search.Search(
        problem_named(kind), spec, budget=1500, stop=False, **{"seed": 1} | options
    )


def outcome(run):
    result = run.result()
    members = [str(member) for member in run.population][:5]
    return result.program, result.mean_size, result.faults, result.counters, members


def finished(run):
    run.advance()
    return outcome(run)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spec", SPECS)
def test_every_member_is_valid_and_has_its_own_score(kind, spec):
    run, problem = begun(kind, spec), problem_named(kind)
    run.advance()
    members = list(run.population)[:45]
    assert run.processed == 1500
    assert [problem.score(member).error for member in members] == run.population.errors[
        :45
    ].tolist()
    assert [member.height for member in members] == run.population.heights[:45].tolist()
    assert max(member.height for member in members) <= problem.limits.height
    assert max(b.size for member in members for b in member.branches) <= problem.limits.size
    result = run.result()
    _, least = (result.front + result.larger)[-1]
    assert least.error == problem.score(run.best).error <= run.population.errors.min()


@pytest.mark.parametrize("spec", [*SPECS, *SAMPLED])
def test_slices_saved_states_and_tight_pools_change_nothing(spec, monkeypatch):
    expected = finished(begun("typed", spec))
    assert finished(begun("typed", spec, seed=2)) != expected
    for name in ("_USUAL_SIZE", "_USUAL_CAPACITY", "_STRETCH"):
        monkeypatch.setattr(pool, name, 0)
    run = begun("typed", spec)
    for until in [1, 40, 41, 97, 500, 501, 1234]:
        run.advance(until)
        assert run.processed == until
        saved = {name: array.copy() for name, array in run.arrays().items()}
        run = begun("typed", spec, seed=99)
        run.restore(saved)
    assert finished(run) == expected


@pytest.mark.parametrize("spec", ["(gp 40)", "sa", *SAMPLED])
def test_a_scorer_that_gives_up_changes_nothing(spec, monkeypatch):
    expected, statuses = finished(begun("dynamic", spec)), []
    monkeypatch.setattr(slices, "_MOST_WORK", 40)
    advance = slices.advance
    monkeypatch.setattr(slices, "advance", lambda *a: statuses.append(advance(*a)) or statuses[-1])
    assert finished(begun("dynamic", spec)) == expected
    assert slices.Status.CANCELLED in statuses


@pytest.mark.parametrize("spec", ["(gp 40)", "(sihc 30)", "sa", "(xosa each)"])
def test_remembered_scores_change_nothing(spec, monkeypatch):
    outcomes = []
    for slots in (0, 4, 1024):
        monkeypatch.setattr(memo, "_SLOTS", slots)
        outcomes.append(finished(begun("fibonacci", spec)))
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_a_huge_generation_can_be_stopped_while_it_is_made_and_has_a_limit(monkeypatch):
    monkeypatch.setattr(slices, "SLICE", 0)
    monkeypatch.setattr(pool, "MOST_NODES", 5_000_000)
    run = search.Search(problem_named("counting"), "(gp 10000 :init (full 10))")
    run.advance(pause=lambda: True)
    assert 0 < run.trial.batch.count < 2_000
    with pytest.raises(sexpr.Error, match="over 5,000,000 nodes"):
        run.advance()


@pytest.mark.parametrize("islands", [1, 2])
def test_a_population_that_outgrows_its_limit_keeps_its_best(monkeypatch, islands):
    monkeypatch.setattr(pool, "MOST_NODES", 20_000)
    problem, spec = sexpr.load("mux11"), "(gp 500 :init (full 2) :selection (tournament 7))"
    with pytest.raises(search.Overcrowded) as raised:
        search.run(problem, spec, budget=10**6, seed=1, stop=False, islands=islands)
    result = raised.value.result
    assert result.processed > 500
    assert problem.score(result.program).error == result.score.error


def test_a_budget_can_be_raised():
    run = search.Search(problem_named("typed"), "(gp 40)", budget=77, seed=1, stop=False)
    run.advance()
    run.budget = 1500
    assert finished(run) == finished(begun("typed", "(gp 40)"))


def test_the_state_of_another_search_is_refused():
    with pytest.raises(sexpr.Error, match="does not fit"):
        begun("typed", "(gp 40)").restore(begun("typed", "(gp 50)").arrays())


@pytest.mark.parametrize("spec", ["(gp :selection tournament)", "xo-sihc"])
def test_a_search_stops_at_the_very_candidate_that_solves(spec):
    problem = problem_named("mux6")
    result = search.run(problem, spec, seed=1, budget=200_000)
    assert (result.stopped, result.score.solved) == ("solved", True)
    short = search.run(problem, spec, seed=1, budget=result.processed - 1)
    assert (short.stopped, short.score.solved) == ("budget", False)
    longer = search.run(problem, spec, seed=1, budget=result.processed + 999, stop=False)
    assert (longer.processed, longer.score.solved) == (result.processed + 999, True)


def test_a_chosen_seed_repeats_the_run():
    first = search.run(problem_named("typed"), "sa", budget=500)
    again = search.run(problem_named("typed"), first.strategy, budget=500, seed=first.seed)
    assert (first.program, first.mean_size) == (again.program, again.mean_size)


@pytest.mark.parametrize("spec", SPECS)
def test_given_programs_are_tried_first_or_soon(spec):
    problem = problem_named("mux6")
    perfect = problem.parse("(if a0 (if a1 d3 d1) (if a1 d2 d0))")
    assert search.run(problem, spec, start=[problem.parse("d0"), perfect]).solved_at == 2
    run = search.Search(problem, spec, seed=1)
    run.advance(50)
    run.insert([perfect])
    run.advance(600)
    assert run.best == perfect


def test_a_given_program_must_be_within_the_limits():
    problem = problem_named("mux6")
    with pytest.raises(sexpr.Error, match="over the search's limits"):
        search.run(problem, "(gp :height 1)", start=[problem.parse("(not (not d0))")])


def test_faults_are_counted_by_cause_and_rank_last():
    problem = sexpr.loads("""(literals 0 5) (main Int) (error (ref [1 2] (program)))""")
    result = search.run(problem, "random", budget=1000, seed=1)
    assert result.faults == {Cause.INDEX: pytest.approx(500, abs=60)}
    assert str(result.program) == "0"


def test_nothing_solves_an_open_ended_problem():
    problem = sexpr.loads(
        "(literals 0 1) (main Int) (error (- (program))) (scoring :tolerance nil)"
    )
    result = search.run(problem, "gp", budget=600, seed=1)
    assert (result.stopped, result.score.error) == ("budget", -1)


def hosted(function):
    text = (
        "(host (h (n Int)) Int) (literals 1) (use Int +) (main Int) (error (+ 1 (abs (program))))"
    )
    return sexpr.loads(text, hosts={"h": function})


def test_copies_are_counted_but_not_scored():
    calls = []
    problem = hosted(lambda n: calls.append(n) or n)
    run = search.Search(problem, "(gp 50 :copies 0.5 :operator permute :size 2)", budget=500)
    run.advance()
    assert (run.processed, len(calls)) == (500, 50)


def test_a_hosts_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        search.run(hosted(lambda n: n // 0), "gp", seed=1)


def test_progress_can_stop_a_search_that_has_no_budget():
    seen = []
    problem = problem_named("shapes")
    result = search.run(
        problem, "sa", seconds=60, progress=lambda p: seen.append(p) or len(seen) > 1
    )
    assert (result.stopped, result.budget) == ("progress", None)
    assert (seen[-1].processed, seen[-1].error) == (result.processed, 1)


def test_a_time_limit_stops_a_candidate_that_would_take_minutes():
    problem = sexpr.loads(ENDLESS)
    result = search.run(problem, "gp", seconds=0.5, start=[problem.parse("1")])
    assert (result.stopped, str(result.program), result.processed) == ("seconds", "1", 1)


def test_ctrl_c_stops_such_a_candidate_and_gives_the_best_so_far():
    problem = sexpr.loads(ENDLESS)
    timer = ctrl_c_after(0.7)
    with pytest.raises(search.Interrupted) as caught:
        search.run(
            problem,
            "gp",
            start=[problem.parse("1")],
            progress=lambda _: None if timer.ident else timer.start(),
        )
    assert str(caught.value.result.program) == "1"


@pytest.mark.parametrize(
    "bad",
    [{"budget": 0}, {"budget": "9"}, {"seed": -1}, {"seconds": np.nan}, {"strategy": search.GP}],
)
def test_bad_arguments_are_refused(bad):
    with pytest.raises(sexpr.Error, match="must be"):
        search.run(problem_named("mux6"), **bad)


def test_the_manuals_examples_run():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/strategies.md").read_text(), re.S):
        exec(code, names)
    assert names["problem"].score(names["best"]).error < names["first"]
