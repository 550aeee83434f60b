"""Which constants a search for formulas may tune."""

from sexpr.typed.vocabulary import Normal, Symbol, Uniform
from sexpr.types import FLOAT, erase


def is_tunable(symbol: Symbol) -> bool:
    """Whether it is a Float constant that may take any value; a `choice` keeps to its list."""
    return erase(symbol.type) == FLOAT and isinstance(symbol.distribution, Uniform | Normal)
