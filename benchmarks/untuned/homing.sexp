;; A controller that steers a robot on a grid to the origin, one call for each move.
(input x0 y0 Int)
(state x Int x0)
(state y Int y0)
(state heading Int 0)
(state moves Int 0)
(define (dx) Int (ref [1 0 -1 0] heading))
(define (dy) Int (ref [0 1 0 -1] heading))
(define (is-home) Bool (and (= x 0) (= y 0)))
(define (spend) Bool (set! moves (+ moves 1)) (not (is-home)))

(primitive (forward) Unit (when (spend) (set! x (+ x (dx))) (set! y (+ y (dy)))))
(primitive (left) Unit (when (spend) (set! heading (mod (+ heading 1) 4))))
(primitive (right) Unit (when (spend) (set! heading (mod (+ heading 3) 4))))
(primitive (both (a (Lazy Unit)) (b (Lazy Unit))) Unit (a) (b))
(primitive (if-behind (a (Lazy Unit)) (b (Lazy Unit))) Unit
  (if (> (+ (* x (dx)) (* y (dy))) 0) (a) (b)))
(primitive (if-beside (a (Lazy Unit)) (b (Lazy Unit))) Unit
  (if (= (+ (* x (dx)) (* y (dy))) 0) (a) (b)))
(main Unit (uses forward left right both if-behind if-beside))

(cases (sample 12 :seed 1 (x0 y0 (uniform -6 6))))
(holdout (sample 200 :seed 2 (x0 y0 (uniform -40 40))))
(error
  (let ((allowed (+ (abs x0) (abs y0) 6)))
    (while (and (< moves allowed) (not (is-home))) (program))
    (+ (abs x) (abs y))))
