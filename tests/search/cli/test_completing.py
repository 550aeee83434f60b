"""`sexpr fit` on a column of text or lists."""

import csv
import json
from pathlib import Path

import pytest

QUICK = "--seed", "1", "--budget", "60000"


def write(rows, name="t.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def filled(name="t-filled.csv"):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return [*csv.reader(file)]


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ([("Ada Lovelace", "Lovelace, Ada"), ("Al Ng", "Ng, Al"), ("Zoë Li", "")], "Li, Zoë"),
        ([("Oak St 62704", "62704"), ("Long Elm Av 10001", "10001"), ("Main 02139", "")], "02139"),
        (
            [("a@x.org", "x.org"), ("bb@x.org", "x.org"), ("cb@abc.io", "abc.io"), ("d@z.de", "")],
            "z.de",
        ),
        ([("01/02/2020", "2020/02"), ("03/11/1999", "1999/11"), ("05/06/2007", "")], "2007/06"),
        ([("[3, 1, 2]", "[1, 2, 3]"), ("[9, 4, 4]", "[4, 4, 9]"), ("[7, 5]", "")], "[5 7]"),
        ([("b x", "x"), ("cc yy", "yy"), ("d zzz", "zzz"), ("a =1+2", "")], "'=1+2"),
    ],
    ids=["text", "zeros in front", "labels", "dates", "lists", "no formula for a spreadsheet"],
)
def test_a_few_examples_complete_a_column(sexpr, rows, wanted):
    write([("first", "last"), *rows])  # titles that are also names in the library
    before = Path("t.csv").read_bytes()
    status, printed, _ = sexpr("fit", "t.csv", "--target", "last", *QUICK)
    assert (status, "1 row, in t-filled.csv" in printed) == (0, True)
    assert filled()[1:] == [*map(list, rows[:-1]), [rows[-1][0], wanted]]
    assert Path("t.csv").read_bytes() == before


def test_the_model_predicts_and_no_file_is_overwritten(sexpr):
    write([("s", "t"), ("ab cd", "CD"), ("e fgh", "FGH"), ("i j", "")])
    Path("t-filled.csv").write_text("mine")
    _, printed, _ = sexpr("fit", "t.csv", "--target", "t", "--json", "--out", "model", *QUICK)
    assert json.loads(printed)["completed"] == "t-filled-2.csv"
    assert Path("t-filled.csv").read_text() == "mine"
    write([("s",), ("k lm",)], "new.csv")
    assert sexpr("predict", "model", "new.csv")[1].splitlines()[1] == "k lm,LM"


def test_each_column_is_told_of(sexpr):
    write([("s", "n", "note", "t"), ("ab", 1, "", "ba"), ("cde", 2, "", "edc"), ("fg", 3, "", "")])
    assert sexpr("fit", "t.csv", "--target", "t", "--budget", "1").err.splitlines()[:4] == [
        "Read s, t as text.",
        "Read n as whole numbers.",
        "Left out note: it is empty.",
        "There are 2 examples, and 1 row to fill.",
    ]


def test_nothing_is_filled_by_a_program_that_fails(sexpr):
    write([("s", "t"), ("ab", "one"), ("ab", "two"), ("cd", "three"), ("ef", "")])
    _, printed, _ = sexpr("fit", "t.csv", "--target", "t", "--budget", "500")
    assert "nothing, since the program fails some examples" in printed
    assert not Path("t-filled.csv").exists()


def test_nothing_is_filled_by_a_list_of_the_examples(sexpr):
    pairs = [*zip("abcdefg", "qzmxrwp", strict=True)]
    write([("s", "t"), *pairs, ("h", "")])
    listing = "".join(f'(if (= s "{a}") "{b}" ' for a, b in pairs) + "s" + ")" * len(pairs)
    settings = "--start", listing, "--strategy", "(auto :simplify false)"
    assert "type in some more" in sexpr("fit", "t.csv", "--target", "t", *settings)[1]
    assert not Path("t-filled.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--loss", "absolute"), "takes no operators, loss"),
        (("--type", "s=dates"), "--type takes numbers or text"),
        (("--exclude", "s"), "no column to work out t from"),
    ],
)
def test_what_does_not_apply_is_refused(sexpr, options, message):
    write([("s", "t"), ("ab", "ba"), ("cd", "dc")])
    status, _, complaints = sexpr("fit", "t.csv", "--target", "t", *options)
    assert (status, message in complaints) == (2, True)
