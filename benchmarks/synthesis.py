"""`auto` on suites of programming by example, on one core, with the same settings for all.

    python -m benchmarks.synthesis SUITE [TASK...] [--data DATA] [--seconds S] [--seeds N] [--cvc5]

SUITE is everyday or untuned, or a folder of DATA: psb, prose, sygus/strings or sygus/bv. A run
succeeds only if its program passes every held-out case. Times are CPU seconds from the start of the
search, once the problem is compiled. SyGuS tasks hold nothing out, so there a run ends at its first
solution, as cvc5's does, and loading is timed too.
"""

import time
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import everyday, suites, sygus
from benchmarks.harness import command_line, peak_bytes
from sexpr import search

FIRST_SEED = 100


class Run(NamedTuple):
    passes: bool
    seconds: float
    program: object = None


def run(path, load, seed, seconds, strategy):
    began = time.process_time()
    problem = load(path, seed)
    if problem.holdout:
        search.run(problem, "deduce", budget=2, seed=0)  # compiles it
        search.run(problem, budget=2, seed=0)
        began = time.process_time()
    result = search.run(
        problem,
        strategy,
        seed=seed,
        budget=10**12,
        progress=lambda _: time.process_time() - began > 0.98 * seconds - 0.1,
    )
    spent = time.process_time() - began
    passes = result.score.solved and problem.score(result.program, problem.holdout).solved
    return Run(passes, spent, result.program if result.score.solved else None)


def cvc5_seconds(text, seconds, answer):
    import resource

    import cvc5

    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 1,) * 2)
    began, terms = time.process_time(), cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("sygus", "true")
    solver.setOption("incremental", "false")  # or it turns off its solver for examples
    parser, said = cvc5.InputParser(solver, symbols), ""
    parser.setStringInput(cvc5.InputLanguage.SYGUS_2_1, text, "task")
    while not (command := parser.nextCommand()).isNull():
        said = command.invoke(solver, symbols)
    if "define-fun" in said:
        answer.value = time.process_time() - began


def run_cvc5(path, seconds):
    """In a process of its own, which the system ends when its time is up."""
    context = get_context("fork")
    answer = context.Value("d", float("inf"))
    process = context.Process(target=cvc5_seconds, args=(sygus.for_cvc5(path), seconds, answer))
    process.start()
    process.join()
    return Run(answer.value <= seconds, min(answer.value, seconds))


def describe(runs):
    passing = [each for each in runs if each.passes]
    cells = [f"{len(passing)} of {len(runs)}"]
    if passing:
        shortest = min((each.program for each in passing), key=lambda program: program.size)
        sizes, times = [each.program.size for each in passing], [each.seconds for each in passing]
        return [*cells, f"{median(sizes):g}", f"{median(times):.2f}", f"`{shortest}`"]
    return [
        *cells,
        "",
        "",
        next((f"fails held-out cases: `{r.program}`" for r in runs if r.program), ""),
    ]


def tasks_of(suite, data):
    """A function that makes a problem from a source and a seed, and each task's source."""
    if own := {"everyday": everyday.TUNED, "untuned": everyday.UNTUNED}.get(suite):
        return everyday.problem_of, {name: name for name in own}
    load = sygus.problem_of if suite.startswith("sygus") else getattr(suites, suite)
    return load, {path.stem: path for path in sorted((data / suite).iterdir())}


def main():
    parser = command_line(__doc__)
    parser.add_argument("suite")
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--strategy")
    parser.add_argument("--cvc5", action="store_true", help="run cvc5 on each SyGuS task too")
    given = parser.parse_args()
    is_sygus = given.suite.startswith("sygus")
    strategy = given.strategy or ("(auto :simplify false)" if is_sygus else "auto")
    load, sources = tasks_of(given.suite, given.data)
    sources = {name: sources[name] for name in given.tasks or sources}
    suites.warm_up()
    print("| task | passes | size | seconds | shortest program |" + " cvc5 |" * given.cvc5)
    solved, peer_solved, both = 0.0, 0, []
    for name, path in sources.items():
        seeds = range(given.first_seed, given.first_seed + given.seeds)
        runs = [run(path, load, seed, given.seconds, strategy) for seed in seeds]
        solved += sum(each.passes for each in runs) / len(runs)
        cells = [name, *describe(runs)]
        if given.cvc5:
            peer = run_cvc5(path, given.seconds)
            peer_solved += peer.passes
            cells.append(f"{peer.seconds:.2f}" * peer.passes)
            if peer.passes and all(each.passes for each in runs):
                both.append((sum(each.seconds for each in runs) / len(runs), peer.seconds))
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"solved {solved:.1f} of {len(sources)}; peak memory {peak_bytes() / 2**30:.2f} GB")
    if both:
        ours, theirs = map(sum, zip(*both, strict=True))
        print(f"cvc5 solved {peer_solved}; on the {len(both)} that both solve,", end=" ")
        print(f"{ours:.1f} s against its {theirs:.1f} s")


if __name__ == "__main__":
    main()
