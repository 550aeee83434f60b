;; Strings and vectors alike. A (Seq T) is a String if T is Char, and otherwise a vector.
(library)
(working-types Bool Int (Vector Int))
(working-types (Vector Float) :given Float)
(working-types (Vector String) :given String)
(working-types (Vector (Vector Int)) :given (Vector Int))

(define (clamp (n Int) (s (Seq T))) Int (max 0 (min n (length s))))

;; Parts. An index out of range is a fault, but a count or a bound is clamped.
(primitive (length (s (Seq T))) Int (length s))
(primitive (empty? (s (Seq T))) Bool (= (length s) 0))
(primitive (first (s (Seq T))) T (ref s 0))
(primitive (last (s (Seq T))) T (ref s (- (length s) 1)))
(primitive (nth (s (Seq T)) (index Int)) T
  :acts-as part :inverse ((index (index s result)))
  (ref s (if (< index 0) (+ index (length s)) index)))
(primitive (take (count Int) (s (Seq T))) (Seq T)
  :acts-as part :inverse ((count (length result)))
  (slice s 0 (clamp count s)))
(primitive (drop (count Int) (s (Seq T))) (Seq T)
  :acts-as part :inverse ((count (- (length s) (length result))))
  (slice s (clamp count s) (length s)))
(primitive (rest (s (Seq T))) (Seq T) (drop 1 s))
(primitive (but-last (s (Seq T))) (Seq T) (take (- (length s) 1) s))

;; As s[from:below] in Python, where a negative bound counts from the end.
(define (bound (n Int) (s (Seq T))) Int (clamp (if (< n 0) (+ n (length s)) n) s))
(primitive (part (s (Seq T)) (from Int) (below Int)) (Seq T)
  :acts-as part
  :inverse ((from (find-from s result 0)) (below (+ (find-from s result 0) (length result))))
  :inverse ((from (find-back s result)) (below (+ (find-back s result) (length result))))
  (slice s (bound from s) (max (bound from s) (bound below s))))
(primitive (take-last (count Int) (s (Seq T))) (Seq T)
  :acts-as part :inverse ((count (length result)))
  (drop (- (length s) (clamp count s)) s))

;; Building.
(primitive (singleton (item T)) (Seq T)
  :inverse ((item (first result)))
  [item])
(primitive (append (a (Seq T)) (b (Seq T))) (Seq T) (append a b))
(primitive (repeat (s (Seq T)) (count Int)) (Seq T) :cost 2 :for (T Char Int)
  (let ((out (the (Vector T) [])))
    (for (_ 0 (if (empty? s) 0 count)) (extend! out s))
    out))
(define (extend! (out (Vector T)) (s (Seq U))) Unit
  (for (k 0 (length s)) (push! out (ref s k))))
(primitive (concat (parts (Vector (Seq T)))) (Seq T) :cost 2
  (let ((out (the (Vector T) [])))
    (for (k 0 (length parts)) (extend! out (ref parts k)))
    out))

(primitive (range (below Int)) (Vector Int) :cost 2 (range 0 below 1))
(primitive (range (from Int) (below Int)) (Vector Int) :cost 2 (range from below 1))
(primitive (range (from Int) (below Int) (step Int)) (Vector Int) :cost 2
  (when (if (< step 0) (<= from below) (>= from below)) (return []))
  (let ((span (if (< step 0) (- from below) (- below from)))
        (out (make-vector (+ (unsigned/ (- span 1) (abs step)) 1) from)))
    (for (k 0 (length out)) (put! out k (+ from (* k step))))
    out))
(primitive (indices (s (Seq T))) (Vector Int) :cost 2 (range (length s)))

;; Order.
(primitive (reverse (s (Seq T))) (Seq T)
  :inverse ((s (reverse result)))
  (let ((out (vector-of s)))
    (for (k 0 (/ (length s) 2)) (swap! out k (- (length s) k 1)))
    out))
(primitive (sort (s (Seq T))) (Seq T) :for (T Int Float Char String) (sort s))

;; Searching. `index` gives -1 for an item that is not there.
(primitive (index (s (Seq T)) (item T)) Int
  (for (k 0 (length s)) (when (= (ref s k) item) (return k)))
  -1)
(define (at? (s (Seq T)) (piece (Seq T)) (start Int)) Bool
  (for (k 0 (length piece)) (unless (= (ref s (+ start k)) (ref piece k)) (return false)))
  true)
(define (find-from (s (Seq T)) (piece (Seq T)) (start Int)) Int
  (for (k start (+ (- (length s) (length piece)) 1)) (when (at? s piece k) (return k)))
  -1)
(define (find-back (s (Seq T)) (piece (Seq T))) Int
  (let ((k (- (length s) (length piece))))
    (while (and (>= k 0) (not (at? s piece k))) (set! k (- k 1)))
    (max k -1)))
