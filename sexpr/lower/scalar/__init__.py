"""Running a case at a time, which every problem can.

`link` threads a program's nodes together, each naming what runs after it. One native function,
which `cases` writes, then holds the harness, every primitive and every helper as blocks that jump
to one another, so state stays in registers and nothing recurses on the native stack.

`dead_code`, `brake` and `memoize` leave out work whose outcome is known. It is still charged for,
so none of them changes a score or a fault.
"""
