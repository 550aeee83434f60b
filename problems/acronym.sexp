;; The first letter of each word, in capitals: "portable network graphics" is "PNG".
(include "standard.sexp")
(include "random-text.sexp")
(limits :steps 10000)                   ; cuts off long ranges and loops

(input phrase String)
(output acronym String (upper (the String (map (fn (word) (first word)) (words phrase)))))

(cases (sample 20 (phrase (random-words 1 6))))
(holdout (sample 200 (phrase (random-words 1 10))))
