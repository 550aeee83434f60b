"""How these pickles were written, by release 0.1.0. Each pairs a value with what it then gave."""

import operator
import pickle
from pathlib import Path

import numpy as np
import pandas as pd

import sexpr
from sexpr import search
from sexpr.search.estimators import SymbolicClassifier, SymbolicRegressor
from sexpr.search.experiments import comparison_jobs, run_job


def write(name, *values):
    Path(__file__).with_name(f"{name}.pickle").write_bytes(pickle.dumps(values))


rows = np.random.default_rng(0).uniform(-2, 2, (30, 2))
regressor = SymbolicRegressor(budget=200, functions=["sin"], random_state=0)
regressor.fit(rows, np.sqrt(abs(rows[:, 0])) / rows[:, 1])
write("regressor", regressor, rows, regressor.predict(rows), regressor.latex())

table = pd.DataFrame(rows, columns=["a b", "c"])
classifier = SymbolicClassifier(strategy=search.GP(population=20), budget=60, random_state=1)
classifier.fit(table, np.where(rows[:, 0] > 0, 2, 1))
write("classifier", classifier, rows, classifier.predict(table), classifier.latex())

named = [search.parse_strategy(name) for name in search.STRATEGIES]
parts = [
    search.GP(selection=search.Tournament(3), init=search.Ramped(), operator=search.HVL()),
    search.GP(selection=search.Lexicase(), modules=search.AdaptiveRepresentation()),
    search.GP(init=search.Full(3), modules=search.Compression()),
]
write("strategies", *((each, str(each)) for each in named + parts))

problem = sexpr.loads("""
    (input x Int) (input store Store) (output y Int) (type Store (enum |2| |1|))
    (use Int + *)""")
with_data = problem.with_cases({"x": [2, 3], "store": ["1", "2"], "y": [6, 12]})
results = [search.run(with_data, "(gp :population 20)", budget=n, seed=1) for n in (1, 100)]
write("results", *((each, str(each.program), each.score.errors) for each in results))

write("fitness", problem.with_fitness(operator.attrgetter("size"), tolerance=3).parse("(+ x x)"))

[job] = comparison_jobs(with_data, ["sa"], runs=1, budget=50)
write("job", job, run_job(job))
