;; Symbolic regression of sin(x^2) cos(x) - 1, checked on a wider range.
(input x Float)
(output y Float (- (* (sin (* x x)) (cos x)) 1.0))
(use Float + - * % sin cos exp)
(ephemeral constant Float (uniform -1.0 1.0))
(cases (sample 20 :seed 1 (x (uniform -1.0 1.0))))
(holdout (sample 200 :seed 2 (x (uniform -3.0 3.0))))
