import itertools
import re

import numpy as np
import pytest
import sympy
from hypothesis import note

import sexpr
from sexpr.builtins import BUILTINS
from sexpr.export import to_latex, to_sympy, to_sympy_module
from sexpr.export.symbolic import ProtectedDivide
from sexpr.types import BOOL, FLOAT, INT
from tests.random_problems import random_problem
from tests.random_programs import random_programs
from tests.seeds import seeded

FLOATS = """(input x z Float) (output y Float x) (ephemeral k Float (normal 0.0 1.0))
    (use Float + - * / % mod neg abs min max floor sqrt exp log pow sin cos tan tanh if < =)
    (primitive (whole (a Float)) Float (float (int a)))"""
INTS = """(input m n Int) (use Int + - * / % mod abs min if <) (literals 0 -3 4611686018427387904)
    (adf (f (a Int)) Int (uses * - m)) (main Int)"""


def read_back(program):
    module = {}
    exec(to_sympy_module(program), module)
    return module["formula"]


def value_at(formula, program, inputs):
    given = dict(zip((each.name for each in program.problem.checked.inputs), inputs, strict=True))
    return formula.subs({symbol: given[symbol.name] for symbol in formula.free_symbols})


@pytest.mark.parametrize(
    "text",
    [
        "(+ (* x (* x x)) (- (neg z) 0.1))",
        "(% x (- z x))",
        "(% (% x (% z (- x z))) (% 1.5 (- x x)))",
        "(/ (sin x) (exp (cos z)))",
        "(pow (abs z) (tanh (tan x)))",
        "(log (sqrt (+ (abs x) 1.0)))",
        "(mod (floor (* x 3.3)) z)",
        "(min (max x z) (whole (* x 1.7)))",
        "(if (< (if (= x z) 2.0 x) 1.0) z (exp 2.0))",
    ],
)
def test_sympy_agrees_with_the_scorer_on_floats(text):
    program = sexpr.loads(FLOATS).parse(text)
    points = list(itertools.product([-2.25, 0.5, 3.0], repeat=2))
    wanted = [program(*point) for point in points]
    formula = to_sympy(program)
    spelt_out = formula.rewrite(ProtectedDivide, sympy.Piecewise)
    assert not spelt_out.has(ProtectedDivide)
    for each in (formula, spelt_out, read_back(program)):
        assert [float(value_at(each, program, point)) for point in points] == pytest.approx(wanted)
    function = sympy.lambdify(sympy.symbols("x z", real=True), formula)
    assert function(*np.array(points).T) == pytest.approx(wanted)


POINTS = {
    INT: [0, 1, -1, 7, 3, -2, 2**53 + 1, 2**63 - 1, -(2**63)],
    FLOAT: [0.0, 0.1, 1.0, -2.25, 3.0, 1e19],
    BOOL: [False, True],
}
SCALAR_BUILTINS = [
    overload
    for name, overloads in BUILTINS.items()
    for overload in overloads
    if not overload.effects and not name.startswith(("bit-", "shift-", "unsigned", "copy"))
    if all(type_ in POINTS for type_ in overload.parameters)
]


def assert_lambdified_agrees(types, result, body):
    names = "abc"[: len(types)]
    inputs = "".join(f"(input {name} {type_})" for name, type_ in zip(names, types, strict=True))
    program = sexpr.loads(f"{inputs} (primitive (f) {result} {body}) (main {result})").parse("f")
    points = list(itertools.product(*(POINTS[type_] for type_ in types)))
    columns = list(map(np.array, zip(*points, strict=True)))
    wanted = program(*columns)
    is_real = np.isfinite(wanted)
    expected = wanted[is_real].tolist()
    for formula in (to_sympy(program), read_back(program)):
        function = sympy.lambdify(list(names), formula)
        with np.errstate(all="ignore"):
            together = function(*columns)[is_real].tolist()
            singly = [function(*point) for point in itertools.compress(points, is_real)]
        for found in (together, singly):
            assert found == (pytest.approx(expected, rel=1e-12) if result == FLOAT else expected)


@pytest.mark.parametrize(
    "builtin", SCALAR_BUILTINS, ids=lambda b: " ".join(map(str, [b.name, *b.parameters]))
)
def test_each_builtin_agrees_with_the_scorer_under_lambdify(builtin):
    arguments = " ".join("ab"[: len(builtin.parameters)])
    assert_lambdified_agrees(builtin.parameters, builtin.result, f"({builtin.name} {arguments})")


