import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from sexpr.search.jit import Floats, Struct, kernel

SCRIPT = """
import sys
from sexpr.search.jit import kernel, when_compiling
from callee import twice

@kernel
def caller(n: int) -> int:
    return twice(n) + 1

with when_compiling(lambda: print("compiling", end=" ")):
    print(caller(5), "numba" in sys.modules)
"""
CALLEE = """
from sexpr.search.jit import kernel
FACTOR = {}

@kernel
def twice(n: int) -> int:
    return FACTOR * max(n, 1)
"""


def output(folder, cache, factor=2, **settings):
    (folder / "callee.py").write_text(CALLEE.format(factor))
    (folder / "script.py").write_text(SCRIPT)
    environment = (
        os.environ
        | settings
        | {
            "SEXPR_CACHE": str(cache),
            "PYTHONPATH": str(Path(__file__).parents[3]),
        }
    )
    command = [sys.executable, "-B", folder / "script.py"]
    return subprocess.check_output(command, env=environment, text=True, timeout=120).strip()


def test_the_cache_spares_numba_and_sees_an_edit_in_another_file(tmp_path):
    assert output(tmp_path, tmp_path / "cache") == "compiling 11 True"
    assert output(tmp_path, tmp_path / "cache") == "11 False"
    assert output(tmp_path, tmp_path / "cache", factor=3) == "compiling 16 True"


def test_kernels_work_with_nowhere_to_write(tmp_path):
    assert output(tmp_path, tmp_path / "script.py" / "cache") == "compiling 11 True"


def test_settings_for_debugging_other_numba_code_do_no_harm(tmp_path):
    settings = {"NUMBA_DISABLE_JIT": "1", "NUMBA_OPT": "0", "NUMBA_BOUNDSCHECK": "1"}
    assert output(tmp_path, tmp_path / "cache", **settings) == "compiling 11 True"


class Counter(Struct):
    totals: Floats
    count: int


class Two(Struct):
    left: Counter
    right: Counter


@kernel
def count_and_swap(two: Two, amount: float) -> bool:
    two.left.totals[1] += amount
    two.left.count += 1
    two.left, two.right = two.right, two.left
    return amount > 0


def test_python_sees_what_a_kernel_did():
    two = Two(left=Counter(totals=np.zeros(2)), right=Counter(totals=np.ones(2)))
    assert count_and_swap(two, -2.5) is False
    assert {name: array.tolist() for name, array in two.arrays().items()} == {
        "left.count": [0],
        "left.totals": [1, 1],
        "right.count": [1],
        "right.totals": [0, -2.5],
    }


def test_an_array_of_the_wrong_type_is_refused():
    with pytest.raises(TypeError, match="int64"):
        Counter(totals=np.zeros(2, np.int64))


def test_a_kernel_that_can_raise_is_refused():
    @kernel
    def careless(step: int) -> int:
        return len(range(0, 9, step))

    with pytest.raises(TypeError, match="can raise"):
        careless(1)


def test_ctrl_c_in_a_callback_of_the_compiler_is_not_lost(monkeypatch):
    def assembly(*_):
        ctypes.CFUNCTYPE(None)(lambda: signal.default_int_handler(signal.SIGINT, None))()
        time.sleep(1)

    @kernel
    def never_compiled() -> int:
        return 1

    monkeypatch.setattr("sexpr.search.jit.compiler.assembly", assembly)
    with pytest.raises(KeyboardInterrupt):
        never_compiled()
