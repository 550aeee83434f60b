"""What the benchmarks share."""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any


def command_line(docstring: str) -> argparse.ArgumentParser:
    """The help is the benchmark's docstring, which holds its usage."""
    return argparse.ArgumentParser(
        usage=argparse.SUPPRESS,
        description=docstring,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def in_a_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    """So that it has a peak of memory of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def regression_problem(inputs: list[str]) -> Any:
    """The problem that `sexpr fit` states for columns of numbers, the last being `target`."""
    from sexpr.search.fitting.drafting import Draft, declarations, load_draft
    from sexpr.types import FLOAT

    draft = Draft("target", inputs, dict.fromkeys([*inputs, "target"], FLOAT))
    return load_draft(declarations(draft), "regression")


def least_seconds(action: Callable[[], object]) -> float:
    """The least CPU time of one call, over several rounds that each last a while."""
    rounds = []
    for _ in range(5):
        calls, began = 0, time.process_time()
        while (spent := time.process_time() - began) < 0.04:
            action()
            calls += 1
        rounds.append(spent / calls)
    return min(rounds)


def run_for(problem: Any, seconds: float, seed: int, settle: bool = False) -> tuple[Any, float]:
    """What `search.run` gives under a limit, here one of CPU time, and the time that it took."""
    from sexpr.search import Search
    from sexpr.search.parallel.plan import SEARCHING_SHARE

    def spent() -> float:
        return time.process_time() - began

    search, began = Search(problem, seed=seed), time.process_time()
    search.advance(
        pause=lambda: spent() > SEARCHING_SHARE * seconds or (settle and search.has_settled)
    )
    return search.result("seconds", seconds=seconds - spent()), spent()


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
