"""Write the text of a problem that fits one column of a table from the others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from sexpr import Error, Problem, loads
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.forms import quote, write
from sexpr.tables.decoding import UTF_8
from sexpr.typed.formats import ColumnFormat
from sexpr.types import BOOL, FLOAT, STRING, Type

from .operators import Operators, choose_operators, declare_operators

_SIZE, _SIZE_FOR_A_CLASS = 50, 25
_CONSTANT = "(ephemeral constant Float (normal 0.0 3.0))"


@dataclass
class Draft:
    target: str
    inputs: list[str]
    types: dict[str, Type]
    labels: dict[str, list[str]] = field(default_factory=dict)
    """The values that each column of labels takes."""
    formats: dict[str, ColumnFormat] = field(default_factory=dict)
    """How the table gives each column. A label to fill with is given by its name."""
    weights: str | None = None
    """The column that holds each row's weight, which programs do not see."""
    size: int | None = None
    operators: Operators | None = None
    """By default, the usual ones."""
    loss: str | None = None
    """One row's error, as an expression in `prediction` and `target`."""

    @property
    def is_regression(self) -> bool:
        return self.types[self.target] == FLOAT


def problem_text(declared: str, table: str, held_out: float, encoding: str) -> str:
    """Some declarations, with a table's rows as their cases."""
    source = f"csv {write(table)}" + ("" if encoding == UTF_8 else f" :encoding {write(encoding)}")
    suites = f"(cases ({source}))"
    if held_out:
        source, cut = f"{source} :shuffle 1 :part", round(1 - held_out, 9)
        suites = f"(cases ({source} (0.0 {cut})))\n(holdout ({source} ({cut} 1.0)))"
    return f"{declared}\n{suites}\n"


def load_draft(text: str, name: str, roots: Sequence[Path] = ()) -> Problem:
    try:
        return loads(text, name=name, root=roots)
    except SourceError as failure:  # its places are in a text that the user has not seen
        raise Error(failure.diagnostics[0].message) from None


def declarations(draft: Draft) -> str:
    """The text of the whole problem, but for its cases."""
    parts = _columns(draft), _vocabulary(draft), _scoring(draft)
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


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


def _columns(draft: Draft) -> Iterator[str]:
    """Declare the columns. Each has its own enum, lest another's label pass for one of its own."""
    labelled = [name for name in draft.inputs if name in draft.labels]
    enums = {name: f"Category{k if k > 1 else ''}" for k, name in enumerate(labelled, 1)}
    enums |= {draft.target: "Label"} if _classes(draft) else {}

    def declared(name: str) -> str:
        options = _options(draft.formats.get(name, ColumnFormat()))
        return " ".join([quote(name), enums.get(name, str(draft.types[name])), *options])

    yield f";; {quote(draft.target)} from the other columns of a table."
    for name, enum in enums.items():
        yield f"(type {enum} (enum {' '.join(map(quote, draft.labels[name]))}))"
    for name in [*draft.inputs, draft.weights] if draft.weights else draft.inputs:
        yield f"(input {declared(name)})"
    yield f"(output {declared(draft.target)})"


def _options(format_: ColumnFormat) -> Iterator[str]:
    if dates := format_.dates:
        since = dates.since.isoformat().removesuffix("T00:00:00")
        yield f":date {write(dates.format)} :since {write(since)} :unit {dates.unit}"
    if format_.missing != "refuse":
        yield ":missing skip" if format_.missing == "skip" else f":fill {write(format_.fill)}"
    if format_.markers:
        yield f":markers ({' '.join(map(write, format_.markers))})"


def _vocabulary(draft: Draft) -> Iterator[str]:
    """Declare what programs are made of. A formula sees a label or a truth as a number, 0 or 1."""
    tests = _tests(draft)
    logic = [] if draft.is_regression else ["<", "if"]
    operators = dict.fromkeys(logic) | _operators(draft)
    yield from declare_operators(operators)
    yield _CONSTANT
    for name, test in tests.items():
        body = f"Float (if {test} 1.0 0.0)" if draft.is_regression else f"Bool {test}"
        yield f"(primitive ({quote(name)}) {body})"
    plain = (FLOAT,) if draft.is_regression else (FLOAT, BOOL)
    inputs = [name for name in draft.inputs if draft.types[name] in plain]
    uses = [*operators, "constant", *inputs, *tests]
    if not draft.is_regression:
        yield "(use Bool and or not)"
        uses += ["and", "or", "not", *_classes(draft)]
    if _classes(draft):
        yield "(use Label if)"
    if tests or draft.labels or draft.weights:
        result = "Label" if _classes(draft) else draft.types[draft.target]
        yield f"(main {result} (uses {' '.join(map(quote, uses))}))"


def _scoring(draft: Draft) -> Iterator[str]:
    if draft.loss:
        yield f"(error (let ((target {quote(draft.target)}) (prediction (program))) {draft.loss}))"
    yield f"(limits :size {draft.size or max(_SIZE, _SIZE_FOR_A_CLASS * len(_classes(draft)))})"
    yield f"(scoring :total mean{f' :weight {quote(draft.weights)}' if draft.weights else ''})"
    if not draft.is_regression:
        yield "(strategy (auto :linear true))"


def _operators(draft: Draft) -> Operators:
    return choose_operators(draft.is_regression) if draft.operators is None else draft.operators


def _classes(draft: Draft) -> list[str]:
    return draft.labels.get(draft.target, [])


def _tests(draft: Draft) -> dict[str, str]:
    """A test for each label of each input, and in a regression for each truth, by its name."""
    uses = Counter(chain(draft.types, *draft.labels.values()))
    tests = []
    for name in draft.inputs:
        if draft.types[name] == STRING:
            for number, label in enumerate(draft.labels[name]):
                # In a body, a name with several uses may mean a column or another's label.
                member = number if uses[label] > 1 else quote(label)
                tests.append((f"{name}={label}", f"(= {quote(name)} {member})"))
        elif draft.types[name] == BOOL and draft.is_regression:
            tests.append((f"{name}=true", quote(name)))
    leaves = distinct([name for name, _ in tests], {*uses, *_operators(draft)})
    return {leaf: test for leaf, (_, test) in zip(leaves, tests, strict=True)}
