"""The modules' definitions: making them, and forgetting those that nothing calls."""

from __future__ import annotations

import numpy as np

from ...jit import Array, Ints, Struct, kernel
from ...jit.intrinsics import LANES, lanes_above, trailing_zeros
from ...jit.structs import dtype_of
from ...trees.pool import Pool, append
from ...trees.space import Op, Space
from ...trees.tree import Tree, program

MOST_PARAMETERS = 32
FULL = -1

_OPCODES = 1 << 16


class Frame(Struct):
    rest: Tree
    """What is still to be unfolded, of the genotype, a body or an argument."""
    deeper: int
    scope: int
    """The frame of the body that these nodes are written in."""
    call: Tree
    """The call whose body this frame unfolds, which lies in the frame below."""


class Scratch(Struct):
    is_state = False

    frames: Array[Frame]
    most_frames: int
    is_used: Ints
    unread: Ints


class Library(Struct):
    """The modules. Opcodes past the vocabulary's stand for parameters, and then for modules.

    Every body uses each of its parameters and has at least two other nodes, so a genotype is never
    larger or taller than the program that it unfolds into.
    """

    space: Space
    """The search's space, with an entry for each module, so operators take it for a primitive."""
    ops: Array[Op]
    arguments: Ints
    """`ops` and `arguments` are the space's own tables, listed here so that they are saved."""
    first_parameter: int
    first_module: int
    bodies: Pool
    """Each module's body, which has size 0 where the place is free."""
    free: int
    """The first place that may be free."""
    made: int
    scratch: Scratch

    def __init__(self, plain: Space, places: int) -> None:
        space = Space(plain.vocabulary, plain.distributions, plain.height, plain.size)
        ops, arguments = np.asarray(space.ops), np.asarray(space.arguments)
        first_module = len(ops) + MOST_PARAMETERS
        places = min(places, _OPCODES - first_module)
        added = np.zeros(MOST_PARAMETERS + places, ops.dtype)
        added["alternatives"] = 1
        added["arguments"][MOST_PARAMETERS:] = len(arguments) + MOST_PARAMETERS * np.arange(places)
        space.ops = np.concatenate([ops, added])
        space.arguments = np.pad(arguments, (0, MOST_PARAMETERS * places))
        frames = 2 * space.size + 1  # a body and an argument for each call, and calls < nodes
        super().__init__(
            space=space,
            ops=space.ops,
            arguments=space.arguments,
            first_parameter=len(ops),
            first_module=first_module,
            bodies=space.pool(places),
            scratch=Scratch(
                frames=np.zeros(frames, dtype_of(Frame)),
                most_frames=frames,
                is_used=np.zeros(places, np.int64),
                unread=np.zeros(places, np.int64),
            ),
        )
        self.bodies.count = places


@kernel
def next_macro(library: Library, tree: Tree, node: int) -> int:
    """The first call or parameter from this node on, or else the tree's end."""
    while node < tree.end:
        found = lanes_above(tree.pool.ops, node, library.first_parameter - 1)
        if found:
            return min(node + trailing_zeros(found), tree.end)
        node += LANES
    return tree.end


@kernel
def body_of(library: Library, module: int) -> Tree:
    return program(library.bodies, module - library.first_module)


@kernel
def append_copy(pool: Pool, source: Pool, node: int, level: int) -> None:
    append(pool, source.ops[node], source.values[node] if source.has_values else 0, level)


@kernel
def open_module(library: Library, original: Tree) -> int:
    """Begin a module, and give its opcode or FULL. Append its body, then close or drop it."""
    bodies = library.bodies
    while library.free < bodies.count and bodies.members[library.free].size:
        library.free += 1
    if library.free == bodies.count:
        return FULL
    module = library.first_module + library.free
    library.ops[module].sort = library.ops[original.pool.ops[original.start]].sort
    library.ops[module].arity = 0
    bodies.members[library.free].start = bodies.used
    return module


@kernel
def append_parameter(library: Library, module: int, number: int, opcode: int, level: int) -> bool:
    """Append a parameter in place of a node with that opcode, or drop a module with too many."""
    if number == MOST_PARAMETERS:
        drop_module(library)
        return False
    op = library.ops[module]
    op.arity = max(op.arity, number + 1)
    library.arguments[op.arguments + number] = library.ops[opcode].sort
    append(library.bodies, library.first_parameter + number, 0, level)
    return True


@kernel
def open_body(library: Library) -> Tree:
    return Tree(library.bodies, library.bodies.members[library.free].start, library.bodies.used)


@kernel
def close_module(library: Library) -> None:
    body = open_body(library)
    library.bodies.members[library.free].size = body.end - body.start
    library.made += 1


@kernel
def drop_module(library: Library) -> None:
    library.bodies.used = open_body(library).start


@kernel
def forget_unused(library: Library, genotypes: Pool) -> None:
    """Free the places of the modules that no genotype reaches."""
    scratch, bodies, unread = library.scratch, library.bodies, 0
    for index in range(genotypes.count):
        unread = _mark(library, program(genotypes, index), unread)
    while unread:
        unread = _mark(library, program(bodies, scratch.unread[unread - 1]), unread - 1)
    for place in range(bodies.count):
        bodies.members[place].size *= scratch.is_used[place]
        scratch.is_used[place] = 0
    library.free = 0


@kernel
def _mark(library: Library, tree: Tree, unread: int) -> int:
    scratch, node = library.scratch, next_macro(library, tree, tree.start)
    while node < tree.end:
        place = tree.pool.ops[node] - library.first_module
        if place >= 0 and not scratch.is_used[place]:
            scratch.is_used[place], scratch.unread[unread] = 1, place
            unread += 1
        node = next_macro(library, tree, node + 1)
    return unread
