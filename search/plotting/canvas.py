"""What every plot is drawn on: one style, no global state, and text that stays text."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sexpr import Error
from sexpr.extras import extra
from sexpr.programs.drawing import abridge

with extra("report"):
    import matplotlib
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Figure
    from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

COLOURS = ("#2563b0", "#dd7a1c", "#1a9470", "#c2457e", "#7a5cc7", "#3fa9d6", "#a38b12", "#5d6875")
BLUE, ORANGE, GREEN, *_, GREY = COLOURS
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""The properties that keep matplotlib from reading a label as mathtext or TeX."""

_INK, _RULE = "#1f2933", "#e3e7ec"
_LEGEND: dict[str, Any] = {"fontsize": 8.5, "edgecolor": _RULE, "labelcolor": _INK, "loc": "best"}
_LONGEST_LABEL = 60
_HUGE, _ROUNDING = 1e100, 1e-20


class NothingToPlot(Error):
    """The plot does not apply to this kind of problem or strategy."""


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return as_svg(self)


def new_figure(width: float = 5.6, height: float = 3.3) -> Plot:
    return Plot(figsize=(width, height), layout="constrained")


def canvas(title: str, x: str, y: str, axes: Axes | None = None) -> Axes:
    """Labelled and styled axes: those given, or the only ones of a new figure."""
    axes = axes or new_figure().add_subplot()
    axes.set_title(short(title), loc="left", size=11, weight="bold", color=_INK, **AS_TEXT)
    axes.set_xlabel(short(x), size=9, color=GREY, **AS_TEXT)
    axes.set_ylabel(short(y), size=9, color=GREY, **AS_TEXT)
    axes.set_prop_cycle(color=COLOURS)
    axes.set_axisbelow(True)
    axes.grid(color=_RULE, linewidth=0.8)
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0, labelsize=8.5, labelcolor=GREY)
    return axes


def figure_of(axes: Axes) -> Figure:
    return axes.figure.figure


def legend(axes: Axes, entries: Iterable[tuple[Any, str]] | None = None, **options: Any) -> None:
    """Add a legend of the labelled artists, or of `entries`, whose names may be any text."""
    pairs = list(entries or zip(*axes.get_legend_handles_labels(), strict=True))
    # matplotlib hides a label that starts with an underscore, so the names go in afterwards.
    box = axes.legend([artist for artist, _ in pairs], ["-"] * len(pairs), **_LEGEND | options)
    for text, (_, name) in zip(box.get_texts(), pairs, strict=True):
        text.set(text=short(name), **AS_TEXT)


def count_along(axis: Axis) -> None:
    """Give the axis whole ticks, such as 3, 20k and 1.5M."""
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(EngFormatter(sep="", usetex=False, useMathText=False))


def drawable(values: ArrayLike | Sequence[Any]) -> NDArray[np.float64]:
    """The values as floats, with NaN for None, and for numbers that would overflow an axis."""
    numbers = np.asarray(values, dtype=float)
    return np.where(np.abs(numbers) < _HUGE, numbers, np.nan)


def scale_to_errors(axes: Axes, errors: ArrayLike) -> None:
    """Errors that span orders of magnitude get a logarithmic axis, which still shows 0."""
    values = drawable(errors)
    positive = values[values > 1 / _HUGE]
    if not len(positive) or (values < 0).any():
        return
    # What is left of an exact solution is rounding, which is drawn as 0.
    positive = positive[positive > _ROUNDING * np.quantile(positive, 0.9)]
    least, decades = positive.min(), np.log10(positive.max() / positive.min())
    has_zero = (values < least).any()
    if decades < (2.5 if has_zero else 1.2):
        return
    if has_zero:
        linear = 10 ** np.floor(np.log10(least))
        axes.set_yscale("symlog", linthresh=linear, linscale=max(1, decades / 5))
        axes.locator_params("y", numticks=7)
    else:
        axes.set_yscale("log")
        axes.locator_params("y", subs=(1, 2, 5) if decades < 2.5 else (1,))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_locator(NullLocator())


def short(text: str) -> str:
    return abridge(text, _LONGEST_LABEL)


def as_svg(figure: Figure) -> str:
    """The figure as SVG, the same bytes each time. The viewer's fonts set its text."""
    svg = io.StringIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "sexpr", "svg.image_inline": True}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return svg.getvalue()
