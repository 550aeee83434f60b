import ctypes
import math
import threading
from functools import cache

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.abi import SEGMENT, Status
from sexpr.search.parallel.sharing import SharedSession
from tests.search.runs import essence

CURVE = "(input x Float) (output y Float (+ x (* x x))) (use Float + - * / sin) (literals 0.5)"
SAMPLE = "(cases (sample {} :seed 1 (x (uniform -2.0 2.0))))"
MANY = 4 * SEGMENT + 77
BITS = """(input a b c d e f g h i j k l m n o p q Bool) (output y Bool (xor a q))
    (use Bool and or not) (cases (every))"""
TEXTS = {
    "few": CURVE + SAMPLE.format(3_000),
    "many": CURVE + SAMPLE.format(MANY),
    "most": CURVE + SAMPLE.format(13 * SEGMENT),
    "weighted": CURVE + SAMPLE.format(MANY) + "(scoring :weight (+ 3.0 x) :fault 9.0)",
    "open-ended": CURVE + SAMPLE.format(MANY) + "(error (- (program) y)) (scoring :tolerance nil)",
    "bits": BITS,
    "weighted bits": BITS + "(scoring :weight (if q 0.1 0.7))",
}


@cache
def problem_named(name):
    return sexpr.loads(TEXTS[name]) if name in TEXTS else sexpr.load(name)


def score(session, plain, programs, bound, cases):
    """The scores, errors and misses of those within the bound, and which those are."""
    candidates = plain.load([(program.ops, program.values) for program in programs])
    errors = np.zeros((len(programs), cases))
    misses = np.zeros((len(programs), -(-cases // 64)), np.uint64)
    request = session.request
    for name in ("ops", "values", "candidates", "count"):
        request[name] = plain.request[name]
    request["errors"], request["misses"] = errors.ctypes.data, misses.ctypes.data
    request["bound"] = bound
    call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(session.function)
    assert call(request.ctypes.data) == Status.DONE
    kept = candidates["abandoned"] == 0
    return kept.tolist(), *(part[kept].tobytes() for part in (candidates, errors, misses))


@pytest.mark.parametrize("name", [*TEXTS, "sort-a"])
def test_shared_scores_are_the_same_to_the_bit(name):
    problem = problem_named(name)
    breeder, cases = search.Breeder(problem, seed=1), len(problem.cases)
    programs = [breeder.random() for _ in range(13)]
    errors = [each.error for each in problem.score_all(programs)]
    middle = sorted(errors)[4]
    plain = problem.session(1_000)
    requests = [(programs, math.inf), (programs, middle)]
    for program, error in zip(programs[:5], errors, strict=False):
        requests += [([program], bound) for bound in (error, np.nextafter(error, -1e308), middle)]
    with SharedSession(problem, 1_000, 3) as shared:
        for batch, bound in requests:
            shared._thread_pool.candidate_work = 10**9  # or it would score light ones alone
            expected = score(plain, plain, batch, bound, cases)
            assert score(shared, plain, batch, bound, cases) == expected


@pytest.mark.parametrize(
    ("name", "spec"),
    [("many", "(gp 60)"), ("many", "sa"), ("many", "auto"), ("sort-a", "(gp 60 lexicase)")],
)
def test_one_island_gives_one_result_on_any_number_of_workers(name, spec):
    problem, threads = problem_named(name), threading.active_count()
    alone, shared = (
        search.run(problem, spec, budget=600, seed=1, stop=False, islands=1, workers=workers)
        for workers in (1, 3)
    )
    assert essence(shared) == essence(alone)
    assert threading.active_count() <= threads + 1  # a cancelled timer may linger


@pytest.mark.parametrize(
    ("name", "spec", "budget", "islands"),
    [
        ("many", "gp", 100, 1),
        ("many", "sa", 100, 1),
        ("many", "auto", 100, 2),
        ("mux6", "gp", 25_500, 1),
        ("mux6", "gp", 51_000, 2),
    ],
)
def test_workers_alone_share_heavy_scoring_and_make_islands_of_long_light_runs(
    name, spec, budget, islands
):
    run = search.run(problem_named(name), spec, budget=budget, seed=1, workers=2)
    assert run.islands == islands


def test_a_time_limit_stops_every_thread():
    slow = sexpr.loads(
        "(primitive (idle (n Int)) Int (sum (i 0 100000000) (mod (* i i) (+ 7 (abs n)))))"
        "(input n Int) (output y Int -1) (limits :steps 1000000000)"
        "(cases (sample 50 :seed 1 (n (uniform 1 9))))"
    )
    result = search.run(slow, "gp", seconds=0.2, start=["n"], islands=1, workers=2)
    assert (result.stopped, result.processed) == ("seconds", 1)
