"""Modules that `gp` makes as it runs (O'Reilly 1995, sections 2.5.1 and 3.2).

A module is a macro. Breeding works on *genotypes*, in which a call of one is a single node, and
each genotype is unfolded into a plain program to be scored. Arguments are put in by name, so a
module leaves the order and the number of evaluations as they were.
"""
