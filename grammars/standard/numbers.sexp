;; Arithmetic, as Python's operators and `math` have it.
(library)
(working-types Bool Int)

(literals Int 0 1 2)
(literals Float 1.0)
(ephemeral whole-number Int (examples))
(ephemeral real-number Float (examples))

(use Int + - * / mod min max abs float)
(use Int neg :cost 2)
(use Float + - * / sqrt)
(use Float min max abs neg int :cost 2)
(primitive (square (n T)) T :for (T Int Float) (* n n))
(primitive (even? (n Int)) Bool (= (bit-and n 1) 0))
(primitive (odd? (n Int)) Bool (= (bit-and n 1) 1))

;; A negative power of an Int is 0, unless the base is 1 or -1.
(primitive (pow (base Int) (power Int)) Int :cost 2
  (when (< power 0) (return (if (= (abs base) 1) (if (odd? power) base 1) 0)))
  (let ((result 1))
    (while (> power 0)
      (when (odd? power) (set! result (* result base)))
      (set! base (* base base))
      (set! power (/ power 2)))
    result))
(primitive (pow (base Float) (power Int)) Float :cost 2 (pow base (float power)))

(primitive (gcd (a Int) (b Int)) Int :cost 2
  (while (!= b 0)
    (let ((rest (mod a b))) (set! a b) (set! b rest)))
  (abs a))

(primitive (floor (x Float)) Float :cost 2 (floor x))
(primitive (ceiling (x Float)) Float :cost 2 (neg (floor (neg x))))

;; A half goes to the even neighbour.
(primitive (round (x Float)) Int :cost 2
  (let ((below (floor x)) (part (- x below)))
    (+ (int below) (if (or (> part 0.5) (and (= part 0.5) (odd? (int below)))) 1 0))))
