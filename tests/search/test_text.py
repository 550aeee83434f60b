"""Programs that hold strings, from a search to its folder and its report."""

import pickle

import pytest

import sexpr
from sexpr import search
from sexpr.export import to_graphviz
from sexpr.search.cli.explain import print_trace
from sexpr.search.parallel.packing import pack, unpack
from sexpr.search.report import write_report
from sexpr.typed import texts
from tests.builtins.calling import exported

GREETING = r"""
    (input name String) (output greeting String) (use String append)
    (ephemeral text String (examples))
    (cases (rows ("Ada" "<b>Ada's") ("Zoë" "<b>Zoë's") ("Bo" "<b>Bo's")))"""
ODD = ["", " ", "a  b", '"\\', ")(;#|", "\n\x00", "\ud800", "\U0001f600", "x" * 5000]


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_any_string_can_stand_in_a_program(text):
    problem = sexpr.loads(GREETING)
    program = problem.parse(f"(append name {sexpr.types.STRING.write(text)})")
    assert program("é") == exported(program)("é") == f"é{text}"
    assert problem.parse(str(program)) == program == problem.program(program.ops, program.values)
    assert pickle.loads(pickle.dumps(program))("é") == f"é{text}"
    assert to_graphviz(program).count("label=") == 3


def test_strings_that_share_a_bucket_stay_apart():
    problem = sexpr.loads(GREETING)
    words = [f"w{number}" for number in range(600)]
    assert len({texts.word_of_text(word) % texts.BUCKETS for word in words}) < len(words)
    programs = [problem.parse(f'"{word}"') for word in words]
    assert [program("") for program in programs] == words


def test_the_table_of_strings_is_bounded_and_checked(monkeypatch):
    problem = sexpr.loads(GREETING)
    program = problem.parse('"a"')
    with pytest.raises(sexpr.Error, match="no string of this problem has the value 7"):
        problem.program(program.ops, [7])
    monkeypatch.setattr(texts, "MAX_TEXTS", 1)
    assert problem.parse('"a"') == program
    with pytest.raises(sexpr.Error, match="load it again"):
        problem.parse('"b"')


def test_a_character_and_an_integer_keep_their_own_spellings():
    problem = sexpr.loads(r"""(ephemeral c Char (examples)) (ephemeral n Int (examples))
        (primitive (kind (a Char)) Bool true) (primitive (kind (a Int)) Bool false) (main Bool)""")
    for text, wanted in [
        (r"(kind #\a)", True),
        ("(kind 97)", False),
        ("(kind (the Char -1))", True),
    ]:
        assert (str(problem.parse(text)), problem.parse(text)()) == (text, wanted)


def test_saved_state_brings_its_strings_to_another_process():
    first, second = (search.Search(sexpr.loads(GREETING), "gp", seed=1) for _ in range(2))
    first.insert(['(append "unheard of" name)'])
    state = unpack(pack(first.arrays()))
    second.restore(state)
    second.advance(1)
    assert str(second.best) == '(append "unheard of" name)'


def test_a_folder_and_its_report(tmp_path):
    result = search.run(sexpr.loads(GREETING), seed=1, budget=50_000, out=tmp_path / "run")
    assert result.program("Al") == "<b>Al's"
    assert search.open_folder(tmp_path / "run").result.program("Al") == "<b>Al's"
    write_report(result, tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in page
    assert '"<b>' not in page


def test_a_host_takes_and_gives_characters_and_pairs():
    text = """(input p (Pair Char String)) (host (h (p (Pair Char String))) (Pair String Char))
        (main (Pair String Char))"""
    problem = sexpr.loads(text, hosts={"h": lambda pair: (pair[1] + pair[0], pair[0].upper())})
    program = problem.parse("(h p)")
    function = exported(program)
    function.__globals__["hosts"] |= problem.hosts
    assert program(("é", "caf")) == function(("é", "caf")) == ("café", "É")


def test_a_trace_leaves_out_the_working_of_a_body(capsys):
    problem = sexpr.loads(r"""
        (input s String) (output t String s) (state log (Vector (Vector Char)) [[]])
        (primitive (shout (a String)) String
          (let ((v (vector-of a))) (push! v #\!) (push! (ref log 0) 7) (string v)))
        (cases (rows ("hé")))""")
    print_trace(problem.parse("(shout s)"), problem.cases, 0)
    shown = capsys.readouterr().out
    assert '(shout s) -> "hé!"' in shown
    assert shown.count("a vector to") == shown.count("a vector to [7]") == 1


def test_simplifying_folds_constants_but_not_the_variables_of_a_lambda():
    problem = sexpr.loads("""(input s String) (output y String) (use String append) (use Char +)
        (primitive (each (f (-> Char Char)) (t String)) String (string [(f (ref t 0))]))
        (ephemeral text String (examples)) (ephemeral c Char (examples))
        (cases (rows ("a" "b<>") ("x" "y<>")))""")
    program = problem.parse('(append (each (fn (c) (+ c 1)) s) (append "<" ">"))')
    assert str(search.simplify(program, passes=50)).endswith('s) "<>")')
