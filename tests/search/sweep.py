"""Every strategy, operator and selection on odd problems, for the bounds-checked kernels:

    SEXPR_CHECK_BOUNDS=1 python -m tests.search.sweep [SEEDS]

What is in the registry joins by itself. A setting that has kernels of its own needs a line in
SETTINGS, and a kernel that no search calls needs one in `use_the_tools`.
"""

import math
import sys
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import walk_packages

import sexpr
from sexpr import search
from sexpr.search import analysis, extend
from sexpr.search.jit.fingerprint import Fingerprints
from sexpr.search.jit.kernels import Kernel
from tests.search.problems import TEXTS
from tests.search.synthesis.examples import TASKS, problem_of

BUDGET = 1_500
CURVE = "(input x Float) (output y Float {}) (use Float {}) (ephemeral c Float (normal 0.0 1.0))"
POINTS = "(cases (sample {} (x (uniform -2.0 2.0))))"

PROBLEMS = TEXTS | {
    "one leaf": "(input x Int) (output y Int (+ x 1)) (cases (rows (1)))",
    "a chain": "(use Int neg) (literals 1) (main Int) (error (program) 1)"
    "(limits :height 90 :size 91)",
    "size 1": CURVE.format("(exp x)", "+ *") + POINTS.format(3) + "(limits :size 1)",
    "size 5": CURVE.format("(exp x)", "+ * sin") + POINTS.format(17) + "(limits :size 5)",
    "one case": CURVE.format("(exp x)", "+ - * /") + POINTS.format(1),
    "a formula": CURVE.format("(tanh (* 3.0 x))", "+ - * / sin exp log") + POINTS.format(65),
    "a loss": CURVE.format("(* x (exp x))", "+ - * / pow sqrt exp min")
    + POINTS.format(33)
    + "(error (abs (- (program) y))) (scoring :weight (exp x))",
    "no products": CURVE.format("(exp x)", "+ sin") + POINTS.format(9),
    "sums of terms": CURVE.format("(exp x)", "+ * :cost 2") + POINTS.format(9),
    "many cases": CURVE.format("(abs x)", "+ - *") + POINTS.format(2_100) + "(limits :size 21)",
    "all faults": """(input x Int) (output y Int x) (primitive (f (a Int)) Int (ref [1] 2))
        (primitive (g) Int (ref [1] 3)) (main Int (uses f g)) (cases (rows (1) (2)))""",
    "two outputs": """(input a b c Bool) (output s Bool (xor a (xor b c))) (output t Bool (and a b))
        (use Bool and or not if) (cases (every))""",
    "shared ADF": """(input a b c Bool) (output s Bool (xor a b)) (output t Bool (and a c))
        (use Bool and or not) (adf (f (p Bool) (q Bool)) Bool) (cases (every))""",
    "fresh cases": """(input x Int) (output y Int (min x 38)) (use Int + *) (literals Int 1)
        (cases (sample 3 :seed 1 (x (uniform 0 40))))""",
    "wide": f"""(input x Int) (output y Int (* x x x)) (use Int +) (cases (rows (2) (3) (5)))
        (primitive (many {" ".join(f"(p{k} Int)" for k in range(40))}) Int (- p0 p39))""",
    "text, costs and patterns": """(input s String) (output y String (append (sort s) "!"))
        (use String append :cost 3) (use String sort) (ephemeral k String (examples))
        (forbid (sort (# (sort #))) (append a a) (append k k)) (cases (rows ("ba") ("")))""",
    "state": '(include "santa-fe.sexp")',
}

SETTINGS = [
    "(gp :population 2)",
    "(gp :population 33 :steady true)",
    "(gp :population 33 :brood 3 :elites 2 :init (ramped 0 6))",
    "(gp :population 33 :selection lexicase :sample 2)",
    "(gp :population 33 :selection epsilon-lexicase :steady true)",
    "(gp :population 65 :modules define-building-block)",
    "(gp :population 65 :modules (compression :rate 1.0))",
    "(gp :population 65 :modules adaptive)",
    "(gp :population 65 :modules (adaptive :judge users))",
    "(gp+xohc :population 9 :evaluations 20 :mates best)",
    "(gp+xohc :population 9 :evaluations 20 :mates random)",
    "(gp+mu-hc :population 9 :evaluations 20 :selection lexicase)",
    "(ep-i :population 33 :crossover uniform :mutation 0.5)",
    "(xosa :variant one)",
    "(xosa :variant average)",
    "(sa :length 10 :operator (mix 1 gp-xo 1 hvl))",
]


