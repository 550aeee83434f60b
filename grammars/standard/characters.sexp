;; Kinds and cases of characters, as Python's `str` has them.
(library)
(working-types Bool Int)

(ephemeral character Char (examples))

(primitive (letter? (c Char)) Bool (char-alpha? c))
(primitive (digit? (c Char)) Bool (char-digit? c))
(primitive (space? (c Char)) Bool (char-space? c))
(primitive (upper? (c Char)) Bool (char-upper? c))
(primitive (lower? (c Char)) Bool (char-lower? c))
(primitive (upper (c Char)) Char (char-upper c))
(primitive (lower (c Char)) Char (char-lower c))
(primitive (ord (c Char)) Int c)
(primitive (chr (code Int)) Char
  :inverse ((code result))
  (ref (string [code]) 0))
