"""A short tour of the installed command, which prints the programs that it finds.

    python tests/smoke.py

Each step checks itself. What is printed must be the same on every platform, to the last byte.
"""

import csv
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent


def sexpr(*arguments):
    """What the command prints, with its own line endings."""
    command = [sys.executable, "-m", "sexpr.search.cli", *map(str, arguments)]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=3600)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr.decode(errors='replace')}"
    return done.stdout.decode()


def found(*arguments):
    result = json.loads(sexpr(*arguments, "--json"))
    return result.get("program"), result["error"], result.get("processed")


def runs_in(folder):
    runs = csv.DictReader(io.StringIO(Path(folder, "runs.csv").read_text("utf-8")))
    return sorted((run["strategy"], run["seed"], run["program"]) for run in runs)


def run():
    yield found("run", "mux6", "--seed", 1)
    for problem in ("quartic", "santa-fe", "sort-a"):
        yield found("run", problem, "--strategy", "gp", "--budget", 3000, "--seed", 1)


def fit():
    points = [(1 + row / 8, 1 + row * 7 % 11) for row in range(40)]
    rows = [f"{a},{b},{2.5 * a * a / b + 0.1 * (a % 1)}" for a, b in points]
    Path("my données.csv").write_bytes("\r\n".join(["α,größe,y", *rows]).encode())
    program, *rest = found(
        "fit", "my données.csv", "--target", "y", "--budget", 5000, "--seed", 1, "--out", "model"
    )
    predicted = sexpr("predict", "model", "my données.csv")
    assert predicted.count("\r") == predicted.count("\r\n") == 41, repr(predicted)
    assert "α" in sexpr("check", "my données.sexp")
    assert found("eval", "my données.sexp", program)[1] == rest[0]
    yield program, *rest, predicted.split()[-1]


def compare():
    strategies = ("--strategy", "gp", "--strategy", "sa")
    sizes = ("--runs", 3, "--budget", 2000, "--workers", 2)
    table = sexpr("compare", "mux6", *strategies, *sizes, "--out", "compared", "--format", "csv")
    assert table.count("\r") == table.count("\r\n") == 3, repr(table)
    yield from runs_in("compared")


def save_and_resume():
    search = ("run", "mux11", "--strategy", "gp", "--seed", 1, "--islands", 2)
    first = found(*search, "--budget", 5000, "--out", "kept")
    assert found("eval", "kept")[1] == first[1]
    resumed = found("resume", "kept", "--budget", 12000)
    assert resumed == found(*search, "--budget", 12000)
    yield resumed


def extend():
    manual = (TESTS.parent / "docs/extending.md").read_text("utf-8")
    Path("mine.py").write_text(manual.split("```python mine.py")[1].split("```")[0], "utf-8")
    own = ("mux11", "--load", "mine.py", "--strategy", "plus", "--workers", 2)
    found("run", *own, "--seed", 1, "--islands", 2, "--budget", 500, "--out", "own")
    yield found("resume", "own", "--load", "mine.py", "--budget", 5000)
    gp = "(gp 50 :operator small-graft :selection truncation)"
    sexpr("compare", *own, "--strategy", gp, "--runs", 2, "--budget", 500, "--out", "owns")
    yield from runs_in("owns")


def open_an_old_folder():
    yield found("eval", TESTS / "search/folders/version-1/run")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            for step in (run, fit, compare, save_and_resume, extend, open_an_old_folder):
                for result in step():
                    sys.stdout.buffer.write(f"{step.__name__} {result!a}\n".encode())
                    sys.stdout.flush()
        finally:
            os.chdir(TESTS)  # Windows cannot delete the current folder


if __name__ == "__main__":
    main()
