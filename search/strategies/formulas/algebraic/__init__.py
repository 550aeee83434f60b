"""Regression where all primitives are pure functions of Floats, on formulas in a normal form."""
