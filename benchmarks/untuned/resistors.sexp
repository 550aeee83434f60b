;; Two resistors in parallel, in series with a third. There are no constants to tune.
(input a b c Float)
(output total Float (+ (/ (* a b) (+ a b)) c))
(use Float + - * %)
(cases (sample 15 :seed 1 (a b c (uniform 1.0 10.0))))
(holdout (sample 200 :seed 2 (a b c (uniform 0.1 1000.0))))
