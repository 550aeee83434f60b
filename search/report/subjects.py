"""Which page a thing gets, and what a folder adds to it."""

from __future__ import annotations

import os
from dataclasses import replace

from sexpr import Error

from ..experiments import Results, SavedExperiment
from ..folders.saved import SavedRun
from ..results.result import Result
from ..resuming.opening import open_folder
from .experiment_page import experiment_page
from .parts import Page
from .plots.formulas import can_run
from .run_page import run_page


def page_for(subject: object) -> Page:
    match subject:
        case Result():
            return _run_page(subject)
        case Results():
            return experiment_page(subject, {})
        case str() | os.PathLike():
            return page_for(open_folder(subject))
        case SavedRun():
            page = _run_page(subject.result)
        case SavedExperiment():
            page = experiment_page(subject.results, subject.problems)
        case _:
            raise Error(
                f"a report is of a result, an experiment or a folder, not {type(subject).__name__}"
            )
    if not subject.is_finished:
        unfinished = "This search has not finished. The page shows what it had last saved."
        page = page._replace(warnings=[unfinished, *page.warnings])
    return page._replace(versions=subject.versions)


def _run_page(result: Result) -> Page:
    program = result.program
    if can_run(program.problem):
        return run_page(result)
    program = replace(program.problem, holdout=None).program(program.ops, program.values)
    warning = "The problem calls Python functions that are not bound here, so no program was run."
    return run_page(replace(result, program=program))._replace(warnings=[warning])
