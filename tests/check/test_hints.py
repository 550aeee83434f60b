import pytest

import sexpr
from sexpr.check.hints import hints_of


def hints(declaration):
    problem = sexpr.loads(f"(input n Int) (input s String) (input t Bool) (main Int) {declaration}")
    [function] = {each.function for each in problem.vocabulary.symbols if each.arguments}
    found = hints_of(function)
    return found.acts_as, [each.unknowns for each in found.inverses]


@pytest.mark.parametrize(
    ("declaration", "behaviour", "unknowns"),
    [
        ("(use Int +)", None, [(1,)]),
        ("(primitive (minus (p Int) (q Int)) Int (- p q))", None, [(0,), (1,)]),
        ("(primitive (swapped (p Int) (q Int)) Int (- q p))", None, []),
        ("(use Int if)", "choice", []),
        ("(primitive (pick (k Int) (p Int) (q Int)) Int (if (= k 1) p q))", "choice", []),
        ("(use Int bit-or)", "or", []),
        ("(primitive (twice (p Int)) Int :inverse ((p (/ result 2))) (+ p p))", None, [(0,)]),
        ("(primitive (both (p Int) (q Int)) Int :acts-as and (min p q))", "and", []),
    ],
)
def test_hints_are_declared_or_seen_in_the_body(declaration, behaviour, unknowns):
    assert hints(declaration) == (behaviour, unknowns)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (":acts-as mapp", "unknown behaviour.*mapp"),
        (":acts-as map", "to act as map, a primitive must take sequences"),
        (":inverse ((z result))", "unknown parameter.*z"),
        (":inverse (p result)", r"expected :inverse \(\(PARAMETER BODY"),
        (":inverse ((p result))", "all but at most one parameter"),
        (':inverse ((p "a") (q 1))', "Int"),
        (":inverse ((p q) (q 1))", "q"),
    ],
)
def test_a_bad_hint_is_refused(option, message):
    with pytest.raises(sexpr.Error, match=message):
        hints(f"(primitive (f (p Int) (q Int) (r Int)) Int {option} p)")
