;; Made-up words, from which a `sample` can draw text.
(include "standard/strings.sexp")
(include "standard/functional.sexp")

(define (random-word) String
  (map (fn (_) (uniform #\a #\z)) (range (uniform 2 9))))

;; Between `least` and `most` words in lower case, with a space between each two.
(define (random-words (least Int) (most Int)) String
  (unwords (map (fn (_) (random-word)) (range (uniform least most)))))
