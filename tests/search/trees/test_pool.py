from itertools import product

import numpy as np

from sexpr.search.jit import Ints, kernel
from sexpr.search.trees.fingerprints import fingerprint
from sexpr.search.trees.pool import Pool, move
from sexpr.search.trees.tree import Tree


def test_a_pool_without_rows_is_never_asked_for_one():
    with_rows, without = Pool(1, 5, False, row_words=3), Pool(1, 5, False)
    without.rows = np.full(3, 7)  # what lies past the end of its empty array
    move(with_rows, 0, without, 0)
    assert with_rows.rows.tolist() == [0, 0, 0]
    without.row_words = 3
    move(with_rows, 0, without, 0)
    assert with_rows.rows.tolist() == [7, 7, 7]


@kernel
def fingerprint_of(pool: Pool, size: int, words: Ints) -> None:
    words[0], words[1] = fingerprint(Tree(pool, 0, size))


def test_fingerprints_tell_apart_all_short_runs_of_nodes_and_ignore_what_follows():
    pool, words, found = Pool(1, 8, False), np.zeros(2, np.int64), {}
    for ops in product(range(4), repeat=6):
        pool.ops[:6] = ops
        for size in range(1, 7):
            fingerprint_of(pool, size, words)
            assert found.setdefault(ops[:size], words.tolist()) == words.tolist()
    assert len({low for low, _ in found.values()}) == len(found)
    assert len({high for _, high in found.values()}) == len(found)
