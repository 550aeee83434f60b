import math

import numpy as np
import pytest

import sexpr
from sexpr import search
from tests.search.problems import one_by_one, problem_named


def started(problem, spec, after=1, **options):
    run = search.Search(problem_named(problem), spec, seed=1, stop=False, **options)
    run.advance(after)
    return run


def test_a_climber_accepts_exactly_what_is_no_worse():
    run = started("counting", "(sihc 100000)")
    moves = list(one_by_one(run, 400))
    assert all(after == min(before, tried) for before, tried, after in moves)
    counters = run.result().counters
    assert counters["steps"] == sum(tried < before for before, tried, _ in moves) > 0
    assert counters["accepted"] == sum(tried <= before for before, tried, _ in moves)
    assert counters["accepted"] > counters["steps"]


def test_sihc_restarts_on_a_plateau_but_xo_sihc_does_not():
    assert started("shapes", "(sihc 9)", 100).result().counters["climbs"] == 10
    assert started("shapes", "(sihc 9)", 101).result().counters["climbs"] == 11
    assert started("shapes", "(sihc 9)", 100).result().counters["evaluations"] == 90
    assert started("shapes", "(xo-sihc 9)", 100).result().counters["climbs"] == 1


@pytest.mark.parametrize(("spec", "ties_count"), [("(sihc 5)", False), ("(xo-sihc 5)", True)])
def test_progress_resets_the_restart_counter(spec, ties_count):
    run, stalled = started("counting", spec), 0
    climbs = [[run.population.errors[0], 0, 0]]
    for before, tried, after in one_by_one(run, 600):
        if stalled == 5:
            assert after == tried
            stalled = 0
            climbs.append([after, 0, 0])
        else:
            stalled = 0 if tried < before or (ties_count and tried == before) else stalled + 1
            climbs[-1] = [after, climbs[-1][1] + (tried < before), climbs[-1][2] + 1]
    error, steps, evaluations = min(climbs, key=lambda climb: climb[0])
    result = run.result()
    assert result.score.error == error
    assert result.counters["climbs"] == len(climbs) > 3
    assert result.counters["best_climb_steps"] == steps
    assert result.counters["best_climb_evaluations"] == evaluations


def test_a_mate_lasts_ten_tries_from_the_last_improvement():
    run, tries, mate = started("counting", "(xo-sihc 100000)"), 10, None
    for before, tried, _ in one_by_one(run, 300):
        previous, mate = mate, run.trial.state.mate.nodes(0)[0].tolist()
        assert (mate != previous) == (tries == 10)
        tries = 0 if tried < before else tries % 10 + 1
    assert run.result().counters["steps"] > 3


def test_langs_climber_alternates_with_random_programs():
    run, heights = started("shapes", "(lang :init (full 1) :operator hoist)", 0), []
    for count in range(1, 7):
        run.advance(count)
        heights += run.population.heights.tolist()
    assert heights == [1, 0, 1, 0, 1, 0]


def test_annealing_cools_every_500_candidates_and_reheats_when_it_outlasts_its_schedule():
    run = started("counting", "(sa :length 25500)")
    for count, level in [(500, 0), (501, 1), (1000, 1), (25_500, 50), (25_501, 0), (26_501, 1)]:
        run.advance(count)
        expected = 1.5 * (0.0001 / 1.5) ** (level / 51)
        assert run.result().counters["temperature"] == pytest.approx(expected)


def two_states(errors, worst=""):
    """A walk here has nowhere to go but to the other state."""
    low, high = errors
    return sexpr.loads(f"""(literals 0 1) (main Int) {worst}
        (error (if (= (program) 0) {low} {high}))""")


@pytest.mark.parametrize(
    ("errors", "scoring", "loss"),
    [
        ((1, 3), "(scoring :worst 3)", 2 / 4),
        ((1e-20, 1.5e-20), "", 0.5),
        ((-4e9, -2e9), "(scoring :tolerance nil)", 0.5),
    ],
)
def test_annealing_accepts_a_loss_by_the_metropolis_rule(errors, scoring, loss):
    spec = "(sa (hvl functions) :temperature 0.4 :final-temperature 0.4)"
    result = search.run(two_states(errors, scoring), spec, budget=50_000, seed=1)
    chance = math.exp(-loss / 0.4)  # every move up is followed by one down
    assert result.counters["accepted"] / 50_000 == pytest.approx(
        2 * chance / (1 + chance), abs=0.01
    )
    assert result.score.error == errors[0]


def xosa_rounds(variant, count, temperature=1e-9):
    """The errors of the parents, their children, and the next parents."""
    cold = f":temperature {temperature} :final-temperature {temperature}"
    run = started("counting", f"(xosa {variant} :xo-tries 1000000 {cold})", 2)
    litter = 1 if variant == "one" else 2
    for _ in range(count):
        before = sorted(run.population.errors)
        batch = run.trial.batch
        run.advance(run.processed + litter)
        yield before, sorted(batch.members["error"][:litter]), sorted(run.population.errors)


def test_xosa_one_tries_its_child_against_the_weaker_parent():
    for (fit, weak), [child], after in xosa_rounds("one", 200):
        assert after == sorted([fit, min(weak, child)])


def test_xosa_each_tries_the_weaker_child_against_the_fitter_parent():
    for (fit, weak), (good, bad), after in xosa_rounds("each", 200):
        assert after == (sorted([good, min(fit, bad)]) if good <= weak else [fit, weak])


def test_xosa_average_takes_both_children_or_neither():
    rounds = list(xosa_rounds("average", 200))
    for before, children, after in rounds:
        assert after == (children if sum(children) <= sum(before) else before)
    assert any(before != after for before, _, after in rounds)


def test_xosa_replaces_the_weaker_parent_on_schedule_whatever_was_accepted():
    run = started("counting", "(xosa one :xo-tries 4 :init (full 3))", 2)
    for _ in range(20):
        run.advance(run.processed + 4)
        fitter = run.population.errors.min()
        run.advance(run.processed + 1)
        newcomer = run.trial.batch.members[0]
        assert newcomer["size"] == 15
        assert np.sort(run.population.errors).tolist() == sorted([fitter, newcomer["error"]])
