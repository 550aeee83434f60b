"""Crossovers and mutations. Each proposes an edit, and `editing` checks it and makes the child.

Importing this package lets a SPEC name each of them.
"""

from . import crossover, hvl, mix, mutation

__all__ = ["crossover", "hvl", "mix", "mutation"]
