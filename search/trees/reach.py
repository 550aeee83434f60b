"""Sparing the scoring of a child that differs from its parent only where no case ever went.

The scorer marks such places in a word: see `unreached` in `abi.CANDIDATE`. Most of a bloated
program can be there (Jackson 2010, "The identification and exploitation of dormancy in genetic
programming").
"""

from __future__ import annotations

from sexpr.abi import WORD_BITS

from ..jit import kernel
from .pool import Member, Pool, copy_score
from .tree import Tree


@kernel
def keep_score_if_unreached(children: Pool, parents: Pool, parent: int, cut: Tree) -> None:
    """Give the last child its parent's score, if the cut that it replaces never ran."""
    old, new = parents.members[parent], children.members[children.count - 1]
    first, end = cut.start - old.start, cut.end - old.start
    if not (old.unreached and old.unreached & _bit(old, first)):
        return
    reached = 0
    for node in range(old.size):
        if not (old.unreached & _bit(old, node) or first <= node < end):
            reached |= _bit(new, node if node < first else node + new.size - old.size)
    copy_score(children, children.count - 1, parents, parent)
    new.unreached = ~reached


@kernel
def _bit(member: Member, node: int) -> int:
    return 1 << WORD_BITS * node // member.size
