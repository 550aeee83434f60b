"""The searches. Importing this package lets a SPEC name each of them."""

from . import deduce
from .auto import strategy as auto_strategy
from .formulas import strategy as formulas_strategy
from .modules import adaptive, compression
from .thesis import gp, hybrid, linear, sampling, walk, xosa

__all__ = [
    "adaptive",
    "auto_strategy",
    "compression",
    "deduce",
    "formulas_strategy",
    "gp",
    "hybrid",
    "linear",
    "sampling",
    "walk",
    "xosa",
]
