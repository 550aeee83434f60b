"""Calling a problem's compiled code.

A `Scorer` holds a `Compiled` for each job of a problem. A `Session` joins one of those to a `Table`
of cases and a `Scratch` of its own, in a request as `abi.py` lays it out, and keeps them all alive.
"""
