import numpy as np

from sexpr.search.trees.pool import Pool, move


def test_a_pool_without_rows_is_never_asked_for_one():
    with_rows, without = Pool(1, 5, False, row_words=3), Pool(1, 5, False)
    without.rows = np.full(3, 7)  # what lies past the end of its empty array
    move(with_rows, 0, without, 0)
    assert with_rows.rows.tolist() == [0, 0, 0]
    without.row_words = 3
    move(with_rows, 0, without, 0)
    assert with_rows.rows.tolist() == [7, 7, 7]
