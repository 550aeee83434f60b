"""The cases that a file declares. Nothing here draws on a library's random numbers, so a seed
gives the same cases on every machine and in every release."""

import hashlib
from collections.abc import Sequence

import numpy as np

from ..errors import Error, Fault
from ..memory.columns import Column, as_column
from ..native.evaluate import evaluate
from ..syntax.diagnostics import error
from ..syntax.files import Files
from ..tables.reading import read_columns
from ..typed.expressions import Variable
from ..typed.problem import (
    MAX_CASES,
    CaseSource,
    CheckedProblem,
    Csv,
    Every,
    JsonLines,
    Limits,
    Origin,
    Rows,
    Sample,
    Suite,
    most_cases,
)
from .cases import Cases, complete
from .json_lines import read_json_lines

Columns = dict[Variable, Column]


def build_suite(
    checked: CheckedProblem, suite: Suite, files: Files, tables: dict[Csv, Columns] | None = None
) -> Cases:
    """`tables` keeps what has been read, since one table is often split between two suites."""
    tables = {} if tables is None else tables
    room = most_cases(len(checked.columns))
    parts: list[Columns] = []
    total = generated = 0
    for source in suite.sources:
        try:
            columns, count = _generate(checked, source.origin, suite.limits, files, tables)
            generated += count
            if generated > room:
                raise Error(f"this problem has room for {room:,} cases, and these pass that")
            rows, kept = _chosen_rows(source, count)
        except Error as cause:
            raise error(str(cause), source.span) from None
        parts.append({variable: column[rows] for variable, column in columns.items()})
        total += kept
    joined = {v: np.concatenate([part[v] for part in parts]) for v in parts[0]}
    return complete(checked, joined, total, suite.limits)


def permutation(count: int, seed: int) -> Column:
    """The numbers below `count`, shuffled by SplitMix64 (Steele, Lea and Flood, 2014)."""
    keys = np.arange(1, count + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15 + seed % 2**64
    keys = (keys ^ (keys >> 30)) * 0xBF58476D1CE4E5B9
    keys = (keys ^ (keys >> 27)) * 0x94D049BB133111EB
    return np.argsort(keys ^ (keys >> 31))


def _generate(
    checked: CheckedProblem,
    origin: Origin,
    limits: Limits,
    files: Files,
    tables: dict[Csv, Columns],
) -> tuple[Columns, int]:
    variables = checked.given
    match origin:
        case Every():
            return _every(checked.inputs), 2 ** len(checked.inputs)
        case Rows(rows):
            cells = enumerate(variables)
            return {v: as_column([row[k] for row in rows], v.type) for k, v in cells}, len(rows)
        case Sample():
            return _sample(origin, limits), origin.count
        case Csv() | JsonLines() if not variables:
            raise Error("a table needs an input or an output to fill")
        case JsonLines(path):
            columns = read_json_lines(files.read(path), str(path), variables, MAX_CASES)
            return columns, len(columns[variables[0]])
        case Csv():
            if origin not in tables:
                tables[origin] = _table(checked, origin, files)
            return tables[origin], len(tables[origin][variables[0]])


def _table(checked: CheckedProblem, table: Csv, files: Files) -> Columns:
    wanted = {variable.name: variable.declared for variable in checked.given}
    data, name, legacy = files.read(table.path), str(table.path), files.is_legacy(table.path)
    read = read_columns(data, name, wanted, table.encoding, checked.formats, legacy=legacy)
    return {variable: read[variable.name] for variable in checked.given}


def _every(inputs: Sequence[Variable]) -> Columns:
    """The columns of all combinations of Bool inputs. In case n, input k is bit k of n."""
    return {
        variable: np.tile(np.repeat([False, True], 2**k), 2 ** (len(inputs) - k - 1))
        for k, variable in enumerate(inputs)
    }


def _sample(sample: Sample, limits: Limits) -> Columns:
    numbers = np.arange(sample.count, dtype=np.int64)
    indices = numbers * sample.indices // sample.count if sample.indices else numbers
    columns: Columns = {sample.case_index: indices}
    for variable, expression in sample.draws:
        digest = hashlib.sha256(f"{sample.seed} {variable.name}".encode(errors="replace")).digest()
        seed = int.from_bytes(digest[:8], "little", signed=True)
        try:
            columns[variable] = evaluate(expression, columns, sample.count, limits, seed=seed)
        except Fault as fault:
            raise Error(f"drawing {variable.name}: {fault}") from None
    del columns[sample.case_index]
    return columns


def _chosen_rows(source: CaseSource, count: int) -> tuple[Column | slice, int]:
    first, below = (round(fraction * count) for fraction in source.part)
    if first >= below:
        raise Error(f"this leaves no cases out of {count:,}")
    if source.shuffle is None:
        return slice(first, below), below - first
    return permutation(count, source.shuffle)[first:below], below - first
