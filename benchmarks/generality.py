"""How often a run with no options returns a short program that passes its whole holdout.

    python -m benchmarks.generality [PROBLEM...] [--untuned] [--runs N] [--first-seed S] [--show]

`--untuned` runs the ten problems in benchmarks/untuned, which play no part in choosing settings. A
problem with no holdout passes if it is solved. The exit status is 1 if a target is missed.
"""

import math
import statistics
import sys
import time
from pathlib import Path

import sexpr
from benchmarks.harness import command_line
from sexpr import search

TARGETS = {  # the percentage that pass, and the median size
    "quartic": (100, 13),
    **dict.fromkeys(["sort-a", "sort-b", "sort-th0", "sort-th1"], (95, 12)),
    "sort-th2": (90, 18),
    **dict.fromkeys(["fibonacci", "mux6-half"], (90, math.inf)),
    **dict.fromkeys(["sort-th0-adf", "sort-th1-adf", "sort-th2-adf"], (90, math.inf)),
    "mux6": (100, 10),
    "mux11": (100, 30),
}
UNTUNED = sorted(Path(__file__).with_name("untuned").glob("*.sexp"))


def measure(name, seeds, shows):
    problem = sexpr.load(name)
    search.run(problem, budget=100, seed=0)  # compiles it
    solved, passed, sizes, seconds = 0, 0, [], []
    for seed in seeds:
        began = time.process_time()
        result = search.run(problem, seed=seed)
        seconds.append(time.process_time() - began)
        passes = result.score.solved and problem.score(result.program, problem.holdout).solved
        solved, passed = solved + result.score.solved, passed + passes
        sizes.append(result.program.size)
        if shows:
            print(f"  {seed} {'passes' if passes else 'FAILS '} {result.program}")
    least_passed, most_size = TARGETS.get(name, (0, math.inf))
    size = statistics.median(sizes)
    is_met = 100 * passed >= least_passed * len(seeds) and size <= most_size
    print(
        f"{Path(name).stem:16} {len(seeds):4} {solved:7} {passed:7} {size:5.1f}"
        f" {statistics.median(seconds):7.2f} {max(seconds):7.2f}{'' if is_met else '  missed'}",
        flush=True,
    )
    return is_met


def main():
    parser = command_line(__doc__)
    parser.add_argument("problems", nargs="*", default=list(TARGETS))
    parser.add_argument("--untuned", action="store_true")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=9_300)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
    names = UNTUNED if arguments.untuned else arguments.problems
    print("problem          runs  solved  passed  size   CPU s    most")
    met = [measure(name, seeds, arguments.show) for name in names]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
