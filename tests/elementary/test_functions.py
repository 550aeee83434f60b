import itertools
import math
import sys
from functools import partial

import mpmath as mp
import numpy as np
import pytest

from sexpr import elementary
from tests.elementary.kernels import kernel, loop_module

ULPS = {"sin": 3, "cos": 3, "tan": 5, "exp": 1, "log": 2, "tanh": 3, "power": 1}
ULPS |= {"asin": 3, "acos": 3, "atan": 2, "sinh": 3, "cosh": 2, "erf": 2}
ULPS |= {"asinh": 4, "acosh": 4, "atanh": 4}
ALL_ULPS = ULPS | {"log2": 3, "log1p": 3}  # these two are for kernels, and are not builtins
EDGES = [0.0, 5e-324, sys.float_info.min, 0.5, 1.0, 2.0, 3.0, 2.5, 709.78, 709.79, 745.13, 745.14]
EDGES += [2.0**42, 2.0**53 - 1, 2.0**53, 1e22, sys.float_info.max, math.inf, math.nan]
EDGES += [-edge for edge in EDGES]


def arguments(name, count):
    """Columns that cover the whole range, shuffled so that lanes have unlike neighbours."""
    random = np.random.default_rng(1)
    x = np.concatenate(
        [
            random.uniform(-4, 4, count),
            random.uniform(-1, 1, count),
            random.uniform(-750, 750, count),
            1 + random.normal(size=count) * 2.0 ** random.uniform(-52, 0, count),
            2.0 ** random.uniform(-30, 70, count),
            random.integers(1, 10**6, count) * (math.pi / 2),
            random.choice([-1, 1], count) * 2.0 ** random.uniform(-1074, 1024, count),
        ]
    )
    x = random.permutation(x[x != 1])
    if name != "power":
        return [x]
    return [abs(x), random.uniform(-745, 709, len(x)) / np.log(abs(x))]


def edges(name):
    return list(np.array(list(itertools.product(EDGES, repeat=1 + (name == "power")))).T)


@mp.workprec(120)
def worst_ulps(name, columns):
    worst = 0
    for found, *given in zip(kernel(name)(*columns).tolist(), *columns, strict=True):
        exact = (partial(mp.log, b=2) if name == "log2" else getattr(mp, name))(*map(mp.mpf, given))
        if isinstance(exact, mp.mpc):
            assert math.isnan(found)
        elif abs(exact) > sys.float_info.max:
            assert found == mp.sign(exact) * math.inf
        else:
            assert math.isfinite(found)
            worst = max(worst, abs(found - exact) / math.ulp(float(exact)))
    return worst


def bits(column):
    return np.where(np.isnan(column), np.nan, column).view(np.int64)


@pytest.mark.parametrize("name", ALL_ULPS)
def test_error_is_as_stated(name):
    assert f"Within {ALL_ULPS[name]} ulp" in getattr(elementary, name).__doc__
    assert worst_ulps(name, arguments(name, 700)) <= ALL_ULPS[name]


@mp.workprec(1300)
def nearest_multiple(exponent):
    """An integer of 53 bits times 2**exponent that is very near a multiple of π/2."""
    rest, before, denominator = mp.frac(mp.ldexp(2, exponent) / mp.pi), 0, 1
    while (following := int(1 / rest) * denominator + before) < 2**53:
        rest, before, denominator = mp.frac(1 / rest), denominator, following
    return math.ldexp(denominator, exponent)


def test_the_hardest_angles_of_every_size():
    angles = np.array([nearest_multiple(exponent) for exponent in range(-52, 972)])
    for name in ("sin", "cos"):
        assert worst_ulps(name, [angles]) <= ALL_ULPS[name]


@pytest.mark.parametrize("name", ALL_ULPS)
def test_special_cases_are_those_of_c(name):
    with np.errstate(all="ignore"):
        theirs = {"power": np.float_power, "erf": np.vectorize(math.erf)}
        wanted = (theirs.get(name) or getattr(np, name))(*edges(name))
    found = kernel(name)(*edges(name))
    special = ~np.isfinite(wanted) | np.isin(wanted, [0, 1, -1])
    np.testing.assert_array_equal(bits(found[special]), bits(wanted[special]))
    np.testing.assert_array_max_ulp(found[~special], wanted[~special], ALL_ULPS[name] + 1)


@pytest.mark.parametrize("name", ALL_ULPS)
def test_bits_are_the_same_at_every_width_and_without_fma(name):
    columns = [np.append(*pair) for pair in zip(arguments(name, 5000), edges(name), strict=True)]
    wanted = bits(kernel(name)(*columns))
    for width, generic in [(1, False), (2, False), (8, False), (1, True), (4, True)]:
        np.testing.assert_array_equal(bits(kernel(name, width, generic)(*columns)), wanted)


def test_no_sine_passes_one():
    near_peak = math.pi / 2 + np.linspace(-2e-8, 2e-8, 10_000)
    assert abs(kernel("sin")(np.append(near_peak, -near_peak))).max() == 1
    assert kernel("sin")(np.array([math.pi / 2])) == kernel("cos")(np.zeros(1)) == 1


def test_whole_powers_are_exact():
    pairs = [(x, y) for x in range(-2000, 2000) for y in range(54) if abs(x**y) <= 2**53]
    pairs += [(2, y) for y in range(-1074, 1024)]
    found = kernel("power")(*np.array(pairs, dtype=float).T)
    assert found.tolist() == [float(x**y) for x, y in pairs]


def test_log2_is_exact_for_powers_of_two():
    exponents = np.arange(-1074, 1024)
    assert kernel("log2")(np.ldexp(1.0, exponents)).tolist() == exponents.tolist()


def test_a_function_is_emitted_once():
    module = loop_module(lambda x: elementary.exp(elementary.exp(x)), 4)
    assert [function.name for function in module.functions if function.blocks] == [
        "loop",
        "elementary.exp.4",
    ]
