"""Each function of the standard library, beside what Python itself gives."""

import functools
import itertools
import math
import random
from collections import Counter

import pytest

import sexpr

PROBLEM = """(include "standard.sexp")
    (input s t String) (input c Char) (input v w (Vector Int)) (input ss (Vector String))
    (input xs (Vector Float)) (input i j k Int) (input x Float)
    (working-types (Vector (Pair Int Char)))
    (output string String) (output char Char) (output int Int) (output bool Bool)
    (output float Float) (output ints (Vector Int)) (output strings (Vector String))
    (output floats (Vector Float)) (output nested (Vector (Vector Int)))
    (output pairs (Vector (Pair Int Char)))"""
STUBS = {
    "string": "s",
    "char": "c",
    "int": "i",
    "bool": "true",
    "float": "x",
    "ints": "v",
    "strings": "ss",
    "floats": "xs",
    "nested": "(singleton v)",
    "pairs": "(singleton (pair i c))",
}


def positive(n):
    if n < 1:
        raise ValueError
    return n


def difference(a, b):
    left = Counter(b)
    return [item for item in a if left.subtract([item]) or left[item] < 0]


def digits_only(text):
    if not (text[1:] if text[:1] in "+-" else text).isdigit() or not text.isascii():
        raise ValueError
    return int(text)


def halvings(n):
    return list(itertools.takewhile(lambda m: m > 0, (n >> k for k in itertools.count())))


HELPERS = {f.__name__: f for f in (positive, difference, digits_only, halvings)}
HELPERS |= vars(itertools) | {"math": math, "reduce": functools.reduce}

