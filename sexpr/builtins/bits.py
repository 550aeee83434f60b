"""The builtins that work on the bits of an Int."""

import operator

from ..types import INT
from .registry import Trait, builtin

for _name, _emit, _sign, _identity in [
    ("bit-and", operator.and_, "&", -1),
    ("bit-or", operator.or_, "|", 0),
    ("bit-xor", operator.xor, "^", 0),
]:
    builtin(
        _name,
        (INT, INT),
        INT,
        emit=_emit,
        folds=True,
        python=f"({{}} {_sign} {{}})",
        traits=Trait.COMMUTATIVE | Trait.ASSOCIATIVE,
        identity=_identity,
    )

builtin("bit-not", (INT,), INT, emit=operator.invert, python="(~{})")
builtin(
    "shift-left",
    (INT, INT),
    INT,
    emit=lambda bits, count: bits << (count & 63),
    python="({} << {} % 64)",
    traits=Trait.OVERFLOWS,
    identity=0,
)
builtin(
    "shift-right",
    (INT, INT),
    INT,
    emit=lambda bits, count: bits >> (count & 63),
    python="({} % 2**64 >> {} % 64)",
    traits=Trait.OVERFLOWS,
    identity=0,
)
