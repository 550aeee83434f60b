;; Applying a function again and again. One that never ends runs out of :steps.
(library)
(working-types Bool Int (Vector Int))

;; The value after that many applications.
(primitive (iterate (f (-> T T)) (start T) (times Int)) T :cost 2 :for (T Int Float String)
  (for (_ 0 times) (set! start (f start)))
  start)

;; The first value that passes the test, and all those before it.
(primitive (until (done (-> T Bool)) (f (-> T T)) (start T)) T :cost 2 :for (T Int)
  (while (not (done start)) (set! start (f start)))
  start)
(primitive (iterate-while (test (-> T Bool)) (f (-> T T)) (start T)) (Vector T) :cost 2 :for (T Int)
  (let ((out (the (Vector T) [])))
    (while (test start)
      (push! out start)
      (set! start (f start)))
    out))