MEANINGS = {
    "int": {
        "(int (< i j))": "int(i < j)",
        "(+ (square i) (* (- j k) (neg (abs k))))": "i * i + (j - k) * -abs(k)",
        "(if (= j 0) (min i k) (max (/ i j) (mod i j)))": "max(i // j, i % j) if j else min(i, k)",
        "(pow i j)": "i ** j if j >= 0 else int(i ** j) if i else 0",
        "(gcd i j)": "math.gcd(i, j)",
        "(round x)": "round(x)",
        "(ord c)": "ord(c)",
        "(length s)": "len(s)",
        "(nth v i)": "v[i]",
        "(+ (first v) (last w))": "v[0] + w[-1]",
        "(index v i)": "v.index(i) if i in v else -1",
        "(index ss s)": "ss.index(s) if s in ss else -1",
        "(count s c)": "s.count(c)",
        "(- (sum v) (product w))": "sum(v) - math.prod(w)",
        "(- (maximum v) (minimum w))": "max(v) - min(w)",
        "(find s t)": "s.find(t)",
        "(find-last s t)": "s.rfind(t)",
        "(int s)": "digits_only(s)",
        "(int c)": "digits_only(c)",
        "(int (str (* i 1234567)))": "i * 1234567",
        "(count-if (fn (d) (upper? d)) s)": "sum(d.isupper() for d in s)",
        "(find-if (fn (n) (< n i)) v)": "[n for n in v if n < i][0]",
        "(find-index (fn (n) (< n i)) v)": "next((p for p, n in enumerate(v) if n < i), -1)",
        "(fold (fn (a n) (- (* a 2) n)) i v)": "reduce(lambda a, n: a * 2 - n, v, i)",
        "(min-by (fn (n) (abs n)) v)": "min(v, key=abs)",
        "(iterate (fn (n) (+ n j)) i k)": "i + j * max(k, 0)",
        "(until (fn (n) (< j n)) (fn (n) (+ n 2)) i)": "next(n for n in count(i, 2) if j < n)",
        "(first (pair i c))": "i",
    },
    "bool": {
        "(and (even? i) (or (odd? j) (not (<= i k))))": "i % 2 == 0 and (j % 2 == 1 or i > k)",
        "(< s t)": "s < t",
        "(= v w)": "v == w",
        "(letter? c)": "c.isalpha()",
        "(digit? c)": "c.isdigit()",
        "(space? c)": "c.isspace()",
        "(lower? c)": "c.islower()",
        "(empty? ss)": "not ss",
        "(contains? v i)": "i in v",
        "(contains? s t)": "t in s",
        "(starts-with? s t)": "s.startswith(t)",
        "(ends-with? s t)": "s.endswith(t)",
        "(all? (fn (n) (< i n)) v)": "all(i < n for n in v)",
        "(any? (fn (u) (= u t)) ss)": "t in ss",
    },
    "char": {
        "(upper c)": "c.upper()",
        "(lower c)": "c.lower()",
        "(chr (* i 200))": "chr(i * 200)",
        "(maximum s)": "max(s)",
        "(second (pair i c))": "c",
    },
    "float": {
        "(+ (floor x) (* 2.0 (ceiling x)))": "math.floor(x) + 2.0 * math.ceil(x)",
        "(sqrt (square (+ x (float i))))": "abs(x + i)",
        "(pow (+ (abs x) 1.0) i)": "(abs(x) + 1) ** i",
        "(/ (sum xs) (+ 1.0 (abs (product xs))))": "sum(xs) / (1 + abs(math.prod(xs)))",
    },
    "string": {
        "(take i s)": "s[:max(i, 0)]",
        "(drop i s)": "s[max(i, 0):]",
        "(take-last i s)": "s[-i:] if i > 0 else ''",
        "(append (rest s) (but-last t))": "s[1:] + t[:-1]",
        "(part s i j)": "s[i:j]",
        "(singleton c)": "c",
        "(repeat s i)": "s * i",
        "(concat ss)": "''.join(ss)",
        "(reverse s)": "s[::-1]",
        "(sort s)": "''.join(sorted(s))",
        "(remove s c)": "s.replace(c, '')",
        "(distinct s)": "''.join(dict.fromkeys(s))",
        "(difference s t)": "''.join(difference(s, t))",
        "(append (upper s) (lower t))": "s.upper() + t.lower()",
        "(capitalize s)": "s.capitalize()",
        "(title s)": "s.title()",
        "(join t ss)": "t.join(ss)",
        '(replace s t "<>")': "s.replace(t, '<>') * positive(len(t)) ** 0",
        "(append (unwords ss) (unlines ss))": "' '.join(ss) + '\\n'.join(ss)",
        "(strip s)": "s.strip()",
        "(pad-left s i c)": "s.rjust(i, c)",
        "(str i)": "str(i)",
        "(str (* (pow 2 63) i))": "str(-2 ** 63 if i % 2 else 0)",
        "(map (fn (d) (upper d)) s)": "s.upper()",
        "(flat-map (fn (n) (str n)) v)": "''.join(map(str, v))",
        "(filter (fn (d) (letter? d)) s)": "''.join(filter(str.isalpha, s))",
        "(take-while (fn (d) (letter? d)) s)": "''.join(takewhile(str.isalpha, s))",
        "(drop-while (fn (d) (letter? d)) s)": "''.join(dropwhile(str.isalpha, s))",
        "(max-by (fn (u) (length u)) ss)": "max(ss, key=len)",
    },
    "ints": {
        "(append (take i v) (drop j w))": "v[:max(i, 0)] + w[max(j, 0):]",
        "(part v i j)": "v[i:j]",
        "(repeat v i)": "v * i",
        "(range i)": "list(range(i))",
        "(range i j)": "list(range(i, j))",
        "(range i j (- (* k 2) 1))": "list(range(i, j, 2 * k - 1))",
        "(indices s)": "list(range(len(s)))",
        "(reverse (sort v))": "sorted(v, reverse=True)",
        "(difference v w)": "difference(v, w)",
        "(accumulate v)": "list(accumulate(v))",
        "(map (fn (d) (ord d)) s)": "list(map(ord, s))",
        "(zip-with (fn (a b) (- a b)) v w)": "[a - b for a, b in zip(v, w)]",
        "(scan (fn (a b) (max a b)) v)": "list(accumulate(v, max))",
        "(sort-by (fn (n) (abs n)) v)": "sorted(v, key=abs)",
        "(iterate-while (fn (n) (< 0 n)) (fn (n) (/ n 2)) i)": "halvings(i)",
    },
    "strings": {
        "(split s t)": "s.split(t)",
        "(words s)": "s.split()",
        "(lines s)": "s.splitlines()",
        "(sort ss)": "sorted(ss)",
        "(distinct ss)": "list(dict.fromkeys(ss))",
        "(chunks s i)": "[s[p:p + i] for p in range(0, len(s), positive(i))]",
        "(windows s i)": "[s[p:p + i] for p in range(len(s) - positive(i) + 1)]",
        "(group s)": "[''.join(run) for _, run in groupby(s)]",
        "(runs (fn (d) (digit? d)) s)": "[''.join(r) for d, r in groupby(s, str.isdigit) if d]",
        "(sort-by (fn (u) (length u)) ss)": "sorted(ss, key=len)",
    },
    "floats": {"(map (fn (n) (* x (float n))) v)": "[x * n for n in v]"},
    "nested": {
        "(tails v)": "[v[p:] for p in range(len(v))]",
        "(inits v)": "[v[:p + 1] for p in range(len(v))]",
        "(combinations v i)": "list(map(list, combinations(v, i)))",
    },
    "pairs": {"(zip v s)": "list(zip(v, s))"},
}
CALLS = [(kind, *each) for kind, meanings in MEANINGS.items() for each in meanings.items()]


