"""The searches of O'Reilly's thesis. Each is its settings, its state and two kernels."""
