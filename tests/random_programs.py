"""Random programs for any problem, and a problem of each kind to try them on."""

import math
import struct
from pathlib import Path

import numpy as np

from sexpr.typed.vocabulary import Choice, Kind, Normal
from sexpr.types import FLOAT, erase
from tests.random_problems import random_value

_SHIPPED = """adder3 block-stacking even5-adf fibonacci fruit mux11 quartic santa-fe sort-a sort-b
    sort-credit-exponential sort-th0 sort-th1 sort-th2 squared-norm trading two-boxes-adf"""
VARIED = {name: name for name in _SHIPPED.split()}
"""What to load for a problem of each kind. Other shipped ones differ only in their cases."""
VARIED |= {path.stem: path for path in sorted(Path(__file__).parent.glob("native/small/*.sexp"))}


def random_programs(random, problem, count, height=4):
    """Valid programs, shortest first. Like the members of a population, they share subtrees."""
    vocabulary = problem.vocabulary
    options = [[] for _ in vocabulary.sorts]
    for op, symbol in enumerate(vocabulary.symbols):
        options[symbol.sort].append(op)
    least = [math.inf] * len(options)

    def room_needed(op):
        return max((least[sort] + 1 for sort in vocabulary.symbols[op].arguments), default=0)

    while math.inf in least:
        least = [min(map(room_needed, ops)) for ops in options]
    grown = {}

    def grow(sort, room, bound=()):
        """`bound` has the type of each variable in sight."""
        room = max(room, least[sort])
        earlier = grown.setdefault((sort, room, bound), [])
        if earlier and room and random.random() < 0.25:
            return random.choice(earlier)
        fitting = [op for op in options[sort] if room_needed(op) <= room]
        variables = [op for op in fitting if vocabulary.symbols[op].kind is Kind.VARIABLE]
        fitting = [op for op in fitting if op not in variables]
        fitting += [op for op in variables if vocabulary.symbols[op].type in bound] * 8
        functions = [op for op in fitting if room_needed(op)]
        op = random.choice(functions if functions and random.random() < 0.7 else fitting)
        symbol = vocabulary.symbols[op]
        nodes = [(op, _constant(random, problem, op))]
        if op in variables:
            nodes = [(op, random.randrange(bound.count(symbol.type)))]
        if symbol.kind is Kind.LAMBDA:
            bound += symbol.type.parameters
        for argument in symbol.arguments:
            nodes += grow(argument, room - 1, bound)
        earlier.append(nodes)
        return nodes

    def program():
        trees = (grow(each.sort, random.randint(1, height)) for each in vocabulary.branches)
        ops, values = zip(*(node for nodes in trees for node in nodes), strict=True)
        return problem.program(np.array(ops, np.uint16), np.array(values, np.int64))

    return sorted((program() for _ in range(count)), key=lambda each: each.size)


def _constant(random, problem, op):
    symbol = problem.vocabulary.symbols[op]
    match problem.distributions[op]:
        case None:
            return 0
        case Choice(values):
            value = random.choice(values)
        case Normal():
            value = random_value(random, FLOAT)
        case uniform:
            draw = random.uniform if erase(symbol.type) == FLOAT else random.randint
            value = draw(uniform.low, uniform.high)
    if isinstance(value, str):
        return problem.vocabulary.texts.add(value)
    return struct.unpack("q", struct.pack("d", value))[0] if type(value) is float else int(value)
