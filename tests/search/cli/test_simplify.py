from pathlib import Path

SOLUTION = "(if a0 (if a1 d3 d1) (if a1 d2 d0))"


def test_simplify_gives_a_smaller_program_with_its_score(sexpr):
    report = sexpr("simplify", "mux6", f"(not (not {SOLUTION}))", "--json").json
    assert (report["program"], report["original_size"], report["solved"]) == (SOLUTION, 12, True)
    assert sexpr("simplify", "mux6", "(if a0").code == 2


def test_run_starts_from_text_files_and_folders(sexpr):
    Path("mine.txt").write_text(SOLUTION)
    first = sexpr("run", "mux6", "--start", "d0", "--start", "mine.txt", "--out", "run", "--json")
    assert (first.json["solved_at"], first.json["solved"]) == (2, True)
    assert sexpr("run", "run", "--start", "run", "--json").json["solved_at"] == 1


def test_run_shows_the_front_unless_it_solves(sexpr):
    unsolved = ("run", "mux11", "--budget", 2000, "--seed", 1)
    report, shown = sexpr(*unsolved, "--json").json, sexpr(*unsolved).out
    assert report["front"][-1]["program"] == report["program"]
    table = shown.split("\n\n")[1].splitlines()[1:]
    programs = [each["program"] for each in report["front"] + report["larger"]]
    assert 3 <= len(table) <= 7 and all(row.endswith(tuple(programs)) for row in table)
    assert [row.endswith(report["program"]) for row in table if row[0] == "*"] == [True]
    assert "\n\n" not in sexpr("run", "mux6", "--seed", 1).out


def test_a_long_program_is_indented_to_the_width(sexpr, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    run = ("run", "mux11", "--strategy", "(auto :simplify false)", "--seed", 1)
    first, *others = sexpr(*run).out.split("\nsize")[0].splitlines()
    assert others and first.startswith("program")
    assert " ".join([first, *others]).split()[1:] == sexpr(*run, "--json").json["program"].split()
