;; Make a title into a part of an address: "Hello Big World" is "hello-big-world".
(include "standard.sexp")
(include "random-text.sexp")
(limits :steps 10000)                   ; cuts off long ranges and loops

(input heading String)
(output slug String (join "-" (words (lower heading))))

(cases (sample 10 (heading (title (random-words 1 5)))))
(holdout (sample 200 (heading (title (random-words 1 9)))))
