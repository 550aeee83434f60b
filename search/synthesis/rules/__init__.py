"""The rules of deduction. Each knows primitives only by their hints."""
