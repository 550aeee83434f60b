"""From planned branches to symbols and sorts, leaving out what no program can hold.

With an Int input `x` and a primitive `(show (a Any)) Int`, each fits two types of slot:

    sorts      0: Int    1: Any
    symbols    show: (1) → 0    x → 0    show: (1) → 1    x → 1
"""

from __future__ import annotations

from functools import cache

from ..syntax.diagnostics import Diagnostics
from ..typed.expressions import Function
from ..typed.problem import Limits
from ..typed.vocabulary import MAX_SYMBOLS, Branch, Kind, Sort, Symbol, Vocabulary
from ..types import ANY
from .branches import Plan, too_many_symbols
from .components import Component
from .feasibility import feasible_components
from .slots import adapt


def build_vocabulary(plan: Plan, limits: Limits, diagnostics: Diagnostics) -> Vocabulary:
    @cache
    def function_of(component: Component, boxed: bool) -> Function:
        if component.kind is Kind.LAMBDA:
            return component.function
        slots = [plan.slot(type_) for type_ in component.parameter_types]
        return adapt(component.function, slots, ANY if boxed else component.type)

    sorts: dict[Sort, int] = {}

    def number(sort: Sort) -> int:
        return sorts.setdefault(sort, len(sorts))

    symbols: list[Symbol] = []
    branches = []
    for index, branch in enumerate(plan.branches):
        root = number(Sort(index, plan.slot(branch.type)))
        branches.append(Branch(branch.name, root, branch.adf is not None, branch.parameters))
        with diagnostics:
            for slot, component, opened in feasible_components(branch, plan, limits):
                symbol = Symbol(
                    component.name,
                    component.kind,
                    component.type,
                    number(Sort(index, *slot)),
                    tuple(number(Sort(index, *inner)) for inner in opened),
                    function_of(component, slot.type == ANY),
                    component.value,
                    component.distribution,
                    component.cost,
                )
                symbols.append(symbol)
    with diagnostics:
        if len(symbols) > MAX_SYMBOLS:
            raise too_many_symbols(plan.branches[-1])
    return Vocabulary(tuple(symbols), tuple(sorts), tuple(branches))
