"""Words that people bring from other languages, whose nearest spelling here would mislead."""

_FOREIGN_WORDS = {
    "begin": "progn",
    "pow": "expt ^ **",
    "log": "ln",
    "ref": "aref nth elt vector-ref",
    "set!": "setq setf",
    "for": "dotimes",
    "and": "&&",
    "not": "!",
    "true": "#t",
    "false": "#f",
    "3.141592653589793": "pi",
}

OUR_WORDS = {theirs: ours for ours, words in _FOREIGN_WORDS.items() for theirs in words.split()}
