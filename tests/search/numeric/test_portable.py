import math

import mpmath as mp
import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.numeric import portable


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("exp", [*np.linspace(-760, 1, 300), 0.0]),
        ("log", [*np.linspace(0.001, 40, 300), 1.0]),
        ("log1p", [*np.linspace(-0.999, 0, 300), -1e-300, 1e-15 - 1]),
    ],
)
def test_results_are_correctly_rounded(name, values):
    with mp.workprec(200):
        wanted = [float(mp.nstr(getattr(mp, name)(float(x)), 50)) for x in values]
    assert list(map(getattr(portable, name), values)) == wanted


def test_a_sum_is_not_compensated():
    assert portable.sum_in_order([1e100, 1.0, -1e100]) == 0


@pytest.mark.parametrize("strategy", ["auto", "ep-i"])
def test_setting_up_a_search_asks_nothing_of_the_systems_library(strategy, monkeypatch):
    def run(height):
        problem = sexpr.load("quartic")
        return search.run(problem, f"({strategy} :height {height})", budget=2_000, seed=1)

    run(4)  # compiling needs the real names
    for name in ("exp", "log", "log1p", "log2", "pow"):
        monkeypatch.setattr(math, name, None)
    assert run(5).processed
