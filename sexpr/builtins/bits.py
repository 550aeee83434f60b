"""The builtins that work on the bits of an Int, or read them as a number without a sign."""

import operator

from ..emit.values import Val
from ..runtime.python import wrap
from ..types import BOOL, INT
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
        inverses=("", "(bit-xor result a)") if _name == "bit-xor" else (),
        acts_as="" if _name == "bit-xor" else _name.removeprefix("bit-"),
    )

builtin(
    "bit-not", (INT,), INT, emit=operator.invert, python="(~{})", inverses=("(bit-not result)",)
)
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
builtin(
    "shift-right-signed",
    (INT, INT),
    INT,
    emit=lambda bits, count: bits.signed_shift(count & 63),
    python="({} >> {} % 64)",
    identity=0,
)

for _sign, _compare in {
    "<": Val.below,
    "<=": lambda a, b: ~b.below(a),
    ">": lambda a, b: b.below(a),
    ">=": lambda a, b: ~a.below(b),
}.items():
    _python = f"({{}} % 2**64 {_sign} {{}} % 2**64)"
    builtin(f"unsigned{_sign}", (INT, INT), BOOL, emit=_compare, python=_python)


def _emit_quotient(a: Val, b: Val) -> Val:
    return b.eq(0).select(0, a.unsigned_quotient(b.eq(0).select(1, b)))


def unsigned_quotient(a: int, b: int) -> int:
    return wrap(a % 2**64 // (b % 2**64)) if b else 0


def unsigned_modulo(a: int, b: int) -> int:
    return wrap(a % 2**64 % (b % 2**64)) if b else a


builtin("unsigned/", (INT, INT), INT, emit=_emit_quotient, python=unsigned_quotient, identity=1)
builtin(
    "unsigned-mod",
    (INT, INT),
    INT,
    emit=lambda a, b: a - _emit_quotient(a, b) * b,
    python=unsigned_modulo,
    identity=0,
)
