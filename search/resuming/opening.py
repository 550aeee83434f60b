"""Opening a folder of results."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sexpr.native.hosts import Hosts
from sexpr.typed.problem import CEILING, Limits

from ..folders.files import Folder
from ..folders.manifest import Bindings, Manifest
from ..folders.saved import SavedRun

if TYPE_CHECKING:
    from ..experiments import SavedExperiment


def open_folder(
    path: str | os.PathLike[str],
    *,
    hosts: Hosts | None = None,
    fitness: Callable[..., Any] | None = None,
    holdout: Callable[..., Any] | None = None,
    ceiling: Limits = CEILING,
) -> SavedRun | SavedExperiment:
    """Open what `out=` or `--out` has saved so far, even while its search goes on.

    A problem that calls Python opens without `hosts` or `fitness`, but needs them to score again.
    """
    return open_saved(Folder(path), Bindings(hosts, fitness, holdout, ceiling))


def open_saved(folder: Folder, bindings: Bindings) -> SavedRun | SavedExperiment:
    manifest = Manifest.read(folder)
    if manifest.kind == "run":
        return SavedRun(folder, manifest, bindings)
    from ..experiments import SavedExperiment

    return SavedExperiment(folder, manifest, bindings)
