import ast
import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import note

import sexpr
from sexpr.builtins import functions
from sexpr.errors import Cause, Fault
from sexpr.export import to_python
from tests.elementary.kernels import kernel
from tests.elementary.test_functions import EDGES, ULPS
from tests.random_problems import STYLES, random_problem
from tests.random_programs import VARIED, random_programs
from tests.reference_values import ON_SCALARS
from tests.seeds import seeded

ARITHMETIC = "(input x Float) (output y Float x) (use Float + - * %) (literals 1.0 2.5)"
COUNTDOWN = """(input n Int) (output y Int n) (use Int +) (literals 1) (limits :calls 5000)
    (primitive (again) Int (if (> n 0) (self (- n 1)) 0))"""


def load(program, **options):
    module, frames = {"__name__": __name__}, sys.getrecursionlimit()
    exec(to_python(program, **options), module)
    sys.setrecursionlimit(frames)
    return module


def outcome(function, arguments, fault):
    try:
        return repr(function(*arguments))
    except fault as raised:
        cause = raised.args[0]
        return cause if fault is Fault else Cause[cause.upper().replace("-", "_")]


def check_against_the_scorer(program, cases):
    module, checked = load(program, with_error=True), program.problem.checked
    # The last bits of these are the platform's; they are tested apart.
    module |= {name: ON_SCALARS[name.replace("power", "pow")] for name in ULPS}
    alone, genome = load(program, exact=True), (program.ops, program.values)
    errors = program.problem.score(program, cases).errors
    rows = zip(*(cases.column(name).tolist() for name in cases.names), strict=True)
    for case, row in enumerate(list(rows) or [()]):
        inputs = row[: len(checked.inputs)]
        wanted = outcome(program, inputs, Fault)
        assert outcome(module["program"], inputs, module["Fault"]) == wanted, program
        if not alone.keys() & ULPS.keys():
            assert outcome(alone["program"], inputs, alone.get("Fault", ())) == wanted, program
        scored = program.problem.scorer.score(cases.take([case]).table, [genome])[0]
        wanted = scored["cause"][0] or repr(float(errors[case]))
        assert outcome(module["error"], row, module["Fault"]) == wanted, program


@pytest.mark.parametrize("name", VARIED)
@seeded(2)
def test_random_programs_agree_with_the_scorer(name, random):
    problem = sexpr.load(VARIED[name])
    cases = problem.cases.take(random.choices(range(len(problem.cases)), k=4))
    for program in random_programs(random, problem, 6):
        check_against_the_scorer(program, cases)


@pytest.mark.parametrize("style", STYLES)
@seeded(2)
def test_random_primitives_agree_with_the_scorer(style, random):
    note(text := random_problem(random, style))
    problem = sexpr.loads(text)
    for program in random_programs(random, problem, 6, height=3):
        check_against_the_scorer(program, problem.cases)


@pytest.mark.parametrize("name", ULPS)
def test_elementary_functions_keep_their_special_cases(name):
    given = list(itertools.product(EDGES, repeat=1 + (name == "power")))
    found = [getattr(functions, name)(*each) for each in given]
    np.testing.assert_allclose(found, kernel(name)(*np.array(given).T), rtol=2e-15, atol=5e-324)


def test_a_plain_formula_is_a_plain_expression():
    text = to_python(sexpr.loads(ARITHMETIC).parse("(* (+ x 1.0) (- x (- x (* 2.5 x))))"))
    assert text.endswith(
        "\n\n\ndef program(x):\n    x = float(x)\n    return (x + 1.0) * (x - (x - 2.5 * x))\n"
    )
    assert [type(node) for node in ast.parse(text).body] == [ast.Expr, ast.FunctionDef]


def test_division_is_protected_and_integers_wrap():
    assert load(sexpr.loads(ARITHMETIC).parse("(% x (- x x))"))["program"](3) == 1.0
    square = load(sexpr.loads("(input n Int) (use Int * /) (main Int)").parse("(/ (* n n) n)"))
    assert [square["program"](n) for n in (0, -7, 2**32, np.int64(2**32 + 1))] == [0, -7, 0, 1]
    with pytest.raises(ValueError, match="whole number"):
        square["program"](2.5)


