"""How many known laws `sexpr fit` recovers, with its default operators.

    pip install '.[sympy]'
    python -m benchmarks.laws DATA [SET...] [--noise SHARE]... [--seconds S] [--seed N] [--rows N]

DATA holds `feynman.csv` and `feynman-bonus.csv`, Udrescu and Tegmark's tables of formulas and
ranges, and the folder `strogatz`, from lacava/ode-strogatz. The set `textbook` is in `laws.txt`. A
SET may also be the name of one law.

Each law gets 500 rows (Strogatz's have 400), with normal noise that is a share of the target's root
mean square, and one core for up to the CPU time given. The rule is SRBench's (La Cava and others
2021): once floats are rounded to three decimals, sympy must simplify the difference or the ratio of
the formula and the law to a constant. Inputs that are positive in the data are declared so.
"""

import csv
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sympy

from benchmarks.harness import command_line, regression_problem, run_for

STROGATZ = {
    "bacres1": "20 - x - x*y/(1 + 0.5*x**2)",
    "bacres2": "10 - x*y/(1 + 0.5*x**2)",
    "barmag1": "0.5*sin(x - y) - sin(x)",
    "barmag2": "0.5*sin(y - x) - sin(y)",
    "glider1": "-0.05*x**2 - sin(y)",
    "glider2": "x - cos(y)/x",
    "lv1": "3*x - 2*x*y - x**2",
    "lv2": "2*y - x*y - y**2",
    "predprey1": "x*(4 - x - y/(1 + x))",
    "predprey2": "y*(x/(1 + x) - 0.075*y)",
    "shearflow1": "cos(x)*cos(y)/sin(y)",
    "shearflow2": "(cos(y)**2 + 0.1*sin(y)**2)*sin(x)",
    "vdp1": "10*(y - (x**3 - x)/3)",
    "vdp2": "-x/10",
}
SPELLINGS = {"ln": sympy.log, "arcsin": sympy.asin, "arccos": sympy.acos}


class Law(NamedTuple):
    set: str
    name: str
    text: str
    inputs: dict[str, np.ndarray]

    def parse(self, text):
        symbols = {
            name: sympy.Symbol(name, real=True, positive=bool(column.min() > 0) or None)
            for name, column in self.inputs.items()
        }
        return sympy.parse_expr(text.replace("^", "**"), SPELLINGS | symbols)

    def values(self, expression):
        symbols = [self.parse(name) for name in self.inputs]
        with np.errstate(all="ignore"):
            return sympy.lambdify(symbols, expression)(*self.inputs.values())


def drawn(set_, name, text, ranges, seed, rows):
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    inputs = {each: rng.uniform(float(low), float(high), rows) for each, low, high in ranges}
    return Law(set_, name, text, inputs)


def laws(folder, seed, rows):
    for table in ("feynman.csv", "feynman-bonus.csv"):
        with open(folder / table, encoding="utf-8-sig", newline="") as file:
            for row in filter(lambda row: row["Formula"], csv.DictReader(file)):
                ranges = (
                    [row[f"v{k}_{part}"] for part in ("name", "low", "high")] for k in range(1, 11)
                )
                used = [each for each in ranges if each[0]]
                yield drawn("feynman", row["Filename"], row["Formula"], used, seed, rows)
    for name, text in STROGATZ.items():
        _, x, y = np.loadtxt(folder / "strogatz" / f"d_{name}.txt", delimiter=",", skiprows=1).T
        yield Law("strogatz", name, text, {"x": x, "y": y})
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        name, text, ranges = re.split(r"\s*\|\s*", line)
        used = [each.split() for each in ranges.split(",")]
        yield drawn("textbook", name, text, used, seed, rows)


def rounded(expression):
    floats = expression.atoms(sympy.Float)
    return expression.xreplace({x: sympy.Rational(f"{x:.3f}") for x in floats})


def is_recovered(law, formula):
    """sympy is slow to give up, so it is asked only about what is constant on the data."""
    true, found = rounded(law.parse(law.text)), rounded(law.parse(formula))
    if not found.free_symbols:
        return False
    scale = np.std(law.values(true))
    for comparison, unit in ((true - found, scale), (found / true, None)):
        values = law.values(comparison)
        if np.ptp(values) <= 1e-9 * (unit or abs(np.median(values))):
            simple = sympy.simplify(comparison)
            if not simple.free_symbols or simple.is_constant():
                return True
    return False


def attempt(law, noise, seconds, seed):
    clean = law.values(law.parse(law.text))
    rng = np.random.default_rng([seed, zlib.crc32(law.name.encode()), 1])
    targets = clean + rng.normal(0, noise * np.sqrt(np.mean(clean**2)), len(clean))
    problem = regression_problem([*law.inputs]).with_cases(law.inputs | {"target": targets})
    result, spent = run_for(problem, seconds, seed, settle=True)
    return result.program.infix(), spent


def main():
    parser = command_line(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["feynman", "strogatz", "textbook"])
    parser.add_argument("--noise", type=float, action="append")
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=500)
    options = parser.parse_args()
    for noise in options.noise or [0.0, 0.01, 0.1]:
        outcomes = {}
        for law in laws(options.data, options.seed, options.rows):
            if {law.set, law.name}.isdisjoint(options.sets):
                continue
            formula, spent = attempt(law, noise, options.seconds, options.seed)
            is_right = is_recovered(law, formula)
            outcomes.setdefault(law.set, []).append((is_right, spent))
            verdict = "found " if is_right else "missed"
            print(f"{verdict} {law.name:12} {spent:4.1f} s  {formula}", flush=True)
        for name, runs in outcomes.items():
            found, spent = np.sum(runs, axis=0)
            print(f"{name}, noise {noise:g}: {found:.0f} of {len(runs)} in {spent:.0f} s")


if __name__ == "__main__":
    main()
