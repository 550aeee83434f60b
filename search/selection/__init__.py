"""Choosing parents. Importing this package lets a SPEC name each way of doing so."""

from . import lexicase, schemes

__all__ = ["lexicase", "schemes"]