def define_extensions():
    @extend.strategy(errors=True)
    def in_python(toolbox, scored):
        toolbox.population = scored[::2]
        children = [toolbox.vary("graft", a.program, b.program) for a, b in pairwise(scored[:40])]
        return children + [toolbox.random() for _ in range(toolbox.rng.randint(1, 9))]

    @extend.crossover
    def graft(toolbox, parent, mate):
        cut = toolbox.node(parent)
        return (part := toolbox.node(mate, cut)) and cut.replace(part)

    @extend.selection(errors=True)
    def by_last_case(toolbox, population, count):
        return sorted(population, key=lambda member: member.score.errors[-1])[:5]


def strategies():
    yield from search.Strategy.members()
    yield from SETTINGS
    for name in search.Selection.members():
        yield f"(gp :population 33 :selection {name})"
    for name in sorted(search.Operator.members().keys() - {"mix"}):
        yield f"(gp :population 33 :operator {name})"


def use_the_tools(problem, seed):
    breeder = search.Breeder(problem, seed=seed)
    first, second = breeder.random(), breeder.random()
    search.simplify(breeder.vary("gp-xo", first, second), passes=300)
    search.run(problem, "in-python", budget=50, seed=seed, start=first)
    search.run(problem, budget=BUDGET, seed=seed, islands=2, workers=1)
    search.run(problem, "gp", budget=BUDGET, seed=seed, islands=1, workers=2, start=first)
    with suppress(sexpr.Error):  # some programs are too large for these
        analysis.syntax_correlation(first, second)
        analysis.landscape(problem, ["hvl"], samples=5, steps=5, seed=seed)
        analysis.follow_schemas(problem, [str(first)], "(gp 33)", generations=2, seed=seed)


def deduce(seed):
    """Each rule, in a bank that soon fills and in one that does not."""
    floats = ("Float", "Float"), "Float", lambda a, b: math.exp(a) - b
    for name, task in (TASKS | {"floats": floats}).items():
        for memory in (1, 64):
            print(f"deduce for {name} in {memory} MB, seed {seed}", flush=True)
            search.run(problem_of(*task), search.Deduce(memory=memory), budget=9_000, seed=seed)


def kernels_left_out():
    """The names of those that no kernel which has been run could call."""
    modules = walk_packages(search.__path__, "sexpr.search.")
    homes = [import_module(each.name) for each in modules if "@kernel" in source_of(each)]
    kernels = {each for home in homes for each in vars(home).values() if isinstance(each, Kernel)}
    reached = Fingerprints(Kernel)
    for kernel in kernels:
        if kernel._code:
            assert reached.of(kernel), f"{kernel.__name__} cannot be cached"
    return sorted(f"{k.__module__}.{k.__name__}" for k in kernels - reached._digests.keys())


def source_of(module):
    return Path(module.module_finder.find_spec(module.name).origin).read_text(encoding="utf-8")


def sweep(seeds):
    """Says what it is about to try, since a failed check ends the process."""
    define_extensions()
    unused = set(strategies())
    for name, text in PROBLEMS.items():
        problem = sexpr.loads(text)
        for seed in range(seeds):
            for strategy in strategies():
                print(f"{strategy} on {name}, seed {seed}", flush=True)
                with suppress(sexpr.Error):  # not every setting suits every problem
                    search.run(problem, strategy, budget=BUDGET, seed=seed, stop=False, workers=1)
                    unused.discard(strategy)
            print(f"the tools on {name}, seed {seed}", flush=True)
            use_the_tools(problem, seed)
    for seed in range(seeds):
        deduce(seed)
    assert not unused, f"every problem refused {unused}"
    assert not kernels_left_out(), f"the sweep does not reach {kernels_left_out()}"


if __name__ == "__main__":
    sweep(int(sys.argv[1]) if sys.argv[1:] else 1)
