"""Programs embedded in strings of one length, as in EP-I (O'Reilly 1995, section 3.4.2).

A string has a gene for each node of a full tree, in prefix order, in which every function has as
many arguments as the widest. A gene is a symbol. Those below a leaf, or past a function's last
argument, are introns: they are inherited like any other, but are no part of the program.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.vocabulary import Vocabulary

from ..jit import Array, Ints, Shorts, Struct, kernel
from ..jit.structs import dtype_of
from ..numeric.random import Random, below
from .pool import Pool, append, enrol
from .space import Space, draw_value
from .tree import Tree

_ENDLESS = 1 << 40


def string_length(vocabulary: Vocabulary, height: int) -> int:
    """The number of genes in the string of one branch."""
    width = max(len(symbol.arguments) for symbol in vocabulary.symbols)
    return height + 1 if width == 1 else int((width ** (height + 1) - 1) // (width - 1))


class Hole(Struct):
    gene: int
    sort: int
    level: int


class Encoding(Struct):
    """How strings are laid out and read."""

    is_state = False

    space: Space
    rng: Random
    length: int
    spans: Ints
    """The number of genes in a subtree, by the level of its root."""
    alleles: Ints
    edges: Ints
    """Where each run of `alleles` begins. Each branch has one of its symbols, and one of leaves."""
    runs: Ints
    """The run of `alleles` from which each gene is drawn."""
    extra_sizes: Ints
    """The nodes that an opcode needs beyond the fewest for its sort, by the levels left."""
    rows: int
    symbols: int
    spare_sizes: Ints
    """The nodes that each branch can spare: the size limit, less the fewest that it needs."""
    holes: Array[Hole]

    def __init__(self, space: Space, rng: Random) -> None:
        vocabulary, symbols = space.vocabulary, space.vocabulary.symbols
        spans = [string_length(vocabulary, h) for h in range(space.height, -1, -1)]
        is_last = np.ones(1, np.int64)
        for span in spans[-2::-1]:
            is_last = np.concatenate([[0], np.tile(is_last, (span - 1) // len(is_last))])
        runs: list[list[int]] = [[] for _ in range(2 * space.branches)]
        for op, symbol in enumerate(symbols):
            branch = vocabulary.branch_of(symbol)
            for run in runs[2 * branch : 2 * branch + 1 + (not symbol.arguments)]:
                run.append(op)
        extra_sizes, least = _least_sizes(vocabulary, space.height)
        super().__init__(
            space=space,
            rng=rng,
            length=space.branches * spans[0],
            spans=np.array([*spans, 0]),
            alleles=np.concatenate(runs),
            edges=np.cumsum([0, *map(len, runs)]),
            runs=(2 * np.arange(space.branches)[:, None] + is_last).ravel(),
            extra_sizes=extra_sizes.ravel(),
            rows=len(extra_sizes),
            symbols=len(symbols),
            spare_sizes=space.size - least[np.asarray(space.branch_sorts)],
            holes=np.zeros(min(space.size, spans[0]) + 1, dtype_of(Hole)),
        )


def _least_sizes(vocabulary: Vocabulary, height: int) -> tuple[NDArray[np.int64], ...]:
    """`Encoding.extra_sizes`, as far as its rows differ, and the fewest nodes for each sort."""
    sorts = np.array([symbol.sort for symbol in vocabulary.symbols])
    rows, least = [], np.full(len(vocabulary.sorts), _ENDLESS)
    for _ in range(height + 1):
        lower, least = least.tolist(), least.copy()
        sizes = np.array([1 + sum(lower[s] for s in each.arguments) for each in vocabulary.symbols])
        np.minimum.at(least, sorts, sizes)
        rows.append(np.where(sizes < _ENDLESS, sizes - least[sorts], _ENDLESS))
        if least.tolist() == lower:
            break
    return np.array(rows), least


class Genomes(Struct):
    """Strings end to end. Without ephemerals, `values` is empty."""

    ops: Shorts
    values: Ints

    def __init__(self, encoding: Encoding, count: int) -> None:
        genes = count * encoding.length
        values = np.zeros(genes if encoding.space.has_values else 0, np.int64)
        super().__init__(ops=np.zeros(genes, np.uint16), values=values)


@kernel
def redraw(encoding: Encoding, genomes: Genomes, index: int, gene: int) -> None:
    first, end = encoding.edges[encoding.runs[gene]], encoding.edges[encoding.runs[gene] + 1]
    opcode = encoding.alleles[first + below(encoding.rng, end - first)]
    _set(encoding, genomes, index * encoding.length + gene, opcode)


@kernel
def _set(encoding: Encoding, genomes: Genomes, place: int, opcode: int) -> None:
    genomes.ops[place] = opcode
    if encoding.space.has_values:
        genomes.values[place] = draw_value(encoding.space, encoding.rng, encoding.space.ops[opcode])


@kernel
def embed(encoding: Encoding, tree: Tree, genomes: Genomes, index: int) -> None:
    """Make a string that holds the program, with random introns."""
    for gene in range(encoding.length):
        redraw(encoding, genomes, index, gene)
    holes = encoding.holes  # the next gene at each level
    holes[0].gene = index * encoding.length
    for node in range(tree.start, tree.end):
        level = tree.pool.depths[node]
        place = holes[level].gene
        holes[level].gene, holes[level + 1].gene = place + encoding.spans[level], place + 1
        genomes.ops[place] = tree.pool.ops[node]
        if tree.pool.has_values:
            genomes.values[place] = tree.pool.values[node]


@kernel
def express(encoding: Encoding, genomes: Genomes, index: int, pool: Pool) -> None:
    """Add the string's program. A gene that does not fit its slot or the limits is drawn again."""
    space, holes, start = encoding.space, encoding.holes, pool.used
    for branch in range(space.branches):
        root, spare, open_holes = holes[0], encoding.spare_sizes[branch], 1
        root.gene = index * encoding.length + branch * encoding.spans[0]
        root.sort, root.level = space.branch_sorts[branch], 0
        while open_holes:
            open_holes -= 1
            hole = holes[open_holes]
            place, level = hole.gene, hole.level
            if _extra_size(encoding, genomes.ops[place], hole) > spare:
                _set(encoding, genomes, place, _draw_fitting(encoding, hole, spare))
            opcode = genomes.ops[place]
            spare -= _extra_size(encoding, opcode, hole)
            append(pool, opcode, genomes.values[place] if space.has_values else 0, level)
            op = space.ops[opcode]
            for slot in range(op.arity - 1, -1, -1):
                inner = holes[open_holes]
                inner.gene = place + 1 + slot * encoding.spans[level + 1]
                inner.sort, inner.level = space.arguments[op.arguments + slot], level + 1
                open_holes += 1
    enrol(pool, start)


@kernel
def _extra_size(encoding: Encoding, opcode: int, hole: Hole) -> int:
    if encoding.space.ops[opcode].sort != hole.sort:
        return _ENDLESS
    row = min(encoding.space.height - hole.level, encoding.rows - 1)
    return encoding.extra_sizes[row * encoding.symbols + opcode]


@kernel
def _draw_fitting(encoding: Encoding, hole: Hole, spare: int) -> int:
    symbols, chosen, choices = encoding.space.sorts[hole.sort], 0, 0
    for rank in range(symbols.first, symbols.end):
        if _extra_size(encoding, encoding.space.ranked[rank], hole) <= spare:
            choices += 1
            chosen = encoding.space.ranked[rank] if below(encoding.rng, choices) == 0 else chosen
    return chosen
