"""The constants that have a shorter name than their digits: 1/3, 2*pi, sqrt(2*pi) and the like."""

from __future__ import annotations

import math
from functools import cache
from itertools import product
from typing import NamedTuple

_PI_POWERS = {0: 1.0, 1: math.pi, 2: math.pi * math.pi, 3: math.pi * math.pi * math.pi}


class RoundNumber(NamedTuple):
    """numerator / denominator · πᵏ, or the square root of that."""

    numerator: int
    denominator: int = 1
    pi_power: int = 0
    is_root: bool = False

    @property
    def value(self) -> float:
        above = self.numerator * _PI_POWERS[max(self.pi_power, 0)]
        ratio = above / (self.denominator * _PI_POWERS[max(-self.pi_power, 0)])
        return math.sqrt(ratio) if self.is_root else ratio

    @property
    def is_decimal(self) -> bool:
        """Whether a few digits write it exactly."""
        return not (self.pi_power or self.is_root or 1000 % self.denominator)

    def parts(self) -> tuple[RoundNumber, RoundNumber]:
        """What stands above its fraction bar, and what stands below."""
        above, below = max(self.pi_power, 0), max(-self.pi_power, 0)
        return tuple(  # type: ignore[return-value]
            RoundNumber(whole, 1, power, self.is_root and (whole, power) != (1, 0))
            for whole, power in ((self.numerator, above), (self.denominator, below))
        )


@cache
def round_numbers() -> dict[float, RoundNumber]:
    """All of them by value, in ascending order. They are positive."""
    kinds = [
        (0, False, 12),
        (1, False, 8),
        (2, False, 4),
        (3, False, 2),
        (0, True, 3),
        (1, True, 2),
    ]
    found: dict[float, RoundNumber] = {}
    for power, is_root, largest in kinds:
        wholes = range(1, largest + 1)
        for above, below, sign in product(wholes, wholes, (1, -1)):
            if math.gcd(above, below) == 1:
                number = RoundNumber(above, below, sign * power, is_root)
                found.setdefault(number.value, number)
    return dict(sorted(found.items()))
