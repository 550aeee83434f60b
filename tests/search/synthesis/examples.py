"""Problems for `standard.sexp` whose cases come from a Python function."""

import random
from functools import cache, reduce

import sexpr

WORDS = ["red", "fox", "ran", "over", "seven", "lazy", "hills", "to", "a", "quiet", "river", "bank"]
DRAWS = {
    "Int": lambda rng: rng.randint(-20, 120),
    "Float": lambda rng: rng.uniform(1.0, 9.0),
    "String": lambda rng: " ".join(rng.choices(WORDS, k=rng.randint(2, 5))),
    "(Vector Int)": lambda rng: [rng.randint(-30, 30) for _ in range(rng.randint(1, 8))],
}


@cache
def signature(takes, gives):
    inputs = " ".join(f"(input in{k} {type_})" for k, type_ in enumerate(takes))
    return sexpr.loads(f'(include "standard.sexp") {inputs} (output out {gives})')


def problem_of(takes, gives, function, count=60):
    """Trained on `count` random cases, with 200 more held out."""
    rng = random.Random(0)

    def cases(count):
        rows = [[DRAWS[type_](rng) for type_ in takes] for _ in range(count)]
        inputs = {f"in{k}": [row[k] for row in rows] for k in range(len(takes))}
        return inputs | {"out": [function(*row) for row in rows]}

    return signature(takes, gives).with_cases(cases(count), cases(200))


TEXT, LIST = "String", "(Vector Int)"


def initialled(text):
    return f"{text[0].upper()}. {text.split()[-1]} ({len(text)})"


def spun(text):
    return " ".join(word[::-1] if len(word) > 3 else word for word in text.split())


def graded(a, b):
    return a + b if a < 10 else a * b if a < 60 else b - a


TASKS = {
    "concatenate": ((TEXT,), TEXT, initialled),
    "look_up_arguments": ((LIST,), "Int", lambda v: sum(v) * max(v) - min(v) * len(v)),
    "join_bounds": (("Int", "Int"), "Int", lambda a, b: max(a * a - b, a * (b + 2))),
    "seek_further": ((LIST,), "Int", lambda v: reduce(lambda total, x: 2 * total + x, v)),
    "map_elements": ((TEXT,), TEXT, spun),
    "filter_elements": ((LIST,), LIST, lambda v: [x for x in v if x % 2 and x > v[0]]),
    "flat_map_elements": (
        (TEXT,),
        TEXT,
        lambda s: "".join(c * (1 + (c > "m") + (c == " ") * 2) for c in s),
    ),
    "sum_elements": ((LIST,), "Int", lambda v: sum(abs(x * x - 100) for x in v)),
    "find_element": ((LIST,), "Int", lambda v: next(x for x in v if abs(x) >= v[-1])),
    "branch": (("Int", "Int"), "Int", graded),
}
"""For some rules, a task that needs it."""
