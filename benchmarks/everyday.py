"""Everyday tasks on text, lists and numbers, with drawn cases, for `benchmarks.synthesis`.

A task on text trains on 6 examples, as a person might type, and any other on 40. The tasks of
UNTUNED played no part in designing the search. All are model-written.
"""

import random
from itertools import accumulate, groupby, pairwise

from benchmarks.suites import with_rows

FIRST = ["Ada", "Alan", "Grace", "Edsger", "Barbara", "Donald", "Jo", "Niklaus", "Frances", "Ken"]
LAST = ["Ng", "Okafor", "Silva", "Tanaka", "Novak", "Haddad", "Lindqvist", "Moreau", "Rao", "Kim"]
WORDS = ["red", "fox", "ran", "over", "seven", "lazy", "hills", "to", "a", "quiet", "river", "bank"]


def words(rng, separator=" ", least=2):
    return separator.join(rng.choices(WORDS, k=rng.randint(least, 6)))


DRAWS = {
    "first": ("str", lambda r: r.choice(FIRST)),
    "last": ("str", lambda r: r.choice(LAST)),
    "name": ("str", lambda r: f"{r.choice(FIRST)} {r.choice(LAST)}"),
    "names": ("str", lambda r: " ".join([*r.sample(FIRST, r.randint(1, 3)), r.choice(LAST)])),
    "date": (
        "str",
        lambda r: f"{r.randint(1950, 2030)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}",
    ),
    "phone": ("str", lambda r: f"{r.randint(2 * 10**9, 10**10 - 1)}"),
    "email": ("str", lambda r: f"{r.choice(FIRST)}.{r.choice(LAST)}@{r.choice(WORDS)}.org".lower()),
    "path": ("str", lambda r: f"/{words(r, '/')}.{r.choice(['txt', 'py', 'html'])}"),
    "line": ("str", lambda r: f"{words(r)} (#{r.randint(1, 9999)}) {words(r, least=1)}"),
    "text": ("str", words),
    "snake": ("str", lambda r: words(r, "_")),
    "list": ("[int]", lambda r: [r.randint(-20, 30) for _ in range(r.randint(2, 9))]),
    "small": ("[int]", lambda r: [r.randint(0, 3) for _ in range(r.randint(2, 10))]),
    "n": ("int", lambda r: r.randint(1, 12)),
    "big": ("int", lambda r: r.randint(0, 5000)),
    "x": ("float", lambda r: round(r.uniform(1, 50), 2)),
    "xs": ("[float]", lambda r: [round(r.uniform(0, 9), 1) for _ in range(r.randint(2, 7))]),
}

TUNED = {
    "citation": ("first last date", "str", lambda f, s, d: f"{f[0]}. {s} ({d[:4]})"),
    "swap-names": ("name", "str", lambda s: ", ".join(s.split()[::-1])),
    "date-order": ("date", "str", lambda d: f"{d[8:]}/{d[5:7]}/{d[:4]}"),
    "phone-marks": ("phone", "str", lambda p: f"({p[:3]}) {p[3:6]}-{p[6:]}"),
    "login": ("name", "str", lambda s: (s[0] + s.split()[1]).lower() + "@example.org"),
    "email-name": ("email", "str", lambda s: s.split("@")[0].replace(".", " ").title()),
    "file-stem": ("path", "str", lambda s: s.split("/")[-1].split(".")[0]),
    "ticket": ("line", "str", lambda s: "T-" + s.split("#")[1].split(")")[0]),
    "acronym": ("text", "str", lambda s: "".join(w[0] for w in s.split()).upper()),
    "mask": ("phone", "str", lambda p: "*" * 6 + p[-4:]),
    "longest-word": ("text", "str", lambda s: max(s.split(), key=len)),
    "second-largest": ("list", "int", lambda v: sorted(v)[-2]),
    "differences": ("list", "[int]", lambda v: [b - a for a, b in pairwise(v)]),
    "clip": ("list n", "[int]", lambda v, n: [max(-n, min(x, n)) for x in v]),
    "is-sorted": ("small", "bool", lambda v: v == sorted(v)),
    "run-lengths": ("small", "[int]", lambda v: [len([*run]) for _, run in groupby(v)]),
    "above-mean": ("list", "[int]", lambda v: [x for x in v if x * len(v) > sum(v)]),
    "digit-sum": ("big", "int", lambda n: sum(map(int, str(n)))),
    "clock": ("big", "str", lambda n: f"{n // 60}:{n % 60:02}"),
    "postage": ("big", "int", lambda n: 5 if n < 1000 else 9 if n < 3000 else 20),
    "variance": ("xs", "float", lambda v: sum(x * x for x in v) / len(v) - (sum(v) / len(v)) ** 2),
    "rotate": ("list n", "[int]", lambda v, n: v[n % len(v) :] + v[: n % len(v)]),
}
UNTUNED = {
    "surname-first": ("names", "str", lambda s: f"{s.split()[-1].upper()}, {s.split()[0]}"),
    "dotted-initials": ("names", "str", lambda s: "".join(f"{w[0]}." for w in s.split())),
    "compact-date": ("date", "str", lambda d: d[2:].replace("-", "")),
    "pascal-case": ("snake", "str", lambda s: s.title().replace("_", "")),
    "domain": ("email", "str", lambda s: f"https://www.{s.split('@')[1]}/"),
    "folder": ("path", "str", lambda s: s.rsplit("/", 1)[0]),
    "badge": ("first last n", "str", lambda f, s, n: f"{s[:2].upper()}-{f[0]}-{n}"),
    "word-lengths": ("text", "[int]", lambda s: [len(w) for w in s.split()]),
    "short-words": ("text", "str", lambda s: " ".join(w for w in s.split() if len(w) <= 3)),
    "without-note": ("line", "str", lambda s: s.split(" (")[0] + s.split(")")[1]),
    "spread": ("list", "int", lambda v: max(v) - min(v)),
    "running-peak": ("list", "[int]", lambda v: [*accumulate(v, max)]),
    "mode": ("small", "int", lambda v: max(v, key=v.count)),
    "dot-product": (
        "list list",
        "int",
        lambda v, w: sum(a * b for a, b in zip(v, w, strict=False)),
    ),
    "rises": ("list", "int", lambda v: sum(a < b for a, b in pairwise(v))),
    "top-n": ("list n", "[int]", lambda v, n: sorted(v, reverse=True)[:n]),
    "divisors": ("n", "[int]", lambda n: [k for k in range(1, n + 1) if n % k == 0]),
    "pages": ("big n", "int", lambda lines, n: -(-lines // n)),
    "shares": ("xs", "[float]", lambda v: [x / (sum(v) or 1) for x in v]),
    "hypotenuse": ("x x", "float", lambda a, b: (a * a + b * b) ** 0.5),
}
TASKS = TUNED | UNTUNED


def problem_of(name, seed):
    kinds, result, function = TASKS[name]
    types, draws = zip(*(DRAWS[kind] for kind in kinds.split()), strict=True)
    rng, count = random.Random(seed), 6 if "str" in types else 40
    inputs = [[draw(rng) for draw in draws] for _ in range(count + 300)]
    rows = [[*each, function(*each)] for each in inputs]
    return with_rows([*types], [result], rows[:count], rows[count:])
