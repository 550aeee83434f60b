import json

import pytest

import sexpr

PROBLEM = """(type Grade (enum 1 2 top))
    (input name String) (input marks (Vector (Pair Char Grade)))
    (output score Float) (literals 1.0) (cases (jsonl "c.jsonl"))"""
LINES = [
    {"Name": 'é\u2028"x"\n', "marks": [["a", 1], [" ", "top"]], "score": 2, "note": None},
    ["", [], 0.5],
]


def load(folder, data):
    (folder / "c.jsonl").write_bytes(data if isinstance(data, bytes) else data.encode())
    return sexpr.loads(PROBLEM, root=folder)


@pytest.mark.parametrize("start", ["", "\ufeff", "\n \n"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n"])
def test_objects_and_lists_as_people_save_them(start, end, tmp_path):
    text = start + end.join(json.dumps(line, ensure_ascii=False) for line in LINES)
    problem = load(tmp_path, text)
    assert {name: column.tolist() for name, column in problem.cases.data.items()} == {
        "name": ['é\u2028"x"\n', ""],
        "marks": [[("a", "1"), (" ", "top")], []],
        "score": [2.0, 0.5],
    }
    assert len(problem.recipe.rebuild().cases) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('["a", [], 1', "line 2: this is not JSON at column 12"),
        ('["a", []]', "line 2: expected an object or a list with name, marks, score"),
        ('{"name": "a", "marks": [], "scores": 1}', "`score` is missing; did you mean `scores`"),
        ('{"name": "a", "name": "b"}', "the key `name` is given twice"),
        ("[7, [], 1]", "line 2: name must be of type String, not 7"),
        ('["a", [["ab", 1]], 1]', r"marks must be of type \(Vector \(Pair Char Grade\)\)"),
        ('["a", [["a", 0]], 1]', "marks must be"),
        ('["a", [], null]', "score must be of type Float, not None"),
        ('["a", [], NaN]', "NaN is not a finite number"),
        ('["a", [], 1e999]', "1e999 is not a finite number"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(11),
)
def test_mistakes_name_their_line(line, message, tmp_path):
    with pytest.raises(sexpr.Error, match=message):
        load(tmp_path, f'["", [], 0]\n{line}\n')


@pytest.mark.parametrize(
    ("data", "message"), [(b"\n", "no cases"), (b'\n["\xe9"]', "2, is not UTF-8")]
)
def test_files_that_cannot_be_read(data, message, tmp_path):
    with pytest.raises(sexpr.Error, match=message):
        load(tmp_path, data)
