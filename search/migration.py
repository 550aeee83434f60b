"""The modules that pickles from 0.1.0 name, and that have since moved.

A pickle finds a class by its module's name. These held public classes, so each name now leads to
`sexpr.search`, which has them all. A class that has gained fields fills them in `__setstate__`.
"""

import sys

_MOVED = (
    "auto",
    "auto.strategy",
    "engine.front",
    "engine.results",
    "history",
    "initialisation",
    "lexicase",
    "modules",
    "modules.adaptive",
    "modules.compression",
    "strategies.gp",
    "strategies.hybrid",
    "strategies.linear",
    "strategies.sampling",
    "strategies.walk",
    "strategies.xosa",
)


def alias_moved_modules(package: str) -> None:
    sys.modules.update({f"{package}.{name}": sys.modules[package] for name in _MOVED})
