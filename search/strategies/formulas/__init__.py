"""Symbolic regression: tuned constants, sums of scaled terms, and the best formula of each size."""
