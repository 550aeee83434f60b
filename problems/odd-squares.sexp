;; The sum of the squares of a list's odd numbers.
(include "standard.sexp")
(limits :steps 10000)                   ; cuts off long ranges and loops

(input numbers (Vector Int))
(output total Int
  (sum (k 0 (length numbers)) (if (odd? (ref numbers k)) (square (ref numbers k)) 0)))

(define (random-list (longest Int)) (Vector Int)
  (map (fn (_) (uniform -20 20)) (range (uniform 0 longest))))
(cases (sample 40 (numbers (random-list 8))))
(holdout (sample 200 (numbers (random-list 30))))
