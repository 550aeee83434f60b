"""Small problems that the search tests share."""

from functools import cache

import sexpr

TEXTS = {
    # Text has only leaves, Bool only functions, and `if` and `<` lead from one type to another.
    "typed": """
        (input x Float) (input n Int) (output y Float (+ (* x x) (float n)))
        (type Text Int) (literals Text 7 8)
        (use Float + * if <) (use Int +) (use Bool not)
        (primitive (widen (k Int)) Float (float k))
        (primitive (code (t Text)) Int t)
        (ephemeral c Float (normal 0.0 1.0)) (ephemeral k Int (uniform -3 3))
        (limits :height 6 :size 25)
        (cases (sample 12 :seed 1 (x (uniform -1.0 1.0)) (n (uniform 0 5))))""",
    "dynamic": """
        (typing dynamic) (input n Int) (input b Bool) (output y Int (* n n))
        (use Int + <) (use Bool and not) (literals 1)
        (error (let ((v (program))) (if (is? Int v) (abs (- (as Int v) y)) 100)))
        (main Any) (limits :height 7 :size 30)
        (cases (sample 9 :seed 1 (n (uniform 0 9))))""",
    "adf": """
        (input a b c d Bool) (output y Bool (xor a (xor b (xor c d))))
        (use Bool and or not)
        (adf (f (p Bool) (q Bool)) Bool (uses and or not))
        (adf (g (p Bool)) Bool (uses and not f))
        (main Bool (uses and or f g a b c d))
        (limits :height 5 :size 14)
        (cases (every))""",
    # A Float leaf exists only inside a lambda, and an Int leaf anywhere.
    "lambdas": """
        (input v (Vector Int)) (input w (Vector Float))
        (output y Int (sum (k 0 (length v)) (* (ref v k) (ref v k))))
        (use Int + *) (use Float int neg) (literals Int 0)
        (primitive (fold (f (-> Int T Int)) (start Int) (s (Vector T))) Int
          (for (k 0 (length s)) (set! start (f start (ref s k)))) start)
        (limits :height 6 :size 25) (scoring :fault 1)
        (cases (rows ([1 2 3] [0.5]) ([] [2.0 3.0]) ([-4 5] []) ([7] [1.5])))""",
    # Every node can be told from every other by its place.
    "shapes": """
        (input a b c d e Int) (use Int + * neg)
        (primitive (three (p Int) (q Int) (r Int)) Int (+ p q r))
        (main Int) (error (program) 1) (cases (rows (1 2 3 4 5)))""",
    "counting": """
        (use Int + -) (literals 0 1) (main Int)
        (error (min 99 (abs (- (program) 60)))) (scoring :worst 99)""",
}
KINDS = ["typed", "dynamic", "adf", "lambdas"]


@cache
def problem_named(name):
    return sexpr.loads(TEXTS[name]) if name in TEXTS else sexpr.load(name)


def one_by_one(search, count):
    """Advance a walk by single candidates: the error it stood on, the candidate's, and the next."""
    for _ in range(count):
        before = search.population.errors[0]
        search.advance(search.processed + 1)
        yield before, search.trial.batch.members[0]["error"], search.population.errors[0]