@pytest.mark.parametrize(
    ("name", "text", "check"),
    [
        ("quartic", "(+ x " * 1999 + "x" + ")" * 1999, "program(1) == 2000"),
        ("mux6", "(if a0 " * 1300 + "d0" + " d1)" * 1300, "program(1, 0, 1, 0, 0, 0)"),
        ("santa-fe", "(if-food-ahead " * 600 + "move" + " left)" * 600, "error() == 78"),
        (COUNTDOWN, "(+ 1 (again))", "program(5000) == 5001"),
    ],
    ids=["formula", "choices", "lazy", "recursive"],
)
def test_deep_programs_run_with_only_the_standard_library(name, text, check, tmp_path):
    problem = sexpr.loads(name) if name == COUNTDOWN else sexpr.load(name)
    module = to_python(problem.parse(text), with_error=True)
    (tmp_path / "deep.py").write_text(f"{module}\nassert {check}\n", encoding="utf-8")
    subprocess.run([sys.executable, "-I", "-S", tmp_path / "deep.py"], check=True, timeout=60)


def test_a_run_shows_what_the_program_changed():
    text = "(do-until-false (swap A (first-wrong A) (next-lowest A (first-wrong A))))"
    module, given = load(sexpr.load("sort-a").parse(text.replace("A", "*array*"))), [3, 1, 2]
    run = module["Run"](given)
    run.main()
    assert (run.array, given) == ([1, 2, 3], [3, 1, 2])


def test_a_host_primitive_is_bound_by_name():
    text = "(input x Float) (host (measure (v Float)) Float) (main Float)"
    module = load(sexpr.loads(text, hosts={"measure": math.cos}).parse("(measure x)"))
    module["hosts"]["measure"] = math.cos
    assert module["program"](x=1.0) == math.cos(1.0)


def test_names_never_become_code():
    names = ["lambda", "float", "wrap", "self", "program", "__class__", "1st", "ﬁ", "fi", "a-b"]
    names += ["a_b", "a_b_2", "{0}", '"""', "x=print(1)", r"\u{a}raise SystemExit", "größe"]
    quoted = [f"|{name}|" for name in names]
    problem = sexpr.loads(
        f"(input {' '.join(quoted)} Float) (type Word (enum |'+1/0+'| |{{x}}|))"
        f"(primitive (|coding: rot13| (|def| Float)) Word"
        f"  (if (= (+ |def| {' '.join(quoted)}) {2.0 ** len(names)}) |'+1/0+'| |{{x}}|))"
        "(main Word)"
    )
    module = load(problem.parse("(|coding: rot13| |lambda|)"))
    assert module["program"](*(2.0**k for k in range(len(names)))) == "'+1/0+'"


def test_a_body_too_deep_for_python_is_refused():
    loops = "(for (k 0 1) " * 30 + "nil" + ")" * 30
    with pytest.raises(sexpr.Error, match="nested too deeply"):
        to_python(sexpr.loads(f"(primitive (deep) Unit {loops}) (main Unit)").parse("(deep)"))


@pytest.mark.parametrize(
    ("value", "written", "type_"),
    [
        ([1, 2], "[1 2]", "(Vector Int)"),
        ([True, False], "[true false]", "(Vector Bool)"),
        ([[1.5], [2.5]], "[[1.5] [2.5]]", "(Vector (Vector Float))"),
        ([1, "a", False], '(the (Vector Any) [1 "a" false])', "(Vector Any)"),
    ],
)
def test_a_vector_in_an_any_has_the_type_that_its_elements_show(value, written, type_):
    program = sexpr.loads(f"""(input x Any) (define c (the Any {written})) (main (Vector Bool))
        (primitive (ask) (Vector Bool) [(is? {type_} x) (is? {type_} c) (= x c)])""").parse("(ask)")
    assert program(value) == load(program)["program"](value) == [True] * 3


def test_a_name_that_python_allows_is_not_taken_by_another():
    problem = sexpr.loads("""(input |a b| a_b x_ x class class_ Int)
        (primitive (all) (Vector Int) [|a b| a_b x_ x class class_]) (main (Vector Int))""")
    module = {}
    exec(to_python(problem.parse("(all)")), module)
    named = {"a_b_2": 1, "a_b": 2, "x_": 3, "x": 4, "class__2": 5, "class_": 6}
    assert module["program"](**named) == [1, 2, 3, 4, 5, 6]


def test_no_column_takes_the_name_of_a_method():
    counter = "(state s Int 0) (primitive (count) Int (set! s (+ s 1)) s)"
    one, several = {}, {}
    exec(to_python(sexpr.loads(f"{counter} (input main Int) (main Int)").parse("count")), one)
    assert one["Run"](main=7).main() == one["program"](main=7) == 1
    problem = sexpr.loads(f"{counter} (input x Int) (output u Int) (output v Int)")
    exec(to_python(problem.parse("(values (count) x)"), with_error=True), several)
    assert (several["Run"](7).u(), several["Run"](7).v()) == (1, 7)
    assert several["error"](x=7, u=1, v=0) == 1
