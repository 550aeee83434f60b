"""The options of inputs and outputs, for dates and missing cells."""

import pytest

import sexpr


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
