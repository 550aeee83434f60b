"""The options of inputs and outputs, for dates and missing cells."""

import re
from datetime import datetime, timedelta

import pytest

import sexpr
from sexpr.tables.dates import time_since, uniform_times
from sexpr.typed.formats import Dates


def load(tmp_path, declarations, table="x,y\n1,2\n"):
    (tmp_path / "t.csv").write_text(table, encoding="utf-8")
    return sexpr.loads(f'{declarations} (literals 1.0) (cases (csv "t.csv"))', root=tmp_path)


def test_gaps_are_filled_or_skipped(tmp_path):
    declarations = """(type Kind (enum a none)) (input k Kind :fill a) (input s String :fill "?")
        (input x Float :fill -1 :markers (-999 "not yet")) (output y Float :missing skip)"""
    table = "k,s,x,y\nnone,NA,-999,1\n,,not yet,2\na,s,3,n/a\nNA,t,4,3\n"
    found = load(tmp_path, declarations, table).cases.data
    assert {name: column.tolist() for name, column in found.items()} == {
        "k": ["none", "a", "a"],
        "s": ["NA", "?", "t"],
        "x": [-1, -1, 4],
        "y": [1, 2, 3],
    }


def test_dates_are_days_since_1970_by_default(tmp_path):
    problem = load(
        tmp_path, "(input x Float :date iso) (output y Float)", "x,y\n1970-01-02 12:00,1"
    )
    assert problem.cases.column("x").tolist() == [1.5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("Float :missing drop", "skip"),
        ("Float :missing skip :fill 1", "not both"),
        ('Float :fill "a"', "Float"),
        ("Float :markers 1", "a list of texts"),
        ("Float :markers (1)", "row 2, column x: the cell is missing"),
        ("Float :markers (1) :missing skip", "no row without a missing cell"),
        ("Int :date iso", "read as Floats"),
        ('Float :date "%Q"', "a format such as"),
        ('Float :date "%d%d"', "a format such as"),
        ("Float :date iso :since soon", "a date such as"),
        ("Float :unit days", "only a column with a :date"),
        ("Float :date iso", "'1' is not a date like 2020-01-31"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, cause):
    with pytest.raises(sexpr.Error, match=cause):
        load(tmp_path, f"(input x {options}) (output y Float)")


@pytest.mark.parametrize(
    "format_", ["%d/%m/%Y", "%m/%d/%y %H:%M", "%Y.%m.%d %H:%M:%S", "%H:%M", "%Y-%m"]
)
@pytest.mark.parametrize("is_padded", [True, False])
def test_dates_read_together_are_those_of_strptime(format_, is_padded):
    moments = [datetime(1900, 1, 1) + k * timedelta(days=97, seconds=8761) for k in range(900)]
    cells = [moment.strftime(format_) for moment in moments]
    cells = cells if is_padded else [re.sub(r"\b0(\d[/.:])", r"\1", cell) for cell in cells]
    dates = Dates(format_, datetime(2001, 2, 3, 4, 5), "years")
    assert uniform_times(cells, dates).tolist() == [time_since(cell, dates) for cell in cells]


@pytest.mark.parametrize("cell", ["30/2/2020", "0/1/2020", "1/13/2020", '"1/1/2020\n2/1/2020"'])
def test_an_impossible_date_is_named(tmp_path, cell):
    declarations = '(input x Float :date "%d/%m/%Y") (output y Float)'
    with pytest.raises(sexpr.Error, match=r"row 3, column x: .* is not a date"):
        load(tmp_path, declarations, f"x,y\n29/2/2020,1\n{cell},2\n1/1/2020,5\n")
