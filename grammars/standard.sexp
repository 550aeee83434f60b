;; Everyday functions on numbers, text and lists. A problem is offered those that suit its types.
(include "standard/numbers.sexp")
(include "standard/logic.sexp")
(include "standard/characters.sexp")
(include "standard/strings.sexp")
(include "standard/sequences.sexp")
(include "standard/functional.sexp")
(include "standard/iteration.sexp")
