"""Time this checkout beside a checkout of another version, such as the last release.

    git worktree add ../release 3511515
    python -m benchmarks.release ../release [solving | untuned | gp | start]... [--runs N]

`solving` and `untuned` give the CPU seconds of all runs of `(auto :simplify false)` for each that
solves, on shipped problems and on the ten in benchmarks/untuned. `gp` gives its CPU seconds for
25,500 programs. `start` times commands in new processes. Both sides read this checkout's problems,
and take turns. The exit status is 1 if a target is missed.
"""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import command_line

HERE = Path(__file__).parents[1]
AUTO = "(auto :simplify false {})"
GP = "(gp :selection (tournament 7) :init (ramped 1 5))"
SOLVING = {"mux11": "", "mux20": "", "block-stacking": "", "santa-fe": "", "sort-th2": ":size 22"}
STATEFUL = "sort-a", "block-stacking", "trading", "fibonacci"
FIRST_SEED, BUDGET = 5_000, 500_000

RUNS = """
import sys, time
import sexpr
from sexpr import search

path, strategy, budget, stop, *seeds = sys.argv[1:]
problem, options = sexpr.load(path), {"budget": int(budget), "stop": stop == "True"}
search.run(problem, strategy, budget=5_000, seed=0)  # compiles it
began = time.process_time()
results = [search.run(problem, strategy, seed=int(seed), **options) for seed in seeds]
print(time.process_time() - began, sum(result.score.solved for result in results))
"""


def python(checkout, *arguments, **variables):
    """What a new interpreter that imports this checkout prints, and its CPU seconds."""
    environment = os.environ | {"PYTHONPATH": str(checkout)} | variables
    command, before = [sys.executable, "-P", *map(str, arguments)], os.times()
    done = subprocess.run(command, env=environment, cwd=HERE, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, sum(os.times()[2:4]) - sum(before[2:4])


def searching(checkout, path, strategy, budget, stop, runs):
    """The CPU seconds for each run or, if runs `stop` at a solution, for each that solves."""
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    seconds, solved = python(checkout, "-c", RUNS, path, strategy, budget, stop, *seeds)[0].split()
    count = int(solved) if stop else runs
    return float(seconds) / count if count else math.inf


def compare(name, theirs, ours, target):
    ratio = ours / theirs if ours < math.inf else math.inf
    verdict = "" if ratio <= target else "  missed"
    print(f"{name:28}{theirs:9.3f}{ours:9.3f}{ratio:8.2f}{target:8.2f}{verdict}", flush=True)
    return ratio <= target


def searches(checkouts, jobs, budget, stop, runs, target):
    for path, strategy in jobs:
        times = [searching(each, path, strategy, budget, stop, runs) for each in checkouts]
        yield compare(f"{strategy[1:].split()[0]} {path.stem}", *times, target)


def shipped(name):
    return HERE / "problems" / f"{name}.sexp"


def solving(checkouts, runs):
    jobs = [(shipped(name), AUTO.format(settings)) for name, settings in SOLVING.items()]
    return searches(checkouts, jobs, BUDGET, True, runs, 1 / 3)


def untuned(checkouts, runs):
    paths = sorted((HERE / "benchmarks" / "untuned").glob("*.sexp"))
    return searches(checkouts, [(path, AUTO.format("")) for path in paths], BUDGET, True, runs, 0.5)


def gp(checkouts, runs):
    return searches(checkouts, [(shipped(name), GP) for name in STATEFUL], 25_500, False, runs, 0.5)


def start(checkouts, runs):
    def first_and_later(checkout):
        run = "-m", "sexpr.search.cli", "run", "mux6", "--seed"
        with tempfile.TemporaryDirectory() as cache:
            times = [python(checkout, *run, seed, SEXPR_CACHE=cache)[1] for seed in range(6)]
        return times[0], sum(times[1:]) / 5

    first, later = zip(*map(first_and_later, checkouts), strict=True)
    yield compare("run mux6, the first time", *first, 8 / 13)
    yield compare("run mux6, later", *later, 1.5)


def main():
    parts = {part.__name__: part for part in (solving, untuned, gp, start)}
    parser = command_line(__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is called {unknown.pop()}")
    checkouts = arguments.other.resolve(), HERE
    print(f"{'CPU seconds':28}{'other':>9}{'this':>9}{'ratio':>8}{'target':>8}")
    met = [each for part in arguments.parts for each in parts[part](checkouts, arguments.runs)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
