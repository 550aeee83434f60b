"""From declarations to a checked problem: names resolved, types known and every rule enforced.

Start at `problem.py`, which lists the steps. They use:

    names       types, scope, constants, permissions
    bodies      body, with special and calls for its forms, and places, conversions and building
    programs    components, use and leaves → component_set → branches → feasibility → vocabulary,
                with slots
    the rest    limits, scoring, cases
"""
