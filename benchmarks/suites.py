"""Problems from the suites of programming by example, as text and cases for `standard.sexp`."""

import json
import random

import sexpr
from sexpr import search
from sexpr.syntax.forms import write, write_character

TYPES = {"bool": "Bool", "int": "Int", "float": "Float", "str": "String", "char": "Char"}


def type_of(name):
    return f"(Vector {type_of(name[1:-1])})" if name.startswith("[") else TYPES[name]


def with_rows(inputs, outputs, train, test, declarations=""):
    """The problem with this signature, trained on some rows and with the rest held out."""
    names = [*(f"in{k}" for k in range(len(inputs))), *(f"out{k}" for k in range(len(outputs)))]
    words = ["input"] * len(inputs) + ["output"] * len(outputs)
    signature = " ".join(map("({} {} {})".format, words, names, map(type_of, inputs + outputs)))
    problem = sexpr.loads(f'(include "standard.sexp") {signature} {declarations}')

    def columns(rows):
        return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))

    return problem.with_cases(columns(train), columns(test) if test else None)


def psb(path, seed):
    """Every edge row and enough random ones to train on, with the suite's constants."""
    task = json.loads(path.read_text(encoding="utf-8"))
    others = random.Random(seed).sample(task["random"], len(task["random"]))
    count = max(task["train"] - len(task["edge"]), 0)
    constants = {
        f"(literals {type_of(kind)} {(write_character if kind == 'char' else write)(value)})": 0
        for kind, value in task["constants"]
    }
    tolerance = f"(scoring :tolerance {task['tolerance'] ** 2})" * ("float" in task["outputs"])
    train, test = task["edge"] + others[:count], others[count:]
    return with_rows(
        task["inputs"], task["outputs"], train, test, " ".join([*constants, tolerance])
    )


def prose(path, seed):
    """The first five rows to train on."""
    rows = json.loads(path.read_text(encoding="utf-8"))
    return with_rows(["str"] * (len(rows[0]) - 1), ["str"], rows[:5], rows[5:])


def warm_up():
    """Load the search's machine code, by runs that no program can solve."""
    noise = random.Random(0)
    for kind, draw in (
        ("str", lambda: "".join(noise.choices("ab ", k=9))),
        ("float", noise.random),
    ):
        rows = [([draw(), draw()], draw()) for _ in range(20)]
        search.run(with_rows([f"[{kind}]"], [kind], rows, None), budget=60_000, seed=0)
