"""The command in processes of its own, under real signals and real failures to write."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import compare
from sexpr.search.folders.files import Folder
from tests.platforms import IS_WINDOWS, posix_only
from tests.search.runs import ENVIRONMENT, command, contents, essence, python, wait_until

ENDLESS = ("mux11", "--strategy", "sa", "--seed", 1, "--no-stop", "--seconds", 300)

# A search that does little but save, so that a kill is likely to strike in the middle of a write.
SAVING = """
import sys
import sexpr
from sexpr import search
from sexpr.search.engine import slices
from sexpr.search.folders.timing import SaveTimer

SaveTimer.is_due, slices.SLICE = True, 1e-4
search.resume(sys.argv[1], budget=10**9)
"""


def uninterrupted(budget, **settings):
    return search.run(sexpr.load("mux11"), budget=budget, seed=1, stop=False, **settings)


@posix_only
@pytest.mark.parametrize(("number", "islands"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_a_signal_saves_the_run(tmp_path, number, islands):
    with command("run", *ENDLESS, "--islands", islands, "--out", tmp_path, "--json") as process:
        wait_until((tmp_path / "result.json").exists)
        assert not search.open_folder(tmp_path).is_finished
        process.send_signal(number)
        printed, advice = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert f"sexpr resume {tmp_path}" in advice
    saved = search.open_folder(tmp_path).result
    assert (saved.processed, saved.stopped) == (json.loads(printed)["processed"], "interrupted")
    budget = saved.processed + 250_000
    expected = uninterrupted(budget, strategy="(sa :length 25500)", islands=islands)
    resumed = search.resume(tmp_path, budget=budget)
    assert essence(resumed) | {"strategy": expected.strategy} == essence(expected)


def test_a_second_process_is_kept_out_and_kill_9_at_any_moment_loses_nothing(tmp_path):
    uninterrupted(100, strategy="(gp 100 :size 50)", islands=2, out=tmp_path)
    for _ in range(3):
        before = (tmp_path / "result.json").read_bytes()
        with python("-c", SAVING, tmp_path) as process:
            wait_until(lambda old=before: Folder(tmp_path).read("result.json") != old)
            with pytest.raises(sexpr.Error, match="another search is using"):
                search.resume(tmp_path)
            time.sleep(random.uniform(0, 0.2))
            process.kill()
        done = search.open_folder(tmp_path).result.processed
    expected = uninterrupted(2 * done + 50_000, strategy="(gp 100 :size 50)", islands=2)
    assert essence(search.resume(tmp_path, budget=expected.budget)) == essence(expected)


WITHOUT_FORK = """
from sexpr.search.cli import main
from sexpr.search.experiments import jobs

jobs.can_fork, jobs._WORTH_SPAWNING = bool, 0
main()
"""


@pytest.mark.parametrize("ending", ["kill", pytest.param("terminate", marks=posix_only)])
@pytest.mark.parametrize(
    "program", [("-m", "sexpr.search.cli"), ("-c", WITHOUT_FORK)], ids=["usual", "spawned"]
)
def test_a_comparison_survives_a_signal_and_leaves_no_workers(tmp_path, ending, program):
    arguments = ("mux11", "--strategy", "sa", "--runs", 100, "--workers", 2, "--out", tmp_path)
    with python(*program, "compare", *arguments) as process:
        wait_until((tmp_path / "records.json").exists)
        getattr(process, ending)()
        # This waits for its workers too, as they hold the pipes.
        _, complaints = process.communicate(timeout=60)
    assert IS_WINDOWS or process.returncode == {"kill": -9, "terminate": 143}[ending]
    assert ending == "kill" or "Traceback" not in complaints
    assert not search.open_folder(tmp_path).is_finished
    assert search.resume(tmp_path).records == compare("mux11", "sa", runs=100).records


@posix_only
def test_a_failed_write_shows_the_result_and_keeps_the_last_save(tmp_path):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    uninterrupted(1_000, strategy="gp", out=tmp_path)
    before = contents(tmp_path)
    with command(
        "resume", tmp_path, "--budget", 2_000, "--json", preexec_fn=limit_files
    ) as process:
        printed, message = process.communicate(timeout=120)
    assert (process.returncode, json.loads(printed)["processed"]) == (2, 2_000)
    assert "File too large; what was saved before is intact" in message
    assert contents(tmp_path) | {"manifest.json": None} == before | {"manifest.json": None}
    assert essence(search.resume(tmp_path)) == essence(uninterrupted(2_000, strategy="gp"))


FILLING = """
import os, sys
import sexpr
from sexpr import search

folder, filler = sys.argv[1] + "/run", sys.argv[1] + "/filler"
search.run(sexpr.load("mux11"), "gp", budget=1000, seed=1, out=folder)
with open(filler, "wb", buffering=0) as file:
    file.write(bytes(2**24))
try:
    search.resume(folder, budget=2000)
except search.Unsaved as failure:
    print(failure)
print(search.open_folder(folder).result.processed)
os.remove(filler)
print(search.resume(folder, budget=2000).program)
"""


def test_a_full_disk(tmp_path):
    mounted = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=8m none "$0" && "$@"',
        tmp_path,
    ]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], timeout=60).returncode:
        pytest.skip("a small disk cannot be mounted here")
    script = [*mounted, sys.executable, "-c", FILLING, tmp_path]
    printed = subprocess.check_output(script, env=os.environ | ENVIRONMENT, text=True, timeout=120)
    message, kept, program = printed.splitlines()
    assert "No space left on device" in message
    assert (kept, program) == ("1000", str(uninterrupted(2_000, strategy="gp").program))
