"""Generated code keeps to the memory that it was given, and that memory lives long enough."""

import numpy as np
import pytest

import sexpr
from sexpr.lower.scratch import SCRATCH
from sexpr.memory.addresses import array_at
from sexpr.memory.table import Table
from sexpr.runtime.context import REGISTERS


def test_the_arena_has_room_for_a_long_input_to_grow():
    problem = sexpr.loads("""(limits :memory 1) (input v (Vector Int)) (output y Int)
        (primitive (grow) Int (push! v 0) (length v))""")
    problem = problem.with_cases({"v": [list(range(50))], "y": [51]})
    program, session = problem.parse("(grow)"), problem.session(100_000)
    [candidate] = session.load([(program.ops, program.values)])
    session.run()
    [regions] = array_at(session.scratch.address, SCRATCH, 1)
    [registers] = array_at(int(regions["registers"]), REGISTERS, 1)
    assert candidate["hits"] == 1
    assert regions["arena"] < registers["heap"] <= regions["exchange"]


@pytest.mark.parametrize(
    ("type_", "wrap"), [("String", str), ("(Vector String)", lambda s: [s]), ("Any", str)]
)
def test_a_hosts_strings_outlive_its_next_call(type_, wrap):
    problem = sexpr.loads(
        f"""(input n Int) (host (spell (n Int)) {type_}) (main {type_})
        (primitive (first (a {type_}) (b {type_}) (c {type_})) {type_} a) (literals 2 3)""",
        hosts={"spell": lambda n: wrap(str(n) * 5)},
    )
    assert problem.parse("(first (spell n) (spell 2) (spell 3))")(1) == wrap("11111")


@pytest.mark.parametrize("count", [129, 8192 + 203])
def test_packed_cases_read_nothing_past_the_last_weight(count):
    problem = sexpr.loads("(input a Bool) (output y Bool) (scoring :weight 2)")
    [a], [y] = problem.checked.inputs, problem.checked.outputs
    columns = {a: np.ones(count, bool), y.variable: np.zeros(count, bool)}
    table = Table(problem.checked, columns, count, problem.limits, weights=2.0)
    table.arrays[2] = np.append(table.arrays[2], [np.nan] * 8)[:count]
    program = problem.parse("a")
    [candidate], _ = problem.scorer.score(table, [(program.ops, program.values)])
    assert problem.scorer.shape == "bits"
    assert candidate["error"] == 2 * count


def test_a_unit_result_does_not_disturb_the_others():
    problem = sexpr.loads(
        "(input a Bool) (output y Bool) (output z Unit) (literals nil) (error (program y) 0)"
    )
    given = np.arange(20) % 3 == 0
    y, z = problem.parse("(values a nil)")(given)
    assert (y.tolist(), z.tolist()) == (given.tolist(), [None] * 20)


def test_a_call_on_no_cases_gives_no_vectors():
    problem = sexpr.loads("(input n Int) (main (Vector Int)) (primitive (p) (Vector Int) [n])")
    assert problem.parse("(p)")(np.zeros(0, int)).tolist() == []


def test_a_later_result_does_not_change_an_earlier_one():
    problem = sexpr.loads("""(input v (Vector Int)) (output a (Vector Int)) (output b (Vector Int))
        (primitive (grow) (Vector Int) (push! v 5) v) (cases (rows ([1] [1] [1 5])))""")
    program = problem.parse("(values v (grow))")
    assert problem.score(program).solved
    assert program([1]) == ([1], [1, 5])
