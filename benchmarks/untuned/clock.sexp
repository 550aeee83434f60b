;; Three outputs: a number of seconds as hours, minutes and seconds.
(input time Int)
(output hours Int (/ time 3600))
(output minutes Int (mod (/ time 60) 60))
(output seconds Int (mod time 60))
(use Int + - * / mod)
(literals Int 1 2 10 60)
(cases (sample 30 :seed 1 (time (uniform 0 86399))))
(holdout (sample 500 :seed 2 (time (uniform 0 9999999))))
