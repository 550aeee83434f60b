"""How `sexpr fit` reads a table whose types nobody has declared."""

import csv

import pytest

from sexpr import load

QUICK = ("--budget", 20_000, "--seed", 1, "--json")


def save(header, rows, encoding="utf-8"):
    with open("t.csv", "w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows([header, *rows])


def test_each_column_is_reported_as_it_was_read(sexpr):
    header = ["rate", "price", "mass", "grade", "ok", "blank", "note", "essay", "y"]
    rows = [
        [f"{k}%", f"${k},000", f"{k % 3} kg", "FN"[k % 2], "yn"[k % 2], "", "", "e", f"({k})"]
        for k in range(1, 13)
    ]
    rows[0][6:8] = "late", "e" * 200_000
    save(header, [["%", "USD", *[""] * 7], *rows, ["78%", "$78,000", "", "Total", *[""] * 5]])
    outcome = sexpr("fit", "t.csv", "--target", "y", "--holdout", 0, *QUICK)
    assert outcome.err.splitlines()[:11] == [
        "Read rate as percentages, so 25% is 0.25.",
        "Read price as numbers in $.",
        "Read mass as numbers in kg.",
        "Read grade as labels: F, N.",
        "Read ok as true or false.",
        "Read y as numbers.",
        "Left out blank: it is empty, as every cell is missing.",
        "Left out note: most of its cells are empty.",
        "Left out essay: its texts are too long to be labels.",
        "Left out row 2: it holds units.",
        "Left out row 15: it holds totals or averages.",
    ]
    assert outcome.json["columns"]["y"] == "numbers"
    cases = load("t.sexp").cases
    assert [cases.column(name)[-1] for name in ("rate", "price", "y")] == [0.12, 12_000, -12]


@pytest.mark.parametrize("target", ["x", "y"])
@pytest.mark.parametrize(("gap", "count"), [("NA", 20), ("?", 700), ("pending", 20)])
def test_numbers_with_many_gaps_do_not_become_labels(sexpr, target, gap, count):
    save("xy", [(gap if k < count else k, k) for k in range(count + 6)])
    outcome = sexpr("fit", "t.csv", "--target", target, "--missing", "refuse", *QUICK)
    assert outcome.code == 2
    assert f"row 2, column x: {gap!r} is not a number" in outcome.err
    found = sexpr("fit", "t.csv", "--target", target, "--na", "pending", *QUICK).json
    assert (found["columns"]["x"], found["skipped"]) == ("numbers", {"x": count})


def test_an_empty_target_is_named(sexpr):
    save("xy", [(1, ""), (2, "NA")])
    assert "column y, cannot be fitted: it is empty" in sexpr("fit", "t.csv", "--target", "y").err


def test_an_encoding_is_named_and_saved(sexpr):
    save(["größe", "y"], [(k, 2 * k) for k in range(8)], "cp1252")
    assert "--encoding cp1252" in sexpr("fit", "t.csv", "--target", "y").err
    assert sexpr("fit", "t.csv", "--target", "y", "--encoding", "cp1252", *QUICK).json["solved"]
    assert load("t.sexp").cases.names == ["größe", "y"]


@pytest.mark.parametrize(
    ("header", "labels", "results"),
    [
        (["home", "away", "venue", "y"], ["home", "away"], [100, 20]),
        (["home", "away", "venue", "y"], ["y", "venue"], ["away", "home"]),
        (["a", "b", "gene", "y"], ["Aa", "AA"], ["Y", "y"]),
        (["constant", "sqrt-abs", "and", "if"], ["and", "constant"], ["and", "Label"]),
        (["Label", "v=true", "v", "nil"], ["true", "Category"], ["Category", "true"]),
    ],
)
def test_no_name_captures_another(sexpr, header, labels, results):
    save(header, [(k % 3, k % 5, labels[k % 2], results[k % 2]) for k in range(40)])
    found = sexpr("fit", "t.csv", "--target", header[-1], *QUICK).json
    problem = load("t.sexp")
    program = problem.parse(found["program"])
    assert [program(0, 0, label) for label in labels] == pytest.approx(results)
    assert found["holdout"]["solved"]


def fit(sexpr, *options):
    """What a very short fit of y reports, and the cases of the problem that it saves."""
    outcome = sexpr(
        "fit", "t.csv", "--target", "y", "--holdout", 0, "--budget", 50, "--json", *options
    )
    assert outcome.code == 0, outcome.err
    return outcome, load(outcome.json["problem"]).cases


def with_gaps():
    rows = [[k, k % 7, k % 9, k % 4, "ab"[k % 2], k + 0.5] for k in range(40)]
    for column, gaps in {
        5: [0],
        0: [0, 1, 2],
        1: range(10, 22),
        2: range(25),
        4: range(25, 40),
    }.items():
        for row in gaps:
            rows[row][column] = "NA"
    save(["few", "many", "most", "none", "kind", "y"], rows)


def test_each_gap_is_dealt_with_and_told_of(sexpr):
    with_gaps()
    outcome, cases = fit(sexpr)
    assert outcome.err.splitlines()[2:7] == [
        "Left out most: 24 of its 39 cells are missing.",
        "Left out row 2, where y is missing.",
        "Left out 2 rows (3, 4), where few is missing.",
        "Filled 12 missing cells of many with its median, 2.5.",
        "Filled 15 missing cells of kind with the label missing.",
    ]
    assert cases.names == ["few", "many", "none", "kind", "y"]
    assert cases.column("few").tolist() == list(range(3, 40))
    assert (cases.column("many")[10], cases.column("kind")[-1]) == (2.5, "missing")


def test_what_is_done_with_gaps_can_be_overridden(sexpr):
    with_gaps()
    assert len(fit(sexpr, "--missing", "skip")[1]) == 10
    _, cases = fit(sexpr, "--missing", "fill", "--missing", "MOST=-1", "--missing", "kind=a")
    assert (len(cases), cases.column("most")[0], cases.column("kind")[-1]) == (39, -1, "a")


def test_a_text_may_be_a_label_in_one_column_and_a_gap_in_another(sexpr):
    rows = [[["EU", "NA"][k % 2], ["male", "female", "none"][k % 3], k + 0.5] for k in range(20)]
    save(["region", "sex", "y"], [*rows, ["EU", "NA", 1]])
    outcome, cases = fit(sexpr)
    assert outcome.json["skipped"] == {"sex": 1}
    assert (len(cases), set(cases.column("sex"))) == (20, {"male", "female", "none"})


def test_identifiers_are_left_out_and_codes_are_labels(sexpr):
    header = ["", "PassengerId", "Sample no", "store_id", "number", "x", "y"]
    save(header, [[k, 500 + k * k, k, k % 3, k % 4, k, k / 3] for k in range(30)])
    found = fit(sexpr)[0].json
    assert set(found["left_out"]) == {"PassengerId", "Sample no", "column 1"}
    assert found["columns"]["store_id"] == "labels: 0, 1, 2"
    assert found["columns"]["number"] == found["columns"]["x"] == "numbers"
    found = fit(sexpr, "--type", "sample-no=numbers", "--type", "number=labels")[0].json
    assert found["columns"]["Sample no"] == "numbers"
    assert found["columns"]["number"].startswith("labels")


@pytest.mark.parametrize(
    ("values", "options", "measure"),
    [
        (["1.0", "2.0", "3.0"], [], "accuracy"),
        ([-1, 1], [], "accuracy"),
        ([0, 1], ["--type", "y=numbers"], "r2"),
        ([0, 2, 5], [], "r2"),
        ([10, 20], [], "r2"),
        ([10, 20], ["--type", "y=labels"], "accuracy"),
    ],
)
def test_whole_numbers_may_be_classes(sexpr, values, options, measure):
    save("xy", [[k, values[k % len(values)]] for k in range(30)])
    assert measure in fit(sexpr, *options)[0].json


@pytest.mark.parametrize(
    ("cells", "words", "values"),
    [
        (["2020-01-03", "2020-01-01", "2020-02-01"], "in days since 2020-01-01", [2, 0, 31]),
        (["1/2/2020", "13/2/2020", "1/3/2020"], "(%d/%m/%Y)", [0, 12, 29]),
        (["1/2/2020", "1/13/2020", "2/1/2020"], "(%m/%d/%Y)", [0, 11, 30]),
        (["May 1, 2000", "May 1, 2004", "May 1, 2008"], "in years", [0, 4, 8]),
        (["2020-01-01T00:00Z", "2020-01-01T04:00+01:00", "2020-01-01 06:00"], "hours", [0, 3, 6]),
        (["9:30", "10:00", "12:00"], "times of day, in hours since 09:30", [0, 0.5, 2.5]),
        (["20200101", "20200131", "20200201"], "in days", [0, 30, 31]),
    ],
)
def test_dates_are_the_time_since_the_first(sexpr, cells, words, values):
    save(["date", "y"], [[cell, k + 0.5] for k, cell in enumerate(cells)])
    outcome, cases = fit(sexpr)
    assert words in outcome.json["columns"]["date"]
    assert cases.column("date").tolist() == values


def test_dates_that_could_be_either_way_round_are_not_guessed(sexpr):
    save(["day", "y"], [["1/2/2020", 1.5], ["4/2/2020", 2.5]])
    assert '--type "day=%d/%m/%Y" or' in sexpr("fit", "t.csv", "--target", "y").err
    assert fit(sexpr, "--type", "day=%d/%m/%Y")[1].column("day").tolist() == [0, 3]


def test_a_gap_in_dates_is_filled_with_a_date(sexpr):
    save(["day", "y"], [["13/2/2020", 1.5], ["", 2.5], ["23/2/2020", 2.5]])
    assert fit(sexpr, "--missing", "day=15/2/2020")[1].column("day").tolist() == [0, 2, 10]


def test_a_tiny_table_has_no_holdout(sexpr):
    save("xy", [(1, 2.5), (2, ""), (3, 7.5)])
    outcome = sexpr("fit", "t.csv", "--target", "y", *QUICK)
    assert "Held out no row" in outcome.err
    assert (outcome.json["cases"], "holdout" in outcome.json) == (2, False)


def test_repeated_measurements_draw_no_warning(sexpr):
    save("xy", [(k % 4, k / 3) for k in range(12)])
    outcome = sexpr("fit", "t.csv", "--target", "y", "--budget", 50)
    assert "R²" in outcome.out
    assert "contradict" not in outcome.out


def test_a_row_of_no_weight_has_no_say(sexpr):
    save("xwy", [(k, k % 3 / 2, 2 * k if k % 3 else 99) for k in range(1, 25)])
    outcome = sexpr("fit", "t.csv", "--target", "y", "--weights", "w", *QUICK)
    assert "Left out 8 rows (4, 7, 10, 13, 16, …), where w is 0." in outcome.err
    assert outcome.json["solved"]
    assert outcome.json["holdout"]["r2"] == pytest.approx(1)
    assert "w" not in [symbol.name for symbol in load("t.sexp").vocabulary.symbols]


def test_operators_can_be_chosen_defined_and_started_from(sexpr):
    save("xy", [(k / 7, max(k / 7 - 1, 0)) for k in range(20)])
    own = "ramp(a) = max(a - 1, 0)"
    chosen = ("--operators", "+,*,/", "--function", own, "--without", "%", "--workers", 1)
    outcome, cases = fit(sexpr, *chosen, "--start", "(ramp x)", "--out", "first")
    assert {each.name for each in cases.checked.vocabulary.symbols} == {
        "+",
        "*",
        "ramp",
        "constant",
        "x",
    }
    assert outcome.json["program"] == "(ramp x)"
    assert fit(sexpr, *chosen, "--start", "first")[0].json["solved"]


@pytest.mark.parametrize(
    ("loss", "error"),
    [
        ("absolute", 2),
        ("relative", (0.25 + 0.5625) / 2),
        ("(prediction - target)^4", 41),
        ("huber=2", 2.25),
        ("quantile=0.25", 0.5),
        ("(* x (abs (- target prediction)))", 3.5),
    ],
)
def test_each_loss_has_its_meaning(sexpr, loss, error):
    save("xy", [(1, 2), (2, 4)])
    problem = load(fit(sexpr, "--loss", loss)[0].json["problem"])
    assert problem.score("1.0").error == error


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--type", "x"], "COLUMN=…"),
        (["--type", "z=labels"], "no column named z"),
        (["--type", "x=nubmers"], "numbers"),
        (["--type", "x=dates"], "no dates of a known form"),
        (["--missing", "drop"], "skip, fill, refuse"),
        (["--missing", "x=median"], "or a value"),
        (["--weights", "x"], "row 2, column x: a weight is 0 or more"),
        (["--target", "x"], "one --target"),
        (["--holdout", "0.99"], "leaves none of 8 rows"),
        (["--weights", "y"], "y can be only one of the target, the weights"),
        (["--without", "erf"], "`erf` cannot be left out"),
        (["--function", "(sin"], "in the operator"),
        (["--function", "(input z Float)"], "a name or a definition"),
        (["--function", "f(a) = a + b"], "in 'a + b'"),
        (["--loss", "relative"], "never 0"),
        (["--loss", "quantile=1"], "below 1"),
        (["--loss", "(abs gap)"], "gap"),
        (["--loss", "(abs target))) (input z Float"], "in the loss"),
    ],
)
def test_a_bad_option_is_named(sexpr, options, cause):
    save("xvy", [(k - 1, k, k / 2) for k in range(8)])
    outcome = sexpr("fit", "t.csv", "--target", "y", *options)
    assert outcome.code == 2
    assert cause in outcome.err
