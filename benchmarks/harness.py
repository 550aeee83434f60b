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


def run_for(problem: Any, seconds: float, seed: int) -> tuple[Any, float]:
    """What `auto` gives under a time limit, here one of CPU time, and the time that it took."""
    from sexpr.search import Search
    from sexpr.search.parallel.plan import SEARCHING_SHARE

    search, began = Search(problem, seed=seed), time.process_time()
    search.advance(pause=lambda: time.process_time() - began > SEARCHING_SHARE * seconds)
    return search.result("seconds"), time.process_time() - began


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
