"""The command `sexpr simplify`."""

from __future__ import annotations

from ..results.wording import describe_size, score_fields
from .options import JsonOption, ProblemArgument, ProgramArgument, RootOption, load_program
from .output import print_fields, print_json, score_json
from .progress import announce_compiling


def simplify(
    problem: ProblemArgument,
    program: ProgramArgument = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Shrink a program without making any training case worse."""
    from .. import simplify as shrink
    from ..jit import when_compiling

    original = load_program(problem, program, root)
    with when_compiling(announce_compiling):
        simpler = shrink(original)
    score = simpler.problem.score(simpler)
    if as_json:
        print_json(
            score_json(simpler, score) | {"program": str(simpler), "original_size": original.size}
        )
    else:
        size = f"{describe_size(simpler)}; it had {original.size:,}"
        print_fields([("program", str(simpler)), ("size", size), *score_fields(simpler, score)])