(primitive (contains? (s (Seq T)) (item T)) Bool (>= (index s item) 0))
(primitive (count (s (Seq T)) (item T)) Int
  (sum (k 0 (length s)) (if (= (ref s k) item) 1 0)))
(primitive (remove (s (Seq T)) (item T)) (Seq T)
  (let ((out (the (Vector T) [])))
    (for (k 0 (length s)) (unless (= (ref s k) item) (push! out (ref s k))))
    out))
(primitive (distinct (s (Seq T))) (Seq T) :cost 2
  (let ((out (the (Vector T) [])))
    (for (k 0 (length s)) (unless (contains? out (ref s k)) (push! out (ref s k))))
    out))

;; `a` less one occurrence of each item of `b`.
(primitive (difference (a (Seq T)) (b (Seq T))) (Seq T) :cost 3 :for (T Char Int String)
  (let ((out (the (Vector T) [])))
    (for (k 0 (length a))
      (when (>= (count (take k a) (ref a k)) (count b (ref a k))) (push! out (ref a k))))
    out))

;; Cutting up. A size below 1 is a fault.
(primitive (chunks (s (Seq T)) (size Int)) (Vector (Seq T)) :cost 2
  (let ((out (the (Vector (Seq T)) [])))
    (for (k 0 (+ (/ (- (length s) 1) (positive size)) 1))
      (push! out (part s (* k size) (+ (* k size) (min size (length s))))))
    out))
(primitive (windows (s (Seq T)) (size Int)) (Vector (Seq T)) :cost 2
  (let ((out (the (Vector (Seq T)) [])))
    (for (k 0 (+ (- (length s) (positive size)) 1)) (push! out (slice s k (+ k size))))
    out))
(define (positive (n Int)) Int (ref [n] (if (> n 0) 0 1)))

;; Runs of equal neighbours.
(primitive (group (s (Seq T))) (Vector (Seq T)) :cost 2
  (let ((out (the (Vector (Seq T)) [])) (start 0))
    (for (k 1 (+ (length s) 1))
      (when (or (= k (length s)) (!= (ref s k) (ref s start)))
        (push! out (slice s start k))
        (set! start k)))
    out))

;; Each suffix that is not empty, the longest first; and each such prefix, the shortest first.
(primitive (tails (s (Seq T))) (Vector (Seq T)) :cost 2
  (let ((out (the (Vector (Seq T)) [])))
    (for (k 0 (length s)) (push! out (drop k s)))
    out))
(primitive (inits (s (Seq T))) (Vector (Seq T)) :cost 2
  (let ((out (the (Vector (Seq T)) [])))
    (for (k 0 (length s)) (push! out (take (+ k 1) s)))
    out))

;; Every way to choose that many items, in their order.
(primitive (combinations (s (Vector T)) (size Int)) (Vector (Vector T)) :cost 2
  (let ((out (the (Vector (Vector T)) [])) (spare (- (length s) size)))
    (when (> size (length s)) (return out))
    (let ((chosen (vector-of (range (- (positive (+ size 1)) 1)))))
      (while true
        (let ((items (the (Vector T) [])) (place (- size 1)))
          (for (k 0 size) (push! items (ref s (ref chosen k))))
          (push! out items)
          (while (and (>= place 0) (= (ref chosen place) (+ place spare))) (set! place (- place 1)))
          (when (< place 0) (return out))
          (let ((start (+ (ref chosen place) 1)))
            (for (k place size) (put! chosen k (+ start (- k place))))))))
    out))

;; Totals. The least or greatest of nothing is a fault.
(primitive (sum (v (Vector T))) T :for (T Int Float)
  :acts-as sum
  (sum (k 0 (length v)) (ref v k)))
(primitive (product (v (Vector T))) T :cost 2 :for (T Int Float)
  (let ((result (the T 1)))
    (for (k 0 (length v)) (set! result (* result (ref v k))))
    result))
(primitive (minimum (s (Seq T))) T :for (T Int Float Char)
  (let ((least (ref s 0)))
    (for (k 1 (length s)) (set! least (min least (ref s k))))
    least))
(primitive (maximum (s (Seq T))) T :for (T Int Float Char)
  (let ((most (ref s 0)))
    (for (k 1 (length s)) (set! most (max most (ref s k))))
    most))

;; Running totals.
(primitive (accumulate (v (Vector T))) (Vector T) :cost 2 :for (T Int Float)
  (let ((out (vector-of v)))
    (for (k 1 (length v)) (put! out k (+ (ref out (- k 1)) (ref v k))))
    out))

;; Pairs.
(primitive (pair (a A) (b B)) (Pair A B)
  :inverse ((a (first result)) (b (second result)))
  (pair a b))
(primitive (first (p (Pair A B))) A (first p))
(primitive (second (p (Pair A B))) B (second p))
(primitive (zip (a (Seq A)) (b (Seq B))) (Vector (Pair A B))
  (let ((out (the (Vector (Pair A B)) [])))
    (for (k 0 (min (length a) (length b))) (push! out (pair (ref a k) (ref b k))))
    out))
