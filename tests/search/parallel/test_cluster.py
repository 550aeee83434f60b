"""A real Dask scheduler and workers, on loopback. The workers have folders of their own."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count

import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import compare
from tests.search.runs import command, essence, python, wait_until

distributed = pytest.importorskip("distributed")

LOOPBACK = "127.0.0.1"


@contextmanager
def scheduler():
    with distributed.LocalCluster(
        n_workers=0,
        host=LOOPBACK,
        scheduler_port=0,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    ) as local:
        yield local


def worker(local, folder, prelude="pass"):
    program = f"{prelude}; from distributed.cli.dask_worker import main; main()"
    options = f"--host {LOOPBACK} --nthreads 1 --no-nanny --no-dashboard --death-timeout 60"
    return python(
        *("-c", program, local.scheduler_address, *options.split()),
        *("--dashboard-address", f"{LOOPBACK}:0", "--local-directory", folder),
        cwd=folder,
        stderr=subprocess.DEVNULL,
    )


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with scheduler() as local, worker(local, tmp_path_factory.mktemp("survivor")):
        wait_until(lambda: local.scheduler.workers)
        yield local


@pytest.fixture
def kill_midway(local, tmp_path_factory):
    """A progress callback that kills a second worker, once it has work in hand."""
    before = set(local.scheduler.workers)
    with worker(local, tmp_path_factory.mktemp("victim")) as victim:
        (address,) = wait_until(lambda: set(local.scheduler.workers) - before)
        state, calls = local.scheduler.workers[address], count()

        def progress(_):
            if next(calls) >= 3 and state.processing and victim.poll() is None:
                victim.kill()
                victim.wait()

        yield progress
        assert victim.poll() is not None
    wait_until(lambda: address not in local.scheduler.workers)


@pytest.fixture
def problem(tmp_path):
    """Its files are gone before any worker could read them. A comparison has to upload it."""
    table, text = tmp_path / "data.csv", tmp_path / "curve.sexp"
    table.write_text("x,y\n" + "".join(f"{x / 7},{x**2.5}\n" for x in range(600)))
    text.write_text('(input x Float) (output y Float) (use Float + - *) (cases (csv "data.csv"))')
    loaded = sexpr.load(text)
    table.unlink()
    text.unlink()
    return loaded


def test_islands_survive_a_killed_worker(local, problem, kill_midway):
    settings = {"budget": 400_000, "seed": 1, "islands": 4, "strategy": "(gp 200 :size 60)"}
    with search.cluster(local.scheduler_address) as executor:
        result = search.run(problem, **settings, executor=executor, progress=kill_midway)
    assert essence(result) == essence(search.run(problem, **settings))


def test_a_comparison_survives_a_killed_worker(local, problem, kill_midway):
    settings = {"strategies": ["(gp :size 60)", "sa"], "runs": 20, "budget": 5_000}
    with search.cluster(local.scheduler_address) as executor:
        comparison = compare(problem, **settings, executor=executor, progress=kill_midway)
    assert comparison.records == compare(problem, **settings).records


def test_the_command_line_and_dasks_own_executor(local):
    settings = {"strategy": "sa", "budget": 9_000, "seed": 1, "islands": 2}
    expected = search.run(sexpr.load("mux11"), **settings)
    options = [word for name, value in settings.items() for word in (f"--{name}", value)]
    with command("run", "mux11", *options, "--json", "--scheduler", local.scheduler_address) as run:
        printed, complaints = run.communicate(timeout=120)
    assert (json.loads(printed)["program"], complaints) == (str(expected.program), "")
    with distributed.Client(local, set_as_default=False) as client:
        result = search.run(sexpr.load("mux11"), **settings, executor=client.get_executor())
    assert essence(result) == essence(expected)


def test_a_worker_that_lacks_the_package_is_an_error(problem, tmp_path):
    prelude = "import sys; sys.modules['sexpr'] = None"
    with (
        scheduler() as local,
        worker(local, tmp_path, prelude) as lacking,
        search.cluster(local.scheduler_address) as ours,
        distributed.Client(local, set_as_default=False) as client,
    ):
        wait_until(lambda: local.scheduler.workers)
        refused = partial(pytest.raises, sexpr.Error, match="a worker cannot import .*sexpr")
        for executor in (ours, client.get_executor()):
            with refused():
                search.run(problem, "sa", islands=2, executor=executor, seconds=60)
        with refused():
            compare(problem, ["sa"], runs=2, budget=100, executor=ours)
        assert lacking.poll() is None


def test_losing_the_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("sexpr.search.parallel.cluster._CONNECTING", 1.0)
    with ExitStack() as cleanup:
        local = cleanup.enter_context(scheduler())
        executor = cleanup.enter_context(search.cluster(local.scheduler_address))
        waiting = executor.submit(abs, -1)
        local.close()
        assert "scheduler has gone" in str(waiting.exception(timeout=60))
        with pytest.raises(sexpr.Error, match="scheduler has gone"):
            search.run(sexpr.load("mux6"), islands=2, executor=executor, seconds=60)


def test_an_address_with_no_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("sexpr.search.parallel.cluster._CONNECTING", 0.2)
    with socket.socket() as unheard:
        unheard.bind((LOOPBACK, 0))
        port = unheard.getsockname()[1]
        for address in (f"{LOOPBACK}:{port}", f"nonsense://{LOOPBACK}:{port}", ""):
            with pytest.raises(sexpr.Error, match="scheduler"), search.cluster(address):
                pass


EXTENSIONS = """
from __future__ import annotations

from dataclasses import dataclass

from sexpr.search import extend, native


class Lifter(native.Editor):
    edits: native.Ints


@native.kernel
def lift(editor: Lifter, shop: native.Workshop) -> bool:
    return native.propose(shop, shop.parent, native.any_subtree(shop, shop.parent))


@dataclass(frozen=True)
class Lift(native.Operator):
    name = "lift"
    unused: native.Operator | None = None

    def editor(self, space):
        return Lifter(edit=lift)


@extend.strategy
def climb(toolbox, scored):
    best = [*scored, *toolbox.population]
    toolbox.population = sorted(best, key=lambda member: member.score.error)[:1]
    parent = toolbox.population[0].program if scored else toolbox.random()
    return [toolbox.vary("(mix 9 hvl 1 (lift :unused hoist))", parent) for _ in range(50)]
"""


def test_a_file_of_extensions_travels_to_the_workers(local, tmp_path):
    (tmp_path / "mine.py").write_text(EXTENSIONS)
    search = ("mux11", "--load", tmp_path / "mine.py", "--strategy", "climb", "--json")
    programs = []
    for where in ((), ("--scheduler", local.scheduler_address)):
        with command("run", *search, "--islands", 2, "--budget", 5000, "--seed", 1, *where) as run:
            printed, complaints = run.communicate(timeout=120)
        assert run.returncode == 0, complaints
        programs.append(json.loads(printed)["front"])
    assert programs[0] == programs[1]
