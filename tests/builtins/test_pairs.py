"""Pairs and characters, in every stage."""

import pytest

import sexpr
from sexpr import search
from sexpr.search.cli.explain import print_trace
from tests.builtins.calling import exported, function


@pytest.mark.parametrize(
    ("parameter", "result", "body", "given", "wanted"),
    [
        (
            "(Pair Int String)",
            "(Pair String Int)",
            "(pair (second x) (first x))",
            (1, "é"),
            ("é", 1),
        ),
        ("Int", "(Pair Bool Float)", "(pair (< x 0) 2)", 1, (False, 2.0)),
        ("Int", "Float", '(first (pair 1 "a"))', 0, 1.0),
        ("Int", "(Pair Int (Vector Float))", "(pair x [])", 3, (3, [])),
        ("(Vector (Pair Int Bool))", "Bool", "(second (ref x 1))", [(1, 0), (2, 1)], True),
        ("(Pair Int (Vector Int))", "Bool", "(= x (pair 1 [2 3]))", (1, [2, 3]), True),
        ("(Pair Int (Vector Int))", "Bool", "(= x (pair 1 [2 4]))", (1, [2, 3]), False),
        ("Int", "Bool", "(= [(pair x 0.0)] [(pair 1 -0.0)])", 1, True),
        ("Int", "Bool", "(is? (Pair Int Int) (pair x x))", 1, True),
        ("Int", "Bool", "(is? (Pair Int Float) (pair x x))", 1, False),
        ("Int", "Bool", "(is? (Vector Any) (pair x x))", 1, False),
        ("Int", "Bool", "(= (the Any (pair x x)) (the (Vector Any) [x x]))", 1, False),
        ("Int", "Int", "(second (as (Pair Int Int) (pair x 7)))", 1, 7),
        ("Int", "Any", '[(pair x (pair "a" [0.5]))]', 1, [(1, ("a", [0.5]))]),
        ("(Pair Char Int)", "Char", "(+ (first x) (second x))", ("a", 2), "c"),
        ("String", "(Vector Char)", "[(ref x 1) (ref x 0)]", "a€", ["€", "a"]),
    ],
)
def test_calls_and_exports_agree(parameter, result, body, given, wanted):
    program = function(parameter, result, body)
    assert repr(program(given)) == repr(exported(program)(given)) == repr(wanted)


def test_a_copy_reaches_through_a_pair():
    body = "(let ((v [x]) (w (copy v))) (put! (second (ref w 0)) 0 9) [(ref v 0) (ref w 0)])"
    program = function("(Pair Int (Vector Int))", "(Vector (Pair Int (Vector Int)))", body)
    assert program((1, [2])) == exported(program)((1, [2])) == [(1, [2]), (1, [9])]


def test_a_program_changes_only_its_own_copy_of_an_input():
    problem = sexpr.loads("""
        (input x (Pair Int (Vector Int))) (output y Int 2) (cases (rows ([0 [1]])))
        (primitive (grow) Int (push! (second x) 0) (length (second x)))""")
    assert [problem.score("grow").error for _ in range(2)] == [0, 0]


def test_a_computed_constant():
    constant = "(define c (pair false (the (Vector Float) [])))"
    program = function("Int", "(Pair Bool (Vector Float))", "c", constant)
    assert program(0) == exported(program)(0) == (False, [])
    same = function("Int", "Bool", "(= c (pair false []))", constant)
    assert same(0) is exported(same)(0) is True


def test_a_host():
    text = (
        "(input x Int) (host (h (p (Pair Int Bool))) (Pair Bool Int)) (use (Pair Bool Int) first)"
    )
    text += "(primitive (p) (Pair Int Bool) (pair x false)) (main (Pair Bool Int))"
    problem = sexpr.loads(text, hosts={"h": lambda pair: pair[::-1]})
    assert problem.parse("(h (p))")(5) == (False, 5)


def test_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("p,c\n[1.5 x],a\n[2 y], \n")
    text = """(input p (Pair Float Char)) (output c Char) (use (Pair Float Char) second)
        (cases (csv "t.csv"))"""
    cases = sexpr.loads(text, root=tmp_path).cases
    assert cases.column("p").tolist() == [(1.5, "x"), (2.0, "y")]
    assert cases.column("c").tolist() == ["a", " "]
    (tmp_path / "t.csv").write_text("p,c\n[1.5],a\n")
    with pytest.raises(sexpr.Error, match=r"does not hold a \(Pair Float Char\)"):
        sexpr.loads(text, root=tmp_path)


SWAP = r"""
    (input p (Pair Int Char)) (output q (Pair Char Int))
    (use (Pair Int Char) first second) (use (Pair Char Int) pair)
    (literals Char #\space #\() (literals (Pair Int Char) [0 #\z])
    (cases (rows ([1 #\a] [#\a 1]) ([2 #\space] [#\space 2])))"""


def test_a_search():
    result = search.run(sexpr.loads(SWAP), "gp", budget=2000, seed=1)
    assert result.score.solved
    assert str(result.program) == "(pair (second p) (first p))"


@pytest.mark.parametrize("text", [r"(pair #\space (first [0 #\z]))", r"(pair #\( (first p))"])
def test_programs_print_as_they_parse(text):
    assert str(sexpr.loads(SWAP).parse(text)) == text


def test_a_trace(capsys):
    problem = sexpr.loads(SWAP)
    print_trace(problem.parse("(pair (second p) (first p))"), problem.cases, 0)
    assert r"(pair (second p) (first p)) -> [#\a 1]" in capsys.readouterr().out


def test_mistakes_name_the_new_types():
    with pytest.raises(sexpr.Error, match=r"`first` takes \(\(Pair A B\)\), but is given \(Int\)"):
        function("Int", "Int", "(first x)")
    with pytest.raises(sexpr.Error, match="expected a type"):
        function("(Pair Int)", "Int", "0")
    with pytest.raises(sexpr.Error, match=r"x must be of type \(Pair Int Int\), not \(1, 2, 3\)"):
        function("(Pair Int Int)", "Int", "0")((1, 2, 3))
    with pytest.raises(sexpr.Error, match="x must be one character"):
        function("Char", "Int", "0")("ab")


@pytest.mark.parametrize("value", ["(pair 1 2)", "[(pair 1 2)]", "(pair (pair 1 2) (the Any [2]))"])
def test_a_pair_in_a_constant_any_stays_a_pair(value):
    program = function("Int", "Bool", f"(= c (the Any {value}))", f"(define c (the Any {value}))")
    assert program(0) is exported(program)(0) is True
