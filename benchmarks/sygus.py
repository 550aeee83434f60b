"""Reading the programming-by-example tasks of SyGuS, in either version of its syntax.

A task becomes a problem with just the functions and constants of its grammar, or text for cvc5.
"""

import re
from typing import NamedTuple

import sexpr
from sexpr.syntax.forms import write

TOKEN = re.compile(r'"(?:[^"]|"")*"|;[^\n]*|[()]|[^\s()";]+')
TYPES = {"String": "String", "Int": "Int", "Bool": "Bool", "(_ BitVec 64)": "Int"}
RENAMED = {"int.to.str": "str.from_int", "str.to.int": "str.to_int"}

HELPERS = """
(define (at? (s String) (piece String) (start Int)) Bool
  (when (or (< start 0) (> (+ start (length piece)) (length s))) (return false))
  (for (k 0 (length piece)) (unless (= (ref s (+ start k)) (ref piece k)) (return false)))
  true)
(define (find (s String) (piece String) (start Int)) Int
  (when (< start 0) (return -1))
  (for (k start (+ (- (length s) (length piece)) 1)) (when (at? s piece k) (return k)))
  -1)
(define (find-last (s String) (piece String)) Int
  (for (k 0 (+ (length s) 1)) (when (at? s piece (- (length s) k)) (return (- (length s) k))))
  -1)
(define (part (s String) (from Int) (count Int)) String
  (when (or (< from 0) (>= from (length s)) (<= count 0)) (return ""))
  (slice s from (+ from (min count (- (length s) from)))))
(define (number (s String)) Int
  (let ((n 0))
    (for (k 0 (length s))
      (unless (and (<= #\\0 (ref s k)) (<= (ref s k) #\\9)) (return -1))
      (set! n (+ (* n 10) (- (ref s k) #\\0))))
    (if (= (length s) 0) -1 n)))
(define (digits (n Int)) String
  (let ((text ""))
    (while (or (> n 0) (and (= n 0) (= (length text) 0)))
      (set! text (append (string [(+ #\\0 (mod n 10))]) text))
      (set! n (/ n 10)))
    text))
"""
STRINGS = {
    "str.++": "((a String) (b String)) String (append a b)",
    "str.len": "((s String)) Int (length s)",
    "str.at": """((s String) (k Int)) String
        :acts-as part :inverse ((k (find s result 0))) :inverse ((k (find-last s result)))
        (part s k 1)""",
    "str.substr": """((s String) (from Int) (count Int)) String
        :acts-as part
        :inverse ((from (find s result 0)) (count (length result)))
        :inverse ((from (find-last s result)) (count (length result)))
        :inverse ((from (- (length s) (length result))) (count (length s)))
        (part s from count)""",
    "str.replace": """((s String) (old String) (new String)) String
        (let ((k (find s old 0)))
          (when (< k 0) (return s))
          (append (append (slice s 0 k) new) (slice s (+ k (length old)) (length s))))""",
    "str.indexof": "((s String) (piece String) (start Int)) Int (find s piece start)",
    "str.to.int": "((s String)) Int (number s)",
    "int.to.str": "((n Int)) String :inverse ((n (number result))) (digits n)",
    "str.prefixof": "((piece String) (s String)) Bool (at? s piece 0)",
    "str.suffixof": "((piece String) (s String)) Bool (at? s piece (- (length s) (length piece)))",
    "str.contains": "((s String) (piece String)) Bool (>= (find s piece 0) 0)",
}
BUILTINS = {
    **{name: name for name in ("+", "-", "=")},
    **{f"bv{name}": f"bit-{name}" for name in ("not", "and", "or", "xor")},
    "ite": "if",
    "bvadd": "+",
    "bvshl": "shift-left",
    "bvlshr": "shift-right",
}


class Task(NamedTuple):
    logic: str
    definitions: list
    parameters: list
    result: object
    rules: list
    """For each nonterminal: its name, its sort and its productions."""
    constraints: list


