"""Description length: the nats that it takes to state a formula, and then the data with its help.

The best formula has the least total (Rissanen 1978, "Modeling by shortest data description"). A
constant takes as much as its digits that matter, unless it is a round number, and the data take
half their count times the logarithm of the error.
"""

from __future__ import annotations

import math

import numpy as np

from sexpr.programs.round_numbers import RoundNumber, round_numbers

from ....jit import Floats, Struct, kernel
from ....jit.intrinsics import bits_of, wrapping_add
from ....numeric.portable import log
from ....trees.fingerprints import stir
from .forms import CALL, LEAF, NONE, SUM, TERM, Formula, Node, is_factor, is_whole, nearest_whole
from .operators import Operators

IMPOSSIBLE = 1e6
"""The length of what the problem's primitives cannot write."""
BRACKETS = 1.5
RECIPROCAL = 1.5
"""What a term under a root adds by having only divisors, which is seldom how a law is written."""
FREE_EXPONENT = 5.0
_TERM, _FRACTION, _TENTHS, _DIVISION = 1.0, 4.5, 8.0, 0.3
_NESTED_CALL, _POWER_OF_A_CALL, _REPEATED_EXPONENT = 2.0, 1.5, 0.3
_FREE, _FIRST_DIGIT, _DIGIT = 3.0, 4.7, 2.3
_ODD = 0x2545F4914F6CDD1D


class RoundNumbers(Struct):
    """The positive round numbers in ascending order, and the length of each."""

    is_state = False

    values: Floats
    lengths: Floats
    count: int

    def __init__(self) -> None:
        numbers = round_numbers()
        lengths = np.array([*map(_length_of, numbers.values())])
        super().__init__(values=np.array([*numbers]), lengths=lengths, count=len(numbers))


def _length_of(number: RoundNumber) -> float:
    wholes = [1.0 + 1.5 * log(each) for each in number[:2] if each > 1]
    pi = 1.0 + 2.0 * abs(number.pi_power) if number.pi_power else 0.0
    return math.fsum([*wholes, pi, 3.5 * number.is_root])


@kernel
def mixed(word: int) -> int:
    return stir(word, _ODD)


@kernel
def place_among(numbers: RoundNumbers, magnitude: float) -> int:
    """The place of the first round number that is at least this large, or of the last."""
    low, high = 0, numbers.count - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if numbers.values[middle] < magnitude else (low, middle)
    return low


@kernel
def to_digits(magnitude: float, digits: int) -> float:
    """A positive number, rounded to one or two significant digits. 0 if it is extreme."""
    if not 1e-20 < magnitude < 1e20:
        return 0.0
    least, up, down = 10.0 if digits == 2 else 1.0, 1.0, 1.0
    while magnitude * up < least:
        up *= 10.0
    while magnitude >= 10.0 * least * down:
        down *= 10.0
    return nearest_whole(magnitude * up / down) * down / up


@kernel
def digits_length(digits: int) -> float:
    return _FIRST_DIGIT + _DIGIT * (digits - 1)


@kernel
def round_length(numbers: RoundNumbers, magnitude: float) -> float:
    """The length of a coefficient as a round number or a short decimal, or else IMPOSSIBLE."""
    place = place_among(numbers, magnitude)
    length = numbers.lengths[place] if numbers.values[place] == magnitude else IMPOSSIBLE
    for digits in range(1, 3):
        if to_digits(magnitude, digits) == magnitude:
            length = min(length, digits_length(digits))
    return length


@kernel
def free_length(relative_error: float) -> float:
    """The length of a number that is stated as precisely as it is known."""
    return _FREE + math.log(1.0 + 1.0 / relative_error)


@kernel
def is_round_exponent(exponent: float) -> bool:
    return abs(exponent) <= 12.0 and (_is_simple(exponent) or is_whole(10.0 * exponent))


@kernel
def _is_simple(fraction: float) -> bool:
    return is_whole(4.0 * fraction) or is_whole(3.0 * fraction)


