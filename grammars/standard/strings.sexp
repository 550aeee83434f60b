;; Text, as Python's `str` has it. What strings share with vectors is in sequences.sexp.
(library)
(include "characters.sexp")
(include "sequences.sexp")

(literals String "")
(ephemeral text String (examples))

;; Case. Each character changes alone, so the length stays the same.
(primitive (upper (s String)) String
  (let ((out (vector-of s)))
    (for (k 0 (length s)) (put! out k (char-upper (ref s k))))
    out))
(primitive (lower (s String)) String
  (let ((out (vector-of s)))
    (for (k 0 (length s)) (put! out k (char-lower (ref s k))))
    out))
(primitive (capitalize (s String)) String (append (upper (take 1 s)) (lower (drop 1 s))))
(primitive (title (s String)) String :cost 2
  (let ((out (vector-of s)) (in-word false))
    (for (k 0 (length s))
      (let ((c (ref s k)))
        (put! out k (if in-word (char-lower c) (char-upper c)))
        (set! in-word (or (char-upper? c) (char-lower? c)))))
    out))

;; Searching. `find` and `find-last` give -1 for a piece that is not there.
(primitive (find (s String) (piece String)) Int (find-from s piece 0))
(primitive (find-last (s String) (piece String)) Int :cost 2 (find-back s piece))
(primitive (contains? (s String) (piece String)) Bool (>= (find s piece) 0))
(primitive (starts-with? (s String) (piece String)) Bool
  (and (<= (length piece) (length s)) (at? s piece 0)))
(primitive (ends-with? (s String) (piece String)) Bool
  (and (<= (length piece) (length s)) (at? s piece (- (length s) (length piece)))))

;; Cutting and joining. An empty separator is a fault.
(primitive (split (s String) (separator String)) (Vector String)
  (let ((out (the (Vector String) [])) (start 0) (width (positive (length separator))))
    (while true
      (let ((end (find-from s separator start)))
        (push! out (slice s start (if (< end 0) (length s) end)))
        (when (< end 0) (return out))
        (set! start (+ end width))))
    out))
(primitive (join (separator String) (parts (Vector String))) String
  :inverse ((parts (split result separator)))
  (let ((out (the (Vector Char) [])))
    (for (k 0 (length parts))
      (when (> k 0) (extend! out separator))
      (extend! out (ref parts k)))
    out))
(primitive (replace (s String) (old String) (new String)) String (join new (split s old)))
(primitive (words (s String)) (Vector String)
  (let ((out (the (Vector String) [])) (start 0))
    (for (k 0 (+ (length s) 1))
      (when (or (= k (length s)) (char-space? (ref s k)))
        (when (< start k) (push! out (slice s start k)))
        (set! start (+ k 1))))
    out))
(primitive (unwords (parts (Vector String))) String
  :inverse ((parts (if (empty? result) [] (split result " "))))
  (join " " parts))

;; A last newline starts no line, and `unlines` writes none.
(primitive (lines (s String)) (Vector String) :cost 2
  (let ((parts (split s "\n"))) (if (empty? (last parts)) (but-last parts) parts)))
(primitive (unlines (parts (Vector String))) String
  :inverse ((parts (if (empty? result) [] (split result "\n"))))
  (join "\n" parts))

(primitive (strip (s String)) String :cost 2
  (let ((start 0) (end (length s)))
    (while (and (< start end) (char-space? (ref s start))) (set! start (+ start 1)))
    (while (and (< start end) (char-space? (ref s (- end 1)))) (set! end (- end 1)))
    (slice s start end)))
(primitive (pad-left (s String) (width Int) (fill Char)) String :cost 2
  (append (string (make-vector (- (max width (length s)) (length s)) fill)) s))

;; Numbers as text. `int` takes a sign and then the digits 0 to 9, and anything else is a fault.
(primitive (str (n Int)) String
  :inverse ((n (int result)))
  (let ((out (the (Vector Char) [])) (left (abs n)))
    (while (or (!= left 0) (empty? out))
      (push! out (+ #\0 (unsigned-mod left 10)))
      (set! left (unsigned/ left 10)))
    (when (< n 0) (push! out #\-))
    (reverse out)))
(primitive (int (c Char)) Int (ref [0 1 2 3 4 5 6 7 8 9] (- c #\0)))
(primitive (int (s String)) Int
  (let ((sign (ref s 0)) (start (if (or (= sign #\-) (= sign #\+)) 1 0)) (n 0))
    (for (k start (max (length s) (+ start 1)))
      (set! n (+ (* n 10) (ref [0 1 2 3 4 5 6 7 8 9] (- (ref s k) #\0)))))
    (if (= sign #\-) (neg n) n)))
