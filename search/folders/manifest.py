"""What a folder holds: its problems with all their files, its settings, and what made it."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import PurePosixPath
from typing import Any, Literal, NoReturn, TypeAlias

from sexpr import Error, Problem
from sexpr.fitness import REPEATS
from sexpr.native.hosts import Hosts
from sexpr.problem import Recipe
from sexpr.syntax.diagnostics import printable
from sexpr.syntax.files import MAX_TABLE_BYTES, Entry
from sexpr.typed.problem import CEILING, Limits

from ..engine.strategy import Strategy
from ..parallel.release import engine_digest, versions
from .extensions import AbsentStrategy, StoredExtension, extensions_in
from .files import MANIFEST, Folder
from .values import decode, encode

FORMAT, VERSION = "sexpr-search results", 1

Kind: TypeAlias = Literal["run", "comparison", "reproduction"]


@dataclass(frozen=True)
class Input:
    file: str
    sha256: str

    def read(self, folder: Folder) -> bytes:
        data = folder.read(self.file, MAX_TABLE_BYTES)
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise Error(f"{folder.path / self.file} is damaged: its checksum is wrong")
        return data


@dataclass(frozen=True)
class Reading:
    """A file that a problem read, as in `Entry`. Its names are matched, never used as paths."""

    beside: str
    name: str
    key: str
    input: Input


@dataclass(frozen=True)
class StoredFitness:
    cases: int
    tolerance: float | None
    holdout_cases: int | None = None
    repeats: int = REPEATS


@dataclass(frozen=True)
class Bindings:
    """The Python functions that a folder cannot hold, and the ceiling that it must not choose."""

    hosts: Hosts | None = None
    fitness: Callable[..., Any] | None = None
    holdout: Callable[..., Any] | None = None
    ceiling: Limits = CEILING

    @classmethod
    def shared_by(cls, problems: Collection[Problem]) -> Bindings:
        """The bindings that the problems share, since `resume` takes one for each name."""
        hosts = [pair for problem in problems for pair in problem.hosts.items()]
        given = [problem.fitness_arguments for problem in problems if problem.fitness]
        fitnesses = [(each["function"], each["holdout"]) for each in given]
        shared = dict(hosts)
        clashes = [f"the host `{name}`" for name, host in hosts if host != shared[name]]
        clashes += ["their fitness" for fitness in fitnesses if fitness != fitnesses[0]]
        if clashes:
            raise Error(
                f"the problems have different functions for {clashes[0]}, and resuming takes only"
                " one; give each problem a folder of its own"
            )
        return cls(shared, *next(iter(fitnesses), (None, None)))


@dataclass(frozen=True)
class StoredProblem:
    name: str
    text: str | None
    files: tuple[Reading, ...]
    data: Input | None
    hosts: tuple[str, ...]
    fitness: StoredFitness | None

    def rebuild(self, folder: Folder, bindings: Bindings, cases: bool = True) -> Problem:
        inputs = {each: each.read(folder) for each in {file.input for file in self.files}}
        entries = tuple(Entry(f.beside, f.name, f.key, inputs[f.input]) for f in self.files)
        if self.text is None and not entries:
            raise Error(f"{folder.path / MANIFEST} is damaged: a problem has no text")
        hosts = {name: host for name, host in (bindings.hosts or {}).items() if name in self.hosts}
        problem = Recipe(self.name, self.text, entries, bindings.ceiling).rebuild(
            hosts, cases=cases
        )
        if not cases:
            return problem
        if self.fitness:
            function, holdout = bindings.fitness or _no_fitness, bindings.holdout
            return problem.with_fitness(function, holdout=holdout, **vars(self.fitness))
        if not self.data:
            return problem
        with folder.decoding(self.data.file):
            data = json.loads(self.data.read(folder))
            return problem.with_cases(data["cases"], data["holdout"])


@dataclass(frozen=True)
class Manifest:
    format: str
    version: int
    kind: Kind
    versions: Mapping[str, str]
    problems: Mapping[str, StoredProblem]
    settings: Any
    extensions: tuple[StoredExtension, ...] = ()

    @classmethod
    def create(
        cls,
        folder: Folder,
        kind: Kind,
        problems: Mapping[str, Problem],
        settings: Any,
        strategies: Iterable[Strategy],
    ) -> Manifest:
        inputs: dict[bytes, Input] = {}

        def keep(name: str, data: bytes) -> Input:
            if data not in inputs:
                plain = re.sub(r"[^\w.-]", "_", PurePosixPath(name).name, flags=re.ASCII)[-60:]
                file = f"input-{len(inputs) + 1}-{plain}"
                folder.write(file, data)
                inputs[data] = Input(file, hashlib.sha256(data).hexdigest())
            return inputs[data]

        stored = {name: _store(problem, keep) for name, problem in problems.items()}
        manifest = cls(FORMAT, VERSION, kind, versions(), stored, None, extensions_in(strategies))
        return manifest.amend(folder, settings)

    @classmethod
    def read(cls, folder: Folder) -> Manifest:
        if not folder.has(MANIFEST):
            fault = f"it has no {MANIFEST}" if folder.path.is_dir() else "there is no such folder"
            raise Error(f"{folder.path} holds no results: {fault}")
        content = folder.read_json(MANIFEST)
        with folder.decoding(MANIFEST):
            if content["version"] > VERSION:
                raise Error(
                    f"{folder.path} is in version {content['version']} of the format, and this "
                    f"release reads up to {VERSION}; upgrade sexpr-search"
                )
            manifest: Manifest = decode(cls, content)
        return manifest

    def amend(self, folder: Folder, settings: Any) -> Manifest:
        amended = replace(self, settings=encode(settings))
        folder.write_json(MANIFEST, encode(amended), indent=1)
        return amended

    @property
    def is_of_this_engine(self) -> bool:
        """Whether the code that last wrote to the folder is the code that is running."""
        return self.versions.get("resumed-by", self.versions.get("engine")) == engine_digest()

    @property
    def edited(self) -> list[StoredExtension]:
        """The extensions whose code is no longer that which last wrote to the folder."""
        return [each for each in self.extensions if each != each.current()]

    @property
    def can_load_state(self) -> bool:
        """Whether the native code is the same. Python cannot crash on state that is not its own."""
        are_python = (each.is_python and each.current().is_python for each in self.edited)
        return self.is_of_this_engine and all(are_python)

    def take_over(self, folder: Folder, consequence: str) -> Manifest:
        """Tell the user that other code began this folder, and note that this code goes on."""
        other = f"sexpr-search {self.versions.get('sexpr-search', 'not installed')}"
        if self.is_of_this_engine and self.edited:
            other = f"{self.edited[0]} has changed, or Python has"
        logging.getLogger("sexpr.search").warning(
            printable(f"{folder.path} was begun by other code ({other}). {consequence}")
        )
        taken = replace(
            self,
            versions={**self.versions, "resumed-by": engine_digest()},
            extensions=tuple(each.current() for each in self.extensions),
        )
        return taken.amend(folder, self.settings)

    def strategy(self, spec: Any) -> Any:
        """A saved SPEC as `decode` takes it: a stand-in, if an extension of it is absent."""
        if self.extensions and isinstance(spec, str):
            try:
                return Strategy.parse(spec)
            except Error as fault:
                return AbsentStrategy(spec, str(fault))
        return spec

    def require_bound(self, bindings: Bindings) -> None:
        """Refuse to go on without the extensions, or the functions that scored the problems."""
        for extension in self.extensions:
            extension.current()
        for problem in self.problems.values():
            unbound = [name for name in problem.hosts if name not in (bindings.hosts or {})]
            needs = [f"hosts={{{name!r}: …}}" for name in unbound]
            needs += ["fitness=…"] if problem.fitness and not bindings.fitness else []
            is_held_out = problem.fitness and problem.fitness.holdout_cases
            needs += ["holdout=…"] if is_held_out and not bindings.holdout else []
            if needs:
                raise Error(f"{problem.name} calls Python; resume it from there with {needs[0]}")


def require_storable(strategies: Iterable[Strategy]) -> None:
    for strategy in strategies:
        try:
            is_spelt = Strategy.parse(str(strategy)) == strategy
        except Error:
            is_spelt = False
        if not is_spelt:
            raise Error(
                "a folder keeps a strategy as its SPEC, and no SPEC spells this one; each part of "
                "your own needs a name that nothing else has, and settings that a SPEC can hold"
            )


def _store(problem: Problem, keep: Callable[[str, bytes], Input]) -> StoredProblem:
    recipe, fitness, data = problem.recipe, problem.fitness_arguments, None
    if problem.has_host_data:
        tables = {
            name: cases and {column: values.tolist() for column, values in cases.data.items()}
            for name, cases in (("cases", problem.cases), ("holdout", problem.holdout))
        }
        data = keep("cases.json", json.dumps(tables).encode())
    return StoredProblem(
        recipe.name,
        recipe.text,
        tuple(Reading(f.beside, f.name, f.key, keep(f.key, f.data)) for f in recipe.files),
        data,
        tuple(problem.hosts),
        StoredFitness(*(fitness[field.name] for field in fields(StoredFitness)))
        if fitness
        else None,
    )


def _no_fitness(_: object) -> NoReturn:
    raise Error("this problem is scored by Python; open its folder from there with fitness=…")