@pytest.mark.parametrize(
    ("types", "result", "body"),
    [
        ((BOOL, INT, INT), INT, "(+ (* b c) (max b (if a b c)))"),
        ((INT, INT), INT, "(* 4611686018427387904 (* -3 (/ a b)))"),
        ((INT, INT), FLOAT, "(* (float a) (float a) (float b))"),
        ((BOOL, FLOAT, FLOAT), FLOAT, "(if (<= (neg b) (if a 0.0 c)) b 2.0)"),
        ((BOOL, BOOL, FLOAT), BOOL, "(xor b (if (if a a b) (< 1.0 (floor c)) (if b a b)))"),
        ((FLOAT,), BOOL, "(< (* a 3.0) 0.3000000000000001)"),
    ],
)
def test_nested_builtins_agree_with_the_scorer_under_lambdify(types, result, body):
    assert_lambdified_agrees(types, result, body)


@seeded(2)
def test_sympy_agrees_with_the_scorer_on_wrapping_integers(random):
    problem = sexpr.loads(INTS)
    for program in random_programs(random, problem, 10, height=2):
        formula = to_sympy(program)
        for point in [(0, 0), (7, -2), (-(2**63), -1), (2**62 + 1, 6)]:
            assert value_at(formula, program, point).doit() == program(*point), program


@pytest.mark.parametrize("name", ["mux6", "even5-adf", "adder3"])
@seeded(3)
def test_sympy_agrees_with_the_scorer_on_truth_values(name, random):
    problem = sexpr.load(name)
    for program in random_programs(random, problem, 5, height=3):
        formula = sympy.Tuple(*np.atleast_1d(to_sympy(program)))
        for _ in range(8):
            point = [random.random() < 0.5 for _ in problem.checked.inputs]
            found = list(map(bool, value_at(formula, program, point)))
            assert found == np.atleast_1d(program(*point)).tolist(), program


@pytest.mark.parametrize("style", ["floats", "numbers", "dynamic"])
@seeded(2)
def test_any_program_is_exported_or_refused(style, random):
    note(text := random_problem(random, style))
    for program in random_programs(random, sexpr.loads(text), 10, height=3):
        for export in (to_latex, to_sympy_module):
            try:
                assert export(program).endswith("\n")
            except sexpr.Error as refusal:
                assert "export it to Python" in str(refusal)


def test_a_tower_of_constants_overflows_as_in_the_scorer():
    assert to_sympy(sexpr.loads(FLOATS).parse("(exp (exp (exp (exp 9.0))))")) == sympy.oo


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(* (+ x 1.0) (- x (- z -2.5)))", r"(x + 1) \cdot (x - (z - (-2.5)))"),
        ("(- (+ x z) (neg (* x 1e-7)))", r"x + z - (-x \cdot (1 \times 10^{-7}))"),
        ("(pow (/ x z) (sin x))", r"{(\frac{x}{z})}^{\sin(x)}"),
    ],
)
def test_latex_has_the_parentheses_that_it_needs(text, latex):
    found = to_latex(sexpr.loads(FLOATS).parse(text))
    assert re.sub(r"\\left|\\right", "", found) == f"y = {latex}\n"


def test_latex_states_protection_and_wrapping_and_names_members():
    assert r"\left[\frac{x}{z}\right]_1" in (text := to_latex(sexpr.loads(FLOATS).parse("(% x z)")))
    assert r"\text{ if } b = 0" in text
    assert "wrap" in to_latex(sexpr.loads(INTS).parse("(progn (defun f (a) a) (+ m n))"))
    assert r"\text{cherry}" in to_latex(
        sexpr.load("fruit").parse("(if (< width 3.0) cherry apple)")
    )


def test_names_stay_names():
    names = [r"}\\input{a}$%^^5c", "sin", "1/0", "formula"]
    problem = sexpr.loads(f"(input |{'| |'.join(names)}| Float) (use Float +) (main Float)")
    program = problem.parse("(+ (+ |{}| |{}|) (+ |{}| |{}|))".format(*names))
    caret = r"\textasciicircum{}"
    assert rf"\text{{\}}\textbackslash{{}}input\{{a\}}\$\%{caret}{caret}5c}}" in to_latex(program)
    wanted = sum(sympy.Symbol(each.name, real=True) for each in problem.checked.inputs)
    assert to_sympy(program) == read_back(program) == wanted


def test_no_input_hides_a_function_or_a_constant_of_sympys():
    problem = sexpr.loads("(input sqrt sqrt_ E pi sin Float) (use Float + * sqrt) (main Float)")
    program = problem.parse("(+ (sqrt sqrt) (+ (* E pi) (* sin sqrt_)))")
    for formula in (to_sympy(program), read_back(program)):
        symbols = sympy.symbols("sqrt__ sqrt_ E pi sin", real=True)
        assert sympy.lambdify(symbols, formula)(4, 2, 3, 5, 7) == program(4, 2, 3, 5, 7) == 31


