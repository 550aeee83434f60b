"""Rows on which to compare the bodies of lambdas, with values that their variables may meet."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.types import BOOL, Type, element_of, erase

from .draws import draws
from .entries import VALUES
from .rows import Indices, Rows

if TYPE_CHECKING:
    from .bank import Bank

_PROBES, _EVERY = 28, 5
"""In one of every few probes, variables of one type are equal. In another, none is an element."""
_WEIGHT_OF_AN_INPUT, _MOST_SEQUENCES, _MOST_SINGLES = 12, 12, 24


def probe_rows(bank: Bank, binding: tuple[Type, ...]) -> Rows:
    """The bank's rows over and over, each with values for variables of these types."""
    places = np.arange(_PROBES) % bank.rows.count
    values = [
        _with_elements(bank, type_, places, _singles(bank, type_, places)) for type_ in binding
    ]
    for type_, words in zip(binding, values, strict=True):
        words[::_EVERY] = values[binding.index(type_)][::_EVERY]
    return bank.rows.take(places).binding(binding, values)


def _singles(bank: Bank, type_: Type, places: Indices) -> NDArray[np.int64]:
    """For each probe, the value of some small term."""
    probes, small = np.full(_PROBES, FAULT), bank.listed(type_, 2)[:_MOST_SINGLES]
    for choices in draws(bank.rng, 2 * _PROBES).reshape(2, -1) if len(small) else ():
        # Some come from other rows, or a variable could pass for the one input of its type.
        rows = np.where(np.arange(_PROBES) % 2, choices >> 20, places) % bank.rows.count
        words = bank.heap.array[small[choices % len(small)] + VALUES + rows]
        probes = np.where(words == FAULT, probes, words)
    return probes


def _with_elements(
    bank: Bank, type_: Type, places: Indices, probes: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The probes, with most of them changed to an element of a small sequence in their row."""
    heap, wholes = bank.heap, [t for t in bank.rows.language.types if element_of(t) == type_]
    given = [entry for t in wholes for entry in bank.listed(t, 1).tolist() if bank.varies(entry)]
    made = [entry for t in wholes for entry in bank.listed(t, 2)[:_MOST_SEQUENCES].tolist()]
    sources = np.array(given * _WEIGHT_OF_AN_INPUT + made)
    if len(sources) and erase(type_) != BOOL:
        is_open = np.arange(_PROBES) % _EVERY < _EVERY - 1
        for choices in draws(bank.rng, 3 * _PROBES).reshape(3, -1):
            words = heap.array[sources[choices % len(sources)] + VALUES + places]
            changed = np.flatnonzero((words != FAULT) & (is_open | (probes == FAULT)))
            changed = changed[heap.lengths(words[changed]) > 0]
            probes[changed] = heap.element(words[changed], choices[changed] >> 20)
    return probes
