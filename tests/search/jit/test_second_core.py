import sys

import pytest

from sexpr.jit import object_cache
from sexpr.search.jit import second_core
from sexpr.search.jit.fingerprint import Fingerprints
from sexpr.search.jit.kernels import Kernel
from sexpr.search.trees.pool import clear


@pytest.fixture(autouse=True)
def two_cores_and_an_empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv(object_cache.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(second_core, "usable_cores", lambda: 2)


def is_cached(kernel):
    return object_cache.fetch(Fingerprints(Kernel).of(kernel)) is not None


def test_another_process_leaves_the_kernel_in_the_cache():
    with second_core.compiling_aside([clear]):
        assert not is_cached(clear)
    assert is_cached(clear)


def test_a_process_that_cannot_start_is_no_error(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with second_core.compiling_aside([clear]):
        pass
    assert not is_cached(clear)


def test_an_interrupt_does_not_wait_for_the_process():
    with pytest.raises(KeyboardInterrupt), second_core.compiling_aside([clear]):
        raise KeyboardInterrupt
    assert not is_cached(clear)
