"""How a population's members are spread, generation by generation."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from sexpr import Error

from ...plotting.canvas import (
    ORANGE,
    Axes,
    Figure,
    NothingToPlot,
    canvas,
    count_along,
    figure_of,
    legend,
)
from ...results.result import require_result

if TYPE_CHECKING:
    from ...results.result import Result

_UNITS = {"hits": "cases", "size": "nodes", "height": "levels below the root"}
_MOST_BINS = 40


def distribution(
    result: Result, trait: Literal["hits", "size", "height"], axes: Axes | None = None
) -> Figure:
    """Plot a histogram for each generation, on end, darker where there are more programs."""
    require_result(result)
    if trait not in _UNITS:
        raise Error(f"a distribution is of hits, size or height, not of {trait!r}")
    censuses = result.history.censuses
    if not censuses:
        raise NothingToPlot(f"this run of {result.strategy.name} has no whole generation")
    samples = [getattr(census, trait) for census in censuses]
    low, high = min(map(np.min, samples)), max(map(np.max, samples))
    step = math.ceil((high - low + 1) / _MOST_BINS)
    bins = np.arange(low, high + step + 1, step) - 0.5
    shares = np.array([100 * np.histogram(each, bins)[0] / len(each) for each in samples])

    generations = np.array([census.generation for census in censuses])
    between = (generations[1:] + generations[:-1]) / 2
    edges = [generations[0] - 0.5, *between, generations[-1] + 0.5]
    axes = canvas(f"{trait.capitalize()} by generation", "generation", _UNITS[trait], axes)
    axes.grid(False)
    # On a logarithmic scale, so that the few programs at the frontier can be seen.
    cells = np.ma.masked_equal(shares.T, 0)
    mesh = axes.pcolormesh(edges, bins, cells, cmap="Blues", norm="log", vmin=0.05, vmax=100)
    mesh.set_rasterized(True)
    axes.plot(generations, [*map(np.median, samples)], ".-", color=ORANGE, ms=3, label="median")
    count_along(axes.xaxis)
    count_along(axes.yaxis)
    legend(axes, loc="upper left")

    key = axes.figure.colorbar(
        mesh, ax=axes, ticks=[0.1, 1, 10, 100], format="%g%%", aspect=35, pad=0.02
    )
    canvas("", "", "", key.ax).grid(False)
    return figure_of(axes)
