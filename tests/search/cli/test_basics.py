import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sexpr.search.cli.progress import announce_compiling
from tests.platforms import posix_only

SWAP = "(swap *array* (first-wrong *array*) (next-lowest *array* (first-wrong *array*)))"


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_list(sexpr):
    assert any(line.startswith("mux6 The 6-bit multiplexer") for line in lines(sexpr("list").out))


def test_check_describes_a_problem(sexpr):
    Path("p.sexp").write_text("""
        (input |[red]x| Int) (output y Int 1) (use Int +) (cases (rows (1) (2)))
        (primitive (halve (a Float)) Float a)
        (primitive (count) Int (sum (k 0 3) (sum (j 0 k) j)))""")
    code, out, _ = sexpr("check", "p.sexp")
    assert code == 0
    assert {"Int Int -> Int +", "cases 2 cases of [red]x y"} <= set(lines(out))
    assert "a case at a time, because `count` has a loop" in out
    assert "no program can use halve" in out
    assert "in lanes" in sexpr("check", "quartic").out
    assert "in lanes, but for programs that fault" in sexpr("check", "trading").out


def test_check_reports_every_mistake(sexpr):
    Path("p.sexp").write_text("(input x Flaot)\n(output y Int (nope 1))")
    code, out, err = sexpr("check", "p.sexp")
    assert (code, out) == (2, "")
    assert "p.sexp:1:10" in err
    assert "p.sexp:2:16" in err


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_mistake_in_any_strategy_form_is_reported(sexpr, command):
    Path("p.sexp").write_text('(include "mux6.sexp") (strategy (gp :populaton 10) (sihk))')
    outcome = sexpr(command, "p.sexp")
    assert outcome.code == 2
    assert "did you mean `:population`" in outcome.err
    assert "did you mean `sihc`" in outcome.err


@pytest.mark.parametrize("budget", ["1e3", "1,000", "1_000"])
def test_a_budget_may_be_written_as_people_do(sexpr, budget):
    assert (
        sexpr("run", "mux11", "--strategy", "sa", "--budget", budget, "--json").json["processed"]
        == 1000
    )


def test_eval_takes_text_a_file_or_stdin(sexpr):
    Path("best.txt").write_text("\ufeffd0\r\n")
    Path("d0").write_text("d1 is not what was meant")
    expected = {"error": 24, "hits": 40, "cases": 64, "faults": 0}
    expected |= {"solved": False, "size": 1, "cost": 1, "height": 0}
    for program in "d0", "best.txt", "-":
        assert sexpr("eval", "mux6", program, "--json", stdin="d0").json == expected


def test_eval_of_a_negative_constant_and_an_infinite_error(sexpr):
    assert sexpr("eval", "quartic", "-1.5", "--json").json["size"] == 1
    result = sexpr("eval", "quartic", "+inf.0", "--holdout", "--json").json
    assert (result["error"], result["faults"]) == (None, 200)


def test_eval_shows_failing_cases(sexpr):
    assert "5 true false true false false false false true 1" in lines(
        sexpr("eval", "mux6", "d0").out
    )
    assert "5 [11 12 10] [10 11 12] [10 12 11] 2" in lines(sexpr("eval", "sort-a", SWAP).out)
    assert "0 [100 -200 300] 140000 0 140,000" in (
        lines(sexpr("eval", "squared-norm", "0", "--holdout").out)
    )


def test_trace_shows_changes_brakes_and_faults(sexpr):
    shown = lines(sexpr("eval", "sort-a", SWAP, "--trace").out)
    assert shown[0] == "case 5"
    assert [line for line in shown if line.startswith("set")] == ["set *array* to [10 12 11]"]
    assert "\nbrake " in sexpr("eval", "sort-a", "(do-until-false *array*)", "--case", 0).out
    assert (
        "\nfault  an index" in sexpr("eval", "trading", "(< price (average 99))", "--case", 0).out
    )