def test_latex_tells_columns_from_numbers_and_labels():
    problem = sexpr.loads("""(type Side (enum home away)) (input |2019| home Float) (input s Side)
        (output y Side) (use Float <) (use Side if =)""")
    text = to_latex(problem.parse("(if (< |2019| home) home (if (= s away) away home))"))
    assert r"{\text{``home''}} & \text{if } \text{``2019''} < \text{home}" in text
    assert r"s = \text{away}" in text


def test_sympy_is_not_left_to_multiply_out_nested_choices(monkeypatch):
    monkeypatch.setattr("sexpr.export.symbolic._MOST_CALLS", 100_000)
    terms = [f"(if (< x {k}.0) (sin (* z {k}.0)) z)" for k in range(30)]
    total = "".join(f"(+ {term} " for term in terms) + "x" + ")" * 30
    with pytest.raises(sexpr.Error, match="too intricate"):
        to_sympy(sexpr.loads(FLOATS).parse(f"(if (< {total} z) x z)"))


_DOUBLING = "(input x Float) (primitive (twice (a Float)) Float (+ a a)) (main Float)"


@pytest.mark.parametrize("export", [to_latex, to_sympy])
@pytest.mark.parametrize(
    ("problem", "text", "cause"),
    [
        ("santa-fe", "(move)", "not a formula"),
        ("sort-a", "*array*", "Vector Int"),
        ("squared-norm", "total", "state"),
        ("odd-squares", "(iterate (fn (x) (* x x)) 2 2)", "a lambda"),
        ("quartic", "(sin " * 3000 + "x" + ")" * 3000, "100 levels"),
        (_DOUBLING, "(twice " * 60 + "x" + ")" * 60, "20,000 terms"),
    ],
    ids=["actions", "vectors", "state", "lambda", "deep", "large"],
)
def test_what_is_not_a_formula_is_refused(export, problem, text, cause):
    loaded = sexpr.loads(problem) if problem.startswith("(") else sexpr.load(problem)
    with pytest.raises(sexpr.Error, match=cause):
        export(loaded.parse(text))


def test_division_is_plain_where_no_case_has_a_zero_divisor():
    problem = sexpr.loads(f"{FLOATS} (cases (rows (1 2) (3 4))) (holdout (rows (0 1)))")
    x, z = sympy.symbols("x z", real=True)
    program = problem.parse("(+ (% x z) (% z x))")
    assert to_sympy(program) == read_back(program) == x / z + ProtectedDivide(z, x)
    assert to_sympy(program, exact=True) == ProtectedDivide(x, z) + ProtectedDivide(z, x)
    assert [to_latex(program, exact=exact).count("]_1") for exact in (False, True)] == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        "(% (* x x) (+ z (% z x)))",
        "(% x (- z 1.25))",
        "(sqrt (abs (% (log x) (- z x))))",
        "(+ (* x (floor x)) (mod (* x x) z))",
        "(* (whole x) (max (pow x z) (if (< x z) (tanh x) z)))",
    ],
)
def test_a_formula_has_a_derivative_and_both_print_as_c(text):
    program = sexpr.loads(FLOATS).parse(text)
    formula = to_sympy(program)
    slope = formula.diff(sympy.Symbol("x", real=True))
    for x, z in [(0.7, 1.25), (2.3, 0.4)]:
        wanted = (program(x + 1e-6, z) - program(x - 1e-6, z)) / 2e-6
        assert float(value_at(slope, program, (x, z))) == pytest.approx(wanted, rel=1e-5)
    for each in (formula, slope):
        assert not re.search("[A-Z]", sympy.ccode(each, strict=True))


def test_simple_exponents_are_exact():
    x, z = sympy.symbols("x z", real=True)
    formula = to_sympy(sexpr.loads(FLOATS).parse("x^2 + z^(1/3) + x^0.3333"))
    assert formula == x**2 + sympy.cbrt(z) + x**0.3333


def test_an_input_whose_labels_are_numbers_takes_those_numbers():
    problem = sexpr.loads(
        """(type Store (enum |7| |3|)) (input s Store) (main Float)
        (primitive (is-3) Float (if (= s |3|) 1.0 0.0)) (primitive (place) Float (float s))"""
    )
    s = sympy.Symbol("s", integer=True)
    assert to_sympy(problem.parse("(is-3)")).atoms(sympy.Eq) == {sympy.Eq(s, 3)}
    for program in map(problem.parse, ["(is-3)", "(place)"]):
        assert [float(read_back(program).subs(s, k)) for k in (7, 3)] == [program(7), program(3)]
