import csv
import io
from pathlib import Path

import numpy as np
import pytest

from sexpr import Error, search

OLD = Path(__file__).parents[1] / "folders" / "version-1"
FORMULA = "(+ (+ (* 2.0 x) day) (* 100.0 kind=b))"


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def rows(outcome, separator=","):
    assert outcome.code == 0, outcome.err
    return list(csv.reader(io.StringIO(outcome.out, newline=""), delimiter=separator))


def fit(sexpr, text, formula, *options, encoding="utf-8"):
    write("t.csv", text, encoding)
    given = ("--target", "y", "--holdout", 0, "--budget", 1, "--start", formula, "--out", "model")
    assert sexpr("fit", "t.csv", *given, "--encoding", encoding, *options).code == 0


@pytest.fixture
def model(sexpr):
    lines = [
        f"{k % 5},{k + 13}/1/2020,{'ab'[k % 2]},{k % 3},{2 * (k % 5) + k + 100 * (k % 2)}"
        for k in range(12)
    ]
    fit(sexpr, "\n".join(["x,day,kind,unused,y", *lines]), FORMULA)


def test_columns_are_read_as_the_fit_read_them(sexpr, model):
    write("n.csv", 'Title\n\nKind,note,day,x\nb,,1/2/2020,0.5\na,"a, ""b""\nc",2020-01-14,-1\n')
    assert rows(sexpr("predict", "model", "n.csv")) == [
        ["Kind", "note", "day", "x", "predicted_y"],
        ["b", "", "1/2/2020", "0.5", "120.0"],
        ["a", 'a, "b"\nc', "2020-01-14", "-1", "-1.0"],
    ]


def test_every_row_has_a_line_and_every_gap_a_reason(sexpr, model):
    day = "13/1/2020"
    write("n.csv", f"x,day,kind\nNA,{day},a\n1,{day},c\n,,\n1e308,{day},a\n1,{day},a\n")
    outcome = sexpr("predict", "model", "n.csv")
    assert [row[-1] for row in rows(outcome)[1:]] == ["", "", "", "", "2.0"]
    assert outcome.err.splitlines() == [
        "No prediction for row 2: x is missing.",
        "No prediction for row 3: kind has a label that the fit never saw ('c').",
        "No prediction for row 5: the formula has no finite value there.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,kind\n1,a", "no column named day"),
        ("x,day,kind\nabc,1/1/2020,a", "row 2, column x: 'abc' is not a number"),
        ("x,day,kind\n1,1/13/2020,a", "is not a date like 31/01/2020"),
        ("x,day,kind\n25%,1/1/2020,a", "in %, but those that were fitted are without a unit"),
    ],
)
def test_a_table_that_does_not_suit_gives_no_output(sexpr, model, text, cause):
    write("n.csv", text)
    outcome = sexpr("predict", "model", "n.csv")
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_the_encoding_the_decimal_mark_and_the_fillings_are_the_fits(sexpr):
    text = "größe\ty\n0,5\t0,5\n1,5\t1,5\n4\t4"
    fit(sexpr, text, "größe", "--missing", "fill", encoding="cp1252")
    write("n.csv", "größe\tpredicted_y\n1.500\t\nNA\t", "cp1252")
    outcome = sexpr("predict", "model", "n.csv")
    assert [row[-1] for row in rows(outcome, "\t")] == ["predicted_y_", "1500,0", "1,5"]
    assert "Filled größe as the fit did, in row 3." in outcome.err


def test_text_stays_text_in_a_spreadsheet(sexpr):
    fit(sexpr, "x,y\n1,=A1\n2,=A1\n3,=A1\n4,no", "=A1")
    cells = ["=1+1", "+cmd|x", "-2+3", "@a", " =a", "\t1a", "-1.5e3", "-5%", "-", "a=b"]
    write("n.csv", "\n".join(["=h,x", *(f"{cell},1" for cell in cells)]))
    header, *found = rows(sexpr("predict", "model", "n.csv"))
    assert header[0] == "'=h"
    assert [row[0] for row in found] == [f"'{cell}" for cell in cells[:6]] + cells[6:]
    assert {row[-1] for row in found} == {"'=A1"}


def test_any_types_any_outputs_and_faults(sexpr):
    write(
        "p.sexp",
        """(input s String) (input v (Vector Int)) (output t String) (output n Int)
        (primitive (head (a (Vector Int))) Int (ref a 0)) (cases (rows ("a" [1] "a" 1)))""",
    )
    write("n.csv", "s,v\n" + "".join(f" {k},{f'[{k}]' if k % 70 else '[]'}\n" for k in range(150)))
    outcome = sexpr("predict", "p.sexp", "n.csv", "(values s (head v))")
    wanted = [[f" {k}", str(k)] if k % 70 else ["", ""] for k in range(150)]
    assert [row[2:] for row in rows(outcome)] == [["predicted_t", "predicted_n"], *wanted]
    assert "3 rows (2, 72, 142): the program faults (index)" in outcome.err


@pytest.mark.parametrize("kind", ["run", "comparison"])
def test_folders_of_the_first_release(sexpr, kind):
    write("n.csv", "x\n0.5\n3\n")
    best = search.open_folder(OLD / kind).best
    found = rows(sexpr("predict", OLD / kind, "n.csv"))
    assert [float(row[1]) for row in found[1:]] == [best(0.5), best(3.0)]


def test_one_of_a_comparisons_problems(sexpr):
    sizes = ("--runs", 1, "--budget", 100, "--workers", 1)
    sexpr("compare", "quartic", "santa-fe", "--strategy", "gp", *sizes, "--out", "both")
    write("n.csv", "x\n0.5\n")
    assert "name one of quartic, santa-fe" in sexpr("predict", "both", "n.csv").err
    assert "has no inputs" in sexpr("predict", "both", "n.csv", "--problem", "santa-fe").err
    assert len(rows(sexpr("predict", "both", "n.csv", "--problem", "quartic"))) == 2


@pytest.fixture
def coded(sexpr):
    """A model of two columns whose labels are numbers."""
    lines = [f"{1 + k % 2},{1 + k % 3},{7.5 * (k % 2 == 0)}" for k in range(30)]
    fit(sexpr, "\n".join(["store_id,type,y", *lines]), "(* 7.5 store_id=1)")


def test_the_label_of_another_column_is_not_one_that_the_fit_saw(sexpr, coded):
    write("n.csv", "store_id\n1\n2\n3\n")
    outcome = sexpr("predict", "model", "n.csv")
    assert [row[-1] for row in rows(outcome)[1:]] == ["7.5", "0.0", ""]
    assert "a label that the fit never saw ('3')" in outcome.err


@pytest.mark.parametrize("export", [None, "python", "numpy"])
def test_a_label_that_is_a_number_is_given_as_that_number(sexpr, coded, export):
    names = {"program": search.open_folder("model").best}
    if export:
        exec(sexpr("export", "model", "--to", export).out, names)
    program = names["program"]
    assert [program(store, 3) for store in (1, "1", 2)] == [7.5, 7.5, 0]
    if export != "python":
        assert program(np.array([2, 1]), 3).tolist() == [0, 7.5]
    with pytest.raises((ValueError, Error)):
        program(0, 3)


def test_a_file_is_not_taken_for_a_folder(sexpr, model):
    assert "`t.csv` is a file. Give a folder" in sexpr("predict", "t.csv", "model").err
