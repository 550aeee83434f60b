;; The standard library, for every kind of type that it serves.
(include "standard.sexp")
(input s String) (input v (Vector Int)) (input x Float)
(output y String s)
(working-types (Vector (Pair Int Char)))
(limits :steps 3000 :memory 2000)
(cases (rows ("Añ 12 b\nc" [3 -1 3 0] 2.5) ("" [] 0.0) ("-7" [5] -1.5)))
