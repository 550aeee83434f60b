"""Strategies, operators and selections in Python, within one process."""

import math
from typing import Literal

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search import extend
from sexpr.search.extensions.functions import explanation
from sexpr.search.jit import compiler, kernel, kernels
from tests.search.problems import TEXTS
from tests.search.runs import essence


@pytest.mark.parametrize("name", ["typed", "adf", "lambdas"])
@pytest.mark.parametrize("errors", [False, True])
def test_a_strategy_gets_its_own_batch_back_with_true_scores(name, errors):
    problem, batches = sexpr.loads(TEXTS[name]), []

    @extend.strategy(errors=errors)
    def growing(toolbox, scored):
        assert [program for program, _ in scored] == (batches[-1] if batches else [])
        for program, score in scored:
            assert score == problem.score(program)
            assert np.array_equal(score.errors, problem.score(program).errors)
        toolbox.counters["spent"] = np.int64(toolbox.processed)
        batches.append([toolbox.random() for _ in range(2 * len(scored) + 1)])
        return batches[-1]

    result = search.run(problem, growing, budget=100, seed=1, stop=False)
    assert (result.processed, result.counters) == (100, {"spent": 1 + 3 + 7 + 15 + 31})
    tried = [program for batch in batches for program in batch][:100]
    assert result.score.error == min(score.error for score in problem.score_all(tried))


def test_the_history_describes_the_population_or_else_the_last_batch(mux11):
    @extend.strategy
    def deepening(toolbox, scored, keeps=False):
        toolbox.population = scored[:1] if keeps else []
        return [f"(not {scored[0].program})" if scored else "d0", "d1"]

    for keeps, sizes in [(True, [1, 2, 3]), (False, [1, 1.5, 2])]:
        history = search.run(mux11, deepening(keeps), budget=6).history
        assert history.processed.tolist() == [2, 4, 6]
        assert history.generation.tolist() == [0, 1, 2]
        assert history.mean_size.tolist() == sizes


def test_looking_at_a_search_shows_its_present_population_and_changes_nothing(mux11, define):
    plus = define()["plus"](children=1)
    stepped = search.Search(mux11, plus, budget=2500, seed=1)
    while not stepped.stopped:
        stepped.advance(stepped.processed + 97)
        assert stepped.population.errors.min() == mux11.score(stepped.best).error
    assert essence(stepped.result()) == essence(search.run(mux11, plus, budget=2500, seed=1))


def test_programs_over_the_limits_are_refused_and_cost_nothing(mux11):
    seen = []

    @extend.strategy
    def listing(toolbox, scored, batch_text="d0"):
        seen.append([score.error for _, score in scored])
        return ["(not (not d0))", batch_text, "(not (not d1))"]

    result = search.run(mux11, listing(height=1), budget=2)
    assert seen[1] == [math.inf, 896, math.inf]
    assert (result.generated, result.counters) == (6, {"refused": 4})
    with pytest.raises(sexpr.Error, match="had no program within the limits"):
        search.run(mux11, listing("(not d0)", height=0))


@pytest.mark.parametrize("islands", [1, 2])
def test_an_empty_batch_ends_the_search(mux11, islands, tmp_path):
    @extend.strategy
    def once(toolbox, scored):
        return [] if scored else ["d0", "a0"]

    result = search.run(mux11, once, islands=islands, start="(if a0 d7 d0)", out=tmp_path)
    assert (result.stopped, result.processed) == ("exhausted", 3 * islands)
    assert str(result.program) == "(if a0 d7 d0)"
    assert search.open_folder(tmp_path).is_finished


def test_a_run_ends_when_some_islands_are_exhausted_and_the_rest_have_spent_their_share(mux11):
    toolboxes = []

    @extend.strategy
    def uneven(toolbox, scored):
        toolboxes.append(toolbox)
        return [] if scored and toolbox is toolboxes[0] else ["d0"]

    result = search.run(mux11, uneven, islands=2, budget=20)
    assert (result.stopped, result.processed) == ("budget", 11)


