import math

import numba
import numpy as np
import pytest

from sexpr.search.jit import Floats, kernel
from tests.elementary.kernels import kernel as ours

X = np.random.default_rng(1).uniform(0.01, 9, 3_000)


def mapping(expression):
    """The expression of each x in X, by a loop that LLVM would like to vectorise."""
    scope = {"__name__": "mine", "kernel": kernel, "Floats": Floats, "math": math, "np": np}
    exec(
        "@kernel\ndef mapped(values: Floats, count: int) -> None:\n"
        f"    for k in range(count):\n        x = values[k]\n        values[k] = {expression}",
        scope,
    )
    scope["mapped"](values := X.copy(), len(X))
    return values.tolist()


@pytest.mark.parametrize("name", ["exp", "log", "log2", "log1p", "sin", "cos", "tan", "tanh"])
def test_a_kernel_uses_the_projects_own_function(name):
    wanted = ours(name)(X).tolist()
    assert mapping(f"0.5 * (math.{name}(x) + np.{name}(x))") == wanted


@pytest.mark.parametrize(
    ("expression", "base", "exponent"),
    [
        ("x ** x", X, X),
        ("math.pow(2.0, x)", 2.0, X),  # which LLVM would turn into exp2
    ],
)
def test_powers_are_the_projects_own(expression, base, exponent):
    assert mapping(expression) == ours("power")(*np.broadcast_arrays(base, exponent)).tolist()


def test_a_plain_numba_helper_uses_the_projects_functions_too():
    helper = numba.njit(lambda x: math.cos(x))

    @kernel
    def cosine(x: float) -> float:
        return helper(x)

    assert list(map(cosine, X)) == ours("cos")(X).tolist()


def test_a_call_on_a_constant_is_not_worked_out_by_the_system():
    x, wanted = next(
        (x, y) for x, y in zip(X.tolist(), ours("cos")(X), strict=True) if y != math.cos(x)
    )
    assert mapping(f"math.cos({x!r})")[0] == wanted


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("math.atan2(x, 2.0)", "atan2"),
        ("math.log10(x)", "log10"),
        ("math.gamma(x)", "gamma"),
        ("math.exp(np.float32(x))", "exp"),
    ],
)
def test_a_kernel_that_would_call_the_system_is_refused(expression, name):
    with pytest.raises(TypeError, match=f"mapped calls the system's `.*{name}"):
        mapping(expression)


def test_exact_functions_are_allowed():
    wanted = np.sqrt(X) + np.floor(X) + X % 0.7
    assert mapping("math.sqrt(x) + math.floor(x) + x % 0.7") == wanted.tolist()
