;; Shorten a name to its first initial and its last word: "Ada King Lovelace" is "A. Lovelace".
(include "standard.sexp")
(include "random-text.sexp")
(limits :steps 10000)                   ; cuts off long ranges and loops

(input name String)
(output short String (append (take 1 name) ". " (last (words name))))

(cases (sample 10 (name (title (random-words 2 4)))))
(holdout (sample 200 (name (title (random-words 2 6)))))
