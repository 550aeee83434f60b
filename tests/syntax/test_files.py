import os
import shutil

import pytest

from sexpr.compile import check_source
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.files import MAX_SOURCE_BYTES, Files
from sexpr.syntax.source import Source
from tests.platforms import posix_only


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The problem's folder, beside a private one; the current folder is a third."""
    for name in ("problem/lib", "private", "current"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "private/secret.sexp").write_text("(input secret Int)")
    monkeypatch.chdir(tmp_path / "current")
    return tmp_path / "problem"


def load(folder, text, roots=()):
    (folder / "p.sexp").write_text(text)
    return check_source(*Files.open_problem(folder / "p.sexp", roots))


@posix_only
@pytest.mark.parametrize("name", ["../private/secret.sexp", "../private/none.sexp", "link.sexp"])
def test_nothing_outside_the_roots_is_read_or_shown_to_exist(folder, name):
    (folder / "link.sexp").symlink_to(folder / "../private/secret.sexp")
    with pytest.raises(SourceError, match="outside the folders"):
        load(folder, f'(include "{name}")')


def test_a_named_root_and_the_current_folder_may_be_read(folder):
    (folder / "../current/near.sexp").write_text("(input near Int)")
    text = '(include "../private/secret.sexp") (include "../current/near.sexp")'
    checked = load(folder, text, [folder / "../private"])
    assert [variable.name for variable in checked.inputs] == ["secret", "near"]


def test_loose_text_reads_only_the_shipped_library_unless_given_a_root(folder):
    (folder / "../current/near.sexp").write_text("(input near Int)")
    assert len(check_source(Source("t", '(include "mux6.sexp")'), Files()).inputs) == 6
    for text in ('(include "near.sexp")', '(cases (csv "near.sexp"))', '(include "../README.md")'):
        with pytest.raises(SourceError, match="only the shipped library"):
            check_source(Source("t", text), Files())
    assert len(check_source(Source("t", '(include "near.sexp")'), Files(["."])).inputs) == 1


def test_a_file_beside_the_problem_comes_before_a_shipped_one(folder):
    (folder / "mux6.sexp").write_text("(input mine Int)")
    assert load(folder, '(include "mux6.sexp")').inputs[0].name == "mine"


def test_a_record_stands_in_for_the_disk(folder):
    (folder / "lib/a.sexp").write_text('(include "gates.sexp") (cases (csv "d.csv"))')
    (folder / "lib/d.csv").write_bytes(b"x\n1\n")
    (folder / "p.sexp").write_text('(include "lib/a.sexp") (input x Bool)')
    source, files = Files.open_problem(folder / "p.sexp")
    check_source(source, files)
    shutil.rmtree(folder)
    assert not any(str(folder.parent) in "".join(entry[:3]) for entry in files.record)

    saved = Files.from_record(files.record)
    checked = check_source(saved.source(files.record[0].name), saved)
    assert saved.read(checked.cases.sources[0].origin.path) == b"x\n1\n"
    with pytest.raises(SourceError, match="not among the files saved"):
        saved.source("mux6.sexp")


@posix_only
def test_only_regular_files_of_a_bounded_size_are_read(folder):
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to("loop")
    with (folder / "big").open("wb") as big:
        big.truncate(MAX_SOURCE_BYTES + 1)
    causes = {
        "pipe": "not a regular file",
        "lib": "not a regular file",
        "loop": "there is no file|cannot read",
        "big": "larger than the limit",
        "a\\u{0}": "cannot read",
        "a" * 5000: "cannot read",
    }
    for name, cause in causes.items():
        with pytest.raises(SourceError, match=cause):
            load(folder, f'(include "{name}")')


@posix_only
def test_a_loop_of_links_does_not_hide_a_link_that_leads_outside(folder):
    (folder / "loop").symlink_to("loop")
    (folder / "link.sexp").symlink_to(folder / "../private/secret.sexp")
    with pytest.raises(SourceError):
        load(folder, '(include "loop/../link.sexp")')


def test_files_as_people_save_them(folder):
    path = folder / "p.sexp"
    path.write_bytes("\ufeff; größe\r\n(input\tgröße Int)\r\n".encode())
    assert check_source(*Files.open_problem(path)).inputs[0].name == "größe"
    path.write_bytes("\n(input größe Int)".encode("cp1252"))
    with pytest.raises(SourceError, match="line 2, is not UTF-8"):
        Files.open_problem(path)


def test_shipped_problems_have_names(folder):
    assert "multiplexer" in Files.open_problem("mux6")[0].text
    with pytest.raises(SourceError, match="did you mean `santa-fe`"):
        Files.open_problem("santafe")
