from itertools import product

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.syntax.forms import Form
from sexpr.syntax.reader import read, read_one
from sexpr.syntax.source import Source
from tests.search.problems import problem_named

KINDS = ["(compression 0.6 0.3 2)", "(define-building-block 0.6)", "(adaptive users :functions 12)"]


def generations(problem, spec, count, seed=1):
    run = search.Search(problem_named(problem), spec, seed=seed, stop=False)
    for generation in range(1, count + 1):
        while run.trial.log.generations < generation:
            run.advance(run.processed + 1)
        yield run


def unfolded(listing, member):
    """The branches of a member, by textual substitution."""
    modules = {module.name: module for module in listing.modules}

    def unfold(node, arguments):
        head, *rest = node.items if isinstance(node, Form) else [node]
        name, inner = str(head), [unfold(each, arguments) for each in rest]
        if module := modules.get(name):
            given = dict(zip(module.parameters, inner, strict=True))
            return unfold(read_one(Source("body", module.body)), given)
        return f"({name} {' '.join(inner)})" if inner else arguments.get(name, name)

    return [unfold(node, {}) for node in read(Source("member", member))]


@pytest.mark.parametrize("problem", ["sort-th2", "typed", "adf"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_member_is_its_genotype_unfolded_and_parses_again(problem, kind):
    *_, run = generations(problem, f"(gp 30 :modules {kind})", 12)
    listing = search.list_modules(run)
    for genotype, program, error in zip(
        listing.members, run.population, run.population.errors, strict=True
    ):
        assert unfolded(listing, genotype) == [str(branch) for branch in program.branches]
        assert run.problem.score(str(program)).error == error
    assert listing.modules and run.result().counters["genotype_size"] < run.population.sizes.mean()


@pytest.mark.parametrize("kind", ["(compression 1 1 2)", "(define-building-block 1)"])
def test_compressing_and_expanding_change_no_program_with_loops_and_side_effects(kind):
    runs = generations("sort-th2", f"(gp 30 :copies 1 :modules {kind})", 10)
    originals = set(next(runs).population)
    for run in runs:
        assert set(run.population) <= originals
    assert run.result().counters["modules_made"] > 30


def test_a_module_is_cut_at_its_depth_and_a_building_block_is_whole():
    def first_modules(kind):
        run = search.Search(problem_named("shapes"), f"(gp 40 :copies 1 :modules {kind})", seed=1)
        run.insert(["(+ a (* b (neg c)))"] * 40)
        run.advance(80)
        return {(len(m.parameters), m.body) for m in search.list_modules(run).modules}

    shallow = {(2, "(+ a (* p0 p1))"), (1, "(* b (neg p0))"), (0, "(neg c)")}
    assert first_modules("(compression 1 0 2)") == shallow
    whole = {(0, "(+ a (* b (neg c)))"), (0, "(* b (neg c))"), (0, "(neg c)")}
    assert first_modules("(define-building-block 1)") == whole


@pytest.mark.parametrize(("expansion", "is_broken"), [(0, False), (1, True)])
def test_crossover_cannot_reach_inside_a_module_until_it_is_expanded(expansion, is_broken):
    spec = f"(gp 40 :copies 1 :operator fair-xo :modules (compression 1 {expansion}))"
    run = search.Search(problem_named("shapes"), spec, seed=1)
    run.insert(["(neg a)"] * 40)
    run.advance(80)
    run.trial.state.rate, run.trial.state.copies = 0.0, 0
    run.advance(80 + 40 * 3)
    assert (set(map(str, run.population)) != {"(neg a)"}) == is_broken


def test_unused_modules_give_up_their_places():
    *_, run = generations("mux6", "(gp 20 :modules (compression 1 0.5))", 60)
    counters = run.result().counters
    assert counters["modules_made"] > 3 * 8 * 20 and 0 < counters["modules"] <= 8 * 20


def test_unfolding_keeps_within_the_limits():
    for run in generations("even5", "(gp 60 :size 40 :height 7 :modules (adaptive users))", 20):
        assert run.population.sizes.max() <= 40 and run.population.heights.max() <= 7
    assert run.result().counters["modules"]


@pytest.mark.parametrize(("selection", "miss"), [("roulette", 1), ("lexicase", 2)])
def test_the_functions_adapted_for_parity_are_smaller_parities(selection, miss):
    # With an error that is not 0 or 1, lexicase has the rows hold errors rather than misses.
    problem = sexpr.loads(f'(include "even5.sexp") (error (if (= (program) y) 0 {miss}))')
    run = search.Search(problem, f"(gp 2000 {selection} :modules adaptive)", budget=20_000, seed=1)
    run.advance()
    listing = search.list_modules(run)
    assert listing.modules
    for module in listing.modules:
        count = len(module.parameters)
        (text,) = unfolded(listing, f"({module.name} {' '.join(f'd{k}' for k in range(count))})")
        for bits in product([False, True], repeat=count):
            assert problem.parse(text)(*bits, *[False] * (5 - count)) == (sum(bits) % 2 == 0)


def test_an_epoch_keeps_the_best_and_charges_only_for_the_new():
    runs = generations("sort-th1", "(gp 40 :modules (adaptive users :epoch 2 :replace 0.25))", 3)
    next(runs)
    before = np.sort(next(runs).population.errors)
    run = next(runs)
    assert run.result().counters["modules"] == 1 and run.processed == 40 + 40 + 10
    assert run.population.errors[:30].tolist() == before[:30].tolist()


def test_the_block_whose_users_do_best_is_adopted():
    run = search.Search(problem_named("sort-th1"), "(gp 4 :modules adaptive)", seed=1)
    inner = "(if-lt-swap *j* (minus1 *j*))"
    good = [f"(up 1 *array-size* {inner})", f"(up 1 (minus1 *array-size*) {inner})"]
    run.insert([*good, *["(minus1 (minus1 1))"] * 2])
    run.advance(5)
    (module,) = search.list_modules(run).modules
    assert str(module) == "(defmacro m0 (p0) (if-lt-swap p0 (minus1 p0)))"


def test_adapting_solves_a_parity_that_plain_gp_does_not():
    def solved(spec):
        return sum(search.run(problem_named("even5"), spec, seed=s).score.solved for s in range(10))

    assert solved("(gp :modules adaptive)") >= 5 > solved("gp")


def test_settings_read_print_and_refuse():
    gp = search.GP(modules=search.Compression(depth=4))
    assert (
        str(gp) == "(gp :modules (compression :depth 4))" and search.parse_strategy(str(gp)) == gp
    )
    for spec, message in [
        ("(gp :modules compresion)", "did you mean `compression`"),
        ("(gp :modules compression :steady true)", ":steady must be false"),
        ("(gp :modules (adaptive cases))", ":judge cases needs"),
    ]:
        with pytest.raises(sexpr.Error, match=message):
            search.run(problem_named("counting"), spec)
    with pytest.raises(sexpr.Error, match="makes no modules"):
        search.list_modules(search.Search(problem_named("counting"), "gp"))
