"""Follow each page as a reader would: save its files, type its commands and run its Python."""

import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def type_commands(sexpr, transcript):
    """In the output that a page shows, … stands for anything."""
    for entry in transcript.split("$ sexpr ")[1:]:
        line, _, shown = entry.partition("\n")
        command, _, file = line.partition(" > ")
        _, printed, complaints = sexpr(*shlex.split(command))
        if file:
            Path(file).write_text(printed, encoding="utf-8")
            printed = ""
        pattern = ".*".join(map(re.escape, shown.split("…"))).replace("/", r"[/\\]")
        actual = complaints if shown.startswith("error:") else printed
        assert re.fullmatch(pattern, actual, re.DOTALL), f"sexpr {line}\n{printed}{complaints}"


@pytest.mark.parametrize(
    "page",
    [
        "../README",
        "analysis",
        "auto",
        "command-line",
        "embedding",
        "extending",
        "fitting",
        "formulas",
        "long-runs",
        "modules",
        "reports",
        "scikit-learn",
        "synthesis",
        "tables",
        "tutorial",
    ],
)
def test_examples(page, sexpr, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    blocks = BLOCK.findall((DOCS / f"{page}.md").read_text(encoding="utf-8"))
    assert blocks
    names = {}
    for language, file, text in blocks:
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "console":
            type_commands(sexpr, text)
        elif language == "python":
            exec(text, names)
