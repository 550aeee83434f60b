import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test

FUZZING_BYTES = 2 << 30


@pytest.fixture(autouse=True)
def memory_cap(request):
    """A fuzzed input that takes much memory fails its test with a MemoryError."""
    if sys.platform != "linux" or not is_hypothesis_test(request.function):
        yield
        return
    import resource

    before = soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (mapped + FUZZING_BYTES, hard))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def pytest_configure():
    """Keeps the shell that started the tests from changing what the commands do."""
    # A background job ignores Ctrl-C, and so would every command that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("COLUMNS", "LINES", "FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def forget_extensions():
    """No test can name the strategies, operators and selections that another has defined."""
    yield
    if spec := sys.modules.get("sexpr.search.settings.spec"):
        spec._NAMED[:] = [kind for kind in spec._NAMED if kind.is_shipped()]
