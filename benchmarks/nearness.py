"""`auto` with and without nearness, on small tasks of text, lists and integers.

    python -m benchmarks.nearness [TASK...] [--seeds N] [--seconds S]

Both only evolve, with the same work, which is about S seconds of one core. A run counts if its
program passes 200 unseen cases.
"""

import time

import sexpr
from benchmarks.harness import command_line
from sexpr import search
from sexpr.search.engine.work import SECOND

TEXT = r"""
(define (word) String
  (let ((letters [(uniform #\A #\Z)]))
    (for (k 0 (uniform 3 8)) (push! letters (uniform #\a #\z)))
    (string letters)))
(define (place (s String) (c Int)) Int
  (for (k 0 (length s)) (when (= (ref s k) c) (return k)))
  (length s))
(define (head (s String) (n Int)) String (slice s 0 (max 0 (min n (length s)))))
(define (tail (s String) (n Int)) String (slice s (max 0 (min n (length s))) (length s)))
(define (capitals (s String)) String
  (let ((v (vector-of s))) (for (k 0 (length v)) (put! v k (char-upper (ref v k)))) (string v)))
(define (given) String (head x (place x #\space)))
(define (family) String (tail x (+ 1 (place x #\space))))
(input x String)
(primitive (take (s String) (n Int)) String (head s n))
(primitive (drop (s String) (n Int)) String (tail s n))
(primitive (find (s String) (c Char)) Int (place s c))
(primitive (upper (s String)) String (capitals s))
(use String append length) (use Int + -) (literals 0 1 2)
(ephemeral text String (examples)) (ephemeral character Char (examples))
(output y String {})
(cases (sample 20 (x (append (word) " " (word)))))
(holdout (sample 200 (x (append (word) " " (word)))))"""

LISTS = """
(define (numbers) (Vector Int)
  (let ((v (make-vector (uniform 4 10) 0))) (for (k 0 (length v)) (put! v k (uniform -50 50))) v))
(define (head (v (Vector Int)) (n Int)) (Vector Int) (slice v 0 (max 0 (min n (length v)))))
(define (tail (v (Vector Int)) (n Int)) (Vector Int)
  (slice v (max 0 (min n (length v))) (length v)))
(define (backwards (v (Vector Int))) (Vector Int)
  (let ((w (copy v))) (for (k 0 (length v)) (put! w k (ref v (- (length v) k 1)))) w))
(define (mapped (v (Vector Int)) (a Int) (b Int)) (Vector Int)
  (let ((w (copy v))) (for (k 0 (length v)) (put! w k (+ (* a (ref v k)) b))) w))
(input x (Vector Int))
(primitive (take (v (Vector Int)) (n Int)) (Vector Int) (head v n))
(primitive (drop (v (Vector Int)) (n Int)) (Vector Int) (tail v n))
(primitive (reverse (v (Vector Int))) (Vector Int) (backwards v))
(primitive (scale (v (Vector Int)) (n Int)) (Vector Int) (mapped v n 0))
(primitive (shift (v (Vector Int)) (n Int)) (Vector Int) (mapped v 1 n))
(use (Vector Int) append sort length ref) (use Int + - *) (literals 0 1 2)
(output y (Vector Int) {})
(cases (sample 20 (x (numbers)))) (holdout (sample 200 (x (numbers))))"""

INTEGERS = """
(input a b c Int) (use Int + - * / mod min max) (literals 0 1 2) (ephemeral k Int (uniform -9 9))
(output y Int {})
(cases (sample 40 (a b c (uniform -30 30)))) (holdout (sample 200 (a b c (uniform -30 30))))"""

TASKS = {
    "initial": TEXT.format('(append (head x 1) ". " (family))'),
    "swap-names": TEXT.format('(append (family) ", " (given))'),
    "greeting": TEXT.format('(append "Dear " (capitals (family)) "!")'),
    "address": TEXT.format('(append (given) "." (head (family) 2) "@example.org")'),
    "rotate": LISTS.format("(append (tail x 2) (head x 2))"),
    "extremes": LISTS.format("(append (head (sort x) 2) (head (backwards (sort x)) 1))"),
    "from-least": LISTS.format("(mapped x 2 (- (ref (sort x) 0)))"),
    "mirror": LISTS.format("(append (mapped x 1 1) (tail (backwards x) 1))"),
    "surface": INTEGERS.format("(* 2 (+ (* a b) (* b c) (* c a)))"),
    "discriminant": INTEGERS.format("(- (* b b) (* 4 a c))"),
    "spread": INTEGERS.format("(- (max a b c) (min a b c))"),
    "clock": INTEGERS.format("(+ 1 (mod (+ a b c) 7))"),
    "fare": INTEGERS.format("(+ 250 (* 15 a) (max b 0))"),
    "seconds": INTEGERS.format("(+ (* 360 a) (* 60 b) c)"),
    "clamp": INTEGERS.format("(max -12 (min 17 (+ a b)))"),
}


def attempt(problem, strategy, seed, seconds):
    """Whether the run found a general program, and its CPU time."""
    run = search.Search(problem, strategy, seed=seed, work=int(seconds * SECOND))
    began = time.process_time()
    run.advance()
    return problem.score(run.best, problem.holdout).solved, time.process_time() - began


def main():
    parser = command_line(__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=2.0, help="of work for each run")
    arguments = parser.parse_args()
    print(f"{'task':14}{'without':>20}{'with nearness':>20}")
    for name in arguments.tasks:
        problem, line = sexpr.loads(TASKS[name]), f"{name:14}"
        for strategy in (search.Auto(nearness=False, memory=0), search.Auto(memory=0)):
            runs = [
                attempt(problem, strategy, s, arguments.seconds) for s in range(arguments.seeds)
            ]
            solved, seconds = map(sum, zip(*runs, strict=True))
            line += f"{solved:7} of {len(runs)}, {seconds / len(runs):.2f} s"
        print(line, flush=True)


if __name__ == "__main__":
    main()
