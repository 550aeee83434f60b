"""How `auto` fits formulas: tuned constants, sums of scaled terms, and a niche for each size."""
