"""How `sexpr fit` reads a table whose types nobody has declared."""

import csv

import pytest

from sexpr import load

QUICK = ("--budget", 20_000, "--seed", 1, "--json")


def save(header, rows, encoding="utf-8"):
    with open("t.csv", "w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows([header, *rows])


def test_each_column_is_reported_as_it_was_read(sexpr):
    header = ["rate", "price", "mass", "grade", "ok", "blank", "note", "essay", "y"]
    rows = [
        [f"{k}%", f"${k},000", f"{k % 3} kg", "FN"[k % 2], "yn"[k % 2], "", "", "e", f"({k})"]
        for k in range(1, 13)
    ]
    rows[0][6:8] = "late", "e" * 200_000
    save(header, [["%", "USD", *[""] * 7], *rows, ["78%", "$78,000", "", "Total", *[""] * 5]])
    outcome = sexpr("fit", "t.csv", "--target", "y", "--holdout", 0, *QUICK)
    assert outcome.err.splitlines()[:11] == [
        "Read rate as percentages, so 25% is 0.25.",
        "Read price as numbers in $.",
        "Read mass as numbers in kg.",
        "Read grade as labels: F N.",
        "Read ok as true or false.",
        "Read y as numbers.",
        "Left out blank: it is empty, as every cell is missing.",
        "Left out note: most of its cells are empty.",
        "Left out essay: its texts are too long to be labels.",
        "Left out row 2: it holds units.",
        "Left out row 15: it holds totals or averages.",
    ]
    assert outcome.json["columns"]["y"] == "numbers"
    cases = load("t.sexp").cases
    assert [cases.column(name)[-1] for name in ("rate", "price", "y")] == [0.12, 12_000, -12]


@pytest.mark.parametrize("target", ["x", "y"])
@pytest.mark.parametrize(("gap", "count"), [("NA", 20), ("?", 700), ("pending", 20)])
def test_numbers_with_many_gaps_do_not_become_labels(sexpr, target, gap, count):
    save("xy", [(gap if k < count else k, k) for k in range(count + 6)])
    outcome = sexpr("fit", "t.csv", "--target", target, *QUICK)
    assert outcome.code == 2
    assert f"row 2, column x: {gap!r} is not a number" in outcome.err


def test_an_empty_target_is_named(sexpr):
    save("xy", [(1, ""), (2, "NA")])
    assert "column y, cannot be fitted: it is empty" in sexpr("fit", "t.csv", "--target", "y").err


def test_an_encoding_is_named_and_saved(sexpr):
    save(["größe", "y"], [(k, 2 * k) for k in range(8)], "cp1252")
    assert "--encoding cp1252" in sexpr("fit", "t.csv", "--target", "y").err
    assert sexpr("fit", "t.csv", "--target", "y", "--encoding", "cp1252", *QUICK).json["solved"]
    assert load("t.sexp").cases.names == ["größe", "y"]


@pytest.mark.parametrize(
    ("header", "labels", "results"),
    [
        (["home", "away", "venue", "y"], ["home", "away"], [100, 20]),
        (["home", "away", "venue", "y"], ["y", "venue"], ["away", "home"]),
        (["a", "b", "gene", "y"], ["Aa", "AA"], ["Y", "y"]),
        (["constant", "sqrt-abs", "and", "if"], ["and", "constant"], ["and", "Label"]),
        (["Label", "v=true", "v", "nil"], ["true", "Category"], ["Category", "true"]),
    ],
)
def test_no_name_captures_another(sexpr, header, labels, results):
    save(header, [(k % 3, k % 5, labels[k % 2], results[k % 2]) for k in range(40)])
    found = sexpr("fit", "t.csv", "--target", header[-1], *QUICK).json
    problem = load("t.sexp")
    program = problem.parse(found["program"])
    assert [program(0, 0, label) for label in labels] == pytest.approx(results)
    assert found["holdout"]["solved"]
