"""Choosing parents. Importing this package lets a SPEC name each way of doing so."""

from . import lexicase, schemes
from .schemes import Roulette, Tournament  # pickles from 0.1.0 look for them here

__all__ = ["Roulette", "Tournament", "lexicase", "schemes"]
