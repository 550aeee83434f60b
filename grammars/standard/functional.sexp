;; The functions on sequences that take a function.
(library)
(include "sequences.sexp")

(primitive (map (f (-> A B)) (s (Seq A))) (Seq B)
  :acts-as map
  (let ((out (the (Vector B) [])))
    (for (k 0 (length s)) (push! out (f (ref s k))))
    out))
(primitive (flat-map (f (-> A (Seq B))) (s (Seq A))) (Seq B) :for (B Char Int String)
  :acts-as flat-map
  (let ((out (the (Vector B) [])))
    (for (k 0 (length s)) (extend! out (f (ref s k))))
    out))
(primitive (zip-with (f (-> A A B)) (a (Seq A)) (b (Seq A))) (Seq B) :for (A Char Int Float)
  :acts-as map
  (let ((out (the (Vector B) [])))
    (for (k 0 (min (length a) (length b))) (push! out (f (ref a k) (ref b k))))
    out))

(primitive (filter (test (-> T Bool)) (s (Seq T))) (Seq T)
  :acts-as filter
  (let ((out (the (Vector T) [])))
    (for (k 0 (length s)) (when (test (ref s k)) (push! out (ref s k))))
    out))
(primitive (count-if (test (-> T Bool)) (s (Seq T))) Int
  (sum (k 0 (length s)) (if (test (ref s k)) 1 0)))
(primitive (all? (test (-> T Bool)) (s (Seq T))) Bool
  (for (k 0 (length s)) (unless (test (ref s k)) (return false)))
  true)
(primitive (any? (test (-> T Bool)) (s (Seq T))) Bool
  (for (k 0 (length s)) (when (test (ref s k)) (return true)))
  false)

;; The first item that passes, which is a fault if none does; and its place, or -1.
(primitive (find-if (test (-> T Bool)) (s (Seq T))) T
  :acts-as find
  (ref s (find-index test s)))
(primitive (find-index (test (-> T Bool)) (s (Seq T))) Int
  (for (k 0 (length s)) (when (test (ref s k)) (return k)))
  -1)
(define (leading (test (-> T Bool)) (s (Seq T))) Int
  (for (k 0 (length s)) (unless (test (ref s k)) (return k)))
  (length s))
(primitive (take-while (test (-> T Bool)) (s (Seq T))) (Seq T) :cost 2 :for (T Char Int Float)
  (take (leading test s) s))
(primitive (drop-while (test (-> T Bool)) (s (Seq T))) (Seq T) :cost 2 :for (T Char Int Float)
  (drop (leading test s) s))

;; The runs of items that pass, as "12" and "5" are the runs of digits in "a12-5".
(primitive (runs (test (-> T Bool)) (s (Seq T))) (Vector (Seq T))
  (let ((out (the (Vector (Seq T)) [])) (start 0))
    (for (k 0 (+ (length s) 1))
      (unless (and (< k (length s)) (test (ref s k)))
        (when (< start k) (push! out (slice s start k)))
        (set! start (+ k 1))))
    out))

;; From the left: `f` takes the result so far, and then an item. `scan` gives each result.
(primitive (fold (f (-> B A B)) (start B) (s (Seq A))) B :cost 2 :for (B Bool Int Float String)
  (for (k 0 (length s)) (set! start (f start (ref s k))))
  start)
(primitive (scan (f (-> T T T)) (v (Vector T))) (Vector T) :cost 2 :for (T Int Float)
  (let ((out (vector-of v)))
    (for (k 1 (length v)) (put! out k (f (ref out (- k 1)) (ref v k))))
    out))

;; By a key. Ties keep their order, and the first of them is the least and the greatest.
(define (keys (key (-> T Int)) (s (Seq T))) (Vector Int)
  (let ((out (make-vector (length s) 0)))
    (for (k 0 (length s)) (put! out k (key (ref s k))))
    out))
(define (order (keys (Vector Int))) (Vector Int)
  (let ((sorted (sort keys)) (taken (make-vector (length keys) 0)) (out (vector-of taken)))
    (for (k 0 (length keys))
      (let ((low 0) (high (length keys)))
        (while (< low high)
          (let ((middle (/ (+ low high) 2)))
            (if (< (ref sorted middle) (ref keys k)) (set! low (+ middle 1)) (set! high middle))))
        (put! out (+ low (ref taken low)) k)
        (put! taken low (+ (ref taken low) 1))))
    out))
(define (gather (s (Seq T)) (places (Vector Int))) (Seq T)
  (let ((out (vector-of s)))
    (for (k 0 (length s)) (put! out k (ref s (ref places k))))
    out))
(primitive (sort-by (key (-> T Int)) (s (Seq T))) (Seq T) :cost 2 (gather s (order (keys key s))))
(primitive (min-by (key (-> T Int)) (s (Seq T))) T :cost 2
  (let ((all (keys key s))) (ref s (index all (minimum all)))))
(primitive (max-by (key (-> T Int)) (s (Seq T))) T :cost 2
  (let ((all (keys key s))) (ref s (index all (maximum all)))))
