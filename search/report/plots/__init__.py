"""The figures of a report. Each gives a matplotlib figure, and draws on `axes` if it is given."""

from ...experiments.plots import agreement, final_errors, success
from ...plotting.canvas import NothingToPlot
from ...results.plots import annealing, climbs, error, fitness, height, hits, size, size_per_height
from .formulas import fit, front, residuals
from .populations import distribution

__all__ = [
    "NothingToPlot",
    "agreement",
    "annealing",
    "climbs",
    "distribution",
    "error",
    "final_errors",
    "fit",
    "fitness",
    "front",
    "height",
    "hits",
    "residuals",
    "size",
    "size_per_height",
    "success",
]
