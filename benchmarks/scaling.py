"""Check that time and memory grow no faster than the job, and time every kind of problem.

    python -m benchmarks.scaling [growth | kinds]

`growth` runs a job at its usual size and at ten times that, each in a process of its own, so each
job is its own peer. `kinds` gives programs a second for `gp` and `auto` on the shipped problems.
Times are CPU time of the search, with compiled code already in the cache.
"""

import time

import numpy as np

import sexpr
from benchmarks.harness import command_line, in_a_new_process, peak_bytes
from sexpr import search

GP = "(gp :selection (tournament 7) :init (ramped 1 5) {})"
REGRESSION = "(input x z Float) (output y Float) (use Float + - * %) (limits :size 100)"
COUNTING = """(input x z Float) (output y Float) (use Float + - * %) (limits :size 100)
(state total Float 0.0) (primitive (add-up (a Float)) Float (set! total (+ total a)) total)"""
KINDS = (
    *("mux11", "mux20", "even7-adf", "adder3", "quartic", "two-boxes-adf", "fruit", "fibonacci"),
    *("squared-norm", "trading", "santa-fe", "sort-a", "sort-th0", "sort-th1", "sort-th2"),
    "block-stacking",
)


def with_rows(text, rows):
    x, z = np.random.default_rng(0).uniform(-1, 1, (2, rows))
    return sexpr.loads(text).with_cases({"x": x, "z": z, "y": x**3 * z + np.sin(3 * z)})


def of_size(nodes):
    """Mutants of one large program, which are all about as large."""
    problem = sexpr.loads('(include "mux11.sexp") (limits :height 100 :size 10000)')

    def tree(size):
        left = (size - 1) // 2 | 1
        return f"(or {tree(left)} {tree(size - 1 - left)})" if size > 2 else "d0"

    strategy = "(sihc :operator permute :max-mutations 1000000)"
    return problem, strategy, {"budget": 50_000, "start": [tree(nodes | 1)]}


JOBS = {  # name: (usual size, the problem, strategy and options at a size)
    "cases, lanes": (10**6, lambda n: (with_rows(REGRESSION, n), GP.format(""), {"budget": 2_000})),
    "cases, scalar": (10**4, lambda n: (with_rows(COUNTING, n), GP.format(""), {"budget": 2_000})),
    "cases, auto": (10**6, lambda n: (with_rows(REGRESSION, n), "auto", {"budget": 5_000})),
    "few cases": (10, lambda n: (with_rows(REGRESSION, n), GP.format(""), {"budget": 500_000})),
    "population": (
        10**4,
        lambda n: (sexpr.load("mux11"), GP.format(f":population {n}"), {"budget": 20 * n}),
    ),
    "program size": (400, of_size),
    "budget, gp": (
        10**6,
        lambda n: (sexpr.load("mux11"), GP.format(":size 200"), {"budget": n}),
    ),
    "budget, auto": (10**5, lambda n: (sexpr.load("even7"), "auto", {"budget": n})),
}


def timed(problem, strategy, options):
    search.run(problem, strategy, budget=1, seed=0)  # compiles
    start = time.process_time()
    result = search.run(problem, strategy, seed=1, stop=False, **options)
    return result, time.process_time() - start


def run_job(name, size):
    _, seconds = timed(*JOBS[name][1](size))
    return seconds, peak_bytes() / 2**20


def growth():
    print(f"{'job':<14}{'size':>10}{'s':>8}{'MB':>6}{'10x: s':>9}{'MB':>6}{'time':>7}{'memory':>8}")
    for name, (size, _) in JOBS.items():
        in_a_new_process(run_job, name, 10 * size)  # so that nothing is compiled below
        (seconds, memory), (more_seconds, more_memory) = (
            in_a_new_process(run_job, name, each) for each in (size, 10 * size)
        )
        print(
            f"{name:<14}{size:>10,}{seconds:>8.2f}{memory:>6.0f}{more_seconds:>9.2f}"
            f"{more_memory:>6.0f}{more_seconds / seconds:>6.1f}x{more_memory / memory:>7.1f}x",
            flush=True,
        )


def kinds():
    print(
        f"{'problem':<16}{'shape':<8}{'cases':>10}",
        f"{'gp/s':>11}{'size':>6}{'auto/s':>11}{'size':>6}",
    )
    for name in KINDS:
        problem, cells = sexpr.load(name), []
        for strategy in (GP.format(""), "auto"):
            result, seconds = timed(problem, strategy, {"budget": 25_500})
            cells.append(f"{result.processed / seconds:>11,.0f}{result.mean_size:>6.0f}")
        print(
            f"{name:<16}{problem.scorer.shape:<8}{len(problem.cases):>10,}",
            "".join(cells),
            flush=True,
        )


def main():
    parts = {"growth": growth, "kinds": kinds}
    parser = command_line(__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for part in [parts[chosen]] if chosen else parts.values():
        part()


if __name__ == "__main__":
    main()
