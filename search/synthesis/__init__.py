"""Finding programs from examples, by enumerating small terms and deducing from what is wanted.

solving     rounds of tasks: a few rows for depth, or many for branches
rules/      each turns a goal into an answer, or into smaller goals
bank        the distinct terms on some rows, in order of cost
rows, heap  columns of stored values, and the scorer's entry that makes them
language    the primitives and leaves of one branch, and terms as trees
"""
