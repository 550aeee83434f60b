"""Write the text of a problem that fits one column of a table from the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sexpr import Error, Problem, loads
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.forms import quote, write
from sexpr.tables.decoding import UTF_8
from sexpr.types import BOOL, FLOAT, STRING, Type

_SIZE, _SIZE_FOR_A_CLASS = 50, 15

_ARITHMETIC = ("+", "-", "*", "%")
_SCIENCE = ("pow", "sqrt", "exp", "log", "sin", "cos", "tanh")
_CONSTANT = "(ephemeral constant Float (normal 0.0 3.0))"


@dataclass
class Draft:
    target: str
    inputs: list[str]
    types: dict[str, Type]
    labels: dict[str, list[str]] = field(default_factory=dict)
    """The values that each column of text takes."""
    size: int | None = None
    functions: Sequence[str] = ()
    """Builtins on Floats, to use beside the arithmetic."""


def problem_text(draft: Draft, table: str, held_out: float, encoding: str) -> str:
    source = f"csv {write(table)}" + ("" if encoding == UTF_8 else f" :encoding {write(encoding)}")
    suites = f"(cases ({source}))"
    if held_out:
        source, cut = f"{source} :shuffle 1 :part", round(1 - held_out, 9)
        suites = f"(cases ({source} (0.0 {cut})))\n(holdout ({source} ({cut} 1.0)))"
    return f"{declarations(draft)}\n{suites}\n"


def load_draft(text: str, name: str, roots: Sequence[Path] = ()) -> Problem:
    try:
        return loads(text, name=name, root=roots)
    except SourceError as failure:  # its places are in a text that the user has not seen
        raise Error(failure.diagnostics[0].message) from None


def declarations(draft: Draft) -> str:
    """The text of the whole problem, but for its cases.

    The target's classes and the inputs' labels are two types, so that no input is mistaken for a
    class of the same name.
    """

    def declared(name: str) -> str:
        enum = "Label" if name == draft.target else "Category"
        return f"{quote(name)} {enum if name in draft.labels else draft.types[name]}"

    classes = draft.labels.get(draft.target, [])
    size = draft.size or max(_SIZE, _SIZE_FOR_A_CLASS * len(classes))
    lines = [f";; {quote(draft.target)} from the other columns of a table."]
    for enum, members in (("Category", _categories(draft)), ("Label", classes)):
        if members:
            lines.append(f"(type {enum} (enum {' '.join(map(quote, members))}))")
    lines += [f"(input {declared(name)})" for name in draft.inputs]
    lines += [f"(output {declared(draft.target)})", "", *_components(draft), ""]
    return "\n".join([*lines, f"(limits :size {size})", "(scoring :total mean)", ""])


def distinct(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with underscores after each that repeats an earlier one or is taken."""
    used, avoided = dict.fromkeys(taken), set(names)
    found = []
    for wanted in names:
        name = wanted
        while name in used or (name != wanted and name in avoided):
            name += "_"
        used[name] = None
        found.append(name)
    return found


def _categories(draft: Draft) -> list[str]:
    """The labels of all the inputs."""
    labels = (label for name in draft.inputs for label in draft.labels.get(name, ()))
    return list(dict.fromkeys(labels))


def _label_tests(draft: Draft) -> dict[str, str]:
    """A test for each label of each input, by its name. A formula needs one for each truth too."""
    pairs = [(name, label) for name in draft.inputs for label in draft.labels.get(name, ())]
    if draft.types[draft.target] == FLOAT:
        pairs += [(name, "true") for name in draft.inputs if draft.types[name] == BOOL]
    numbers = {label: number for number, label in enumerate(_categories(draft))}
    # In a body, these names mean a column or a class, so such a label is written as its number.
    hidden = {*draft.inputs, draft.target, *draft.labels.get(draft.target, ())}
    names = distinct([f"{name}={label}" for name, label in pairs], hidden)
    return {
        test: f"(= {quote(name)} {numbers[label] if label in hidden else quote(label)})"
        if name in draft.labels
        else quote(name)
        for test, (name, label) in zip(names, pairs, strict=True)
    }


def _components(draft: Draft) -> list[str]:
    """The declarations of what a program is made of. In a formula, a test is 1 or 0."""
    tests, result = _label_tests(draft), draft.types[draft.target]
    usual = _SCIENCE if result == FLOAT else ("<", "if")
    functions = [*map(quote, dict.fromkeys([*_ARITHMETIC, *usual, *draft.functions]))]
    lines = [f"(use Float {' '.join(functions)})", _CONSTANT]
    uses = [*functions, "constant", *map(quote, tests)]
    if result == FLOAT:
        lines += [
            f"(primitive ({quote(k)}) Float (if {test} 1.0 0.0))" for k, test in tests.items()
        ]
        uses += [quote(name) for name in draft.inputs if draft.types[name] == FLOAT]
    else:
        lines += [f"(primitive ({quote(name)}) Bool {test})" for name, test in tests.items()]
        lines.append("(use Bool and or not)")
        uses += ["and or not", *(quote(name) for name in draft.inputs if name not in draft.labels)]
    if result == STRING:
        lines.append("(use Label if)")
        uses += map(quote, draft.labels[draft.target])
    if tests or draft.labels:
        lines.append(f"(main {'Label' if result == STRING else result} (uses {' '.join(uses)}))")
    return lines
