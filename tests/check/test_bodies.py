import pickle

import pytest

from sexpr.compile import check_expression
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.source import Source
from sexpr.typed.expressions import walk
from sexpr.types import FLOAT, Vector
from tests.check.trees import check, show, symbols

CONTEXT = """
(type Colour (enum red green))
(input x Float) (input n max Int) (input p q Bool) (input any Any) (input v (Vector Float))
(define k 3)
(define (min (a Int)) Int a)
(define (twice (f (Lazy Int))) Int (+ (f) (f)))
"""


def body(type_, text):
    checked = check(f"{CONTEXT} (primitive (it) {type_} {text}) (main {type_})")
    return symbols(checked, "it")[0].function.body


@pytest.mark.parametrize(
    ("type_", "text", "tree"),
    [
        ("Float", "(+ x 1)", "(+ x 1.0)"),
        ("Float", "(* x (/ 1 2))", "(* x (/ 1.0 2.0))"),
        ("Float", "(float (/ 1 2))", "(float (/ 1 2))"),
        ("Float", "(+ x (if p 1 0))", "(+ x (Cond p 1.0 0.0))"),
        ("Float", "(ref [1 2] n)", "(ref [1.0 2.0] n)"),
        ("Float", "(sum (i 0 n) 1)", "(For 0 n 1.0)"),
        ("Int", "(ref [1 n] 0)", "(ref (VectorOf 1 n) 0)"),
        ("Int", "(+ k green #\\a)", "(+ 3 1 97)"),
        ("Int", "(MAX max N)", "(max max n)"),
        ("Int", "(min 1)", "(min 1)"),
        ("Int", "(let ((n 1) (n (+ n 1))) n)", "(Let 1 (+ n 1) n)"),
        ("Int", "(+ n (return 2) 3)", "(Begin n (Return 2))"),
        ("Int", "(cond (p 1) (q 2) (else 3))", "(Cond p 1 q 2 3)"),
        ("Bool", "(and p q any)", "(Cond (not p) false (not q) false (not (Is Unit any)))"),
        ("Bool", "(or p q)", "(Cond p true q)"),
        ("Bool", "(= any 1)", "(= any (Box 1))"),
        ("Bool", "(= [] v)", "(= (VectorOf) v)"),
        ("Bool", "nil", "false"),
        ("Unit", "(when p n)", "(Cond p (Begin n nil) nil)"),
        ("Unit", "(if p 1 x) nil", "(Begin (Cond p (Begin 1 nil) (Begin x nil)) nil)"),
        ("Any", "(unless p n)", "(Cond (not p) (Box n) (Box nil))"),
        ("Any", "(let ((a (if p nil n))) a)", "(Let (Cond p (Box nil) (Box n)) a)"),
        ("(Vector Float)", "(make-vector n 0)", "(make-vector n 0.0)"),
        ("(Vector Any)", "(make-vector n nil)", "(make-vector n (Box nil))"),
        ("(Vector Any)", '[1 "a"]', '(VectorOf (Box 1) (Box "a"))'),
    ],
)
def test_trees(type_, text, tree):
    assert show(body(type_, text)) == tree


def test_an_empty_vector_takes_its_type_from_its_place():
    made = body("(Vector (Vector Float))", "(make-vector n [])")
    assert made.arguments[1].type == Vector(FLOAT)


def test_a_lazy_parameter_is_handed_on_by_name_or_forced():
    text = f"{CONTEXT} (primitive (it (g (Lazy Int))) Int (+ (twice g) (twice (g)))) (main Int)"
    assert show(symbols(check(text), "it")[0].function.body) == "(+ (twice (g)) (twice (g)))"


def test_the_error_form_gives_a_float_on_every_path():
    checked = check(f"{CONTEXT} (main Int) (error (when p (return n)) (if q x (program)))")
    expected = "(Begin (Cond p (Return (float n)) nil) (Cond q x (float (RunBranch))))"
    assert show(checked.error.body) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"(cond {'(p 1) ' * 2000} (else 0))",
        f"(if (and {'p ' * 2000}) 1 0)",
        f"(let ({'(n (+ n 1)) ' * 2000}) {'n ' * 2000})",
        "(if p 1 " * 98 + "0" + ")" * 98,
        "(twice " * 98 + "0" + ")" * 98,
        "(let ((n " * 32 + "0" + ")) n)" * 32,
        "(sum (i 0 1) " * 97 + "0" + ")" * 97,
    ],
    ids=lambda text: text[:12],
)
def test_long_and_deep_bodies(text):
    assert len(list(walk(body("Int", text)))) > 60


def test_an_expression_is_checked_in_a_loaded_problems_scope():
    checked = pickle.loads(pickle.dumps(check(CONTEXT)))
    expression = check_expression(Source("t", "(+ n (min k))"), checked)
    assert show(expression) == "(+ n (min 3))"
    assert expression.arguments[0].variable is checked.inputs[1]
    with pytest.raises(SourceError, match="only for `error`"):
        check_expression(Source("t", "(program)"), checked)
