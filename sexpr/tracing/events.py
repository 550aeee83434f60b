"""What generated code tells the host. Each event comes with some cells."""

from enum import IntEnum


class Event(IntEnum):
    """An event of a trace.

    One from 0 up instead calls a host, whose result fills the first cell.
    """

    NODE = -1  # the node's index, and its value
    VARIABLE = -2  # the index among the columns and then the states, and its new value
    WRITE = -3  # a vector that has just changed
    BRAKE = -4
