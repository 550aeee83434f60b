"""What the tests of long runs share."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from sexpr.search.folders.files import Folder

ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parents[2])}


def essence(result):
    """All of a result that must repeat."""
    found = {field.name: getattr(result, field.name) for field in fields(result)}
    front = [(str(program), score) for program, score in result.front]
    larger = [(str(program), score) for program, score in result.larger]
    texts = {"program": str(result.program), "front": front, "larger": larger}
    return found | texts | {"seconds": None}


def stop_after(candidates):
    return lambda progress: progress.processed >= candidates


@contextmanager
def python(*arguments, **options):
    """A process of our own, which does not outlive the block."""
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | ENVIRONMENT, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def command(*arguments, **options):
    return python("-m", "sexpr.search.cli", *arguments, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rewrite(path, change):
    """Alter a folder's JSON file, and give it the right checksum."""
    content = json.loads(path.read_text())
    del content["sha256"]
    change(content)
    Folder(path.parent).write_json(path.name, content)
