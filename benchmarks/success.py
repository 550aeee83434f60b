"""How often and how soon `auto` first solves the shipped problems, beside its targets.

    python -m benchmarks.success [PROBLEM...] [--strategy SPEC] [--runs N] [--budget N]

`used` is the mean share of the budget, and `effort` is Koza's computational effort. The exit status
is 1 if a target is missed.
"""

import math
import statistics
import sys
import time
from typing import NamedTuple

import sexpr
from benchmarks.harness import command_line
from sexpr import search
from sexpr.search.experiments.inference import computational_effort


class Target(NamedTuple):
    runs: int
    budget: int
    solved: float = 0
    used: float = 100
    effort: float = math.inf


TARGETS = {
    "mux6": Target(100, 25_500, 100, 6),
    "mux11": Target(100, 25_500, 97, 37.2),
    "sort-a": Target(100, 25_500, 99, 15.6),
    "block-stacking": Target(1_000, 25_500, 100, 3),
    "mux20": Target(20, 500_000, 90),
    "even7-adf": Target(20, 500_000, 90),
    "santa-fe": Target(100, 100_000, effort=68_000),
}
OTHERS = Target(20, 500_000)


def measure(name, strategy, target):
    problem = sexpr.load(name)
    search.run(problem, strategy, budget=100, seed=0)  # compiles it
    began = time.process_time()
    results = [
        search.run(problem, strategy, budget=target.budget, seed=seed)
        for seed in range(target.runs)
    ]
    seconds = (time.process_time() - began) / target.runs
    times = [result.solved_at for result in results if result.solved_at]
    solved = 100 * len(times) / target.runs
    used = 100 * statistics.mean(r.solved_at or r.processed for r in results) / target.budget
    effort = computational_effort(times, target.runs) or math.inf
    is_met = solved >= target.solved and used <= target.used and effort <= target.effort
    print(
        f"{name:16} {target.runs:4} {target.budget:10,} {solved:6.0f}% {used:5.1f}% {effort:10,}"
        f" {seconds:7.3f}{'' if is_met else '  missed'}",
        flush=True,
    )
    return is_met


def main():
    parser = command_line(__doc__)
    parser.add_argument("problems", nargs="*", default=list(TARGETS))
    parser.add_argument("--strategy", default="(auto :simplify false)")
    parser.add_argument("--runs", type=int)
    parser.add_argument("--budget", type=int)
    arguments = parser.parse_args()
    given = {key: value for key in ("runs", "budget") if (value := getattr(arguments, key))}
    print("problem          runs     budget  solved   used     effort   CPU s")
    met = [
        measure(name, arguments.strategy, TARGETS.get(name, OTHERS)._replace(**given))
        for name in arguments.problems
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