def test_run_is_repeated_by_the_seed_that_it_shows(sexpr):
    fields = sexpr("run", "quartic", "--budget", 600).out.split("\n\n")[0]
    shown = dict(line.split(" ", 1) for line in lines(fields))
    result = sexpr("run", "quartic", "--budget", 600, "--seed", shown["seed"], "--json").json
    assert result["program"] == shown["program"]
    assert {"strategy", "processed", "mean_size", "seconds"} <= result.keys()
    assert (
        result["holdout"] == sexpr("eval", "quartic", shown["program"], "--holdout", "--json").json
    )


def test_run_gives_the_remedy_for_a_common_fault(sexpr):
    Path("p.sexp").write_text("""(input x Int) (output y Int 7) (cases (rows (3)))
        (primitive (pick (k Int)) Int (ref [0] k))""")
    code, out, _ = sexpr("run", "p.sexp", "--strategy", "random", "--budget", 50, "--seed", 1)
    assert code == 0
    assert "an index out of range; guard the access with index?" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "mux66"], "did you mean `mux6`"),
        (["eval", "mux6", "(not \x1b[2J)"], "\\x1b"),
        (["eval", "mux6", "gone.txt"], "no file `gone.txt`"),
        (["eval", "mux6", "."], "holds no results"),
        (["eval", "mux6", "d0", "--holdout"], "no (holdout"),
        (["eval", "mux6", "d0", "--case", 64], "no case 64"),
        (["run", "mux6", "--strategy", "[/gp]"], "[/gp]"),
        (["run", "mux6", "--budget", -1], "budget"),
        (["new", "no/such/folder.sexp"], "No such file"),
        (["rnu"], "No such command"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(sexpr, arguments, message):
    code, out, err = sexpr(*arguments)
    assert (code, out) == (2, "")
    assert message in err


def test_a_table_in_place_of_a_problem_points_to_fit(sexpr):
    Path("data.csv").write_text("x,y\n1,2\n")
    assert "sexpr fit" in sexpr("run", "data.csv").err


@pytest.mark.parametrize(("folder", "advice"), [("new", "at once"), ("file/new", "SEXPR_CACHE")])
def test_the_notice_of_compiling_knows_whether_it_will_be_kept(
    tmp_path, monkeypatch, capsys, folder, advice
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEXPR_CACHE", str(tmp_path / folder))
    announce_compiling()
    assert advice in capsys.readouterr().err


def test_root_lets_a_problem_read_another_folder(sexpr, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("data")
    (elsewhere / "t.csv").write_text("x\n1\n")
    table = (elsewhere / "t.csv").as_posix()
    Path("p.sexp").write_text(f'(input x Int) (output y Int x) (cases (csv "{table}"))')
    assert "outside the folders" in sexpr("check", "p.sexp").err
    assert sexpr("check", "p.sexp", "--root", elsewhere).code == 0


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_gives_the_best_so_far():
    screen, terminal = os.openpty()
    command = ["run", "trading", "--strategy", "gp", "--seconds", "60", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "sexpr.search.cli", *command],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        while b"best: error" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=30)[0])
    os.close(screen)
    assert (process.returncode, result["stopped"]) == (130, "interrupted")


def test_a_result_that_fails_its_holdout_is_not_called_solved(sexpr, tmp_path):
    (tmp_path / "p.sexp").write_text(
        "(input x Int) (output y Int) (use Int +) (cases (rows (2 4))) (holdout (rows (3 9)))"
    )
    for command in (["run", "p.sexp"], ["eval", "p.sexp", "(+ x x)"]):
        printed = sexpr(*command).out
        assert "fits, but fails the holdout: error 0" in printed and "solved" not in printed


def test_contradicting_cases_are_named(sexpr, tmp_path):
    (tmp_path / "p.sexp").write_text(
        "(input x Int) (output y Int) (use Int +) (cases (rows (1 2) (2 4) (1 3)))"
    )
    for command in (["check", "p.sexp"], ["run", "p.sexp", "--budget", 100]):
        assert "cases 0 and 2 contradict each other" in sexpr(*command).out
