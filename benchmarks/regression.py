"""Held-out R² of `auto` beside its peers and least squares, at equal CPU time and a size cap of 50.

    pip install '.[peers]'
    python -m benchmarks.regression DATA [TABLE...] [--seeds N] [--seconds S] [--library NAME]...

DATA is a folder of CSV files with a header and the target last. Each seed holds out a new random
quarter of the rows. `auto` has the operators of `sexpr fit`. The peers get + - * /, and the square
root and the log of an absolute value.

Operon has its constant tuning on, and counts `weight * input` as one node and its linear scaling
as none; the size shown counts them as we do. `pyoperon-plain` gets the cap of 24 that brings that
count to about 50. Operon stops by the clock, so its generations are set by a trial run. gplearn
has no cap, only its default penalty for size.
"""

import os
import time
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from benchmarks.harness import command_line, regression_problem, run_for

CAP = 50

# Each fitter gives (a function that predicts, its size, the CPU seconds that the fit took).


def fit_auto(x, y, seed, seconds):
    problem = regression_problem([f"x{column}" for column in range(x.shape[1])])
    result, spent = run_for(problem.with_cases((x, y)), seconds, seed)
    return lambda x: result.program(*x.T), result.program.size, spent


def fit_linear(x, y, seed, seconds):
    def padded(x):
        return np.column_stack([x, np.ones(len(x))])

    weights = np.linalg.lstsq(padded(x), y, rcond=None)[0]
    return lambda x: padded(x) @ weights, 4 * x.shape[1] + 1, 0.0


def fit_pyoperon(x, y, seed, seconds, cap=CAP):
    from pyoperon.sklearn import SymbolicRegressor

    def fit(generations):
        model = SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,sqrtabs,logabs,constant,variable",
            max_length=cap,
            optimizer_iterations=5,
            population_size=500,
            generations=generations,
            max_evaluations=10**12,
            random_state=seed,
        )
        began = time.process_time()
        return model.fit(x, y), time.process_time() - began

    if (trial := (x.shape, cap)) not in generations_a_second:
        rough = max(1, round(10 * seconds / fit(10)[1] / 2))
        generations_a_second[trial] = rough / fit(rough)[1]
    model, spent = fit(generations := max(1, round(seconds * generations_a_second[trial])))
    generations_a_second[trial] = generations / spent
    size = sum(3 if node.IsVariable else 1 for node in model.model_.Nodes)
    return model.predict, size, spent


generations_a_second = {}


def fit_gplearn(x, y, seed, seconds):
    from gplearn.genetic import SymbolicRegressor

    functions = ("add", "sub", "mul", "div", "sqrt", "log")
    model = SymbolicRegressor(
        generations=0, function_set=functions, metric="mse", warm_start=True, random_state=seed
    )
    began = time.process_time()
    while time.process_time() - began < seconds:
        model.set_params(generations=model.generations + 1).fit(x, y)
    return model.predict, model._program.length_, time.process_time() - began


FITTERS = {
    "auto": fit_auto,
    "linear": fit_linear,
    "pyoperon": fit_pyoperon,
    "pyoperon-plain": partial(fit_pyoperon, cap=24),
    "gplearn": fit_gplearn,
}


def measure(fitter, table, seed, seconds):
    rows = np.random.default_rng(seed).permutation(table)
    training, held = np.split(rows, [len(rows) * 3 // 4])
    predict, size, spent = fitter(training[:, :-1], training[:, -1], seed, seconds)
    r2 = 1 - np.mean((predict(held[:, :-1]) - held[:, -1]) ** 2) / held[:, -1].var()
    return r2 if np.isfinite(r2) else -np.inf, size, spent


def main():
    parser = command_line(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=["concrete", "nikuradse"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--library", action="append", choices=FITTERS)
    arguments = parser.parse_args()
    print(f"{'table':12} {'library':15} {'median R²':>9} {'mean':>8} {'worst':>8} size  CPU s")
    for name in arguments.tables:
        table = np.loadtxt(arguments.data / f"{name}.csv", delimiter=",", skiprows=1)
        for library in arguments.library or FITTERS:
            seeds = range(arguments.seeds)
            runs = [measure(FITTERS[library], table, seed, arguments.seconds) for seed in seeds]
            r2, sizes, seconds = np.transpose(runs)
            quality = f"{np.median(r2):9.4f} {r2.mean():8.4f} {r2.min():8.4f}"
            cost = f"{np.median(sizes):4.0f} {seconds.mean():6.2f}"
            print(f"{name:12} {library:15} {quality} {cost}", flush=True)


if __name__ == "__main__":
    main()
