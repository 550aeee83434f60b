"""Random numbers for kernels: Wang Yi's wyrand, whose whole state is one word."""

import math
from hashlib import sha256

from ..jit import Struct, kernel
from ..jit.intrinsics import multiply_high, wrapping_add, wrapping_multiply

_INCREMENT = 0xA0761D6478BD642F - 2**64
_SCRAMBLE = 0xE7037ED1A0B428DB - 2**64


class Random(Struct):
    state: int

    def __init__(self, seed: int) -> None:
        """The seed is hashed, so that consecutive seeds give unrelated streams."""
        digest = sha256(hex(seed).encode()).digest()
        super().__init__(state=int.from_bytes(digest[:8], signed=True))


@kernel
def bits(rng: Random) -> int:
    state = rng.state = wrapping_add(rng.state, _INCREMENT)
    return multiply_high(state, state ^ _SCRAMBLE) ^ wrapping_multiply(state, state ^ _SCRAMBLE)


@kernel
def below(rng: Random, count: int) -> int:
    return multiply_high(bits(rng), count)


@kernel
def uniform(rng: Random) -> float:
    """Draw a number from [0, 1)."""
    return (bits(rng) & (2**53 - 1)) * 2.0**-53


@kernel
def exponential(rng: Random) -> float:
    return -math.log(1.0 - uniform(rng))


@kernel
def normal(rng: Random) -> float:
    return math.sqrt(2.0 * exponential(rng)) * math.cos(2.0 * math.pi * uniform(rng))
