;; The Gregorian rule for leap years.
(input year Int)
(output leap Bool (and (= (mod year 4) 0) (or (!= (mod year 100) 0) (= (mod year 400) 0))))
(use Bool and or not)
(use Int + * mod =)
(literals Int 0 1 2 4 10 100)
(cases (sample 60 :seed 1 (year (* (choice 1 2 50 100) (uniform 1 40)))))
(holdout (sample 3000 :seed 2 (year (+ 1 case-index))))
