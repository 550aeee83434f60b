"""The rules that bring a formula back to its normal form.

    x² · x⁻¹ → x        2·(a·b)² → 2·a²·b²        a + (b + c) → a + b + c
    exp(a)²·exp(b + 1) → e·exp(2a + b)            sin(-a) → -sin(a)
    (2 + 4x)³ → 8·(1 + 2x)³                       m·u² + m·v² → m·(u² + v²)
    sin(a + π/2) → cos(a)                         √(1/u² - 1/v²) → √(1 - u²/v²)/u
    exp(a + 0.4·log(b)) → exp(a)·b^0.4

A call on constants alone is dropped, since tuning finds its term's coefficient again.
"""

from __future__ import annotations

import math

from ....jit import Ints, kernel
from .forms import (
    CALL,
    LEAF,
    NONE,
    SUM,
    TERM,
    Formula,
    add_copy,
    add_node,
    arrange,
    is_factor,
    is_whole,
    move_children,
    nearest_whole,
)
from .lengths import BRACKETS, RECIPROCAL, factor_length, survey
from .operators import Operators
from .rows import POSITIVE, SIGNED

_MOST_RULES = 60
_LEAST_GAIN = 0.01
_QUARTER, _NEAR_PHASE = math.pi / 2, 0.06


@kernel
def normalise(formula: Formula, operators: Operators, signs: Ints) -> None:
    """`signs` says of each leaf whether it is POSITIVE, may be zero, or is SIGNED."""
    nodes = formula.nodes
    for _ in range(_MOST_RULES):
        for index in range(1, formula.count):
            formula.is_broken |= not math.isfinite(nodes[index].number)
            if nodes[index].number == 0.0:
                nodes[index].parent = NONE
        arrange(formula)
        survey(formula, operators)
        if not (_simplify(formula, operators, signs) or _factorise(formula, operators, signs)):
            return
    formula.is_broken = True
    arrange(formula)


@kernel
def _simplify(formula: Formula, operators: Operators, signs: Ints) -> bool:
    """Apply one rule, to the innermost node that has one."""
    for index in range(formula.count - 1, 0, -1):
        kind = formula.nodes[index].kind
        if kind == TERM:
            is_changed = _merge(formula, index) or _splice(formula, index)
        elif not is_factor(formula, index):
            continue
        elif kind == SUM:
            is_changed = _flatten(formula, index, signs) or make_unit(
                formula, unit_term(formula, index)
            )
        else:
            is_changed = kind == CALL and _simplify_call(formula, index, operators)
        if is_changed or (kind != TERM and _merge(formula, index)):
            return True
    return False


@kernel
def _merge(formula: Formula, index: int) -> bool:
    """Add up the numbers of equal terms, or of equal factors."""
    node, other = formula.nodes[index], formula.nodes[index].next
    while other != NONE:
        twin = formula.nodes[other]
        if twin.key == node.key:
            node.number, twin.parent = node.number + twin.number, NONE
            node.is_free |= twin.is_free
            return True
        other = twin.next
    return False


@kernel
def _splice(formula: Formula, index: int) -> bool:
    """Multiply out a term that is a number times a sum, unless all its terms share that number."""
    nodes, term = formula.nodes, formula.nodes[index]
    if term.children != 1 or nodes[term.first].kind != SUM or nodes[term.first].number != 1.0:
        return False
    is_shared, child = abs(term.number) != 1.0, nodes[term.first].first
    while child != NONE:
        is_shared &= abs(nodes[child].number) == 1.0 and not nodes[child].is_free
        child = nodes[child].next
    if not is_shared:
        move_children(formula, term.first, term.parent, term.number, term.is_free)
        term.parent = NONE
    return not is_shared


@kernel
def _flatten(formula: Formula, index: int, signs: Ints) -> bool:
    """Take the brackets from a lone term, unless it might then have the root of a negative."""
    nodes, group = formula.nodes, formula.nodes[index]
    if group.children == 0:
        nodes[group.parent].parent = NONE
    if group.children != 1:
        return group.children == 0
    term, doubtful = nodes[group.first], 0
    child = term.first
    while child != NONE:
        if nodes[child].kind != LEAF or signs[nodes[child].symbol] == SIGNED:
            doubtful += 1 + is_whole(0.5 * nodes[child].number)
        child = nodes[child].next
    if not is_whole(group.number) and (doubtful > 1 or term.number < 0.0):
        return False
    nodes[group.parent].is_free |= term.is_free
    nodes[group.parent].number *= term.number**group.number
    move_children(formula, group.first, group.parent, group.number, group.is_free)
    group.parent = NONE
    return True


