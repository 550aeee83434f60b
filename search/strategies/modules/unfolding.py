"""Replacing calls of modules with their bodies, on a stack of frames in place of recursion."""

from __future__ import annotations

from ...jit import kernel
from ...trees.pool import Pool, enrol
from ...trees.tree import Tree, depth, height, size, subtree, write
from .library import Frame, Library, body_of, next_macro

EVERY_CALL = -1


@kernel
def unfold(library: Library, genotype: Tree, only: int, pool: Pool) -> bool:
    """Add a genotype to the pool, with the call at `only`, or EVERY_CALL, replaced by its body.

    False if that would pass the limits, which is seen before more than they allow is written.
    """
    start, root = pool.used, genotype.start
    while root < genotype.end:
        branch = subtree(genotype, root)
        if not _unfold_branch(library, branch, only, pool):
            pool.used = start
            return False
        root = branch.end
    enrol(pool, start)
    return True


@kernel
def _unfold_branch(library: Library, branch: Tree, only: int, pool: Pool) -> bool:
    space, frames, top = library.space, library.scratch.frames, 0
    frames[0].rest, frames[0].deeper, frames[0].scope = branch, 0, 0
    end = pool.used + space.size
    while top >= 0:
        frame = frames[top]
        rest = frame.rest
        run = Tree(rest.pool, rest.start, _next_to_unfold(library, frame, only))
        if size(run):
            deepest = frame.deeper + depth(run) + height(run)
            if pool.used + size(run) > end or deepest > space.height:
                return False
            write(pool, run, frame.deeper)
        if run.end == rest.end:
            top -= 1
        elif top + 1 < library.scratch.most_frames:
            _enter(library, top, subtree(rest, run.end))
            top += 1
        else:
            return False
    return True


@kernel
def _next_to_unfold(library: Library, frame: Frame, only: int) -> int:
    rest = frame.rest
    node = next_macro(library, rest, rest.start)
    while only != EVERY_CALL and node < rest.end and rest.pool.ops[node] >= library.first_module:
        if node == only and frame.scope == 0:
            break
        node = next_macro(library, rest, node + 1)
    return node


@kernel
def _enter(library: Library, top: int, site: Tree) -> None:
    """Begin a frame for the body of a call, or for the argument that a parameter stands for."""
    frames, opcode = library.scratch.frames, site.pool.ops[site.start]
    outer, inner = frames[top], frames[top + 1]
    outer.rest = Tree(site.pool, site.end, outer.rest.end)
    if opcode >= library.first_module:
        inner.rest, inner.scope, inner.call = body_of(library, opcode), top + 1, site
    else:
        call = frames[outer.scope].call
        argument = subtree(call, call.start + 1)
        for _ in range(opcode - library.first_parameter):
            argument = subtree(call, argument.end)
        inner.rest, inner.scope = argument, frames[outer.scope - 1].scope
    inner.deeper = depth(site) + outer.deeper - depth(inner.rest)
