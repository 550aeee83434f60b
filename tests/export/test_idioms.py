"""Programs of the standard library as short Python, beside the scorer."""

import functools
import math
from pathlib import Path

import pytest

import sexpr
from sexpr.errors import Cause
from sexpr.export import to_python
from sexpr.export.idioms import IDIOMS
from tests.export.test_python import load
from tests.grammars import test_standard as standard
from tests.random_programs import VARIED, random_programs
from tests.seeds import seeded

TEXT = '(include "standard.sexp") (input name String) (input xs (Vector Int)) (main {})'
ODD_CASES = [
    {
        "s": "ßΣ İǆǅ ΑΣ\x1c\u2028x\r\n\n",
        "t": "Σ",
        "c": "ß",
        "x": math.nan,
        "xs": [math.nan, -0.0, 0.0],
    },
    {
        "s": "-" + "9" * 5000,
        "t": "",
        "c": "²",
        "x": -1e300,
        "v": [2**63 - 1] * 2,
        "xs": [1e16, 1.0, 1.0],
    },
    {"s": " 1_0", "c": "٣", "x": math.inf, "i": -(2**63), "j": -(2**63), "k": -1},
    {"s": "+٣", "x": -0.5, "i": 2**63 - 1, "j": -(2**63), "k": 0, "w": [-(2**63)]},
]


@functools.cache
def of_type(type_, declarations=""):
    return sexpr.loads(f"{TEXT.format(type_)} {declarations}")


def check(program, cases):
    """It gives what the scorer does, and raises where that faults, unless at a limit."""
    module = load(program)
    for case in cases:
        try:
            wanted = program(**case)
        except sexpr.Fault as fault:
            if fault.cause not in (Cause.STEPS, Cause.MEMORY):
                with pytest.raises(
                    (
                        IndexError,
                        ValueError,
                        TypeError,
                        OverflowError,
                        module.get("Fault", IndexError),
                    )
                ):
                    module["program"](**case)
        else:
            assert repr(module["program"](**case)) == repr(wanted), (program, case)
    return "Run" not in module


@pytest.mark.parametrize(
    ("type_", "text", "python"),
    [
        (
            "String",
            '(append (take 1 name) (append ". " (last (words name))))',
            "name[:1] + '. ' + name.split()[-1]",
        ),
        (
            "(Vector Int)",
            "(map (fn (x) (* x x)) (filter (fn (x) (even? x)) xs))",
            "[wrap(x * x) for x in [x for x in xs if x % 2 == 0]]",
        ),
        ("String", "(max-by (fn (w) (length w)) (words name))", "max(name.split(), key=len)"),
        ("String", "(drop (/ (length name) 2) name)", "name[len(name) // 2:]"),
        ("Int", r"(+ (count name #\a) 1)", "name.count('a') + 1"),
        ("Bool", "(and (empty? xs) (= name (reverse name)))", "not xs and name == name[::-1]"),
    ],
)
def test_it_reads_as_python(type_, text, python):
    exported = to_python(of_type(type_).parse(text))
    assert "def program(name: str, xs: list[int]) -> " in exported
    assert exported.endswith(f"\n    return {python}\n")


def test_every_function_has_an_idiom():
    symbols = standard.problem().vocabulary.symbols
    assert {symbol.name for symbol in symbols if symbol.function.is_library} == {*IDIOMS, "append"}


def test_each_function_agrees_with_the_scorer():
    cases = list(standard.cases())[:12]
    cases += [case | odd for case, odd in zip(cases, ODD_CASES, strict=False)]
    for kind, call, _ in standard.CALLS:
        text = f"(values {' '.join((standard.STUBS | {kind: call}).values())})"
        assert check(standard.problem().parse(text), cases), call


@seeded(3)
def test_random_programs_agree_with_the_scorer(random):
    problem = _library()
    cases = [
        dict(zip("svx", row, strict=False))
        for row in zip(*problem.cases.data.values(), strict=True)
    ]
    cases = [case | {"v": list(case["v"]), "x": float(case["x"])} for case in cases]
    are_short = [check(program, cases) for program in random_programs(random, problem, 60, 5)]
    assert sum(are_short) > 40


@functools.cache
def _library():
    return sexpr.load(VARIED["library"])


def test_what_is_not_the_library_s_is_exported_exactly():
    problem = sexpr.loads("""(include "standard/characters.sexp") (input c Char) (main Char)
        (primitive (upper (a Char)) Char (+ a 1))""")
    for text in ("(lower (upper c))", "(lower -1)"):
        program = problem.parse(text)
        assert "def program(c):" in to_python(program)
        check(program, [{"c": "A"}])


def test_an_edited_copy_of_the_library_is_not_trusted(tmp_path):
    shipped = Path(sexpr.grammars.__file__).parent / "standard/sequences.sexp"
    edited = shipped.read_text(encoding="utf-8").replace("(drop 1 s)", "(drop 2 s)")
    (tmp_path / "sequences.sexp").write_text(edited, encoding="utf-8")
    text = '(include "sequences.sexp") (input s String) (main String)'
    assert load(sexpr.loads(text, root=tmp_path).parse("(rest s)"))["program"]("abc") == "c"


def test_names_do_not_clash_with_those_of_idioms():
    problem = sexpr.loads("""(include "standard.sexp") (input place len upper_case String)
        (type Side (enum left right)) (output y Int) (output z Side)""")
    text = """(values (find-index (fn (c) (contains? (upper place) c)) len)
        (if (empty? upper_case) left right))"""
    assert load(problem.parse(text))["program"]("b", "aB", "") == (1, "left")


def test_exact_keeps_the_limits():
    module = load(of_type("String", "(limits :memory 9)").parse("(append name name)"), exact=True)
    with pytest.raises(module["Fault"], match="memory"):
        module["program"]("abcde", [])
