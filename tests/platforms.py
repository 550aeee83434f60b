"""What lets the tests run on every platform."""

import signal
import sys
import threading

import pytest

IS_WINDOWS = sys.platform == "win32"

posix_only = pytest.mark.skipif(IS_WINDOWS, reason="it needs POSIX signals, links, modes or fork")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="it is about Windows")


def ctrl_c_after(seconds):
    """A timer whose signal strikes its own thread, and so wakes no other, as on Windows."""
    return threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
