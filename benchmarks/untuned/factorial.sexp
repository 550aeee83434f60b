;; n!, from the first eight values and the general-purpose primitives.
(include "general.sexp")
(input n Int)
(output factorial Int (let ((product 1)) (for (k 1 (+ n 1)) (set! product (* product k))) product))
(cases (sample 8 :seed 1 (n case-index)))
(holdout (sample 12 :seed 2 (n (+ 8 case-index))))
