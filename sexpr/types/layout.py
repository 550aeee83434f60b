"""How values lie in memory. There are many types, but only three layouts.

    a Scalar       a byte or a word
    a Reference    a word: the address of a HEADER, which leads to a run of elements
    an Any         a CELL: such a byte or word, and then the tag of its type

A cell can therefore also be read as the plain value in it. Native code compares and copies values
by their tags alone, so a type that states its layout has both for free.
"""

import numpy as np

CELL = np.dtype([("payload", np.int64), ("tag", np.int64)])

HEADER = np.dtype([("length", np.int64), ("capacity", np.int64), ("data", np.int64)])
"""The start of a reference's value. Its elements lie apart from it, so that it can grow."""
READ_ONLY = -1
"""The capacity of a value that may not be changed."""

MAX_NESTING = 64
"""How deep values may nest. Through Any a vector can hold itself, and walking one recurses."""

# Bytes come first and references last, so that one comparison tells each from the rest.
NIL_TAG, TRUE_TAG, INT_TAG, FLOAT_TAG, ANY_TAG, STRING_TAG = range(6)
VECTOR_TAG = 8
"""A vector's tag is this plus the tag of its elements."""

LAYOUT_TAGS = 1 << 16
"""Modulo this, a tag gives only a layout. The quotient tells apart the types that share one."""
