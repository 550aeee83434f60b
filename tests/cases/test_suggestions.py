"""`(examples)` suggests the constants that a person would read off the training cases."""

import pytest

import sexpr


def suggested(type_, given, wanted, rows, holdout=None):
    problem = sexpr.loads(f"""(input x {given}) (output y {wanted}) (main {type_})
        (ephemeral k {type_} (examples)) (error (program) 0)""")
    cases, held_out = (
        each and dict(zip("xy", zip(*each, strict=True), strict=True)) for each in (rows, holdout)
    )
    [choice] = filter(None, problem.with_cases(cases, held_out).distributions)
    return choice.values


@pytest.mark.parametrize(
    ("given", "rows", "wanted"),
    [
        ("String", [("Ada Lovelace", "A. Lovelace"), ("Grace Hopper", "G. Hopper")], {". ", " "}),
        ("String", [("Ada Lovelace", "Dear Ada, hello!")], {"Dear ", ", hello!"}),
        ("String", [("a/b.txt", "b"), ("up/down.txt", "down"), ("c/d.txt", "d")], {"/", ".txt"}),
        ("String", [("walk", "walked"), ("jump", "jumped"), ("call", "called")], {"ed"}),
        ("Int", [(n, f"{n * n} m²" if n else "nothing") for n in range(50)], {" m²", "nothing"}),
        ("Int", [(n, "odd" if n % 2 else "even") for n in range(9)], {"odd", "even"}),
        ("(Vector String)", [(["a", "b"], "a; b"), (["c", "d", "e"], "c; d; e")], {"; "}),
    ],
)
def test_strings(given, rows, wanted):
    found = suggested("String", given, "String", rows)
    assert wanted <= set(found)
    assert len(found) <= 8


def test_characters_and_numbers():
    brackets = [("(()", 1), ("[]", 0), ("([", 2)]
    assert set(map(chr, suggested("Char", "String", "Int", brackets))) == set("()[]")
    assert suggested("Int", "Int", "Int", [(n, 12 * n) for n in range(1, 20)]) == (12,)
    assert suggested("Int", "Int", "Int", [(n, min(n * n, 99)) for n in range(20)]) == (99,)
    assert 3 in suggested("Int", "String", "String", [("January", "Jan"), ("May", "May")])
    assert suggested("Float", "Float", "Float", [(n, max(n, 2.5)) for n in range(9)]) == (2.5,)


def test_the_holdout_is_never_read():
    found = suggested("String", "Int", "String", [(1, "a"), (2, "a")], [(3, "secret")] * 9)
    assert found == ("a",)


def test_with_nothing_to_go_on_there_is_still_a_constant():
    problem = sexpr.loads("(ephemeral k String (examples)) (main String)")
    assert problem.distributions[0].values == ("",)


def test_a_bool_has_no_examples():
    with pytest.raises(sexpr.Error, match=r"expected \(choice VALUE…\) for Bool"):
        sexpr.loads("(ephemeral k Bool (examples))")
