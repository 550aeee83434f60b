"""Score the same unrelated programs with our scorer and with Operon's evaluator, on one core.

    pip install '.[peers]'
    python -m benchmarks.unrelated

The programs are random trees on 20 inputs, so they have almost no subtree in common, unlike the
members of a population. Operon only computes each output, in 32 bits; we also total the errors.
"""

import random

import numpy as np
import pyoperon as op

import sexpr
from benchmarks.harness import command_line, least_seconds

PROGRAMS, NODES, INPUTS = 200, 51, [f"x{k}" for k in range(20)]
PROBLEM = f"""(input {" ".join(INPUTS)} Float) (output y Float) (use Float + - * / sin cos exp)
    (error (abs (- (program) y))) (limits :height {NODES})"""


def random_tree(rng, size, unary):
    """A tree of about that size, as our text and as Operon's."""
    if size < 3:
        return (rng.choice(INPUTS),) * 2
    name = rng.choice([*"+-*/", *unary])
    if name in unary:
        ours, theirs = random_tree(rng, size - 1, unary)
        return f"({name} {ours})", f"{name}({theirs})"
    left = rng.randrange(1, size - 1, 2)
    (a, first), (b, second) = (random_tree(rng, n, unary) for n in (left, size - 1 - left))
    return f"({name} {a} {b})", f"({first} {name} {second})"


def measure(rows, unary):
    """The nanoseconds for each node and case: ours, and Operon's."""
    rng, table = random.Random(0), np.random.default_rng(0).uniform(-1, 1, (rows, len(INPUTS)))
    texts = [random_tree(rng, NODES, unary) for _ in range(PROGRAMS)]

    columns = dict(zip(INPUTS, table.T, strict=True))
    problem = sexpr.loads(PROBLEM).with_cases(columns | {"y": np.zeros(rows)})
    programs = [problem.parse(text) for text, _ in texts]
    session = problem.scorer.session(problem.cases.table, NODES)
    session.load([(program.ops, program.values) for program in programs])

    singles = np.asfortranarray(table, np.float32)  # Operon keeps only a pointer to it
    data, outputs = op.Dataset(singles), np.empty(PROGRAMS * rows, np.float32)
    hashes = {INPUTS[variable.Index]: variable.Hash for variable in data.Variables}
    trees = [op.InfixParser.Parse(text, hashes) for _, text in texts]
    ours = least_seconds(session.run)
    theirs = least_seconds(lambda: op.EvaluateTrees(trees, data, op.Range(0, rows), outputs, 1))

    ratios = outputs.reshape(PROGRAMS, rows)[:, 0] / [each(*table[0]) for each in programs]
    assert abs(np.nanmedian(ratios) - 1) < 1e-4, "the two sides ran different programs"
    work = rows * sum(program.size for program in programs)
    return ours / work * 1e9, theirs / work * 1e9


def main():
    command_line(__doc__).parse_args()
    print(f"{'ns a node and case':20}{'ours':>8}{'Operon':>8}{'ratio':>7}")
    for kind, unary in (("arith", ()), ("trig", ("sin", "cos", "exp"))):
        for rows in (1_000, 100_000):
            with np.errstate(all="ignore"):
                ours, theirs = measure(rows, unary)
            print(f"{f'{kind}-{rows}':20}{ours:8.3f}{theirs:8.3f}{theirs / ours:7.1f}", flush=True)


if __name__ == "__main__":
    main()
