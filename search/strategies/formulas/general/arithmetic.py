"""The primitives with which sums can be written, known by what they do and not by their names."""

from __future__ import annotations

from sexpr.builtins import Algebra
from sexpr.typed.vocabulary import Vocabulary

from ....jit import Struct, kernel
from ....jit.intrinsics import bits_of
from ....numeric.random import below
from ....operators.editing import Workshop, propose_draft
from ....operators.hvl import write_stub
from ....operators.points import EITHER, pick
from ....trees.pool import Pool, append
from ....trees.tree import Tree, depth, subtree, write
from ..constants import is_tunable

ABSENT = -1


class Arithmetic(Struct):
    """The opcode in the last branch of each operation, or ABSENT."""

    sort: int
    plus: int
    minus: int
    times: int
    over: int
    constant: int
    can_scale: bool

    def __init__(self, vocabulary: Vocabulary) -> None:
        sort = vocabulary.branches[-1].sort
        symbols = [each for each in enumerate(vocabulary.symbols) if each[1].sort == sort]
        found = {each.algebra: op for op, each in symbols if set(each.arguments) == {sort}}
        constant = max((op for op, each in symbols if is_tunable(each)), default=ABSENT)
        super().__init__(
            sort=sort,
            plus=found.get(Algebra.SUM, ABSENT),
            minus=found.get(Algebra.DIFFERENCE, ABSENT),
            times=found.get(Algebra.PRODUCT, ABSENT),
            over=found.get(Algebra.QUOTIENT, ABSENT),
            constant=constant,
            can_scale=constant != ABSENT and found.keys() >= {Algebra.SUM, Algebra.PRODUCT},
        )


@kernel
def write_op(pool: Pool, opcode: int, level: int, value: float) -> None:
    append(pool, opcode, bits_of(value), level)


@kernel
def loosen(arithmetic: Arithmetic, shop: Workshop) -> bool:
    """Give a subtree n a new constant that changes nothing until it is tuned.

    It becomes n + 0, n * 1, n + 0 * x, n * (1 + 0 * x) or n / (1 + 0 * x), for a leaf x.
    """
    draft, rng = shop.draft, shop.rng
    cut = subtree(shop.parent, pick(shop, shop.parent, arithmetic.sort, EITHER))
    adds, has_leaf = below(rng, 2) == 0, below(rng, 3) > 0
    divides = has_leaf and arithmetic.over != ABSENT and below(rng, 2) == 0
    write_op(
        draft, arithmetic.plus if adds else arithmetic.over if divides else arithmetic.times, 0, 0.0
    )
    write(draft, cut, 1 - depth(cut))
    if not has_leaf:
        write_op(draft, arithmetic.constant, 1, 0.0 if adds else 1.0)
        return propose_draft(shop, cut)
    level = 1 if adds else 2
    if not adds:
        write_op(draft, arithmetic.plus, 1, 0.0)
        write_op(draft, arithmetic.constant, 2, 1.0)
    write_op(draft, arithmetic.times, level, 0.0)
    write_op(draft, arithmetic.constant, level + 1, 0.0)
    return write_stub(shop, arithmetic.sort, level + 1) and propose_draft(shop, cut)


@kernel
def next_term(arithmetic: Arithmetic, tree: Tree, node: int) -> Tree:
    """The first term of a sum from this node on, less its coefficient, or an empty tree.

    A further one may follow from the end of this.
    """
    ops = tree.pool.ops
    while node < tree.end:
        if ops[node] in (arithmetic.plus, arithmetic.minus, arithmetic.constant):
            node += 1
        elif ops[node] != arithmetic.times:
            return subtree(tree, node)
        elif ops[node + 1] == arithmetic.constant:
            return subtree(tree, node + 2)
        else:
            left = subtree(tree, node + 1)
            return left if ops[left.end] == arithmetic.constant else subtree(tree, node)
    return Tree(tree.pool, tree.end, tree.end)
