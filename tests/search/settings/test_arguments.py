import pytest

import sexpr
from sexpr import search
from sexpr.search import analysis
from sexpr.search.experiments import compare
from tests.search.problems import problem_named

SLIPS = {
    "a problem": [
        lambda _: analysis.Schema("mux6", "a0"),
        lambda _: analysis.follow_schemas("mux6", "a0"),
        lambda _: analysis.landscape("mux6"),
    ],
    "a program": [
        lambda _: analysis.tree_distance("a0", "a1"),
        lambda _: analysis.syntax_correlation("a0", "a1"),
        lambda _: analysis.neighbourhood("hvl", "a0"),
        lambda _: analysis.neighbourhood_size("hvl", "a0"),
    ],
    "a list": [lambda mux6: analysis.Schema(mux6, "a0").measure(mux6.parse("a0"))],
    "a Search": [lambda mux6: search.list_modules(search.run(mux6, "gp", budget=1))],
    "an executor": [lambda mux6: search.run(mux6, "gp", islands=2, executor="an address")],
    "the path of a folder": [
        lambda mux6: search.run(mux6, "gp", out=True),
        lambda _: search.open_folder(None),
    ],
    "a function": [lambda mux6: compare(mux6, "gp", runs=1, progress=True)],
}


@pytest.mark.parametrize(("wanted", "slip"), [(w, s) for w in SLIPS for s in SLIPS[w]])
def test_a_slip_is_told_what_was_wanted(wanted, slip):
    with pytest.raises(sexpr.Error, match=wanted):
        slip(problem_named("mux6"))


def test_one_schema_or_parent_stands_for_a_list_of_it():
    mux6 = problem_named("mux6")

    def followed(schemas):
        return analysis.follow_schemas(mux6, schemas, generations=0, seed=1).to_json()

    def distances(parents):
        found = analysis.landscape(mux6, "hvl", parents=parents, samples=5, steps=1, seed=1)
        return found.operators[0].distances.tolist()

    assert repr(followed(analysis.Schema(mux6, "(not #)"))) == repr(followed(["(not #)"]))
    assert distances(mux6.parse("(not a0)")) == distances(["(not a0)"])
