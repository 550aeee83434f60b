"""Time this checkout beside a checkout of another version, such as the last release.

    git worktree add ../release 3511515
    python -m benchmarks.release ../release [solving | untuned | gp | start]... [--runs N]

`solving` and `untuned` give the CPU seconds of all runs of `(auto :simplify false)` for each that
solves, on shipped problems and on the ten in benchmarks/untuned. A side stops early after 15
solutions and 30 seconds. `gp` gives its CPU seconds for 25,500 programs, over a tenth as many runs.
`start` times commands in new processes, by the clock for a first run. Both sides read this
checkout's problems, and take turns. The exit status is 1 if a target is missed.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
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
began, results = time.process_time(), []
for seed in seeds:
    results.append(search.run(problem, strategy, seed=int(seed), **options))
    solved = sum(result.score.solved for result in results)
    if options["stop"] and solved >= 15 and time.process_time() - began > 30:
        break
print(time.process_time() - began, solved)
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
    jobs = [(shipped(name), GP) for name in STATEFUL]
    return searches(checkouts, jobs, 25_500, False, max(runs // 10, 1), 0.5)


def start(checkouts, runs):
    def first_and_later(checkout, repeats, *command):
        """The seconds on the clock of the first run, and the CPU seconds of those after it."""
        command, began = ("-m", "sexpr.search.cli", *command, "--seed"), time.perf_counter()
        with tempfile.TemporaryDirectory() as cache:
            python(checkout, *command, 0, SEXPR_CACHE=cache)
            first, seeds = time.perf_counter() - began, range(1, 1 + repeats)
            return first, sum(python(checkout, *command, k, SEXPR_CACHE=cache)[1] for k in seeds)

    def first_fit(checkout):
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.csv")
            table.write_text("x,y\n" + "".join(f"{x / 7},{x * x / 9 + 0.5}\n" for x in range(40)))
            options = "--target", "y", "--budget", 1_000, "--save", table.with_suffix(".sexp")
            return first_and_later(checkout, 0, "fit", table, *options)[0]

    mux6 = (first_and_later(each, 5, "run", "mux6") for each in checkouts)
    first, later = zip(*mux6, strict=True)
    yield compare("run mux6, the first time", *first, 8 / 13)
    yield compare("run mux6, five more times", *later, 1.5)
    yield compare("fit, the first time", *map(first_fit, checkouts), 15 / 26)


def main():
    parts = {part.__name__: part for part in (solving, untuned, gp, start)}
    parser = command_line(__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is called {unknown.pop()}")
    checkouts = arguments.other.resolve(), HERE
    print(f"{'seconds':28}{'other':>9}{'this':>9}{'ratio':>8}{'target':>8}")
    met = [each for part in arguments.parts for each in parts[part](checkouts, arguments.runs)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
