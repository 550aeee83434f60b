;; Whether one 3-bit number is greater than another, from three quarters of the cases.
(input a2 a1 a0 b2 b1 b0 Bool)
(define (number (high Bool) (middle Bool) (low Bool)) Int
  (+ (if high 4 0) (if middle 2 0) (if low 1 0)))
(output greater Bool (> (number a2 a1 a0) (number b2 b1 b0)))
(use Bool and or not xor if)
(cases (every :shuffle 1 :part (0 0.75)))
(holdout (every))
