"""The bounds-checked build. A failed check ends its process, so each is tried in a forked one."""

import json

import pytest

from sexpr.search.jit.bounds import EXIT_STATUS, VARIABLE
from tests.platforms import posix_only
from tests.search.runs import python

SCRIPT = """
import json, os, sys
import numpy as np
from sexpr.search.jit import Array, Floats, Ints, Shorts, Struct, kernel
from sexpr.search.jit.intrinsics import *
from sexpr.search.trees import pool
from sexpr.search.trees.pool import Pool

class Pair(Struct):
    left: int
    right: int

class Box(Struct):
    words: Ints
    floats: Floats
    shorts: Shorts
    pairs: Array[Pair]

@kernel
def use(box: Box, way: int, at: int) -> float:
    if way == 0: return box.words[at]
    if way == 1: box.floats[at] = 1.0
    if way == 2: return box.pairs[at].right
    if way == 3: return floats_at(box.words, 2)[at]
    if way == 4: copy_words(box.words, at, box.words, 0, 2)
    if way == 5: copy_words(box.words, 0, box.words, 1, at)
    if way == 6: return dot(box.floats, box.floats, at)
    if way == 7: copy_lanes(box.shorts, at, box.shorts, 0, 0)
    if way == 8: return lanes_above(box.shorts, at, 0)
    if way == 9: return greatest_lane(box.shorts, at, 1)
    return 0.0

@kernel
def first(words: Ints) -> int:
    return words[0]

@kernel
def careless_move(pool: Pool, index: int, source: Pool, origin: int) -> None:
    '''`pool.move` as it once was.'''
    pool.members[index] = source.members[origin]
    words = pool.row_words
    if words:
        copy_words(pool.rows, index * words, source.rows, origin * words, words)

box = Box(
    words=np.zeros(9, np.int64)[2:6],
    floats=np.zeros(5),
    shorts=np.zeros(40, np.uint16),
    pairs=Pair.array_of([(1, 2)] * 3),
)
with_rows, without = Pool(1, 5, False, row_words=3), Pool(1, 5, False)
for each in (use, first, careless_move, pool.move):
    each.address
outcomes = {}
for call in json.loads(sys.argv[1]):
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        os.dup2(theirs, 2)
        eval(call)
        os._exit(0)
    os.close(theirs)
    said = open(ours).read().partition("\\n")[0]
    outcomes[call] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), said
print(json.dumps(outcomes))
"""

EDGES = [  # the last call that is in bounds, the first that is not, and what is said of that
    ("use(box, 0, 3)", "use(box, 0, 4)", "use uses Box.words[4], of length 4"),
    ("use(box, 0, 0)", "use(box, 0, -1)", "use uses Box.words[-1], of length 4"),
    ("use(box, 1, 4)", "use(box, 1, 5)", "use uses Box.floats[5], of length 5"),
    ("use(box, 2, 2)", "use(box, 2, 3)", "use uses Box.pairs[3], of length 3"),
    ("use(box, 3, 1)", "use(box, 3, 2)", "use uses Box.words[4], of length 4"),
    ("use(box, 4, 2)", "use(box, 4, 3)", "use uses Box.words[3:5], of length 4"),
    ("use(box, 5, 3)", "use(box, 5, 4)", "use uses Box.words[1:5], of length 4"),
    ("use(box, 5, 0)", "use(box, 5, -1)", "use uses Box.words[0:-1], of length 4"),
    ("use(box, 6, 5)", "use(box, 6, 6)", "use uses Box.floats[0:6], of length 5"),
    ("use(box, 7, 8)", "use(box, 7, 9)", "use uses Box.shorts[9:41], of length 40"),
    ("use(box, 8, 8)", "use(box, 8, 9)", "use uses Box.shorts[9:41], of length 40"),
    ("use(box, 9, 8)", "use(box, 9, 9)", "use uses Box.shorts[9:41], of length 40"),
    ("first(box.words)", "first(box.words[:0])", "first uses an argument[0], of length 0"),
    (
        "pool.move(with_rows, 0, without, 0)",
        "careless_move(with_rows, 0, without, 0)",
        "careless_move uses Pool.rows[0:3], of length 0",
    ),
]


def checked(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, "1")
        with python(*arguments) as process:
            printed, complaints = process.communicate(timeout=600)
    assert process.returncode == 0, f"{printed[-200:]}\n{complaints}"
    return printed


@posix_only
def test_each_way_to_use_an_array_is_checked_to_its_very_edge():
    calls = [call for inside, outside, _ in EDGES for call in (inside, outside)]
    outcomes = json.loads(checked("-c", SCRIPT, json.dumps(calls)))
    for inside, outside, message in EDGES:
        assert outcomes[inside] == [0, ""]
        assert outcomes[outside] == [EXIT_STATUS, f"out of bounds: {message}"]


def test_every_search_stays_in_bounds():
    assert "the tools on" in checked("-m", "tests.search.sweep")
