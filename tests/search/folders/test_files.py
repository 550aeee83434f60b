"""Folders that are in use, damaged, or made to mislead."""

import contextlib
import copy
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import sexpr
from sexpr import search
from sexpr.search.folders.files import Folder
from sexpr.search.folders.state import read_state, write_state
from sexpr.typed.problem import CEILING
from tests.platforms import posix_only
from tests.search.problems import problem_named
from tests.search.runs import contents, essence, rewrite, stop_after

FIXTURES = Path(__file__).with_name("version-1")
FILES = ["manifest.json", "result.json", "state.bin", "input-1-mux11.sexp"]


def run(out, **settings):
    return search.run(problem_named("mux11"), "(gp 20)", budget=900, seed=1, out=out, **settings)


@pytest.fixture
def folder(tmp_path):
    run(tmp_path / "run", progress=stop_after(1))
    return tmp_path / "run"


def test_a_run_of_version_1_opens_whole():
    saved = search.open_folder(FIXTURES / "run")
    result, history = saved.result, saved.result.history
    assert (str(result.strategy), result.seed, result.islands) == ("(gp :population 10)", 7, 2)
    assert (result.processed, result.stopped, saved.is_finished) == (120, "budget", True)
    assert [saved.problem.score(program) for program, _ in result.front] == [
        score for _, score in result.front
    ]
    assert (len(saved.problem.cases), len(saved.problem.holdout)) == (5, 2)
    assert history.processed.tolist() == [20, 40, 60, 80, 100, 120]
    assert history.best_error[-1] == result.score.error
    assert [len(census.size) for census in history.censuses] == [20] * 6


def test_experiments_of_version_1_open_whole():
    saved = search.open_folder(FIXTURES / "comparison")
    assert [(row.strategy, row.runs) for row in saved.results.rows] == [("sa", 2), ("(gp 10)", 2)]
    for record in saved.records:
        assert saved.problems[record.problem].score(record.program).error == record.error
    reproduction = search.open_folder(FIXTURES / "reproduction")
    assert reproduction.is_finished
    assert reproduction.results.to_text().startswith("Table 14.")


def test_a_later_version_of_the_format_is_refused_by_name(folder):
    rewrite(folder / "manifest.json", lambda manifest: manifest.update(version=2, kind="new"))
    with pytest.raises(sexpr.Error, match=r"version 2 of the format.*upgrade"):
        search.open_folder(folder)


def test_a_used_folder_is_left_alone(folder, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "input-1-notes.txt").write_text("mine")
    for path, message in [(folder, "already holds results"), (mine, "not empty")]:
        before = contents(path)
        with pytest.raises(sexpr.Error, match=message):
            run(path)
        assert contents(path) == before
    with pytest.raises(sexpr.Error, match="cannot use"):
        run(mine / "input-1-notes.txt")
    with pytest.raises(sexpr.Error, match="holds no results"):
        search.resume(mine)
    assert contents(mine) == before


def test_one_process_cannot_use_a_folder_twice_at_once(tmp_path):
    with pytest.raises(sexpr.Error, match="another search is using"):
        run(tmp_path, progress=lambda _: search.resume(tmp_path))
    assert search.resume(tmp_path).processed == 900


def test_a_death_between_any_two_writes_loses_nothing(tmp_path, monkeypatch):
    moments, rename = [], Path.replace

    def copy_and_replace(draft, target):
        if draft.name == ".draft":
            moments.append(shutil.copytree(draft.parent, tmp_path / str(len(moments))))
        return rename(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_and_replace)
        run(tmp_path / "run", progress=stop_after(1))
        expected = essence(search.resume(tmp_path / "run"))
    assert len(moments) == 7
    for moment in moments:
        has_begun = (moment / "manifest.json").exists()
        assert essence(search.resume(moment) if has_begun else run(moment)) == expected


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["emptied", "cut", "changed"])
def test_a_damaged_file_is_named_and_nothing_is_touched(folder, name, damage):
    data = (folder / name).read_bytes()
    changed = data[:64] + data[64:].replace(b"1", b"2", 1)  # past a seal, which trust ignores
    (folder / name).write_bytes({"emptied": b"", "cut": data[:-9], "changed": changed}[damage])
    before = contents(folder)
    with pytest.raises(sexpr.Error, match=f"{name} is damaged"):
        search.resume(folder, trust=True)
    assert contents(folder) == before