@kernel
def factor_length(operators: Operators, base: float, exponent: float) -> float:
    """The length of a power, given that of its base. A free exponent's digits are left out."""
    size, is_half = abs(exponent), is_whole(2.0 * exponent)
    if exponent == 0.0:
        return 0.0
    length = base + _DIVISION * (exponent < 0.0)
    if operators.has_powers and not (is_half and size <= 12.0):
        if not is_round_exponent(exponent):
            return length + FREE_EXPONENT
        return length + (_FRACTION if _is_simple(exponent) else _TENTHS)
    length += 0.0 if is_whole(size) else 1.5
    if operators.has_powers:
        return length + (0.0 if size <= 1.0 else 1.0 + min(1.2 * (size - 2.0), size - 1.0))
    is_offered = is_whole(size) or (is_half and operators.has_roots)
    if is_offered and size <= 12.0 and (exponent > 0.0 or operators.can_divide):
        return length + base * (math.ceil(size) - 1)
    return IMPOSSIBLE


@kernel
def _factor_size(operators: Operators, base: int, exponent: float) -> int:
    """The nodes of a power, with the one that joins it to its term."""
    size = abs(exponent) if operators.can_divide else exponent
    if size == 1.0 or (size == 0.5 and operators.has_roots):
        return base + 1 + (size == 0.5)
    if operators.has_powers:
        return base + 3
    return (base + 1) * math.ceil(min(size, 99.0)) + (not is_whole(size))


@kernel
def survey(formula: Formula, operators: Operators) -> None:
    """Give each node of an arranged formula its key, its size and the length of its structure."""
    nodes = formula.nodes
    for index in range(formula.count - 1, -1, -1):
        node = nodes[index]
        key, size, length, has_numerator = node.kind + 4 * node.symbol, -1, 0.0, False
        child = node.first
        while child != NONE:
            part = nodes[child]
            part_key = mixed(part.key ^ bits_of(part.number))
            key = wrapping_add(mixed(key) if node.kind == CALL else key, part_key)
            if node.kind == TERM:
                size += _factor_size(operators, part.size, part.number)
                length += _length_in_term(formula, child, operators)
            else:
                size, length = size + 1 + part.size, length + part.length
            has_numerator |= part.number > 0.0
            child = part.next
        if node.kind == TERM:
            size += 0 if has_numerator and _is_bare(node, operators) else 2
            length += _TERM
            if node.children and not has_numerator and not is_whole(nodes[node.parent].number):
                length += RECIPROCAL
        elif node.kind == SUM:
            size += 0 if has_numerator else 2
            length += BRACKETS if is_factor(formula, index) else -_TERM
        elif node.kind == LEAF:
            size, length = 1, operators.leaf_length
        else:
            size, length = size + 2 - node.children, length + operators.call_length
            for inner in range(index + 1, node.end):
                length += _NESTED_CALL * (nodes[inner].kind == CALL)
        node.key, node.size, node.length = mixed(key), size, length
    formula.size = nodes[0].size


@kernel
def _length_in_term(formula: Formula, index: int, operators: Operators) -> float:
    """A factor's length. An exponent is cheap if a later factor has it too, as in v²/c²."""
    node = formula.nodes[index]
    length = factor_length(operators, node.length, node.number)
    size, other = abs(node.number), node.next
    if node.kind == CALL and node.number != 1.0 and node.number != 2.0:
        length += _POWER_OF_A_CALL
    while other != NONE and abs(formula.nodes[other].number) != size:
        other = formula.nodes[other].next
    if other != NONE and operators.has_powers and size != 1.0 and is_whole(2.0 * size):
        return min(length, node.length + _DIVISION * (node.number < 0.0) + _REPEATED_EXPONENT)
    return length


@kernel
def _is_bare(term: Node, operators: Operators) -> bool:
    return term.number == 1.0 or (term.number == -1.0 and operators.can_subtract)


@kernel
def misfit_of(error: float, rows: int, constants: int) -> float:
    """The length of the data, given their error, less a constant.

    Each tuned constant takes a degree of freedom, and the last term is Hurvich and Tsai's (1989)
    correction for few rows.
    """
    freedom = max(rows - constants, 0.5)
    crowding = constants * (constants + 1) / max(freedom - 1.0, 0.5)
    return 0.5 * rows * math.log(error / freedom) + crowding
