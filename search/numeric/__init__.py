"""Random numbers, and arithmetic that gives the same bits on every platform."""