@posix_only
def test_a_seal_whose_key_others_could_replace_is_not_believed(tmp_path, monkeypatch):
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / "cache"))
    saved = Folder(tmp_path)
    write_state(saved, "run", {})
    assert read_state(saved, "run", trust=False) == {}
    (tmp_path / "cache").chmod(0o777)
    assert read_state(saved, "run", trust=False) is None


def test_reading_never_needs_the_state(folder):
    (folder / "state.bin").write_bytes(b"rubbish")
    assert search.open_folder(folder).best.size > 0


def test_json_may_be_saved_again_in_another_layout(folder):
    for path in folder.glob("*.json"):
        text = json.dumps(json.loads(path.read_text()), indent="\t", sort_keys=True)
        path.write_text(text, "utf-8-sig", newline="\r\n")
    assert essence(search.resume(folder)) == essence(run(None))


@pytest.mark.parametrize("name", ["../outside.sexp", "{outside}", "..", "", "a\0"])
def test_a_stored_name_cannot_lead_outside(folder, name):
    outside = shutil.copy(folder / "input-1-mux11.sexp", folder.parent / "outside.sexp")

    def mislead(manifest):
        manifest["problems"]["mux11"]["files"][0]["input"]["file"] = name.format(outside=outside)

    rewrite(folder / "manifest.json", mislead)
    with pytest.raises(sexpr.Error, match="not its own"):
        search.open_folder(folder).best  # noqa: B018


@posix_only
@pytest.mark.parametrize("name", [*FILES, ".lock"])
def test_links_and_pipes_are_not_opened(folder, name):
    outside = (folder / name).rename(folder.parent / "outside")
    for make in (lambda path: path.symlink_to(outside), os.mkfifo):
        make(folder / name)
        with pytest.raises(sexpr.Error, match="not a regular file"):
            search.resume(folder)
        (folder / name).unlink()


@posix_only
def test_a_link_in_place_of_the_draft_is_not_written_through(folder):
    (outside := folder.parent / "outside").write_text("mine")
    (folder / ".draft").symlink_to(outside)
    search.resume(folder)
    assert outside.read_text() == "mine"


def test_a_folder_cannot_raise_the_ceiling_on_limits(tmp_path):
    ceiling = replace(CEILING, steps=10**12)
    text = "(literals 1) (main Int) (error (program) 1) (limits :steps 1000000000000)"
    search.run(sexpr.loads(text, ceiling=ceiling), "random", budget=1, out=tmp_path)
    with pytest.raises(sexpr.Error, match=":steps"):
        search.open_folder(tmp_path).best  # noqa: B018
    assert search.open_folder(tmp_path, ceiling=ceiling).best.size == 1


def places(value, path=()):
    """The path to each value, but only to the first item of a list."""
    inside = value.items() if isinstance(value, dict) else []
    for key, item in enumerate(value[:1]) if isinstance(value, list) else inside:
        yield (*path, key)
        yield from places(item, (*path, key))


@pytest.mark.parametrize(
    "file", ["run/manifest", "run/result", "comparison/manifest", "comparison/records"]
)
def test_any_wrong_value_under_a_right_checksum_is_an_error(tmp_path, file, monkeypatch):
    path = shutil.copytree(FIXTURES, tmp_path / "copy") / f"{file}.json"
    original = json.loads(path.read_text())
    del original["sha256"]
    problems = search.open_folder(path.parent).problems
    monkeypatch.setattr(os, "fsync", lambda _: None)
    refused = 0
    for *parents, last in places(original):
        for wrong in (None, "<b>", [], {"a": 1}):
            content = target = copy.deepcopy(original)
            for key in parents:
                target = target[key]
            target[last] = wrong
            rewrite(path, lambda old, new=content: old.update(new))
            refused += 1
            with contextlib.suppress(sexpr.Error):
                saved = search.open_folder(path.parent)
                if "problems" not in (*parents, last):
                    saved.problems = problems
                assert saved.best.size > 0
                refused -= 1
    assert refused > 2 * len(list(places(original)))
