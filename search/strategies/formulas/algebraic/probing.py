"""Looking for poles and wild swings of a formula, at points among the cases."""

from __future__ import annotations

import math

from ....jit import kernel
from .evaluating import BLOCK, evaluate, value_of
from .forms import CALL, LEAF, NONE, Formula, copy, is_factor
from .operators import Operators
from .rows import BETWEEN
from .tuning import Tuner

_TAME, _SWINGS, _HAS_POLE = range(3)
_SWING, _FAR_SWING = 1.0, 30.0
"""How many times its range a value may stray from that range: between cases, and elsewhere."""
_USUAL_EXPONENT, _ROWS_FOR_A_RANGE = 5.0, 1_024


@kernel
def is_wild(tuner: Tuner, formula: Formula) -> bool:
    """Whether a formula has a pole or no value among the probes, or strays far from the targets.

    A product of several inputs rightly strays where they are all large, which few cases show. So
    such a formula is judged by what is left without them.
    """
    verdict, core = _probe(tuner, formula, tuner.probes.low, tuner.probes.high), tuner.scratch
    if verdict != _SWINGS or _without_power_law(core, formula) < 2:
        return verdict != _TAME
    evaluator, rows = tuner.evaluator, min(tuner.rows.count, _ROWS_FOR_A_RANGE)
    low, high = math.inf, -math.inf
    for start in range(0, rows, BLOCK):
        evaluate(evaluator, core, tuner.rows, start, rows)
        for row in range(evaluator.count):
            low, high = min(low, evaluator.values[row]), max(high, evaluator.values[row])
    return _probe(tuner, core, low, high) != _TAME


@kernel
def _without_power_law(core: Formula, formula: Formula) -> int:
    """Copy a product without its plain powers of leaves, and give how many those are."""
    copy(core, formula)
    count, factor = 0, core.nodes[1].first if core.nodes[0].children == 1 else NONE
    while factor != NONE:
        node = core.nodes[factor]
        if node.kind == LEAF and not node.is_free and abs(node.number) <= _USUAL_EXPONENT:
            node.number, count = 0.0, count + 1
        factor = node.next
    return count


@kernel
def _probe(tuner: Tuner, formula: Formula, low: float, high: float) -> int:
    evaluator, probes, verdict = tuner.evaluator, tuner.probes, _TAME
    tuner.passes += 1
    firsts = formula.spare  # in `number`, each divisor's value at the first probe
    for start in range(0, probes.count, BLOCK):
        evaluate(evaluator, formula, probes, start, probes.count)
        room = (high - low) * (_SWING if start < BETWEEN else _FAR_SWING) + 1e-9 * abs(high)
        swings = has_pole = False
        for row in range(evaluator.count):
            swings |= not low - room <= evaluator.values[row] <= high + room
            has_pole |= not abs(evaluator.values[row]) < math.inf
        for index in range(1, formula.count):
            is_divisor = formula.nodes[index].number < 0.0 and is_factor(formula, index)
            if is_divisor and not _is_cancelled(formula, index, tuner.operators):
                base = value_of(evaluator, formula, index)
                first = firsts[index].number = firsts[index].number if start else base[0]
                for row in range(evaluator.count):
                    has_pole |= (base[row] > 0.0) != (first > 0.0)
        if has_pole:
            return _HAS_POLE
        verdict = _SWINGS if swings else verdict
    return verdict


@kernel
def _is_cancelled(formula: Formula, index: int, operators: Operators) -> bool:
    """Whether a divisor's zero is no pole, as in sin(2x)/x: an odd function has that zero too."""
    nodes, divisor = formula.nodes, formula.nodes[index]
    call = nodes[divisor.parent].first
    while call != NONE:
        node = nodes[call]
        is_odd = node.kind == CALL and operators.functions[node.symbol].is_odd
        if is_odd and node.number >= -divisor.number:
            argument = nodes[node.first]
            if argument.key == divisor.key:
                return True
            factor = nodes[argument.first].first if argument.children == 1 else NONE
            while factor != NONE:
                if nodes[factor].key == divisor.key and nodes[factor].number >= 1.0:
                    return True
                factor = nodes[factor].next
        call = node.next
    return False