@kernel
def unit_term(formula: Formula, index: int) -> int:
    """The term of a sum in brackets whose coefficient is ±1 by convention, or should be.

    It has the commonest coefficient, and is the shortest.
    """
    nodes, best, least, child = formula.nodes, NONE, math.inf, formula.nodes[index].first
    while child != NONE:
        size, other = abs(nodes[child].number), nodes[index].first
        rank = nodes[child].length + (0.0 if size == 1.0 else 1e4)
        while other != NONE:
            rank -= 1e5 * (abs(abs(nodes[other].number) - size) < 1e-9 * size)
            other = nodes[other].next
        if best == NONE or rank < least:
            best, least = child, rank
        child = nodes[child].next
    return best


@kernel
def make_unit(formula: Formula, term: int) -> bool:
    """Scale a sum in brackets so that this term's coefficient is ±1. False if it already is."""
    unit = formula.nodes[term]
    group, size = formula.nodes[unit.parent], abs(unit.number)
    if size == 1.0:
        return False
    sign = unit.number / size
    move_children(formula, unit.parent, unit.parent, 1.0 / size, False)
    formula.nodes[group.parent].is_free |= unit.is_free
    unit.number, unit.is_free = sign, False
    formula.nodes[group.parent].number *= size**group.number
    return True


@kernel
def _shift_phase(formula: Formula, index: int, constant: int, operators: Operators) -> bool:
    """Take whole turns out of the constant in a sine or a cosine, or quarters if it is near one."""
    call, phase = formula.nodes[index], formula.nodes[constant]
    quarters = nearest_whole(phase.number / _QUARTER)
    is_near = abs(phase.number - quarters * _QUARTER) < _NEAR_PHASE
    if not (is_near and is_whole(call.number)):
        quarters = 4.0 * nearest_whole(0.25 * phase.number / _QUARTER)
    if not 0.0 < abs(quarters) < 1e6:
        return False
    turn = (int(quarters) + (call.symbol == operators.cosine)) & 3
    rest = phase.number - quarters * _QUARTER
    phase.number = rest if abs(rest) > 1e-12 else 0.0
    call.symbol = operators.cosine if turn & 1 else operators.sine
    if turn > 1 and not is_whole(0.5 * call.number):
        formula.nodes[call.parent].number *= -1.0
    return True


@kernel
def _is_log(formula: Formula, term: int, operators: Operators) -> bool:
    """Whether a term is a multiple of a logarithm, whose exponential the problem can write."""
    if formula.nodes[term].children != 1 or not operators.has_powers:
        return False
    factor = formula.nodes[term + 1]
    return (
        factor.kind == CALL
        and factor.number == 1.0
        and operators.functions[factor.symbol].is_logarithm
    )


@kernel
def _simplify_call(formula: Formula, index: int, operators: Operators) -> bool:
    nodes, call = formula.nodes, formula.nodes[index]
    function, term, argument = operators.functions[call.symbol], nodes[call.parent], call.first
    is_constant, is_negative = True, True
    is_wave = call.symbol in (operators.sine, operators.cosine)
    for inner in range(index, call.end):
        node = nodes[inner]
        is_constant &= node.kind != LEAF
        is_negative &= node.parent != argument or node.number < 0.0
        is_offset = node.parent == argument and node.children == 0
        if is_offset and function.is_exponential:
            term.number *= math.exp(node.number * call.number)
            node.parent = NONE
            return True
        if (
            node.parent == argument
            and function.is_exponential
            and _is_log(formula, inner, operators)
        ):
            base = nodes[nodes[node.first].first]
            base.parent, base.number = call.parent, node.number * call.number
            base.is_free, node.parent = node.is_free, NONE
            return True
        if is_offset and is_wave and _shift_phase(formula, index, inner, operators):
            return True
    if is_constant:
        call.parent = NONE
        return True
    if is_negative and (function.is_even or (function.is_odd and is_whole(call.number))):
        move_children(formula, argument, argument, -1.0, False)
        term.number *= 1.0 if function.is_even or is_whole(0.5 * call.number) else -1.0
        return True
    if not function.is_exponential:
        return False
    other = call.next
    while other != NONE and (nodes[other].kind != CALL or nodes[other].symbol != call.symbol):
        other = nodes[other].next
    if other == NONE and call.number == 1.0:
        return False
    move_children(
        formula,
        argument,
        argument if other == NONE else nodes[other].first,
        call.number,
        call.is_free,
    )
    call.number, call.is_free = 1.0 if other == NONE else 0.0, False
    return True


