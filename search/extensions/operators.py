"""A mutation or a crossover in Python, which the native searches call for each child."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

from sexpr import Program

from ..jit import kernel
from ..jit.callbacks import PythonCall, call_python
from ..operators.editing import Editor, Operator, Workshop, propose, propose_draft
from ..trees.space import Space
from ..trees.transfer import Transfer, admit, export, is_empty
from .functions import Extension
from .toolbox import Toolbox


@dataclass(frozen=True, repr=False)
class PythonMutation(Extension, Operator):
    takes: ClassVar[tuple[str, ...]] = ("toolbox", "parent")

    def editor(self, space: Space) -> Editor:
        return _PythonEditor(self, space)


@dataclass(frozen=True, repr=False)
class PythonCrossover(PythonMutation):
    takes = ("toolbox", "parent", "mate")
    is_crossover = True


class _PythonEditor(Editor):
    vary: PythonCall
    transfer: Transfer
    shop: Workshop
    """The workshop that is calling, which is not known until the first edit."""

    def __init__(self, operator: PythonMutation, space: Space) -> None:
        Toolbox.compile()
        self._transfer = Transfer(space)
        super().__init__(
            edit=_edit, is_one_way=True, vary=PythonCall(self._vary), transfer=self._transfer
        )
        self._function = operator.bound(partial(self._children, operator))
        self._slots = range(1 + operator.is_crossover)

    @cached_property
    def _toolbox(self) -> Toolbox:
        return Toolbox(self.shop)

    def _vary(self) -> None:
        toolbox, transfer = self._toolbox, self._transfer
        toolbox.reseed()
        parents = [transfer.read(toolbox.problem, slot) for slot in self._slots]
        transfer.write(self._function(toolbox, *parents))

    def _children(self, operator: PythonMutation, returned: object) -> list[Program]:
        if not isinstance(returned, Program | str | None):
            raise operator.misuse("return one program, or None", returned)
        return [] if returned is None else [self._toolbox.problem.adopt(returned)]


@kernel
def _edit(editor: _PythonEditor, shop: Workshop) -> bool:
    """Propose to replace the whole parent with the function's child."""
    transfer, editor.shop = editor.transfer, shop
    export(transfer, 0, shop.parent)
    if editor.is_crossover:
        export(transfer, 1, shop.mate)
    if not call_python(editor.vary, shop.failure) or is_empty(transfer):
        return False
    if admit(transfer, 0, shop.draft):
        return propose_draft(shop, shop.parent)
    return not editor.redraws and propose(shop, shop.parent, shop.parent)
