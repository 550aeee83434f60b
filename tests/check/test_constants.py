import pytest

from sexpr.check import constants
from sexpr.native import evaluate
from sexpr.syntax.diagnostics import SourceError
from tests.check.trees import check


def value(definitions):
    return check(f"{definitions} (literals it)").vocabulary.symbols[0].value


def test_constants_are_computed_in_the_order_that_they_need():
    text = "(define it [(area) side]) (define (area) Int (* side side)) (define side (+ 1 2))"
    assert value(text) == (9, 3)


def test_a_parameter_named_as_a_constant_makes_no_cycle():
    assert value("(define n (f 3)) (define (f (it Int)) Int it) (define it (+ n 1))") == 4


def test_a_long_chain_of_forward_references():
    chain = "".join(f"(define c{k} c{k + 1})" for k in range(3000))
    assert value(f"(define it c0) {chain} (define c3000 7)") == 7


def test_nested_vectors():
    assert value("(define it (make-vector 2 (make-vector 1 0.5)))") == ((0.5,), (0.5,))


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("(ref [1] 5)", "an index out of range"),
        ("(begin (while true) 1)", "more steps"),
        ("(make-vector 1000000000000 0)", "more memory"),
        ("(make-vector 9000 (make-vector 9000 (make-vector 9000 0)))", "more (memory|steps)"),
    ],
)
def test_a_fault_is_an_error_at_the_constant(definition, cause):
    with pytest.raises(SourceError, match=f"t:1:12: computing this ends in {cause}"):
        value(f"(define it {definition})")


def sums(count, form="{}"):
    return " ".join(form.format(f"(+ {k} 1)", k=k) for k in range(count))


@pytest.fixture
def computed(monkeypatch):
    """The expressions that have been compiled and run."""
    run, found = evaluate.evaluate, []
    monkeypatch.setattr(evaluate, "evaluate", lambda *given: found.append(given[0]) or run(*given))
    return found


@pytest.mark.parametrize(
    "text",
    [
        sums(501, "(define c{k} {})"),
        "(define c0 0)" + "".join(f"(define c{k + 1} (+ c{k} 1))" for k in range(501)),
        sums(501, "(define c{k} (make-vector {} 0.5))"),
        f"(literals {sums(501)})",
        f"(ephemeral e Int (choice {sums(501)}))",
        f"(input x Int) (cases (rows {sums(501, '({})')}))",
        f"""(input x Int) (cases (rows (1) :part ((* 0.0 1.0) (* 0.5 2.0))))
            {sums(250, "(define c{k} {})")} (holdout (rows {sums(249, "({})")}))""",
    ],
    ids=["defines", "chain", "vectors", "literals", "choice", "rows", "scattered"],
)
def test_too_many_constants_are_refused_before_most_are_computed(text, computed):
    with pytest.raises(SourceError, match="more than 500 constants need computing"):
        value(f"{text} (define it 1)")
    assert len(computed) <= 8


def test_as_many_constants_as_are_allowed_are_each_computed_once(monkeypatch, computed):
    monkeypatch.setattr(constants, "MAX_COMPUTED", 13)
    assert value(sums(12, "(define c{k} {})") + "(define it (* c10 c11))") == 132
    assert len(computed) == 13
