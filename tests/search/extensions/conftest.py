import re
from pathlib import Path

import pytest

import sexpr

PAGE = Path(__file__).parents[3] / "docs/extending.md"
FILES = dict(re.findall(r"```python (\S+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))


@pytest.fixture(scope="session")
def mux11():
    return sexpr.load("mux11")


@pytest.fixture
def define():
    """Runs one of the manual's files as a notebook would, perhaps edited, and gives its names."""

    def run(name="mine.py", old="", new=""):
        assert old in FILES[name]
        names = {"__name__": "__main__"}
        exec(FILES[name].replace(old, new), names)
        return names

    return run
