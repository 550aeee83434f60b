"""The types of the language. Each is one class, which says all that is done with its values.

Start at `base.py`. The types here are those that the compiler itself needs. Any other goes in
`builtins/`, in one file with its builtins.
"""

from .base import CONSTRUCTORS, NAMED_TYPES, Atom, Type, Value, register
from .characters import CHAR, CODE_POINTS, is_character
from .distinct import Distinct, Enumeration, Newtype, erase
from .dynamic import ANY, TYPE_OF_SCALAR, inside_any, type_inside_any, type_of_tag
from .functions import Arrow
from .pairs import Pair
from .references import Compound, Reference
from .scalars import BOOL, FLOAT, INT, NEVER, UNIT, Scalar
from .sequences import STRING, Vector
from .unification import (
    Bindings,
    TypeVariable,
    element_of,
    sequence_of,
    substitute,
    unify,
    variables_in,
)

__all__ = [
    "ANY",
    "BOOL",
    "CHAR",
    "CODE_POINTS",
    "CONSTRUCTORS",
    "FLOAT",
    "INT",
    "NAMED_TYPES",
    "NEVER",
    "STRING",
    "TYPE_OF_SCALAR",
    "UNIT",
    "Arrow",
    "Atom",
    "Bindings",
    "Compound",
    "Distinct",
    "Enumeration",
    "Newtype",
    "Pair",
    "Reference",
    "Scalar",
    "Type",
    "TypeVariable",
    "Value",
    "Vector",
    "element_of",
    "erase",
    "inside_any",
    "is_character",
    "register",
    "sequence_of",
    "substitute",
    "type_inside_any",
    "type_of_tag",
    "unify",
    "variables_in",
]