@pytest.mark.parametrize(
    "spec", ["(gp 20)", "(gp 20 :steady true)", "sihc", "sa", "xosa", "(gp+xohc 20)"]
)
def test_every_kind_of_search_takes_its_children_from_an_operator(mux11, spec):
    @extend.crossover
    def join(toolbox, parent, mate):
        assert max(parent.height, mate.height) <= 2
        return (
            "(if a0 (if a1 d7 d1) d0)" if toolbox.rng.random() < 0.5 else f"(and {parent} {mate})"
        )

    known = search.parse_strategy(spec)
    strategy = type(known)(**known.given, operator=join, height=2, init="(grow 0 0)")
    result = search.run(mux11, strategy, budget=300, seed=1)
    assert result.score.error <= mux11.score("(if a0 (if a1 d7 d1) d0)").error
    assert np.nanmax(result.history.mean_height) <= 2


@pytest.mark.parametrize(("kind", "calls"), [(extend.mutation, 32), (extend.crossover, 1)])
def test_a_child_over_the_limits_is_drawn_again_only_by_a_mutation(mux11, kind, calls):
    called = []

    @kind
    def deepen(toolbox, parent, mate=0):
        called.append(parent)
        return "(not " * 99 + "d0" + ")" * 99

    parent = mux11.parse("d1")
    assert search.Breeder(mux11).vary(deepen, parent, parent) == parent
    assert called == [parent] * calls


@pytest.mark.parametrize("more", [{}, {"steady": True}, {"sample": 50}])
def test_parents_come_from_the_selection(mux11, more):
    cases = more.get("sample", 2048)

    @extend.selection(errors=True)
    def smallest(toolbox, population, count):
        assert len(population) == 40 and 0 < count <= 40
        assert all(len(s.errors) == cases and s.errors.sum() == s.error for _, s in population)
        population.sort(key=lambda member: member.program.size)
        return population[:1]

    run = search.Search(mux11, search.GP(40, smallest, copies=1.0, **more), seed=1)
    run.advance(40)
    least = run.population.sizes.min()
    run.advance(80)
    assert (run.population.sizes == least).sum() >= (10 if "steady" in more else 40)


def test_settings_are_read_from_the_signature(mux11):
    @extend.mutation
    def Try_Hard(  # noqa: N802
        toolbox,
        parent,
        tries=3,
        *,
        rate: "float" = 1,
        mode: Literal["up", "down"] = "up",
        inner=search.HVL(),  # noqa: B008
    ):
        assert (tries, rate, mode) == (5, 0.5, "down")
        return toolbox.vary(inner, parent)

    parsed = search.Operator.parse("(try-hard 5 :rate 0.5 :mode down :inner hoist)")
    assert parsed == Try_Hard(5, rate=0.5, mode="down", inner="hoist")
    assert search.Operator.parse(str(parsed)) == parsed
    assert search.run(mux11, search.HillClimbing(operator=parsed), budget=20).processed == 20
    with pytest.raises(sexpr.Error, match=":tries must be int"):
        search.Operator.parse("(try-hard :tries many)")


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        ("gp(toolbox, scored)", "the strategy `gp` exists already"),
        ("mine(scored)", r"must take \(toolbox, scored\)"),
        ("mine(toolbox, scored, rate)", "only settings that have defaults"),
        ("mine(toolbox, scored, size=5)", "every strategy has a `size`"),
        ("mine(toolbox, scored, rates=[1])", "a SPEC has to spell it"),
        ("mine(toolbox, scored, most=None)", "annotate it"),
    ],
)
def test_a_wrong_signature_is_explained(signature, message):
    with pytest.raises(sexpr.Error, match=message):
        exec(f"@extend.strategy\ndef {signature}: pass", {"extend": extend, "__name__": "mine"})
    assert "mine" not in search.Strategy.members()


