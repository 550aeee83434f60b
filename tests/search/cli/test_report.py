import os
from pathlib import Path


def test_report_writes_into_the_folder_which_still_resumes(sexpr):
    sexpr("run", "mux11", "--strategy", "sa", "--budget", 500, "--islands", 2, "--out", "run")
    assert sexpr("report", "run")[:2] == (0, f"run{os.sep}report.html\n")
    assert "<h1>mux11</h1>" in Path("run/report.html").read_text(encoding="utf-8")
    assert sexpr("resume", "run", "--budget", 600, "--json").json["processed"] == 600


def test_report_names_what_is_wrong(sexpr):
    assert "there is no such folder" in sexpr("report", "nothing").err
    sexpr("compare", "mux6", "--strategy", "sa", "--runs", 1, "--budget", 9, "--out", "runs")
    code, _, err = sexpr("report", "runs", "--output", "runs/summary.md")
    assert code == 2
    assert f"runs{os.sep}summary.md exists and is not an earlier report" in err
