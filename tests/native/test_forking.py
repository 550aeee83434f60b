"""A child that is forked while another thread is in the thick of compiling."""

import pytest

from tests.search.runs import python

SCRIPT = """
import faulthandler, importlib, os, pickle, signal, threading, time
faulthandler.dump_traceback_later(100, exit=True)
import llvmlite.binding as llvm
import sexpr
from sexpr.search.jit import kernel
from sexpr.search.parallel.remote import PickledProblem

TEXT = "(input x Int) (output y Int 0) (primitive (p) Int (* x {})) (cases (rows (1)))"
PICKLED = pickle.dumps(PickledProblem(sexpr.loads(TEXT.format(1))))

def score(k):
    assert sexpr.loads(TEXT.format(k)).score("p").error > 0

def open_a_problem(k):
    pickle.loads(PICKLED).open()

def run_a_kernel(k):
    @kernel
    def times(n: int) -> int:
        return k * n
    assert times(2) == 2 * k

def use_numba(k):
    import numba
    numba.njit(lambda: k)()

def use_llvmlite(k):
    with llvm.ffi.lib._lock:
        llvm.get_host_cpu_name()

def fork_during(work, module, name):
    '''Fork while the other thread dawdles in that function.'''
    home, inside = importlib.import_module(module), threading.Event()
    *path, name = name.split(".")
    for step in path:
        home = getattr(home, step)
    usual = getattr(home, name)

    def dawdle(*arguments, **named):
        setattr(home, name, usual)
        inside.set()
        time.sleep(0.2)
        return usual(*arguments, **named)

    setattr(home, name, dawdle)
    thread = threading.Thread(target=work, args=[next(numbers)])
    thread.start()
    inside.wait()
    if not (child := os.fork()):
        signal.alarm(30)
        for each in (score, run_a_kernel, open_a_problem):
            each(next(numbers) + 100)
        os._exit(0)
    thread.join()
    print(name, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

numbers = iter(range(2, 99))
fork_during(run_a_kernel, "sexpr.jit.object_cache", "fetch")  # and so while importing numba
fork_during(run_a_kernel, "numba.core.lowering", "Lower.lower")
fork_during(use_numba, "numba.core.lowering", "Lower.lower")
fork_during(use_llvmlite, "llvmlite.binding", "get_host_cpu_name")
fork_during(score, "sexpr.lower.module", "lower_lanes")
fork_during(score, "sexpr.jit.machine_code", "_compile")
fork_during(score, "sexpr.native.compiled", "choose_shape")  # within a cached property
fork_during(open_a_problem, "sexpr.compile", "check")
"""


@pytest.mark.skipif("not hasattr(os, 'fork')")
def test_the_child_can_compile(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))
    with python("-c", SCRIPT) as process:
        printed, complaints = process.communicate(timeout=200)
    statuses = [line.split()[1] for line in printed.splitlines()]
    assert statuses == ["0"] * SCRIPT.count("\nfork_during("), printed + complaints
