"""The words that the language has had from its first release.

A file may have taken any later word for itself, in any letter case, and keeps its meaning for it.
So these lists never grow.
"""

FIRST_TYPES = frozenset(["Any", "Bool", "Float", "Int", "String", "Unit"])
"""The types that no file may declare."""

_FIRST_WORDS = """
    if cond when unless and or begin let set! return while braked-while for sum is? as the program
    self not xor = != < <= > >= + - * / % mod neg abs min max float int floor sqrt exp log pow sin
    cos tan tanh bit-and bit-or bit-xor bit-not shift-left shift-right length index? ref put! swap!
    push! pop! make-vector copy slice sort uniform normal choice shuffle"""

FIRST_WORDS = frozenset(_FIRST_WORDS.split())
"""The special forms and builtins that only a helper of exactly the same name hides."""
