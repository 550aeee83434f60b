;; The user's name in an e-mail address, from a few examples.

;; Everyday functions on numbers, text and lists. Programs get those that suit the types below.
(include "standard.sexp")

;; What a program is given, and what it should answer: String, Int, (Vector Int) and so on.
(input address String)
(output user String)

;; Each row has the inputs, and then the output. For many, use (jsonl "cases.jsonl").
(cases (rows ("ada@example.org" "ada")
             ("alan.turing@mail.example.com" "alan.turing")
             ("grace@example.net" "grace")))

;; Examples that the search never sees, to judge its answer by.
(holdout (rows ("edsger.w.d@example.com" "edsger.w.d")))
