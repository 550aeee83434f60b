;; The distance between two points along a grid, with no primitive for an absolute value.
(input x1 y1 x2 y2 Int)
(output distance Int (+ (abs (- x1 x2)) (abs (- y1 y2))))
(use Int + - * min max)
(literals Int 0 1)
(cases (sample 50 :seed 1 (x1 y1 x2 y2 (uniform -20 20))))
(holdout (sample 500 :seed 2 (x1 y1 x2 y2 (uniform -1000 1000))))
(error (abs (- (float (program)) (float distance))))
