"""Strategies, operators and selections that users write as Python functions."""
