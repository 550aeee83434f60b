"""How Python says each function of the standard library. The first form that fits is used.

`{a}`, `{b}` and `{c}` are the arguments, and `{r}` is the result, which writes nothing. After a
colon stands a property of `Code` that must hold, as in `{a:is_text}`. Of a lambda, `.x` and `.y`
are the variables and `.body` is the body. `.gather` makes a sequence of that one's type from an
iterable, and `.open` and `.close` make it from a comprehension.

Each argument must run just once, and in any case, unless it `is_simple`. The functions named here
are in `everyday.py`, or among the builtins' own Python forms. `append` is always a `+`.
"""

from __future__ import annotations

import sys

IDIOMS: dict[str, tuple[str, ...]] = {
    # numbers
    "square": ("{a:is_simple} * {a}", "squared({a})"),
    "even?": ("{a} % 2 == 0",),
    "odd?": ("{a} % 2 == 1",),
    "pow": ("whole_power({a:is_int}, {b})", "power({a}, float({b}))"),
    "gcd": ("math.gcd({a}, {b})",),
    "floor": ("floor({a})",),
    "ceiling": ("-floor(-{a})",),
    "round": ("rounded({a})",),
    # logic
    "=": ("{a:is_float} == {b}", "{a:is_comparable} == {b}"),
    "<": ("{a} < {b}",),
    "<=": ("{a} <= {b}",),
    "int": ("parse_int({a:is_text})", "int({a})"),
    # characters
    "letter?": ("{a}.isalpha()",),
    "digit?": ("{a}.isdigit()",),
    "space?": ("{a}.isspace()",),
    "upper?": ("{a}.isupper()",),
    "lower?": ("{a}.islower()",),
    "upper": ("upper_case({a})",),
    "lower": ("lower_case({a})",),
    "ord": ("ord({a})",),
    "chr": ("chr({a})",),
    # sequences
    "length": ("len({a})",),
    "empty?": ("not {a}",),
    "first": ("{a}[0]",),
    "second": ("{a}[1]",),
    "last": ("{a}[-1]",),
    "nth": ("{a}[{b}]",),
    "take": ("{b}[:{a:is_count}]", "{b}[:max({a}, 0)]"),
    "drop": ("{b}[{a:is_count}:]", "{b}[max({a}, 0):]"),
    "rest": ("{a}[1:]",),
    "but-last": ("{a}[:-1]",),
    "part": ("{a}[{b}:{c}]",),
    "take-last": ("{b}[-{a:is_positive}:]", "take_last({a}, {b})"),
    "singleton": ("{r:is_text}{a}", "[{a}]"),
    "repeat": ("{a} * {b}",),
    "concat": ("{r:is_text}''.join({a})", "[item for part in {a} for item in part]"),
    "range": (
        "list(range({a}))",
        "list(range({a}, {b}))",
        "list(range({a}, {b}, {c:is_nonzero}))",
        "stepped({a}, {b}, {c})",
    ),
    "indices": ("list(range(len({a})))",),
    "reverse": ("{a}[::-1]",),
    "sort": ("''.join(sorted({a:is_text}))", "sorted({a:is_comparable})", "sorted({a}, key=rank)"),
    "index": ("{a:is_text}.find({b})", "index_of({a:is_comparable}, {b})"),
    "contains?": ("{b} in {a:is_comparable}",),
    "count": ("{a:is_comparable}.count({b})",),
    "remove": ("{a:is_text}.replace({b}, '')", "without({a:is_comparable}, {b})"),
    "distinct": ("{r.gather}(dict.fromkeys({a:is_flat}))", "first_of_each({a:is_comparable})"),
    "difference": ("''.join(less_each({a:is_text}, {b}))", "less_each({a}, {b})"),
    "chunks": ("in_chunks({a}, {b})",),
    "windows": ("in_windows({a}, {b})",),
    "group": ("[{a.gather}(part) for _, part in itertools.groupby({a:is_comparable})]",),
    "tails": ("suffixes({a})",),
    "inits": ("prefixes({a})",),
    "combinations": ("choices_of({a}, {b})",),
    "sum": ("{r:is_int}sum({a})", "float_sum({a})"),
    "product": ("{r:is_int}math.prod({a})", "math.prod({a}, start=1.0)"),
    "minimum": ("min({a:is_comparable})", "functools.reduce(minimum, {a})"),
    "maximum": ("max({a:is_comparable})", "functools.reduce(maximum, {a})"),
    "accumulate": (
        "list(map(wrap, itertools.accumulate({a:is_comparable})))",
        "list(itertools.accumulate({a}))",
    ),
    "pair": ("{a}, {b}",),
    "zip": ("list(zip({a}, {b}))",),
    # strings
    "capitalize": ("capitalized({a})",),
    "title": ("title_case({a})",),
    "find": ("{a}.find({b})",),
    "find-last": ("{a}.rfind({b})",),
    "starts-with?": ("{a}.startswith({b})",),
    "ends-with?": ("{a}.endswith({b})",),
    "split": ("{a}.split({b})",),
    "join": ("{a}.join({b})",),
    "replace": ("{a}.replace({b:is_filled}, {c})", "{c}.join({a}.split({b}))"),
    "words": ("{a}.split()",),
    "unwords": ("' '.join({a})",),
    "lines": ("split_lines({a})",),
    "unlines": ("'\\n'.join({a})",),
    "strip": ("{a}.strip()",),
    "pad-left": ("{a}.rjust({b}, {c})",),
    "str": ("str({a})",),
    # functional
    "map": ("{r.open}{a.body} for {a.x} in {b}{r.close}",),
    "flat-map": (
        "{r:is_text}''.join({a.body} for {a.x} in {b})",
        "[item for {a.x} in {b} for item in {a.body}]",
    ),
    "zip-with": ("{r.open}{a.body} for {a.x}, {a.y} in zip({b}, {c}){r.close}",),
    "filter": ("{r.open}{a.x} for {a.x} in {b} if {a.body}{r.close}",),
    "count-if": ("sum({a.body} for {a.x} in {b})",),
    "all?": ("all({a.body} for {a.x} in {b})",),
    "any?": ("any({a.body} for {a.x} in {b})",),
    "find-if": ("first_where({a}, {b})",),
    "find-index": ("next((place for place, {a.x} in enumerate({b}) if {a.body}), -1)",),
    "take-while": ("{r.gather}(itertools.takewhile({a}, {b}))",),
    "drop-while": ("{r.gather}(itertools.dropwhile({a}, {b}))",),
    "runs": ("[{b.gather}(part) for passes, part in itertools.groupby({b}, {a}) if passes]",),
    "fold": ("functools.reduce({a}, {c}, {b})",),
    "scan": ("list(itertools.accumulate({b}, {a}))",),
    "sort-by": ("''.join(sorted({b:is_text}, key={a}))", "sorted({b}, key={a})"),
    "min-by": ("min({b}, key={a})",),
    "max-by": ("max({b}, key={a})",),
    # iteration
    "iterate": ("iterated({a}, {b}, {c})",),
    "until": ("iterated_until({a}, {b}, {c})",),
    "iterate-while": ("iterates({a}, {b}, {c})",),
}

IDIOM_NAMES = ("item", "part", "place", "passes")
"""The variables that idioms bind."""

LONGEST = 2**40
"""No sequence that fits in memory is as long."""

RANGES: dict[str, tuple[int, int]] = {
    **dict.fromkeys(["length", "count", "count-if"], (0, LONGEST)),
    **dict.fromkeys(["index", "find", "find-last", "find-index"], (-1, LONGEST)),
    **dict.fromkeys(["square", "gcd", "sum", "product"], (-(2**127), 2**127)),
    "ord": (0, sys.maxunicode),
}
"""Bounds on the Ints that some idioms give. Those that pass 64 bits are wrapped."""
