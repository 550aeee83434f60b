"""The bank as kernels hold it: an *entry* in the heap for each distinct term, and an index of them.

An entry is a few words that say how the term was made, and then its column of values.
"""

from __future__ import annotations

from ..jit import Array, Ints, Struct, kernel
from ..jit.intrinsics import copy_words
from .heap import Heap, key_of, mix, move_top, run_flat, run_tree, set_column, take, top_of

COST, USES, WORK, PRIMITIVE, ARGUMENTS, VALUES = 0, 1, 2, 3, 4, 8
"""Where each field of an entry is. A leaf's arguments are its number, an opcode and a value."""
LEAF = -1
VARIES = 1
"""The bit of USES for a term that is not constant. Those above it are a lambda's own variables."""
NO_LAMBDA = -1

_WORK_OF_A_TERM = 25


class Operation(Struct):
    """A primitive, as the bank applies it."""

    op: int
    cost: int
    arity: int
    type: int
    tag: int
    commutes: bool
    takes_lambda: bool
    lambdas: int
    """Where the opcode of each argument's lambda, or NO_LAMBDA, is in `Entries.lambdas`."""
    largest_constant: int
    """The highest level at which a term that never varies is worth keeping."""


class List(Struct):
    """Some entries, in the order in which they were made."""

    start: int
    count: int
    capacity: int


class Entries(Struct):
    is_state = False

    heap: Heap
    rows: int
    operations: Array[Operation]
    lambdas: Ints
    lists: Array[List]
    """For each type, its entries; and after those, for each, the ones that make lambdas."""
    types: int
    all_variables: int
    """The bits of USES that the body of a lambda must have."""
    index: int
    slots: int
    """The size of the index, a hash table with a digest and an entry in each slot."""
    count: int
    end: int
    """The offset that the bank may not grow past."""
    level: int
    job: int
    combination: int
    """The next combination of arguments to try, of this level's current job."""
    is_exact: bool
    """Whether only terms that equal an earlier one have been left out."""
    cost_to_beat: int
    """If above 0, no term is kept unless it costs less, and gives what the heap is set to want."""
    found: int
    stack: Ints
    indices: Ints


@kernel
def digest_of(entries: Entries, column: int, type_: int, tag: int) -> int:
    heap, digest = entries.heap, mix(1 << 32, type_)
    for row in range(entries.rows):
        digest = mix(digest, key_of(heap, heap.words[column + row], tag))
    return digest | 1


@kernel
def is_constant(entries: Entries, column: int, tag: int) -> bool:
    heap = entries.heap
    first = key_of(heap, heap.words[column], tag)
    for row in range(1, entries.rows):
        if key_of(heap, heap.words[column + row], tag) != first:
            return False
    return True


@kernel
def find(entries: Entries, column: int, type_: int, tag: int) -> int:
    """The entry that has a column's values, or 0."""
    entries.heap.application.work += _WORK_OF_A_TERM + entries.rows
    return entries.heap.words[_slot(entries, digest_of(entries, column, type_, tag)) + 1]


@kernel
def _slot(entries: Entries, digest: int) -> int:
    """The offset of the slot that has a digest, or else of an empty one for it."""
    words, place = entries.heap.words, digest >> 8
    while True:
        slot = entries.index + 2 * (place & entries.slots - 1)
        if words[slot] == digest or words[slot] == 0:
            return slot
        place += 1


@kernel
def admit(entries: Entries, entry: int, type_: int, tag: int) -> bool:
    """Keep the entry at the top of the heap if its values are new, and else give back its room."""
    heap, digest = entries.heap, digest_of(entries, entry + VALUES, type_, tag)
    heap.application.work += _WORK_OF_A_TERM + entries.rows
    slot = _slot(entries, digest)
    if heap.words[slot]:
        _keep_plainer(heap.words, heap.words[slot + 1], entry)
        move_top(heap, entry)
        return False
    heap.words[slot], heap.words[slot + 1] = digest, entry
    entries.count += 1
    _append(heap, entries.lists[type_], entry)
    if entries.all_variables and (heap.words[entry + USES] & ~VARIES) == entries.all_variables:
        _append(heap, entries.lists[entries.types + type_], entry)
    if 2 * entries.count > entries.slots:
        _widen_index(entries)
    return True


@kernel
def _keep_plainer(words: Ints, old: int, new: int) -> None:
    """Of two equal terms of one cost, the one that runs faster is likelier to be what was meant."""
    is_alike = words[old + COST] == words[new + COST] and words[old + USES] == words[new + USES]
    if is_alike and words[new + WORK] < words[old + WORK]:
        copy_words(words, old + WORK, words, new + WORK, VALUES - WORK)


@kernel
def _append(heap: Heap, entries: List, entry: int) -> None:
    if entries.count == entries.capacity:  # the old copy stays, as a job may be reading it
        entries.capacity = 2 * entries.capacity + 32
        start = take(heap, entries.capacity)
        copy_words(heap.words, start, heap.words, entries.start, entries.count)
        entries.start = start
    heap.words[entries.start + entries.count] = entry
    entries.count += 1


@kernel
def _widen_index(entries: Entries) -> None:
    words, old, slots = entries.heap.words, entries.index, entries.slots
    entries.slots, entries.index = 4 * slots, take(entries.heap, 8 * slots)
    for word in range(8 * slots):
        words[entries.index + word] = 0
    for place in range(old, old + 2 * slots, 2):
        if words[place]:
            slot = _slot(entries, words[place])
            words[slot], words[slot + 1] = words[place], words[place + 1]
    entries.heap.application.work += 4 * slots


