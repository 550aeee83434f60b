"""Strings, characters and hexadecimal numbers, against Python's own."""

import math
import random
import sys

import numpy as np
import pytest

import sexpr
from sexpr.errors import Cause
from tests.builtins.calling import exported, function
from tests.reference_values import ON_SCALARS

TEXTS = ["", "a", "ab", "abc", "b", "B", "é€", "\U0001f600", "\x00"]


@pytest.mark.parametrize(
    ("parameter", "result", "body", "given", "wanted"),
    [
        ("(Vector Char)", "String", "(string x)", ["é", "\U0001f600"], "é\U0001f600"),
        ("Int", "String", "(string [])", 0, ""),
        ("String", "(Vector Char)", r"(let ((v (vector-of x))) (push! v #\!) v)", "é", ["é", "!"]),
        ("String", "String", r"(let ((v (vector-of x))) (put! v 0 #\!) x)", "é", "é"),
        ("Char", "String", r"(let ((v [x]) (s (string v))) (put! v 0 #\!) s)", "é", "é"),
        ("String", "String", '(append (slice x 0 1) ". " (slice x 4 8) "")', "Ada Lové", "A. Lové"),
        ("(Vector Int)", "(Vector Int)", "(append [] x [7] x)", [1], [1, 7, 1]),
        ("String", "String", "(sort (copy x))", "éba B", " Babé"),
        ("(Vector String)", "(Vector String)", "(sort x)", TEXTS[::-1], sorted(TEXTS)),
        ("Char", "Char", "(- x 200)", "a", -103),
        (
            "Int",
            "(Vector Int)",
            "[#x1F 0X1f #xFFFFFFFFFFFFFFFF 0x00000000000000001]",
            0,
            [31, 31, -1, 1],
        ),
        ("Int", "(Vector Int)", "[(unsigned/ x 2) (unsigned-mod x 10)]", -1, [2**63 - 1, 5]),
        ("Int", "(Vector Int)", "[(unsigned/ x 0) (unsigned-mod x 0)]", -5, [0, -5]),
        ("Int", "(Vector Bool)", "[(unsigned< 1 x) (unsigned>= 1 x)]", -1, [True, False]),
        ("Int", "Int", "(shift-right-signed x 65)", -8, -4),
    ],
)
def test_calls_and_exports_agree(parameter, result, body, given, wanted):
    program = function(parameter, result, body)
    assert repr(program(given)) == repr(exported(program)(given)) == repr(wanted)


def test_strings_are_ordered_as_in_python():
    body = (
        "(let ((a (first x)) (b (second x))) [(< a b) (<= a b) (> a b) (>= a b) (= a b) (!= a b)])"
    )
    program = function("(Pair String String)", "(Vector Bool)", body)
    for a, b in ((a, b) for a in TEXTS for b in TEXTS):
        assert program((a, b)) == [a < b, a <= b, a > b, a >= b, a == b, a != b]


@pytest.mark.parametrize("name", [name for name in ON_SCALARS if name.startswith("char-")])
def test_every_character_is_treated_as_in_python(name):
    # The planes that are left out hold only unassigned, private and formatting characters.
    codes = [*range(-2, 0x33000), *range(0x33000, sys.maxunicode + 300, 97), 2**32 + 65, -(2**63)]
    program = function("Int", "Bool" if name.endswith("?") else "Int", f"({name} x)")
    assert program(np.array(codes)).tolist() == list(map(ON_SCALARS[name], codes))
    some = codes[:600] + codes[-9:]
    assert list(map(exported(program), some)) == list(map(ON_SCALARS[name], some))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("(string [-1])", Cause.CHARACTER),
        ("(string [#x110000])", Cause.CHARACTER),
        ("(slice x 1 3)", Cause.INDEX),
        ("(let ((s x)) (while true (set! s (append s s))) s)", Cause.MEMORY),
    ],
)
def test_faults(body, cause):
    with pytest.raises(sexpr.Fault) as raised:
        function("String", "String", body, "(limits :memory 1000)")("ab")
    assert raised.value.cause == cause


def test_characters_print_as_they_parse():
    problem = sexpr.loads(r"(ephemeral c Char (uniform #\a #\z)) (main Char)")
    for character in 'a #;()|"\\\n\t\r\x00\xa0\ufeff\ud800é\U0001f600u':
        program = problem.program([0], [ord(character)])
        assert str(program).startswith("#\\")
        assert problem.parse(str(program))() == character


def test_hexadecimal_in_rows_literals_uses_and_programs():
    problem = sexpr.loads("""
        (input x Int) (output y Int) (use Int bit-and) (literals #x0F 3)
        (main (uses x bit-and 0xF)) (cases (rows (#xFFFFFFFFFFFFFFF1 0x1)))""")
    assert problem.score("(bit-and x #xf)").solved
    with pytest.raises(sexpr.Error, match="does not fit in 64 bits"):
        function("Int", "Int", "#x10000000000000000")


@pytest.mark.parametrize(
    ("declarations", "program", "wanted"),
    [
        ("(type Char Float) (primitive (f) Char 1.5) (main Char)", "f", 1.5),
        ("(type CHAR Float) (primitive (f) char 1.5) (main Char)", "f", 1.5),
        ("(type Pair Float) (literals Pair 2) (main Pair)", "2", 2.0),
        ("(define (first (v Int)) Int (* 2 v)) (primitive (f) Int (first 4))", "f", 8),
        ("(define (String (v Int)) Int (* 2 v)) (primitive (f) Int (string 4))", "f", 8),
        ("(define (append (v Int)) Int (* 2 v)) (primitive (f) Int (APPEND 4))", "f", 8),
        ("(define (g (First (Lazy Int))) Int (first)) (primitive (f) Int (g 8))", "f", 8),
        ("(define (pair (a Int) (b Int)) Int (+ a b)) (literals (pair 1 2) 4)", "3", 3),
        ("(define char 7) (literals char 4)", "7", 7),
        ("(define 0x1f 7) (primitive (f) Int 0x1F)", "f", 7),
        ("(primitive (f) Int (let ((#x1 7)) #x1))", "f", 7),
        ("(primitive (0x1F) Int 7) (literals 31) (main Int (uses 0x1F))", "0x1F", 7),
        (r"(literals #\a)", "97", 97),
    ],
)
def test_a_file_keeps_its_own_meaning_of_a_later_word(declarations, program, wanted):
    assert repr(sexpr.loads(declarations).parse(program)()) == repr(wanted)


@pytest.mark.parametrize(
    "items", [[True, False], range(-9, 9), [-0.0, 0.0, 1.5, -math.inf, math.nan]]
)
def test_short_and_long_vectors_sort_alike(items):
    type_ = f"(Vector {type(items[0]).__name__.capitalize()})"
    program, draw = function(type_, type_, "(sort x)"), random.Random(0)
    for length in (0, 1, 2, 7, 40, 41, 200):
        vector = draw.choices(items, k=length)
        assert repr(program(vector)) == repr(exported(program)(vector))
