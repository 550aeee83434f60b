"""Keeps a search's history in a fixed space, as a part of its state."""

from __future__ import annotations

import math

import numpy as np

from ..jit import Array, Ints, Struct, kernel
from ..jit.structs import dtype_of, hints_of
from ..trees.pool import Pool
from ..trees.tree import height, program
from .history import ROWS, SPECIMENS, Census, History

CENSUSES = 32


class Series(Struct):
    """Hands out slots to the first mark in each stride. When none is left, the stride doubles."""

    marks: Ints
    slots: Ints
    count: int
    capacity: int
    stride: int
    due: int

    def __init__(self, capacity: int) -> None:
        marks, slots = np.zeros(capacity, np.int64), np.arange(capacity, dtype=np.int64)
        super().__init__(marks=marks, slots=slots, capacity=capacity, stride=1)

    def slots_until(self, last: int) -> list[int]:
        """Those of earlier marks, in order, and then the spare one, which holds the present."""
        earlier = np.asarray(self.marks)[: self.count] < last
        return [*np.asarray(self.slots)[: self.count][earlier].tolist(), self.capacity]


class Row(Struct):
    processed: int
    best_error: float
    best_hits: int
    best_size: int
    best_height: int
    mean_error: float
    mean_hits: float
    mean_size: float
    mean_height: float
    mean_size_per_height: float
    generation: int
    temperature: float
    climbs: int


class Specimen(Struct):
    generation: int
    hits: int
    size: int
    height: int


class Log(Struct):
    generations: int
    """Whole ones, with the first."""
    temperature: float
    climbs: int
    """A strategy keeps up whichever of these three it has."""

    moments: Series
    rows: Array[Row]
    censuses: Series
    specimens: Array[Specimen]
    """`SPECIMENS` for each census. Those of size 0 are padding."""

    def __init__(self) -> None:
        super().__init__(
            moments=Series(ROWS),
            rows=np.zeros(ROWS + 1, dtype_of(Row)),
            censuses=Series(CENSUSES),
            specimens=np.zeros((CENSUSES + 1) * SPECIMENS, dtype_of(Specimen)),
        )

    def history(self, population: Pool, best: Pool, processed: int) -> History:
        note_present(self, population, best, processed)
        rows = np.asarray(self.rows)[self.moments.slots_until(processed)]
        columns = {name: rows[name].copy() for name in hints_of(Row)}
        slots = self.censuses.slots_until(self.generations - 1) if self.generations else []
        groups = np.asarray(self.specimens).reshape(-1, SPECIMENS)
        censuses = []
        for slot in slots:
            group = groups[slot][: np.count_nonzero(groups[slot]["size"])]
            traits = (group[name].copy() for name in ("hits", "size", "height"))
            censuses.append(Census(int(groups[slot][0]["generation"]), *traits))
        return History(**columns, censuses=tuple(censuses))


@kernel
def note(log: Log, population: Pool, best: Pool, processed: int) -> None:
    """Called after each batch."""
    moments = log.moments
    if processed >= moments.due:
        _describe(log, _claim(moments, processed), population, best, processed)
        # A row costs a pass over the population, which a steady state must not pay at each birth.
        moments.due = max(moments.due, processed + population.count // 2)
    if log.generations > log.censuses.due:
        _take_census(log, _claim(log.censuses, log.generations - 1), population)


@kernel
def note_present(log: Log, population: Pool, best: Pool, processed: int) -> None:
    _describe(log, ROWS, population, best, processed)
    _take_census(log, CENSUSES, population)


@kernel
def _claim(series: Series, mark: int) -> int:
    slot = series.slots[series.count]
    series.marks[series.count] = mark
    series.count += 1
    while series.count == series.capacity:
        _thin(series)
    series.due = (mark // series.stride + 1) * series.stride
    return slot


@kernel
def _thin(series: Series) -> None:
    marks, slots, stride, kept = series.marks, series.slots, 2 * series.stride, 1
    for index in range(1, series.count):
        if marks[index] // stride > marks[kept - 1] // stride:
            marks[kept] = marks[index]
            slots[kept], slots[index] = slots[index], slots[kept]
            kept += 1
    series.count, series.stride = kept, stride


@kernel
def _describe(log: Log, slot: int, population: Pool, best: Pool, processed: int) -> None:
    row, leader = log.rows[slot], best.members[0]
    row.processed, row.generation = processed, max(log.generations - 1, 0)
    row.temperature, row.climbs = log.temperature, log.climbs
    row.best_error, row.best_hits, row.best_size = leader.error, leader.hits, leader.size
    row.best_height = height(program(best, 0))
    finite = hits = sizes = heights = 0
    errors = ratios = 0.0
    share = 1.0 / population.count if population.count else math.nan
    for index in range(population.count):
        member, levels = population.members[index], height(program(population, index))
        if math.isfinite(member.error):
            finite += 1
            errors += member.error * share  # scaled first, lest the sum overflow
        hits += member.hits
        sizes += member.size
        heights += levels
        ratios += member.size / max(levels, 1)
    row.mean_error = errors * (population.count / finite) if finite else math.inf * share
    row.mean_hits, row.mean_size, row.mean_height = hits * share, sizes * share, heights * share
    row.mean_size_per_height = ratios * share


@kernel
def _take_census(log: Log, slot: int, population: Pool) -> None:
    count = min(population.count, SPECIMENS)
    for number in range(SPECIMENS):
        specimen = log.specimens[slot * SPECIMENS + number]
        specimen.generation, specimen.size = log.generations - 1, 0
        if number < count:
            index = number * population.count // count
            member = population.members[index]
            specimen.hits, specimen.size = member.hits, member.size
            specimen.height = height(program(population, index))
