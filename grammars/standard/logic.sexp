;; Truth, comparison and choice.
(library)
(working-types Bool)

(literals Bool true false)
(use Bool not and or)
(use T if)
(primitive (= (a T) (b T)) Bool (= a b))
(primitive (< (a T) (b T)) Bool :for (T Int Float Char String) (< a b))
(primitive (<= (a T) (b T)) Bool :for (T Int Float Char) (<= a b))
(primitive (int (test Bool)) Int :cost 2 (if test 1 0))