KINDS = {
    "strategy": ("toolbox, scored", "mine"),
    "mutation": ("toolbox, parent", "(gp 10 :operator mine)"),
    "selection": ("toolbox, population, count", "(gp 10 :selection mine)"),
}


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("strategy", "pass", "must return a list of programs, not None"),
        ("strategy", "return toolbox.random()", "not a value of type Program"),
        ("strategy", "return []", "gave no program to begin with"),
        ("strategy", "return scored or ['d0']", "only programs in its batch"),
        ("strategy", "yield [toolbox.random()]", "only programs in its batch"),
        ("strategy", "return ['(d9)']", "unknown name `d9`"),
        ("strategy", "toolbox.population = ['d0']; return ['d0']", "only scored programs"),
        ("strategy", "toolbox.counters['a'] = 'b'; return ['d0']", "its counter 'a'"),
        ("strategy", "return [toolbox.vary('hvl', s) for s in scored] or ['d0']", "not Scored"),
        ("mutation", "return parent, parent", "return one program, or None"),
        ("selection", "return range(count)", "members of its population"),
        ("selection", "return population[0]", "a list of members"),
        ("selection", "return []", "at least one member"),
    ],
)
def test_a_wrong_answer_is_explained(mux11, kind, body, message):
    parameters, spec = KINDS[kind]
    exec(f"@extend.{kind}\ndef mine({parameters}): {body}", {"extend": extend, "__name__": "m"})
    with pytest.raises(sexpr.Error, match=message):
        search.run(mux11, spec, budget=100)


def test_a_setting_may_be_called_batch_and_a_bad_program_has_no_traceback(mux11):
    @extend.strategy
    def mine(toolbox, scored, batch="d0"):
        return [batch]

    assert str(search.run(mux11, mine(batch="d1"), budget=2).program) == "d1"
    with pytest.raises(sexpr.Error, match="d9") as caught:
        search.run(mux11, mine(batch="d9"))
    assert explanation(caught.value) is None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_stops_the_search_at_once_and_it_can_go_on(mux11, kind, failure):
    failures = [failure("mine")]

    def answer(toolbox, given):
        if given and failures:
            raise failures.pop()
        if kind == "strategy":
            return [toolbox.random() for _ in range(10)]
        return given

    parameters, spec = KINDS[kind]
    body = f"return answer(toolbox, {parameters.split(', ')[1]})"
    names = {"extend": extend, "answer": answer, "__name__": "m"}
    exec(f"@extend.{kind}\ndef mine({parameters}): {body}", names)
    run = search.Search(mux11, spec, budget=100, seed=1)
    with pytest.raises(failure, match="mine") as caught:
        run.advance()
    assert run.processed == 10
    assert failure is KeyboardInterrupt or "`mine`" in caught.value.__notes__[0]
    run.advance()
    assert run.result().processed == 100


def test_modules_are_refused(mux11, define):
    define()
    with pytest.raises(sexpr.Error, match=":modules cannot be used with"):
        search.run(mux11, "(gp :modules compression :operator (mix 1 hvl 1 point))")


def test_a_kernel_that_is_compiled_midway_takes_none_of_the_time_limit(mux11, monkeypatch):
    @kernel
    def late(number: int) -> int:
        return number

    def slowly(*arguments):
        now[0] += 1000
        return assembly(*arguments)

    @extend.strategy
    def mine(toolbox, scored):
        return ["d0"] * (late(1) if toolbox.processed > 5 else 1)

    now, assembly = [0.0], compiler.assembly
    search.run(mux11, mine, budget=1)  # so that only `late` is left to compile
    monkeypatch.setattr(compiler, "assembly", slowly)
    monkeypatch.setattr(kernels, "perf_counter", lambda: now[0])
    monkeypatch.setattr(kernels.object_cache, "fetch", lambda name: None)
    result = search.run(mux11, mine, budget=20, seconds=100)
    assert result.processed == 20
    assert result.seconds < 1000 <= now[0]
