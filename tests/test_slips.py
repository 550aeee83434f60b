"""Slips that people make in calling the library."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import sexpr
from sexpr import search


@pytest.fixture(scope="module")
def problem():
    return sexpr.loads(
        "(input x z xz Int) (output y Int xz) (use Int +) (cases (rows (1 2 9)))", root=None
    )


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda p: p.score_all("xz"), "for one, use score"),
        (lambda p: p.score("x", seconds="1"), "seconds must be a number"),
        (lambda p: p.with_fitness(abs, tolerance=-1), "tolerance must be"),
        (lambda p: p.parse("x")([[1, 2, 3]]), "the list was taken for x"),
        (lambda p: p.parse("x")(csr_matrix([[1, 2, 3]])), "toarray"),
        (lambda p: p.parse("x")(np.ma.masked_less([[1, 2, 3]], 2)), "masked"),
        (lambda p: p.parse("x")(p.with_fitness(abs).cases), "no data to run on"),
        (lambda p: p.make_cases("data.csv"), "not a str"),
        (lambda p: search.run("mux6"), "sexpr.load"),
        (lambda p: search.run(p, "sa", progress=True), "must be a function"),
    ],
)
def test_a_slip_is_explained(problem, slip, message):
    with pytest.raises(sexpr.Error, match=message):
        slip(problem)


def test_one_program_to_start_from_is_not_taken_letter_by_letter(problem):
    for start in "xz", problem.parse("xz"):
        assert str(search.run(problem, "sa", start=start, budget=1).program) == "xz"


def test_a_program_can_be_called_on_cases(problem):
    assert problem.parse("(+ z xz)")(problem.cases).tolist() == [11]
