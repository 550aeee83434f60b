"""Time whole GP runs beside the fastest Python peer, with the settings of peers.py, on one core.

    pip install '.[peers]'
    python -m benchmarks.throughput [WORKLOAD...] [--seeds N] [--generations G] [--alone]

Work is nodes times cases, or programs for santa-fe and sort-a, whose loops make nodes a poor
measure. It counts every member of every generation, whether or not a library finds a way to skip
running it. Rates are all the seeds' work over all their CPU time. That time is the whole search,
without imports, data or compilation, which startup.py times.

A side's error is the least that a run found, as a median of the seeds. For each seed, the target is
the worse of the two errors, which both sides therefore reach; the times to it are medians too.

A regression has Operon's primitives (unprotected division, and the log of the absolute value) and
its limit of 1,000 nodes. Operon computes in 32 bits and weights each leaf; we do neither.
The workloads of 100,000 rows take minutes.
"""

import json
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

import sexpr
from benchmarks import peers
from benchmarks.harness import command_line
from sexpr import search


class Workload(NamedTuple):
    peer: str
    target: int
    counts_programs: bool = False


WORKLOADS = {
    **{name: Workload("deap-packed", 300) for name in peers.LOGIC},
    "santa-fe": Workload("deap", 100, counts_programs=True),
    "sort-a": Workload("deap", 200, counts_programs=True),
    **{f"arith-{rows}": Workload("pyoperon", 12) for rows in (20, 1000, 100_000)},
    **{f"trig-{rows}": Workload("pyoperon", 4) for rows in (20, 1000, 100_000)},
}

ARITHMETIC = """
(input x Float)
(output y Float)
(use Float + - * /)
(error (abs (- (program) y)))
(scoring :total mean)
(limits :size 1000)
"""
TRANSCENDENTAL = """
(use Float sin cos exp)
(primitive (log-abs (a Float)) Float (log (abs a)))
"""
STRATEGY = f"""(gp :population {peers.POPULATION} :selection (tournament {peers.TOURNAMENT})
    :copies {1 - peers.CROSSOVER:g} :init (ramped 1 5) :height {peers.MAX_DEPTH})"""


class Tally(NamedTuple):
    programs: int
    nodes: float
    node_cases: float
    seconds: float

    @classmethod
    def of_run(cls, programs, mean_size, cases, seconds):
        return cls(programs, programs * mean_size, programs * mean_size * cases, seconds)

    @classmethod
    def total(cls, tallies):
        return cls(*map(sum, zip(*tallies, strict=True)))

    def rate(self, workload):
        return (self.programs if workload.counts_programs else self.node_cases) / self.seconds

    def cells(self, workload):
        figures = self.rate(workload), self.programs / self.seconds
        return [*(f"{figure:.3g}" for figure in figures), f"{self.nodes / self.programs:.0f}"]


def load(name):
    if peers.REGRESSION.fullmatch(name):
        x, y, trig = peers.regression_data(name)
        return sexpr.loads(ARITHMETIC + TRANSCENDENTAL * trig).with_cases({"x": x, "y": y})
    if name == "sort-a":
        return sexpr.load(name).with_cases({"*array*": peers.sort_suite()})
    return sexpr.load("even5" if name == "parity5" else name)


def run_ours(problem, seed, budget, strategy=STRATEGY):
    start = time.process_time()
    result = search.run(problem, strategy, budget=budget, seed=seed, stop=False)
    seconds = time.process_time() - start
    return Tally.of_run(result.processed, result.mean_size, len(problem.cases), seconds), result


def run_peer(peer, name, seed, generations):
    options = [f"--seed={seed}", f"--generations={generations}"]
    command = [sys.executable, "-m", "benchmarks.peers", peer, name, *options]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    tally = Tally.of_run(*(found[key] for key in ("individuals", "mean_size", "cases", "cpu_s")))
    return tally, found["progress"]


def race(problem, result, progress):
    """Our error and the peer's, and the seconds that each side took to reach the worse one."""
    errors = result.score.error, min(error for _, error in progress)
    budget = result.history.processed[result.history.best_error <= max(errors)][0]
    ours = run_ours(problem, result.seed, int(budget))[0].seconds  # the same run, stopped there
    return *errors, ours, next(seconds for seconds, error in progress if error <= max(errors))


def measure(name, seeds, generations, alone):
    workload, problem = WORKLOADS[name], load(name)
    run_ours(problem, seed=0, budget=2 * peers.POPULATION)  # compiles
    ours, theirs, races = [], [], []
    for seed in range(1, seeds + 1):
        tally, result = run_ours(problem, seed, peers.POPULATION * (generations + 1))
        ours.append(tally)
        if not alone:
            tally, progress = run_peer(workload.peer, name, seed, generations)
            theirs.append(tally)
            races.append(race(problem, result, progress))
    cells = [name, *Tally.total(ours).cells(workload)]
    if alone:
        return cells
    ratio = Tally.total(ours).rate(workload) / Tally.total(theirs).rate(workload)
    by_seed = [a.rate(workload) / b.rate(workload) for a, b in zip(ours, theirs, strict=True)]
    return [
        *cells,
        workload.peer,
        *Tally.total(theirs).cells(workload),
        f"{ratio:.1f}",
        f"{min(by_seed):.1f}-{max(by_seed):.1f}",
        f"{workload.target} {'met' if ratio >= workload.target else 'missed'}",
        *(f"{median(column):.3g}" for column in zip(*races, strict=True)),
    ]


def show(cells):
    print(f"{cells[0]:<13}", *(f"{cell:>11}" for cell in cells[1:]), flush=True)


def main():
    parser = command_line(__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=" ".join(WORKLOADS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--generations", type=int, default=50)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    args = parser.parse_args()
    if unknown := set(args.workloads) - WORKLOADS.keys():
        parser.error(f"there is no workload {', '.join(sorted(unknown))}; see --help")
    if args.seeds < 1 or args.generations < 0:
        parser.error("--seeds must be positive, and --generations cannot be negative")
    side = ["work/s", "programs/s", "mean size"]
    beside = ["peer", *side, "ratio", "by seed", "target", "error", "its error", "s to it", "its s"]
    show(["workload", *side, *([] if args.alone else beside)])
    for name in args.workloads or WORKLOADS:
        show(measure(name, args.seeds, args.generations, args.alone))


if __name__ == "__main__":
    main()
