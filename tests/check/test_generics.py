"""Generic functions and lambdas, in bodies and in programs."""

import pickle

import pytest

import sexpr
from sexpr import search

MAP = """(primitive (map (f (-> A B)) (s (Seq A))) (Seq B)
    (let ((out (the (Vector B) []))) (for (k 0 (length s)) (push! out (f (ref s k)))) out))"""
FOLD = """(primitive (fold (f (-> B A B)) (start B) (s (Seq A))) B :for (B Int Float)
    (for (k 0 (length s)) (set! start (f start (ref s k)))) start)"""
NUMBERS = f"""{MAP} {FOLD} (input xs (Vector Int)) (output y (Vector Int))
    (use Int + * float) (use Float + int) (literals Int 0) (literals Float 0.0)"""
REVERSE = """(define (backwards (s (Seq T))) (Seq T)
    (let ((out (the (Vector T) [])))
      (for (k 0 (length s)) (push! out (ref s (- (length s) k 1)))) out))"""


def value(expression, type_, definitions=""):
    text = f"{definitions} (primitive (it) {type_} {expression}) (main {type_} (uses it))"
    return sexpr.loads(text).parse("it")()


def test_one_definition_serves_vectors_and_strings():
    assert value('(backwards "añb")', "String", REVERSE) == "bña"
    assert value("(backwards [1.5 2])", "(Vector Float)", REVERSE) == [2.0, 1.5]
    assert value('(backwards ["a" "bc"])', "(Vector String)", REVERSE) == ["bc", "a"]


@pytest.mark.parametrize(
    ("expression", "type_", "expected"),
    [
        ("(let ((n 3)) (map (fn (x) (* n x)) [1 2]))", "(Vector Int)", [3, 6]),
        ('(map char-upper "añ")', "String", "AÑ"),
        ('(map char-upper "a")', "(Vector Int)", [65]),
        ("(sum (map (fn (x) (sum (map (fn (y) (* x y)) [1 2]))) [10 20]))", "Int", 90),
        ("(fold (fn (a x) (+ a x)) 0 [0.5 1.0])", "Float", 1.5),
        ('(unwords (map capitalize (words "ab cd")))', "String", "Ab Cd"),
        ("(begin (map (fn (x) (when (< x 0) (return x)) x) [1 -2 -3]) 0)", "Int", -2),
        ("(twice (fn (x) (* x x)) 3)", "Int", 81),
    ],
)
def test_bodies_pass_lambdas(expression, type_, expected):
    twice = "(define (twice (f (-> Int Int)) (n Int)) Int (iterate f n 2))"
    assert value(expression, type_, f'(include "standard.sexp") {twice}') == expected


def test_a_generic_constant_waits_for_those_that_it_needs():
    definitions = """(define a (scaled [1 2])) (define b (+ 1 2))
        (define (scaled (v (Vector T))) T (* b (ref v 1)))"""
    assert value("a", "Int", definitions) == 6


def test_a_declared_type_is_never_a_variable():
    with pytest.raises(sexpr.Error, match="expected Float, but this is String"):
        value('(same "a")', "String", "(type T Float) (define (same (x T)) T x)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('(define (f (x T)) T (+ x 1)) (define a (f "s"))', r"`\+` takes .*\(with T as String\)"),
        ('(define (f (x T)) T :for (T Int) x) (define a (f "s"))', r"takes \(T\) for T in Int"),
        ("(define (f (x T)) T :for (U Int) x)", "`U` is not a type variable"),
        ("(define (f) (Vector T) []) (define a (length (f)))", "nothing tells which type T is"),
        ("(define (f (x T)) Int (f [x])) (define a (f 1))", "nested more than 16 deep"),
        ("(define (f (g (-> Int Int))) Int (f g))", "cannot have functions as parameters"),
        ("(define (f (g (-> Int Int))) Int g)", "`g` is a function; call it"),
        ("(define (f (g (-> Int Int))) Int (g 1 2))", "`g` takes 1 argument, but is given 2"),
        ("(define (f (g (-> Int Int))) Int 0) (define a (f (fn (x y) x)))", "a name for each"),
        ("(define a (fn (x) x))", "only for a parameter that is a function"),
        ("(input f (-> Int Int))", "only a parameter can be a function"),
        ("(adf (f (g (-> Int Int))) Int)", "an ADF cannot have a parameter that is a function"),
        ("(typing dynamic) (primitive (f (g (-> Int Int))) Int 0)", r"needs \(typing strong\)"),
        ('(typing dynamic) (include "standard.sexp")', r"needs \(typing strong\)"),
        ("(library) (input x Int)", "a library holds functions and leaves"),
        ("(primitive (f (p (Pair T T))) T (first p)) (main Int (uses f))", "suits none of"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(sexpr.Error, match=message):
        sexpr.loads(f"{text} (literals Int 1)")


@pytest.mark.parametrize(
    ("text", "printed", "result"),
    [
        ("(map (fn (x) (* x x)) xs)", None, [1, 4]),
        ("(map (fn (n) (* n n)) xs)", "(map (fn (x) (* x x)) xs)", [1, 4]),
        ("(map (fn (x) (fold (fn (y z) (+ y (* x z))) 0 xs)) xs)", None, [3, 6]),
        ("(map (fn (x) (int (fold (fn (y z) (+ y (float x))) 0.0 xs))) xs)", None, [2, 4]),
        ("(map (fn (xs) xs) xs)", "(map (fn (x) x) xs)", [1, 2]),
        ("(map (fn ((a Int)) 0) xs)", "(map (fn (x) 0) xs)", [0, 0]),
    ],
)
def test_programs_hold_lambdas(text, printed, result):
    program = sexpr.loads(NUMBERS).parse(text)
    assert (str(program), program([1, 2])) == (printed or text, result)
    assert pickle.loads(pickle.dumps(program)) == program


def test_variables_are_named_apart_from_inputs():
    problem = sexpr.loads(f"{NUMBERS} (input x Int)")
    program = problem.parse("(map (fn (n) (* n x)) xs)")
    assert str(program) == "(map (fn (y) (* y x)) xs)"
    assert [str(node) for node in program.walk()][1:4] == ["(fn (y) (* y x))", "(* y x)", "y"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(map (fn (x) x) (map (fn (y) x) xs))", "unknown name `x`"),
        ("(map (fn (x y) x) xs)", r"this `fn` must bind \(Int\)"),
        ("(map (fn (x) (float x)) xs)", "`float` gives Float, but Int is needed"),
        ("(map (fn (x) x) 0)", "`0` gives"),
        ("(map (fn (x) (+ (fn (y) y) x)) xs)", "`\\+` takes no function here"),
        ("(fn (x) x)", "only for an argument that is a function"),
        ("(map (fn x x) xs)", r"expected \(fn \(NAME…\) BODY\)"),
    ],
)
def test_mistakes_in_programs_are_named(text, message):
    with pytest.raises(sexpr.Error, match=message):
        sexpr.loads(NUMBERS).parse(text)


def test_no_arrays_put_a_variable_outside_its_lambda():
    problem = sexpr.loads(NUMBERS)
    program = problem.parse("(map (fn (x) x) xs)")
    with pytest.raises(sexpr.Error, match="a variable that no lambda around it binds"):
        problem.program(program.ops, [0, 0, 1, 0])


def test_search_finds_and_simplifies_a_lambda():
    rows = "(cases (rows ([1 2 3] [1 4 9]) ([-5] [25]) ([0 7] [0 49]) ([] [])))"
    result = search.run(sexpr.loads(NUMBERS + rows), seed=1)
    assert str(result.program) == "(map (fn (x) (* x x)) xs)"
