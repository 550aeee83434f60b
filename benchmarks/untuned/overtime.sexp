;; A week's pay, with double pay after 40 hours and a fixed allowance.
(input hours rate allowance Int)
(output pay Int (+ allowance (* rate (+ hours (max 0 (- hours 40))))))
(use Int + - * min max)
(literals Int 0 1 40)
(cases (sample 50 :seed 1 (hours (uniform 10 60)) (rate (uniform 8 30)) (allowance (uniform 0 90))))
(holdout (sample 500 :seed 2 (hours (uniform 0 99)) (rate (uniform 1 200)) (allowance (uniform 0 999))))
(error (abs (- (float (program)) (float pay))))
