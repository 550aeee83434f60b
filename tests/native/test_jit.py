import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import sexpr
from sexpr.jit import machine_code as jit
from sexpr.jit import object_cache
from tests.platforms import IS_WINDOWS, posix_only

if not IS_WINDOWS:
    import grp
    import pwd

SCORES = """
import sexpr
for name, program in [
    ("mux11", "(if a0 (or d1 (not a2)) d0)"),
    ("quartic", "(+ (sin (% 1e9 x)) (* x (cos (* x 0.3))))"),
    ("santa-fe", "(if-food-ahead (move) (progn2 (right) (move)))"),
]:
    print(sexpr.load(name).score(program))
"""


def scores(**environment):
    command, root = [sys.executable, "-c", SCORES], Path(__file__).parents[2]
    done = subprocess.run(
        command, env=os.environ | environment, cwd=root, capture_output=True, text=True
    )
    return done.stdout or done.stderr


def test_a_generic_processor_gives_the_same_bits():
    assert scores().count("Score(") == 3
    assert scores(SEXPR_CPU="generic") == scores()


def test_an_unknown_processor_is_refused():
    assert "SEXPR_CPU is `z80`" in scores(SEXPR_CPU="z80")


def test_damaged_machine_code_is_not_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))
    object_cache.keep("name", b"code")
    assert object_cache.fetch("name") == b"code"
    [path] = (each for each in tmp_path.rglob("*") if each.is_file())
    path.write_bytes(path.read_bytes()[:-1])
    assert object_cache.fetch("name") is None


def test_the_cache_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))
    monkeypatch.setattr(object_cache, "MAX_FILES", 10)
    for number in range(50):
        object_cache.keep(str(number), b"code")
    assert 0 < sum(each.is_file() for each in tmp_path.rglob("*")) <= 10


def test_code_that_is_in_use_outlasts_the_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path))
    monkeypatch.setattr(object_cache, "MAX_FILES", 4)
    for name in "abcd":
        object_cache.keep(name, b"code")
        os.utime(tmp_path / "scorers" / object_cache._file_name(name), (0, ord(name)))
    object_cache.fetch("a")
    object_cache.keep("e", b"code")
    assert [name for name in "abcde" if object_cache.fetch(name)] == ["a", "d", "e"]


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """A file of code, in a cache two folders down that was made with no umask."""
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / "above" / "cache"))
    umask = os.umask(0)
    object_cache.keep("name", b"code")
    os.umask(umask)
    assert object_cache.fetch("name") == b"code"
    return next(each for each in tmp_path.rglob("*") if each.is_file())


@posix_only
@pytest.mark.parametrize("level", range(4), ids=["file", "scorers", "cache", "above"])
@pytest.mark.parametrize("mode", [0o707, 0o770], ids=["anyone", "group"])
def test_code_that_others_could_have_written_is_not_fetched(kept, level, mode, monkeypatch):
    shared = grp.struct_group(("staff", "", os.getegid(), ["another"]))
    monkeypatch.setattr(grp, "getgrgid", lambda _: shared)
    [kept, *kept.parents][level].chmod(mode)
    assert object_cache.fetch("name") is None
    assert object_cache.is_writable() == (level == 0)
    assert (object_cache.private_folder() is None) == (level >= 2)


@posix_only
def test_a_folder_of_another_users_is_not_used(kept, monkeypatch):
    if os.geteuid() == 0:
        os.chown(kept.parents[1], 12345, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 12345)
    assert object_cache.private_folder() is object_cache.fetch("name") is None


@posix_only
def test_a_link_is_judged_by_where_it_leads(kept, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(kept.parents[1])
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / "link"))
    assert object_cache.private_folder() == kept.parents[1].resolve()
    kept.parents[2].chmod(0o777)
    assert object_cache.private_folder() is None


@posix_only
def test_a_sticky_folder_or_a_group_of_one_is_private_enough(kept, monkeypatch):
    user = pwd.struct_passwd(("me", "", os.geteuid(), kept.stat().st_gid, "", "", ""))
    monkeypatch.setattr(pwd, "getpwuid", lambda _: user)
    monkeypatch.setattr(grp, "getgrgid", lambda number: grp.struct_group(("me", "", number, [])))
    kept.parents[2].chmod(0o1777)
    kept.parents[1].chmod(0o775)
    assert object_cache.fetch("name") == b"code"


def test_no_cache_folder_is_needed(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / "file"))
    assert sexpr.load("mux6").score("d0").hits == 40


def test_a_dropped_problem_frees_its_code():
    problem = sexpr.load("mux6")
    code = weakref.ref(problem.session(10).compiled.code)
    assert code() is not None
    del problem
    gc.collect()
    assert code() is None


def test_linkers_are_replaced_and_their_code_lives_on():
    def constant(number):
        return jit.NativeCode(f"define i64 @score(i64 %request) {{ ret i64 {number} }}")

    first, linkers = constant(7), jit._linker.cache_info().misses
    assert [code.score(0) for code in map(constant, range(130))] == [*range(130)]
    gc.collect()
    assert jit._linker.cache_info().misses >= linkers + 2
    assert first.score(0) == 7


@pytest.mark.parametrize(
    ("name", "shape"), [("mux6", "bits"), ("quartic", "lanes"), ("sort-a", "scalar")]
)
def test_the_shape_follows_from_the_bodies(name, shape):
    assert sexpr.load(name).scorer.shape == shape