def read(path):
    stack = [[]]
    for token in TOKEN.findall(path.read_text(encoding="utf-8")):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(stack.pop())
        elif token[0] != ";":
            stack[-1].append(token)

    def forms(head):
        return [form[1:] for form in stack[0] if form[0] == head]

    [[_, parameters, result, *grammar]] = forms("synth-fun")
    constraints = [each for [each] in forms("constraint")]
    return Task(
        forms("set-logic")[0][0], forms("define-fun"), parameters, result, grammar[-1], constraints
    )


def text_of(form):
    return f"({' '.join(map(text_of, form))})" if isinstance(form, list) else form


def constant(form):
    """The Python value of a literal, or None for anything else."""
    if isinstance(form, list):
        return -int(form[1]) if form[0] == "-" and len(form) == 2 else None
    if form[0] == '"':
        return form[1:-1].replace('""', '"')
    if form[:2] == "#x":
        return int.from_bytes(bytes.fromhex(form[2:]), signed=True)
    return int(form) if re.fullmatch(r"-?\d+", form) else {"true": True, "false": False}.get(form)


def body_of(form):
    if (value := constant(form)) is not None:
        return write(value)
    return (
        f"({' '.join(map(body_of, form))})" if isinstance(form, list) else BUILTINS.get(form, form)
    )


def definition(name, parameters, result, body):
    """A `define-fun` as a primitive. One that is only a choice takes its arms lazily."""
    arms = body[2:] if body[0] == "ite" else []
    slots = []
    for each, sort in parameters:
        type_ = TYPES[text_of(sort)]
        slots.append(f"({each} (Lazy {type_}))" if each in arms else f"({each} {type_})")
    body = [*body[:2], *([arm] for arm in arms)] if arms else body
    return f"(primitive ({name} {' '.join(slots)}) {TYPES[text_of(result)]} {body_of(body)})"


def problem_of(path, seed=None):
    """Constants are a `choice`, so that tasks which differ only in those share machine code."""
    task = read(path)
    types = {name: TYPES[text_of(sort)] for name, sort, _ in task.rules}
    defined = {each[0]: definition(*each) for each in task.definitions}
    names = {name: f"in{k}" for k, (name, _) in enumerate(task.parameters)}
    offered = {
        each for _, _, productions in task.rules for each in productions if isinstance(each, str)
    }
    inputs = [(name, TYPES[text_of(sort)]) for name, sort in task.parameters if name in offered]
    forms = {f"(input {names[name]} {type_})" for name, type_ in inputs}
    for nonterminal, _, productions in task.rules:
        type_, values = types[nonterminal], [*map(constant, productions)]
        if written := " ".join(write(value) for value in values if value is not None):
            forms.add(f"(ephemeral {type_.lower()}-constant {type_} (choice {written}))")
        for head, *arguments in (
            p for p, v in zip(productions, values, strict=True) if isinstance(p, list) and v is None
        ):
            if head in STRINGS:
                forms.add(f"(primitive ({head} {STRINGS[head][1:]})")
            else:
                forms.add(defined.get(head) or f"(use {types[arguments[-1]]} {BUILTINS[head]})")
    columns = {"out": [constant(wanted) for _, _, wanted in task.constraints]}
    for place, (name, _) in enumerate(task.parameters):
        if name in offered:
            columns[names[name]] = [constant(call[1 + place]) for _, call, _ in task.constraints]
    output = f"(output out {TYPES[text_of(task.result)]})"
    helpers = HELPERS if task.logic != "BV" else ""
    return sexpr.loads(f"{helpers} {output} {' '.join(sorted(forms))}").with_cases(columns)


def for_cvc5(path):
    """The task in version 2 of the syntax."""

    def modern(form):
        if isinstance(form, list):
            return [*map(modern, form)]
        return ["-", form[1:]] if re.fullmatch(r"-\d+", form) else RENAMED.get(form, form)

    task = read(path)
    declared = [rule[:2] for rule in task.rules]
    forms = [["set-logic", task.logic], *(["define-fun", *each] for each in task.definitions)]
    forms.append(["synth-fun", "f", task.parameters, task.result, declared, task.rules])
    forms += (["constraint", each] for each in task.constraints)
    return "\n".join(map(text_of, modern([*forms, ["check-synth"]])))
