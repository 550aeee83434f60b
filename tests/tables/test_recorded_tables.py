"""A saved result keeps the cases that it was scored on, whichever release read its table."""

import pickle
from dataclasses import replace

import pytest

import sexpr
from sexpr import search
from sexpr.syntax.files import Entry

NUMBERS = '(input x Float) (output y Float) (use Float +) (cases (csv "t.csv"))'
TEXTS = '(input x String) (output y String) (cases (csv "t.csv"))'
TOTALS = "name,x,y\na,1,2\nb,2,4\nTotal,3,6\n"


@pytest.mark.parametrize(
    ("text", "table", "x"),
    [
        (NUMBERS, TOTALS, [1, 2, 3]),
        (NUMBERS, "x,y\n11,5\n27,92\n43,18\n81,115\n", [11, 27, 43, 81]),
        (TEXTS, 'x,y\n a ,a\n"",""\nb,b\n', ["a ", "b"]),
    ],
)
def test_a_table_recorded_by_the_first_release_gives_the_same_cases(text, table, x):
    recorded = (Entry("", "t.csv", "t.csv", table.encode()),)
    problem = replace(sexpr.load("mux6").recipe, text=text, files=recorded).rebuild()
    assert problem.cases.column("x").tolist() == x
    assert pickle.loads(pickle.dumps(problem)).cases.column("x").tolist() == x


def test_a_table_recorded_today_gives_the_same_cases(tmp_path):
    (tmp_path / "t.csv").write_text(TOTALS)
    problem = sexpr.loads(NUMBERS, root=tmp_path)
    search.run(problem, "sa", budget=10, seed=1, out=tmp_path / "run")
    saved = search.open_folder(tmp_path / "run").problem
    for each in (problem, saved, pickle.loads(pickle.dumps(saved))):
        assert each.cases.column("x").tolist() == [1, 2]
