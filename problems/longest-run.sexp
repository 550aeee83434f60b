;; The length of a list's longest run of equal neighbours: [1 3 3 3 1 1] gives 3.
(include "standard.sexp")
(limits :steps 10000)                   ; cuts off long ranges and loops

(input numbers (Vector Int))
(output longest Int (maximum (map (fn (run) (length run)) (group numbers))))

(define (random-list (longest Int)) (Vector Int)
  (map (fn (_) (uniform 1 3)) (range (uniform 1 longest))))
(cases (sample 40 (numbers (random-list 12))))
(holdout (sample 200 (numbers (random-list 40))))
