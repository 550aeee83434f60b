import pytest

from sexpr.compile import check_source
from sexpr.declare.includes import MAX_INCLUDE_DEPTH
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.files import Files
from sexpr.typed.problem import Every
from sexpr.types import BOOL, FLOAT, INT


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(main, **others):
        for name, text in {"main": main, **others}.items():
            (tmp_path / name).write_text(text)
        return check_source(*Files.open_problem("main"))

    return load


def test_the_includer_replaces_in_place_wherever_its_include_stands(load):
    checked = load(
        '(input a Bool) (define k 2) (cases (every)) (include "lib")',
        lib="(input a Int) (input c Bool) (define k 1) (define j k) (output y Int j)"
        "(literals 0) (cases (rows (1 true)))",
    )
    assert [(v.name, v.type) for v in checked.inputs] == [("a", BOOL), ("c", BOOL)]
    assert checked.outputs[0].expression.value == 2
    assert checked.cases.sources[0].origin == Every()


def test_settings_merge_by_keyword(load):
    checked = load(
        '(include "lib") (limits :loop 7) (scoring :total mean) (strategy (SA :b 3) (gp :c 4))',
        lib="(input x Int) (limits :loop 5 :size 9) (scoring :tolerance 2)"
        "(strategy (sa :a 1 :b 2))",
    )
    assert (checked.limits.loop, checked.limits.size) == (7, 9)
    assert checked.limits.declared == {"loop", "size"}
    assert (checked.scoring.mean, checked.scoring.tolerance) == (True, 2.0)
    assert [*map(str, checked.strategies.values())] == ["(sa :a 1 :b 3)", "(gp :c 4)"]


def test_a_primitive_replaces_only_the_overload_with_its_parameters(load):
    checked = load(
        '(include "lib") (primitive (neg (a Int)) Int a) (main Any)',
        lib="(input n Int) (input x Float) (use Int neg) (use Float neg)",
    )
    functions = {s.type: s.function for s in checked.vocabulary.symbols if s.name == "neg"}
    assert functions.keys() == {INT, FLOAT}
    assert functions[INT].parameters[0].name == "a"


def test_a_file_is_included_once(load):
    checked = load(
        '(include "left") (include "right")',
        left='(include "base") (limits :loop 2)',
        right='(include "./base")',
        base="(input x Int) (limits :loop 1)",
    )
    assert checked.limits.loop == 2


def test_a_cycle_is_named(load):
    with pytest.raises(SourceError, match="b:1:10: a cycle of includes: a → b → a"):
        load('(include "a")', a='(include "b")', b='(include "a")')


def test_depth_is_bounded(load):
    chain = {f"f{k}": f'(include "f{k + 1}")' for k in range(MAX_INCLUDE_DEPTH + 2)}
    with pytest.raises(SourceError, match="nested more than"):
        load('(include "f0")', **chain)


def test_a_mistake_is_placed_in_the_file_that_holds_it(load):
    with pytest.raises(SourceError, match=r"^lib:2:10: unknown type"):
        load('(include "lib")', lib="\n(input x Integer)")


TABLE = "day,Close (USD),Kind\n1,2.5,up\n2,3.5,down\n"


def test_inputs_and_constants_from_a_table(load):
    checked = load(
        """(type Kind (enum down up))
           (input (columns "t" :except kind) Float)
           (define kinds (column "t" "Kind" Kind))
           (output kind Kind (ref kinds (int day)))""",
        t=TABLE,
    )
    assert [variable.name for variable in checked.inputs] == ["day", "Close (USD)"]
    assert checked.outputs[0].expression.arguments[0].value == (1, 0)


@pytest.mark.parametrize("name", ["day", "DAY"])
def test_an_output_is_never_among_the_input_columns(load, name):
    with pytest.raises(SourceError, match="add it to :except"):
        load(f'(input (columns "t" :except kind) Float) (output {name} Float)', t=TABLE)


def test_a_bad_cell_is_reported_at_the_declaration(load):
    with pytest.raises(SourceError, match=r"main:1:19: t, row 2, column Kind"):
        load('(define k (column "t" Kind Float))', t=TABLE)