@kernel
def has_room(entries: Entries) -> bool:
    """Whether one more term is sure to fit, with any wider index and lists that it calls for."""
    values = entries.rows * (1 + entries.heap.application.room // 8)
    index = 8 * entries.slots if 2 * entries.count >= entries.slots else 0
    growth = index + 4 * entries.count + 256
    return top_of(entries.heap) + values + growth < entries.end


JOB = 9
"""The words of a job: an operation, and the start and the count of each argument's entries."""


@kernel
def combine(entries: Entries, jobs: Ints, count: int, until: int) -> bool:
    """Make terms from a level's jobs. False if the room ends, or the work reaches `until`."""
    heap, indices = entries.heap, entries.indices
    while entries.job < count:
        job = JOB * entries.job
        operation, total = entries.operations[jobs[job]], 1
        for place in range(operation.arity):
            indices[place] = entries.combination // total % jobs[job + 2 + 2 * place]
            total *= jobs[job + 2 + 2 * place]
        is_symmetric = operation.commutes and jobs[job + 1] == jobs[job + 3]
        while entries.combination < total:
            if heap.application.work >= until or not has_room(entries):
                return False
            if not (is_symmetric and indices[0] > indices[1]):
                entry = take(heap, VALUES + entries.rows)
                heap.words[entry + PRIMITIVE] = jobs[job]
                for place in range(operation.arity):
                    listed = jobs[job + 1 + 2 * place] + indices[place]
                    heap.words[entry + ARGUMENTS + place] = heap.words[listed]
                _make(entries, operation, entry)
            entries.combination += 1
            _count_on(indices, jobs, job, operation.arity)
        entries.job, entries.combination = entries.job + 1, 0
    return True


@kernel
def _count_on(indices: Ints, jobs: Ints, job: int, arity: int) -> None:
    for place in range(arity):
        indices[place] += 1
        if indices[place] < jobs[job + 2 + 2 * place]:
            return
        indices[place] = 0


@kernel
def _make(entries: Entries, operation: Operation, entry: int) -> None:
    """Work out the values of an entry whose arguments are set, and keep it if it is of use."""
    heap, words, cost, uses = entries.heap, entries.heap.words, operation.cost, 0
    words[entry + WORK] = 0
    for place in range(operation.arity):
        argument = words[entry + ARGUMENTS + place]
        is_lambda = entries.lambdas[operation.lambdas + place] != NO_LAMBDA
        cost += words[argument + COST] + is_lambda
        words[entry + WORK] += 0 if is_lambda else words[argument + WORK]
        uses |= 0 if is_lambda else words[argument + USES]
    words[entry + COST], words[entry + USES] = cost, uses
    heap.application.work += 3
    must_vary = entries.level > operation.largest_constant
    if entries.cost_to_beat:
        if uses and cost < entries.cost_to_beat and _run(entries, operation, entry, 0):
            entries.cost_to_beat, entries.found = cost, entry
            return
    elif uses or not must_vary:
        is_run = _run(entries, operation, entry, _most_faults(entries, operation))
        may_vary = is_run and (not must_vary or entries.rows <= 3)
        if may_vary or (is_run and not is_constant(entries, entry + VALUES, operation.tag)):
            admit(entries, entry, operation.type, operation.tag)
            return
    entries.is_exact = False
    move_top(heap, entry)


@kernel
def _most_faults(entries: Entries, operation: Operation) -> int:
    """A term that faults in some rows is kept, since a choice may guard it."""
    return entries.rows // 4 if operation.takes_lambda else 2 * entries.rows // 3


@kernel
def _run(entries: Entries, operation: Operation, entry: int, most_faults: int) -> bool:
    """Run an entry on the rows. False if it faults in too many."""
    heap = entries.heap
    heap.application.most_faults = most_faults
    if operation.takes_lambda:
        faults = run_tree(heap, write_call(entries, entry, 0), operation.tag, entry + VALUES)
    else:
        for place in range(operation.arity):
            set_column(heap, 1 + place, heap.words[entry + ARGUMENTS + place] + VALUES)
        faults = run_flat(heap, operation.op, operation.arity, operation.tag, entry + VALUES)
    entries.is_exact &= faults == 0
    heap.words[entry + WORK] += heap.application.work - heap.linked_at
    return faults <= most_faults


@kernel
def write_call(entries: Entries, entry: int, node: int) -> int:
    """Write an entry's primitive with its lambdas in full, from a node on, and give the end."""
    heap, operation = entries.heap, entries.operations[entries.heap.words[entry + PRIMITIVE]]
    heap.ops[node] = operation.op
    node += 1
    for place in range(operation.arity):
        argument = heap.words[entry + ARGUMENTS + place]
        if entries.lambdas[operation.lambdas + place] == NO_LAMBDA:
            set_column(heap, node, argument + VALUES)
            node += 1
        else:
            heap.ops[node] = entries.lambdas[operation.lambdas + place]
            node = write_body(entries, argument, node + 1)
    return node


@kernel
def write_body(entries: Entries, root: int, node: int) -> int:
    heap, words, stack = entries.heap, entries.heap.words, entries.stack
    stack[0], waiting = root, 1
    while waiting:
        waiting -= 1
        entry = stack[waiting]
        if words[entry + PRIMITIVE] == LEAF:
            heap.ops[node] = words[entry + ARGUMENTS + 1]
            heap.values[node] = words[entry + ARGUMENTS + 2]
        else:
            operation = entries.operations[words[entry + PRIMITIVE]]
            heap.ops[node] = operation.op
            for place in range(operation.arity - 1, -1, -1):
                stack[waiting] = words[entry + ARGUMENTS + place]
                waiting += 1
        node += 1
    return node
