"""The scorer trusts programs, so this is what stands between a caller's arrays and a crash."""

import numpy as np
from numpy.typing import ArrayLike

from ..abi import OPCODE, VALUE
from ..errors import Error
from ..typed.vocabulary import Kind
from .notation import Notation
from .variables import variables_of


def validate(notation: Notation, ops: ArrayLike, values: ArrayLike | None) -> tuple[bytes, bytes]:
    """The code of a program, in the one form that its text reads back as."""
    opcodes = np.asarray(ops)
    constants = np.zeros(opcodes.shape, VALUE) if values is None else np.asarray(values)
    if opcodes.ndim != 1 or opcodes.shape != constants.shape or not opcodes.size:
        raise Error("a program needs a row of opcodes, and a value for each")
    if opcodes.dtype.kind not in "iu" or not np.can_cast(constants.dtype, VALUE):
        raise Error("opcodes and values must be integers; a Float's value is its bits")

    symbols = notation.vocabulary.symbols
    pending = [branch.sort for branch in reversed(notation.vocabulary.branches)]
    nodes, given, kept = opcodes.tolist(), constants.ravel().tolist(), [0] * opcodes.size
    for index, op in enumerate(nodes):
        if not 0 <= op < len(symbols):
            raise Error(f"node {index} has opcode {op}, which is not in the vocabulary")
        if not pending:
            raise Error(f"the program is complete before node {index}")
        symbol = symbols[op]
        if symbol.sort != pending.pop():
            raise Error(f"node {index}, `{symbol.name}`, does not fit its slot's type or branch")
        pending += symbol.arguments[::-1]
        if symbol.kind is Kind.EPHEMERAL:
            nodes[index], kept[index], _ = notation.canonical(op, int(given[index]))
        elif symbol.kind is Kind.VARIABLE:
            kept[index] = int(given[index])
    if pending:
        raise Error(f"the program ends with {len(pending)} of its slots empty")
    variables_of(notation, nodes, kept)
    return np.array(nodes, OPCODE).tobytes(), np.array(kept, VALUE).tobytes()
