"""Finding the small subtrees that are fit to become functions, and making them so."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sexpr.errors import Error
from sexpr.typed.vocabulary import Kind

from ...engine.trial import Detail, Trial
from ...jit import Array, Floats, Ints, Struct, kernel
from ...jit.structs import dtype_of
from ...trees.fingerprints import (
    NO_SLOT,
    Fingerprint,
    FingerprintTable,
    clear_table,
    fingerprint,
    insert_if_room,
)
from ...trees.pool import Pool, case_errors
from ...trees.tree import Tree, are_equal, depth, height, program, subtree
from .library import (
    FULL,
    MOST_PARAMETERS,
    Library,
    append_copy,
    append_parameter,
    close_module,
    drop_module,
    open_body,
    open_module,
)

if TYPE_CHECKING:
    from sexpr import Problem

_SLOTS = 1 << 14
_MOST_INPUTS = 63
_TRIES = 8


def can_judge_by_cases(problem: Problem) -> bool:
    return not problem.fitness and 2 <= len(problem.checked.inputs) <= _MOST_INPUTS


class Usage(Struct):
    node: int
    """The node at which the block was last seen, in `member`."""
    member: int
    users: int
    error: float
    """The mean error of the members that use the block."""


class BlockFinder(Struct):
    """The tables and scratch with which fit blocks are found."""

    is_state = False

    tallest: int
    variables: Ints
    """Whether each opcode names an input, a state variable or an ADF's parameter."""
    inputs: Ints
    """The bit of the input that each opcode names, or 0."""
    changes: Ints
    """For each case, a bit for each input that is not as in the first case."""
    cases: int
    has_errors: bool
    """Whether rows hold errors rather than misses."""
    tolerances: Floats
    blocks: FingerprintTable
    usages: Array[Usage]
    """The usage of the block in each slot of `blocks`."""
    parameters: Ints

    def __init__(self, trial: Trial, library: Library, tallest: int, by_cases: bool) -> None:
        problem, opcodes = trial.problem, len(np.asarray(library.ops))
        variables, inputs = np.zeros((2, opcodes), np.int64)
        changes = np.zeros(trial.cases if by_cases else 0, np.int64)
        bits = {}
        if by_cases:
            if not can_judge_by_cases(problem) or trial.sample.is_partial:
                raise Error(
                    f":judge cases needs cases of 2 to {_MOST_INPUTS} inputs, and no :sample of"
                    " them; try :judge users"
                )
            for number, variable in enumerate(problem.checked.inputs):
                column, bits[variable.name] = problem.cases.columns[variable], 1 << number
                changes |= (column != column[:1]) * (1 << number)
        for op, symbol in enumerate(problem.vocabulary.symbols):
            variables[op] = symbol.kind in (Kind.INPUT, Kind.STATE, Kind.PARAMETER)
            inputs[op] = bits.get(symbol.name, 0) if symbol.kind is Kind.INPUT else 0
        super().__init__(
            tallest=tallest,
            variables=variables,
            inputs=inputs,
            changes=changes,
            cases=trial.cases,
            has_errors=trial.detail is Detail.ERRORS,
            tolerances=np.full(len(changes), problem.cases.tolerance if by_cases else 0.0),
            blocks=FingerprintTable(_SLOTS),
            usages=np.zeros(_SLOTS, dtype_of(Usage)),
            parameters=np.zeros(MOST_PARAMETERS + 1, np.int64),
        )


@kernel
def is_block(finder: BlockFinder, tree: Tree) -> bool:
    """Whether a subtree has a block's height. One of height 1 would add nothing to its root."""
    return 1 < height(tree) <= finder.tallest


@kernel
def block_key(block: Tree) -> Fingerprint:
    """A block's fingerprint, with its words exchanged. Every seed's result rests on that order."""
    low, high = fingerprint(block)
    return Fingerprint(high, low)


@kernel
def inputs_in(finder: BlockFinder, block: Tree) -> int:
    inputs = 0
    for node in range(block.start, block.end):
        inputs |= finder.inputs[block.pool.ops[node]]
    return inputs


@kernel
def is_perfect(finder: BlockFinder, inputs: int, scored: Pool, index: int) -> bool:
    """Whether a scored block hits each case in which only its inputs vary, and they all do."""
    varied = 0
    for case in range(finder.cases):
        if finder.changes[case] & ~inputs == 0:
            if finder.has_errors:
                if not case_errors(scored, index)[case] <= finder.tolerances[case]:
                    return False
            elif scored.rows[index * scored.row_words + (case >> 6)] >> (case & 63) & 1:
                return False
            varied |= finder.changes[case]
    return varied == inputs


@kernel
def adopt_best_used(finder: BlockFinder, library: Library, genotypes: Pool) -> bool:
    """Adopt the new block whose users do best, among those that a fiftieth of the members use."""
    _tally_usages(finder, genotypes)
    usages, enough = finder.usages, max(2, genotypes.count // 50)
    for _ in range(_TRIES):
        best, least = 0, math.inf
        for slot in range(_SLOTS):
            if usages[slot].users >= enough and usages[slot].error < least:
                best, least = slot, usages[slot].error
        if least == math.inf:
            return False
        usage = usages[best]
        if adopt(finder, library, subtree(program(genotypes, usage.member), usage.node)):
            return True
        usage.users = 0
    return False


@kernel
def _tally_usages(finder: BlockFinder, genotypes: Pool) -> None:
    clear_table(finder.blocks)
    for slot in range(_SLOTS):
        finder.usages[slot].users = 0
    for index in range(genotypes.count):
        member = program(genotypes, index)
        for node in range(member.start, member.end):
            block = subtree(member, node)
            if is_block(finder, block):
                _note_usage(finder, block, index, genotypes.members[index].error)


@kernel
def _note_usage(finder: BlockFinder, block: Tree, member: int, error: float) -> None:
    slot, is_new = insert_if_room(finder.blocks, block_key(block))
    if slot == NO_SLOT:
        return
    usage = finder.usages[slot]
    if is_new:
        usage.error = 0.0
    if is_new or usage.member != member:
        usage.node, usage.member, usage.users = block.start, member, usage.users + 1
        usage.error += (error - usage.error) / usage.users


@kernel
def adopt(finder: BlockFinder, library: Library, block: Tree) -> bool:
    """Make the block a module, with a parameter for each of its variables, unless one exists."""
    module, parameters = open_module(library, block), finder.parameters
    if module == FULL:
        return False
    for node in range(block.start, block.end):
        opcode, level = block.pool.ops[node], block.pool.depths[node] - depth(block)
        if finder.variables[opcode]:
            number, parameters[library.ops[module].arity] = 0, opcode
            while parameters[number] != opcode:
                number += 1
            if not append_parameter(library, module, number, opcode, level):
                return False
        else:
            append_copy(library.bodies, block.pool, node, level)
    for place in range(library.free):
        if are_equal(program(library.bodies, place), open_body(library)):
            drop_module(library)
            return False
    close_module(library)
    return True
