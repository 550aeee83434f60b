from pathlib import Path

import pytest

from sexpr import loads
from sexpr.search.analysis import follow_schemas, landscape

SCHEMA = ["schema", "mux6", "(if a0 # #)", "(d0 2)", "--generations", "3", "--seed", "1"]
LANDSCAPE = ["landscape", "quartic", "--samples", "40", "--steps", "3", "--seed", "1"]


def test_schema_prints_each_generation(sexpr):
    _, second = sexpr("analyze", *SCHEMA, "--json").json["schemas"]
    assert (second["schema"], second["order"], second["fixed_length"]) == ("((d0) 2)", 2, 0)
    rows = second["generations"]
    assert [row["generation"] for row in rows] == [0, 1, 2, 3] and rows[0]["bound"] is None
    assert f"{rows[3]['instances']:,}" in sexpr("analyze", *SCHEMA, "--plot", "a.png").out
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_schema_measures_given_programs(sexpr):
    arguments = ["schema", "mux6", "(d0 2)", "--program", "(if d0 d0 d0)", "--program", "a0"]
    (schema,) = sexpr("analyze", *arguments, "--json").json["schemas"]
    assert [(p["instances"], p["disruption"]) for p in schema["programs"]] == [(3, 0.5), (0, None)]
    assert "0.500" in sexpr("analyze", *arguments).out


def test_landscape_compares_operators(sexpr):
    found = sexpr("analyze", *LANDSCAPE, "--json").json["operators"]
    assert [each["operator"] for each in found] == ["hvl", "gp-xo", "subtree", "create"]
    assert len(found[0]["child_errors"]) == 40 and len(found[0]["autocorrelation"]) == 4
    table = sexpr("analyze", *LANDSCAPE, "--plot", "a.svg").out
    assert f"{found[1]['syntax_correlation']:.3f}" in table
    assert "<svg" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*SCHEMA, "(iff # # #)"], "did you mean `if`"),
        ([*SCHEMA, "--plot", "notes.txt"], "ending in .png"),
        ([*LANDSCAPE, "--operator", "hvll"], "did you mean `hvl`"),
        ([*LANDSCAPE, "--samples", "1"], "the samples must be"),
        ([*LANDSCAPE, "--program", "x", "--generations", "2"], "either programs"),
    ],
)
def test_bad_input_is_explained(sexpr, arguments, message):
    outcome = sexpr("analyze", *arguments)
    assert outcome.code == 2 and message in outcome.err


def test_plots_keep_text_as_text_and_survive_having_nothing_to_show():
    problem = loads(r"(input |$\\frac{$| Int) (main Int) (error (program) 1) (cases (rows (1)))")
    run = follow_schemas(problem, r"|$\\frac{$|", generations=1, seed=1)
    assert r"$\frac{$" in run.plot()._repr_svg_()
    assert "hvl" in landscape(problem, "hvl", samples=5, seed=1).plot()._repr_svg_()
