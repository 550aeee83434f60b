"""Scoring typical programs on lists and text, beside running their exports to Python.

    python -m benchmarks.library [--cases N]

The idiomatic export leaves most of its work to Python's own C functions, and counts no steps. The
exact one counts them, as the scorer does. Each side also compares its results with those expected.
"""

import statistics

import sexpr
from benchmarks.harness import command_line, least_seconds
from sexpr.export import to_python

PROBLEM = """(include "standard.sexp") (include "random-text.sexp")
    (input s String) (input v (Vector Int)) (main {}) (error (program) 0)
    (cases (sample {} (s (random-words 2 8))
                      (v (map (fn (_) (uniform -99 99)) (range (uniform 5 30))))))"""
PROGRAMS = {
    "String": {
        "short name": '(append (take 1 s) (append ". " (last (words s))))',
        "slug": '(join "-" (words (lower s)))',
        "acronym": "(upper (map (fn (w) (first w)) (words s)))",
        "reversed words": "(unwords (map (fn (w) (reverse w)) (words s)))",
        "no vowels": '(filter (fn (c) (not (contains? "aeiou" c))) s)',
        "longest word": "(max-by (fn (w) (length w)) (words s))",
    },
    "Int": {
        "odd squares": "(sum (map (fn (n) (* n n)) (filter (fn (n) (odd? n)) v)))",
        "rises": "(sum (zip-with (fn (a b) (int (< a b))) v (rest v)))",
        "longest run": "(maximum (map (fn (run) (length run)) (group v)))",
        "digest": "(fold (fn (a n) (mod (+ (* a 31) n) 1009)) 0 v)",
        "median": "(nth (sort v) (/ (length v) 2))",
        "best prefix": "(maximum (accumulate v))",
    },
}


def in_python(program, rows, **options):
    module = {"__name__": __name__}
    exec(to_python(program, **options), module)
    function = module["program"]
    assert all(function(s, v) == y for s, v, y in rows)
    return least_seconds(lambda: sum(function(s, v) != y for s, v, y in rows))


def main():
    parser = command_line(__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    count, ratios = parser.parse_args().cases, []
    print(f"{'program':16}{'ns a case':>10}{'idiomatic':>11}{'exact':>8}")
    for type_, programs in PROGRAMS.items():
        inputs = sexpr.loads(PROBLEM.format(type_, count)).cases.data
        signature = f"(input s String) (input v (Vector Int)) (output y {type_})"
        bare = sexpr.loads(f'(include "standard.sexp") {signature}')
        for name, text in programs.items():
            data = inputs | {"y": bare.parse(text)(inputs)}
            problem = bare.with_cases(data)
            program = problem.parse(text)
            assert problem.score(program).solved
            rows = list(zip(*(column.tolist() for column in data.values()), strict=True))
            ours = least_seconds(lambda: problem.score(program))  # noqa: B023
            ratios.append([in_python(program, rows, exact=each) / ours for each in (False, True)])
            print(f"{name:16}{ours / count * 1e9:10.0f}{ratios[-1][0]:11.1f}{ratios[-1][1]:8.0f}")
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{'geometric mean':26}{means[0]:11.1f}{means[1]:8.0f}")


if __name__ == "__main__":
    main()
