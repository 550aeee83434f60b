"""What Windows does differently: drives, open files, code pages and quoting."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import sexpr
from sexpr.jit import object_cache
from sexpr.search.cli.output import command_line
from sexpr.search.folders.files import Folder
from sexpr.syntax.files import path_from
from tests.platforms import windows_only
from tests.search.runs import command


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\runs\größe-1.sexp", r"C:\runs\größe-1.sexp"),
        (r"my runs\a&b;(c)", r'"my runs\a&b;(c)"'),
        ("it's $(calc)", "'it''s $(calc)'"),
        ("%PATH%", "'%PATH%'"),
    ],
)
def test_a_suggested_command_is_quoted_for_its_shells(word, typed, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("run", word) == f"sexpr run {typed}"


def test_a_save_outlasts_a_reader(tmp_path):
    folder = Folder(tmp_path)
    folder.write("result", b"old")
    with open(tmp_path / "result", "rb") as reader:
        (closing := threading.Timer(0.2, reader.close)).start()
        folder.write("result", b"new\r\n\x1a\n")
        closing.join()
    assert folder.read("result") == b"new\r\n\x1a\n"


@windows_only
def test_pipes_carry_utf_8(tmp_path):
    (tmp_path / "p.sexp").write_text("(input α Int) (output y Int α) (cases (rows (1)))", "utf-8")
    with command("repl", tmp_path / "p.sexp", stdin=subprocess.PIPE, text=False) as process:
        printed, complaints = process.communicate("α\nβ\n".encode(), timeout=120)
    assert b"solved" in printed and "`β`" in complaints.decode()


@windows_only
def test_a_path_to_another_drive_stays_absolute():
    assert path_from(Path("C:/a"), Path("D:/b/t.csv")) == Path("D:/b/t.csv")
    assert path_from(Path("C:/a"), Path("c:/b/t.csv")) == Path("../b/t.csv")


@windows_only
def test_a_problem_cannot_make_it_reach_a_server(tmp_path, monkeypatch):
    def local(path, **options):
        assert "nowhere" not in str(path)
        return resolve(path, **options)

    resolve = os.path.realpath
    monkeypatch.setattr(os.path, "realpath", local)
    with pytest.raises(sexpr.Error, match="outside the folders"):
        sexpr.loads('(include "//nowhere.invalid/share/a.sexp")', root=tmp_path)


@windows_only
def test_only_a_cache_in_the_users_profile_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / "cache"))
    assert object_cache.is_writable()
    monkeypatch.setenv("SEXPR_CACHE", str(Path(tmp_path.anchor, "shared")))
    assert object_cache.private_folder() is None
