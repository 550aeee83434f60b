import pytest

from sexpr.typed.problem import Measure
from sexpr.typed.vocabulary import Choice, Kind, Normal, Uniform
from sexpr.types import ANY, BOOL, FLOAT, INT
from tests.check.trees import check, names, show, symbols


def does(checked, name):
    (symbol,) = symbols(checked, name)
    return show(symbol.function.body)


def signature(checked, name):
    symbol = symbols(checked, name)[0]
    slots = (checked.vocabulary.sorts[sort].type for sort in symbol.arguments)
    return f"{' '.join(map(str, slots))} -> {symbol.type}"


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("Angle -", "Angle Angle -> Angle"),
        ("Angle <", "Angle Angle -> Bool"),
        ("Angle if", "Bool Angle Angle -> Angle"),
        ("Angle int", "Angle -> Int"),
        ("Flag =", "Flag Flag -> Bool"),
        ("Flag and", "Flag Flag -> Flag"),
        ("Any not", "Any -> Bool"),
        ("(Vector Angle) ref", "(Vector Angle) Int -> Angle"),
        ("(Vector Angle) make-vector", "Int Angle -> (Vector Angle)"),
        ("(Vector Angle) sort", "(Vector Angle) -> (Vector Angle)"),
    ],
)
def test_builtins_at_a_type(use, expected):
    checked = check(
        f"""(type Angle Float) (type Flag Bool) (use {use}) (main Any)
            (input a Angle) (input f Flag) (input b Bool) (input n Int) (input v (Vector Angle))"""
    )
    assert signature(checked, use.split()[-1]) == expected


def test_if_and_or_stay_lazy():
    checked = check("(input p Bool) (use Bool if or)")
    assert (does(checked, "if"), does(checked, "or")) == (
        "(Cond test (then) (else))",
        "(Cond a true (b))",
    )


def test_an_any_slot_takes_every_type_boxed():
    checked = check("(input n Int) (primitive (f (a Any)) Int (return 1)) (main Int)")
    assert [show(s.function.body) for s in symbols(checked, "n")] == ["n", "(Box n)"]
    assert [show(s.function.body) for s in symbols(checked, "f")] == [
        "(Return 1)",
        "(Return (Box 1))",
    ]


@pytest.mark.parametrize(
    ("primitive", "tree"),
    [
        ("(f (a Int)) Int a", "(Cond (Is Int a) (Let (As Int a) (Box a)) (Box nil))"),
        ("(f (a Bool)) Bool a", "(Let (not (Is Unit a)) (Box a))"),
        ("(f (a Unit)) Unit a", "(Let (Begin a nil) (Box a))"),
        ("(f (a Any) (b (Lazy Any))) Any (b)", "(b)"),
        ("(f (a (Lazy Bool))) Bool (a)", "(Box (not (Is Unit (a))))"),
        (
            "(f (a (Lazy Int))) Int (a)",
            "(Box (Let (a) (Cond (Is Int a) (As Int a) (Return (Box nil)))))",
        ),
    ],
)
def test_dynamic_typing_becomes_checks(primitive, tree):
    assert does(check(f"(typing dynamic) (input x Float) (primitive {primitive})"), "f") == tree


def test_dynamic_typing_with_one_type_boxes_nothing():
    checked = check("(typing dynamic) (input p Bool) (output y Bool p) (use Bool not)")
    assert [sort.type for sort in checked.vocabulary.sorts] == [BOOL]
    assert does(checked, "not") == "(not a)"
    assert show(checked.error.body) == "(Cond (= (RunBranch) y) 0.0 1.0)"


def test_a_dynamic_result_is_compared_by_its_truth():
    checked = check("(typing dynamic) (input p Bool) (output y Bool p) (literals 1)")
    assert [sort.type for sort in checked.vocabulary.sorts] == [ANY]
    assert show(checked.error.body) == "(Cond (= (not (Is Unit (RunBranch))) y) 0.0 1.0)"


def test_state_is_a_leaf_only_where_named():
    text = "(input x Int) (state s Int 0)"
    assert names(check(text)) == {"x"}
    assert names(check(f"{text} (main Int (uses S))")) == {"s"}


def test_uses_names_literals_overloads_and_members():
    checked = check(
        """(type Size (enum small large)) (type Side (enum left right))
           (literals Int 1 2) (literals Float 1 2.5) (literals true) (use Int +) (use Float +)
           (main Any (uses + 1 small Side))"""
    )
    assert names(checked) == {"+", "1", "1.0", "small", "left", "right"}
    assert {symbol.type for symbol in symbols(checked, "+")} == {INT, FLOAT}
    assert symbols(checked, "right")[0].value == 1


def test_untyped_integers_are_floats_where_no_int_is_wanted():
    assert names(check("(use Float +) (literals 0 2.5)")) == {"+", "0.0", "2.5"}
    assert names(check("(use Float +) (use Int float) (literals 0)")) == {"+", "float", "0"}


def test_an_adfs_parameter_hides_an_input():
    checked = check("(input x z Int) (adf (f (x Int)) Int (uses x z f)) (main Int (uses f x))")
    assert [symbol.kind for symbol in symbols(checked, "x")] == [Kind.PARAMETER, Kind.INPUT]
    assert names(checked, 0) == {"x", "z", "f"}
    assert show(symbols(checked, "f")[0].function.body) == "(RunBranch x)"


def test_what_no_program_can_hold_is_dropped():
    text = "(input x Float) (use Float + < if) (use Int abs) (use Bool not) (main Float)"
    assert check(text).unreachable == ("abs",)
    assert check(f"{text} (limits :height 2)").unreachable == ("abs", "not")
    assert names(check(f"{text} (limits :size 3)")) == {"x", "+"}


def test_ephemerals():
    checked = check(
        """(define top 9) (ephemeral a Int (uniform 0 top)) (ephemeral b Float (normal 0 1))
           (ephemeral c Bool (choice true false))"""
    )
    distributions = [symbol.distribution for symbol in checked.vocabulary.symbols]
    assert distributions == [Uniform(0, 9), Normal(0.0, 1.0), Choice((True, False))]


def test_several_outputs_have_a_branch_each():
    checked = check("(input p Bool) (input x Float) (output a Bool p) (output b Float x)")
    assert [branch.name for branch in checked.vocabulary.branches] == ["a", "b"]
    assert (names(checked, 0), names(checked, 1)) == ({"p"}, {"x"})
    assert (checked.scoring.measure, checked.scoring.tolerance) == (Measure.SUMMED, None)


def test_hosts():
    checked = check("(input x Float) (host (simulate (a Float)) Float)")
    assert [host.name for host in checked.hosts] == ["simulate"]
    assert does(checked, "simulate") == "(CallHost a)"
