from pathlib import Path

import pytest

from sexpr import problem
from sexpr.search.engine import loop
from sexpr.search.parallel.release import engine_digest


@pytest.mark.parametrize("module", [problem, loop])
def test_the_digest_changes_with_the_language_and_with_the_search(module, monkeypatch):
    before, read, edited = engine_digest(), Path.read_bytes, Path(module.__file__)
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == edited))
    assert engine_digest.__wrapped__() != before