@functools.cache
def problem():
    return sexpr.loads(PROBLEM)


def cases():
    draw = random.Random(0)

    def text(most):
        letters = draw.choice(["aab É€ñ\n12", "-0123456789", "ab"])
        return "".join(draw.choices(letters, k=draw.randint(0, most)))

    def numbers():
        return [draw.randint(-3, 4) for _ in range(draw.randint(0, 6))]

    for _ in range(150):
        yield {
            "s": text(8),
            "t": text(2),
            "c": draw.choice("aÉñ€7 \n"),
            "v": numbers(),
            "w": numbers(),
            "ss": [text(3) for _ in numbers()],
            "xs": [n / 4 for n in numbers()],
            "x": draw.randint(-12, 12) / 4,
            **{name: draw.randint(-3, 7) for name in "ijk"},
        }


@pytest.mark.parametrize(("kind", "call", "python"), CALLS, ids=[call for _, call, _ in CALLS])
def test_it_gives_what_python_does_or_faults_where_python_raises(kind, call, python):
    program = problem().parse(f"(values {' '.join((STUBS | {kind: call}).values())})")
    for case in cases():
        try:
            expected = eval(python, HELPERS | case)
        except (ValueError, IndexError):
            with pytest.raises(sexpr.Fault):
                program(**case)
        else:
            expected = pytest.approx(expected) if kind == "float" else expected
            assert program(**case)[list(STUBS).index(kind)] == expected, case


def test_every_function_is_tried():
    tried = {word.strip("()") for _, call, _ in CALLS for word in call.split()}
    assert {symbol.name for symbol in problem().vocabulary.symbols if symbol.arguments} <= tried


@pytest.mark.parametrize(
    "part", ["numbers", "logic", "characters", "strings", "sequences", "functional", "iteration"]
)
def test_a_part_can_be_included_alone(part):
    text = (
        "(input s String) (input c Char) (input n Int) (output y Int) (output z Bool) (use Int <)"
    )
    vocabulary = sexpr.loads(f'(include "standard/{part}.sexp") {text}').vocabulary
    assert any(symbol.function.is_library for symbol in vocabulary.symbols)


def names(declarations):
    symbols = sexpr.loads(f'(include "standard.sexp") {declarations}').vocabulary.symbols
    return {symbol.name for symbol in symbols}


def test_it_offers_what_suits_the_problem():
    numbers, text = names("(input n Int) (output y Int)"), names("(input s String) (output y Int)")
    assert {"gcd", "range", "fold"} <= numbers and numbers.isdisjoint({"words", "sqrt", "pair"})
    assert {"words", "upper", "gcd"} <= text and "sqrt" not in text


def test_a_problem_may_define_the_names_that_it_uses():
    problem = sexpr.loads(
        """(include "standard.sexp") (type T Float) (define (clamp (n Int)) Int 99)
        (input words String) (output y String (take (clamp 1) (first (words words))))
        (primitive (reverse (s String)) String "mine") (cases (rows ("ab cd")))"""
    )
    assert problem.score("(first (words words))").solved
    assert problem.parse("(append (take 1 words) (reverse words))")("xyz") == "xmine"
