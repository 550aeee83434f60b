import pytest

import sexpr
from sexpr.syntax.indenting import indented

TEXT = "(if a0 (if a1 (and d3 (or d3 d1)) d1) (if (not (not a1)) d2 (or d0 (and d0 d1))))"


def test_a_program_that_fits_stays_on_one_line():
    assert indented(TEXT, len(TEXT)) == [TEXT]


@pytest.mark.parametrize("width", [24, 40, 60])
def test_an_indented_program_fits_and_reads_back(width):
    problem, lines = sexpr.load("mux6"), indented(TEXT, width)
    assert len(lines) > 1 and max(map(len, lines)) <= width
    assert str(problem.parse("\n".join(lines))) == TEXT


def test_text_and_quoted_names_are_never_broken():
    lines = indented('(join "a ) b  c" |x ( y| (f "say \\" it" z))', 12)
    for atom in ('"a ) b  c"', "|x ( y|", '"say \\" it"'):
        assert any(atom in line for line in lines)
