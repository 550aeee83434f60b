"""Kernels that differ in anything that numba builds into them must not share cached code."""

import ctypes
import enum
import math
from collections import namedtuple
from types import ModuleType, SimpleNamespace

import numba
import numpy as np
import pytest

from sexpr.search.jit import Array, Struct, fingerprint, kernel
from sexpr.search.jit.fingerprint import Fingerprints
from sexpr.search.jit.kernels import Kernel

Pair = namedtuple("Pair", "left right")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))


def digest(made):
    return Fingerprints(Kernel).of(made)


def module_with(**attributes):
    module = ModuleType("settings")
    vars(module).update(attributes)
    return module


def returning(expression, given):
    scope = {"__name__": "mine", "kernel": kernel, "given": given}
    exec(f"@kernel\ndef made(n: int) -> int:\n    return {expression}", scope)
    return scope["made"]


def with_a_closure(k):
    @kernel
    def made(n: int) -> int:
        return k * n

    return made


def with_a_lazy_module(k):
    def find(name):
        return getattr(SimpleNamespace(factor=k), name)

    return returning("given.factor * n", module_with(__getattr__=find))


def with_a_long_array(k):
    array = np.zeros(5_000, np.int64)
    array[2_500] = k
    return returning("given[250 * n] * n", array)


CACHED = {
    "closure": with_a_closure,
    "callee's closure": lambda k: returning("given(n)", with_a_closure(k)),
    "default": lambda k: returning("(lambda m, factor=given: factor * m)(n)", k),
    "nested code": lambda k: returning("(lambda: given * n)()", k),
    "string": lambda k: returning(f"len('{'a' * k}') * n", None),
    "tuple": lambda k: returning("given[1][0] * n", (0, (k, 1))),
    "named tuple": lambda k: returning("given.right * n", Pair(0, k)),
    "enum": lambda k: returning("given.A.value * n", enum.IntEnum("Kind", {"A": k})),
    "long array": with_a_long_array,
    "module": lambda k: returning("given.factor * n", module_with(factor=k)),
    "lazy module": with_a_lazy_module,
    "module's module": lambda k: returning("given.a.b * n", module_with(a=module_with(b=k))),
    "module's kernel": lambda k: returning("given.f(n)", module_with(f=with_a_closure(k))),
    "library function": lambda k: returning("given(2, 3) * n", {2: min, 3: max}[k]),
}
NEVER_CACHED = {
    "jitted": lambda k: returning("given(n)", numba.njit(lambda n: k * n)),
    "jitable": lambda k: returning("given(n)", numba.extending.register_jitable(lambda n: k * n)),
    "jitted default": lambda k: returning("given(n)", numba.njit(lambda n, m=k: m * n)),
    "ctypes": lambda k: returning(
        "given(n)", ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(lambda n: k * n)
    ),
    "huge array": lambda k: returning("given[n] * n", np.full(125_001, k)),
    "strided array": lambda k: returning("given[n] * n", np.full(40, k)[::2]),
}


@pytest.mark.parametrize("way", CACHED | NEVER_CACHED)
def test_a_kernel_runs_with_its_own_values(way):
    make = (CACHED | NEVER_CACHED)[way]
    two, three = make(2), make(3)
    assert (two(10), three(10)) == (20, 30)
    assert digest(make(2)) == digest(two)
    assert (digest(two) is None) == (way in NEVER_CACHED)


def test_a_callee_whose_global_has_changed_does_not_spoil_the_cache():
    callee = returning("given * n", 2)
    assert returning("given(n)", callee)(10) == 20
    callee.function.__globals__["given"] = 3
    assert returning("given(n)", callee)(10) == 30


def test_structs_of_one_name_keep_their_own_layouts():
    def read_b(*names):
        record = type("Record", (Struct,), {"__annotations__": dict.fromkeys(names, int)})

        @kernel
        def made(one: record, many: Array[record]) -> int:
            return one.b + many[1].b

        return made(record(b=1), record.array_of([(0, 0), (20, 30)]))

    assert (read_b("a", "b"), read_b("b", "a")) == (31, 21)


def test_a_kernels_own_defaults_count():
    def make(k):
        @kernel
        def times(n: int, factor: int = k) -> int:
            return factor * n

        return times

    assert digest(make(2)) == digest(make(2)) != digest(make(3))


def test_values_that_are_equal_in_python_differ():
    values = [0, 0.0, -0.0, False, np.float32(0), np.zeros(1), np.zeros((1, 1)), math.nan, "0"]
    assert len({digest(returning("given", value)) for value in values}) == len(values)


def test_numbas_version_and_settings_count(monkeypatch):
    monkeypatch.setattr(fingerprint, "_toolchain", fingerprint._toolchain.__wrapped__)
    made = with_a_closure(2)
    digests = [digest(made)]
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert digest(made) == digests[0]
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    digests.append(digest(made))
    monkeypatch.setattr(fingerprint, "version", {"numba": "99.0"}.get)
    assert len({*digests, digest(made)}) == 3
