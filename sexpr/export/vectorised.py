"""A formula as a Python module that works on whole numpy arrays."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..errors import Error
from ..typed.expressions import Variable
from ..types import BOOL, FLOAT, INT, Enumeration, Type, erase
from .arrays import numpy_form, parts_of
from .formula import Term, formulas
from .python import heading
from .spelling import Identifiers, literal

if TYPE_CHECKING:
    from ..programs.program import Program

_LONGEST_CODE = 70
_DTYPES = {BOOL: "np.bool_", INT: "np.int64", FLOAT: "np.float64"}
_MEMBER_NUMBERS = '''def member_numbers(column, members):
    """The index of each label among the members."""
    labels, places = np.unique(column, return_inverse=True)
    numbers = [members.index(each) if isinstance(each, str) else each for each in labels.tolist()]
    return np.array(numbers, np.int64)[places].reshape(np.shape(column))'''


def to_numpy(program: Program) -> str:
    """The text of a module whose `program` takes an array or a single value for each input."""
    inputs, names = program.problem.checked.inputs, Identifiers()
    for taken in ("np", "math", "shape", "member_numbers"):
        names.fresh(taken)
    names.claim((each, each.name) for each in inputs)
    parameters = ", ".join(names.of(each, each.name) for each in inputs)
    lines = [f"shape = np.broadcast_shapes(*map(np.shape, [{parameters}]))", *_body(program, names)]
    body = [f"    {ast.unparse(ast.parse(line))}" for line in lines]
    function = "\n".join(['@np.errstate(all="ignore")', f"def program({parameters}):", *body])
    imports = "import math\n\n" * ("math." in function) + "import numpy as np"
    helpers = [_MEMBER_NUMBERS] * ("member_numbers(" in function)
    return "\n\n\n".join([f"{heading(program)}\n\n{imports}", *helpers, function]) + "\n"


def _body(program: Program, names: Identifiers) -> Iterator[str]:
    """The statements. A part gets a name if it is long, or is needed more than once."""
    results = formulas(program)
    parts, uses = parts_of(results), Counter(results)
    for part in parts:
        for place, operand in enumerate(part.operands):
            uses[operand] += numpy_form(part).count(f"{{{place}}}")
    read = {part.value for part in parts if isinstance(part.value, Variable)}
    for each in filter(read.__contains__, program.problem.checked.inputs):
        name = names.of(each, each.name)
        yield f"{name} = {_from_caller(name, each.declared)}"
    codes: dict[Term, str] = {}
    for part in parts:
        if not part.operands:
            codes[part] = _leaf(part, names)
            continue
        code = codes[part] = numpy_form(part).format(*(codes[each] for each in part.operands))
        if uses[part] > 1 or len(code) > _LONGEST_CODE:
            codes[part] = names.fresh("part")
            yield f"{codes[part]} = {code}"
    types = program.problem.vocabulary.result_types
    values = (_for_caller(codes[each], type_) for each, type_ in zip(results, types, strict=True))
    yield f"return {', '.join(values)}"


def _leaf(term: Term, names: Identifiers) -> str:
    if isinstance(term.value, Variable):
        return names.of(term.value, term.value.name)
    code = literal(term.value, term.type)
    return f"np.int64({code})" if term.type == INT else code


def _from_caller(code: str, type_: Type) -> str:
    if members := _members(type_):
        are_names = isinstance(type_, Enumeration) and type_.has_numeral_names
        return f"member_numbers({f'np.asarray({code}, str)' if are_names else code}, {members!r})"
    return f"np.asarray({code}, {_DTYPES[erase(type_)]})"


def _for_caller(code: str, type_: Type) -> str:
    members = _members(type_)
    return f"np.full(shape, {f'np.take({members!r}, {code})' if members else code})"


def _members(type_: Type) -> list[str]:
    if type_.has_labels and not isinstance(type_, Enumeration):
        raise Error(f"numpy has no arrays of {type_}; export it to Python")
    return list(type_.members) if isinstance(type_, Enumeration) else []
