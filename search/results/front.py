"""The front of error against size, and the program on it that a result leads with.

A program's size here is its cost, in which a node counts as often as its `:cost` says.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ..engine.archive import Scored
from ..numeric.portable import log


def front_of(best: Scored, others: Iterable[Scored]) -> tuple[Scored, ...]:
    """The best, after those that are smaller than it and better than all that are no larger."""
    front: list[Scored] = []
    for each in sorted(others, key=lambda each: (each.program.cost, each.score.error)):
        least = front[-1].score.error if front else math.inf
        is_between = best.score.error < each.score.error < least and not each.score.solved
        if each.program.cost < best.program.cost and is_between:
            front.append(each)
    return (*front, best)


def front_around(
    chosen: Scored, others: Sequence[Scored]
) -> tuple[tuple[Scored, ...], tuple[Scored, ...]]:
    """The front that ends with a chosen program, and the rest of it, which has less error."""
    better = [each for each in others if each.score.error < chosen.score.error]
    if chosen.score.solved or not better:
        return front_of(chosen, others), ()
    least = min(better, key=lambda each: (each.score.error, each.program.cost))
    return front_of(chosen, others), front_of(least, better)


def split_at_best_trade(
    front: Sequence[Scored], size_penalty: float, reported_errors: Sequence[float]
) -> tuple[tuple[Scored, ...], tuple[Scored, ...]]:
    """The front up to the program that best trades error against size, and the rest of it.

    Each node counts as `size_penalty` of the error. A solution is never traded away, and no program
    is chosen that has more error than one that was reported before.
    """
    least, most_error = front[-1].score.error, min(reported_errors, default=math.inf)

    def penalised(place: int) -> float:
        program, score = front[place]
        loss = log(score.error) if least > 0 else score.error / -least
        return loss + size_penalty * program.cost

    places = [place for place, each in enumerate(front) if each.score.error <= most_error]
    if not (size_penalty and places and least and math.isfinite(least)) or front[-1].score.solved:
        return tuple(front), ()
    end = min(places, key=penalised) + 1
    return tuple(front[:end]), tuple(front[end:])
