from pathlib import Path

import pytest

QUICK = ("--budget", 20_000, "--seed", 1, "--json")


@pytest.mark.parametrize("kind", ["boolean", "regression", "controller", "examples"])
def test_each_starter_can_be_solved(sexpr, kind):
    assert sexpr("new", "first", "--kind", kind).code == 0
    assert sexpr("run", "first.sexp", "--seed", 1, "--json").json["solved"]


def test_new_overwrites_nothing(sexpr):
    Path("mine.sexp").write_text("work")
    assert sexpr("new", "mine").code == 2
    assert Path("mine.sexp").read_text() == "work"


def test_fit_finds_a_formula_and_saves_a_problem_that_agrees(sexpr):
    rows = "".join(f"r{k};{k % 7},5;{k % 5};{(k % 7 + 0.5) * (k % 5):.1f}\n" for k in range(40))
    Path("t.csv").write_text("name;Width (m);a) (b;Area\n" + rows.replace(".", ","))
    outcome = sexpr("fit", "t.csv", "--target", "area", *QUICK)
    result = outcome.json
    assert "Left out name" in outcome.err
    assert (result["cases"], result["holdout"]["cases"]) == (30, 10)
    assert result["holdout"]["r2"] > 0.99
    again = sexpr("eval", result["problem"], result["program"], "--json").json
    assert again["error"] == result["error"]


def test_fit_classifies_labels(sexpr):
    colours = ["red", "Red", "sky blue"] * 10
    rows = "".join(f"{k},{c},{'go' if 'blue' in c else 'stop'}\n" for k, c in enumerate(colours))
    Path("t.csv").write_text("n,colour,action\n" + rows)
    result = sexpr("fit", "t.csv", "--target", "action", "--exclude", "n", *QUICK).json
    assert result["holdout"]["accuracy"] == 1


def test_fit_overwrites_nothing_and_saves_nothing_for_a_bad_table(sexpr):
    Path("t.sexp").write_text("work")
    Path("t.csv").write_text("x,y\n1,2\n2,\n3,6\n4,8\n")
    assert (
        "row 3, column y: the cell is missing"
        in sexpr("fit", "t.csv", "--target", "y", "--missing", "refuse").err
    )
    assert not Path("t-2.sexp").exists()
    Path("t.csv").write_text("x,y\n1,2\n2,4\n3,6\n4,8\n")
    for _ in range(2):
        assert sexpr("fit", "t.csv", "--target", "y", *QUICK).json["problem"] == "t-2.sexp"
    assert sexpr("fit", "t.csv", "--target", "y", "--save", "t.sexp").code == 2
    assert Path("t.sexp").read_text() == "work"


def test_repl_evaluates_programs_and_expressions_and_survives_mistakes(sexpr):
    entries = [":case 63", "(and a0", "d0)", "(nope)", ":set d3 false", "(if d3 1.5 2.5)", ":what"]
    code, out, err = sexpr("repl", "mux6", stdin="\n".join([*entries, ":quit", "(not"]))
    assert code == 0
    assert out.splitlines()[-3:] == [
        "value  true",
        "score  error 32, 32 of 64 cases hit",
        "Float  2.5",
    ]
    assert err.count("error:") == 2


def test_repl_on_a_file_with_no_cases(sexpr):
    Path("p.sexp").write_text("(input x Int) (use Int *) (main Int)")
    assert sexpr("repl", "p.sexp", stdin=":set x (+ 3 4)\n(* x x)").out == "value  49\n"