@kernel
def _factorise(formula: Formula, operators: Operators, signs: Ints) -> bool:
    """Divide one sum by a factor of one of its terms, if that makes the formula shorter."""
    nodes = formula.nodes
    for index in range(formula.count - 1, 0, -1):
        if is_factor(formula, index) and not nodes[index].is_free:
            total = nodes[nodes[index].parent].parent
            if nodes[total].children > 1 and _gain(formula, index, operators, signs) > _LEAST_GAIN:
                _pull_out(formula, index)
                return True
    return False


@kernel
def _exponent_in(formula: Formula, term: int, key: int) -> float:
    child = formula.nodes[term].first
    while child != NONE and formula.nodes[child].key != key:
        child = formula.nodes[child].next
    return 0.0 if child == NONE else formula.nodes[child].number


@kernel
def _is_reciprocal(formula: Formula, term: int, key: int, exponent: float) -> int:
    """1 if a term would have only divisors, were this the exponent of the factor with that key."""
    child, greatest, least = formula.nodes[term].first, exponent, exponent
    while child != NONE:
        node = formula.nodes[child]
        if node.key != key:
            greatest, least = max(greatest, node.number), min(least, node.number)
        child = node.next
    return int(least < 0.0 and greatest <= 0.0)


@kernel
def _gain(formula: Formula, index: int, operators: Operators, signs: Ints) -> float:
    """The length that pulling a factor out of its sum would save, or 0 if that may be wrong."""
    nodes, factor = formula.nodes, formula.nodes[index]
    total, base, shift = nodes[factor.parent].parent, factor.length, factor.number
    is_positive = factor.kind == LEAF and signs[factor.symbol] == POSITIVE
    power, outside, gain = 1.0, 0.0, -BRACKETS
    if is_factor(formula, total):
        power, gain = nodes[total].number, 0.0
        outside = _exponent_in(formula, nodes[total].parent, factor.key)
    leaves_negative = nodes[factor.parent].children == 1 and nodes[factor.parent].number < 0.0
    if not is_whole(power) and (leaves_negative or not is_positive):
        return 0.0
    gain += factor_length(operators, base, outside)
    gain -= factor_length(operators, base, outside + shift * power)
    term = nodes[total].first
    while term != NONE:
        exponent = _exponent_in(formula, term, factor.key)
        if not is_positive and exponent / shift < 1.0:
            return 0.0
        gain += factor_length(operators, base, exponent)
        gain -= factor_length(operators, base, exponent - shift)
        if not is_whole(power):
            was_bare = _is_reciprocal(formula, term, factor.key, exponent)
            gain += RECIPROCAL * (
                was_bare - _is_reciprocal(formula, term, factor.key, exponent - shift)
            )
        term = nodes[term].next
    return gain


@kernel
def _pull_out(formula: Formula, index: int) -> None:
    nodes, shift = formula.nodes, formula.nodes[index].number
    total = nodes[nodes[index].parent].parent
    outer, power, term = nodes[total].parent, nodes[total].number, nodes[total].first
    if not is_factor(formula, total):
        outer, power = add_node(formula, TERM, total, 1.0), 1.0
        move_children(formula, total, add_node(formula, SUM, outer, 1.0), 1.0, False)
    nodes[add_copy(formula, outer, formula, index)].number = shift * power
    while term != NONE:
        nodes[add_copy(formula, term, formula, index)].number = -shift
        term = nodes[term].next
