"""The searches. Importing this package lets a SPEC name each of them."""

from .auto import strategy
from .modules import adaptive, compression
from .thesis import gp, hybrid, linear, sampling, walk, xosa

__all__ = [
    "adaptive",
    "compression",
    "gp",
    "hybrid",
    "linear",
    "sampling",
    "strategy",
    "walk",
    "xosa",
]
