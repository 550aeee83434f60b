"""The native loop that every strategy runs in, and what a strategy is."""
