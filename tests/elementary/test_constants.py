"""The derivation of every constant. Run this file to print them."""

import math

import mpmath as mp
import pytest

from sexpr.elementary import constants


def pieces(number, count):
    """Positive doubles that sum to `number`, each the largest that fits in what is left."""
    found = []
    for _ in range(count):
        rest = number - mp.fsum(found)
        found.append(float(rest) if float(rest) <= rest else math.nextafter(float(rest), 0))
    return tuple(found)


def fit(function, low, high, terms):
    """The polynomial through `function` at the Chebyshev nodes, lowest power first."""
    nodes = [mp.cospi(mp.mpf(2 * k + 1) / (2 * terms)) for k in range(terms)]
    points = [(low + high + (high - low) * node) / 2 for node in nodes]
    powers = mp.matrix([[point**k for k in range(terms)] for point in points])
    return tuple(map(float, mp.lu_solve(powers, [function(point) for point in points])))


@mp.workprec(1300)
def derive():
    def sine(z):
        return (mp.sinc(mp.sqrt(z)) - 1) / z

    def exponential(r):
        return (mp.expm1(r) - r) / r**2

    def logarithm(z):
        return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z

    def logarithm_tail(z):
        return (logarithm(z) - mp.mpf(2) / 3) / z

    def arctangent(z):
        return (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def error_function(z):
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1

    def error_tail(t):
        x = 2.5 * (1 + t) / (1 - t)
        return mp.erfc(x) * mp.exp(x * x)

    largest_square = (3 - 2 * mp.sqrt(2)) ** 2
    return {
        "PI": pieces(+mp.pi, 3),
        "LN2": pieces(+mp.ln2, 2),
        "TWO_THIRDS": pieces(mp.mpf(2) / 3, 2),
        "SINE": fit(sine, 0, (mp.pi / 2 * 1.001) ** 2, 8),
        "EXPONENTIAL": fit(exponential, -mp.ln2 / 2, mp.ln2 / 2, 10),
        "LOGARITHM": fit(logarithm, 0, largest_square, 7),
        "LOGARITHM_TAIL": fit(logarithm_tail, 0, largest_square, 8),
        "ARCTANGENT": fit(arctangent, 0, mp.mpf(1) / 4, 13),
        "ERROR_FUNCTION": fit(error_function, 0, 1, 13),
        "ERROR_TAIL": fit(error_tail, mp.mpf(-3) / 7, mp.mpf(7) / 17, 16),
        "INVERSE_PI_BITS": int(mp.floor(2**1159 / mp.pi)),
    }


@pytest.mark.parametrize(("name", "value"), derive().items(), ids=list(derive()))
def test_constant_is_as_derived(name, value):
    assert getattr(constants, name) == value


if __name__ == "__main__":
    for name, value in derive().items():
        print(name, "=", hex(value) if isinstance(value, int) else value)
