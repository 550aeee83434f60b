import csv
import io
import zipfile
from random import Random

import pytest

from sexpr import Error, loads
from sexpr.tables.reading import column_names, read_columns
from sexpr.tables.sheets import CHUNK
from sexpr.types import ANY, BOOL, FLOAT, INT, STRING, Enumeration, Vector

WANTED = {"mass": FLOAT, "count": INT, "ok": BOOL}
CLEAN = {"mass": [1.5, -2250.25], "count": [3, 4], "ok": [True, False]}


def read(text, wanted=WANTED):
    data = text if isinstance(text, bytes) else text.encode()
    return {name: column.tolist() for name, column in read_columns(data, "t.csv", wanted).items()}


@pytest.mark.parametrize(
    "text",
    [
        "mass,count,ok\n1.5,3,true\n-2250.25,4,false\n",
        "\ufeffmass,count,ok\r\n1.5,3,TRUE\r\n-2250.25,4,FALSE",
        "mass,count,ok\r1.5,3,1\r-2250.25,4,0\r",
        "mass;count;ok\n1,5;3;yes\n-2250,25;4;no\n",
        "mass;count;ok\n1,5;3;1\n-2.250,25;4;0\n",
        "mass\tcount\tok\n1,5\t3\t1\n−2 250,25\t4\t0\n",
        '"mass","count","ok"\n"1.5","3","1"\n"-2,250.25","4","0"\n',
        'mass,count,ok\n"1,5",3,1\n"-2250,25",4,0\n',
        " Mass (kg) , COUNT , ok [0/1]\n 1.5 , 3.0 , 1\n -2250.25 , 4 , 0\n",
        "Weighings, by mass\nmass\n\nmass,count,ok\n\n1.5,3,1\n,,\n  \n-2250.25,4,0\n\n",
        'ok,note,count,mass,,\n1,"a, b\nc",3,1.5,,\n0,,4,-2.25025e3\n',
        "mass,count,ok\nkg,pieces,\n1.5,3,1\n-2250.25,4,0\n",
        "mass,count,ok\n(kg),-,[yes/no]\n1.5,3,yes\n-2250.25,4,no\n",
        'mass,count,ok\n1.5, "3",1\n"","",""\n"($2,250.25)",4,0\n',
        "mass,count,ok\n1.5,3,1\n-2250.25,4,0\n-2248.75,7,Total\n,,\n",
        "sep=;\n;mass;count;ok\n0;1.5;3;1\n1;-2250.25;4;0\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.5,,1\n2,3,1", "row 3, column count: the cell is missing"),
        ("1.5,3", "row 3, column ok: the cell is missing"),
        ("NaN,3,1\n2,3,1", "row 3, column mass: 'NaN' is not a number"),
        ("1_0,3,1", "'1_0' is not a number"),
        ("1e999,3,1", "too large for a Float"),
        ("1,3.5,1", "'3.5' is not a whole number"),
        ("1,9223372036854775808,1", "too large for an Int"),
        ("1,3,maybe", "'maybe' is not a Bool"),
        ("1,5,3,1", "row 3: 4 cells under a header of 3"),
        ('"1,500",3,1', "'1,500' is ambiguous"),
        ('1.5,3,1\n"2,5",3,1', "row 4, column mass: '2,5' has ',' as its decimal mark"),
        ('1,3,"1\n2,3,1', "row 3: unexpected end of data"),
        ("NA,3,1\n2,3,1", "row 3, column mass: 'NA' is not a number; the cell is missing"),
        (",3,1\n,4,0", "column mass, is empty"),
        ("kg,pieces,flag\n1,3,1\n2,3,1", "if this is a row of units"),
        (
            "1,3,1\nmass,count,ok\n2,3,1",
            "row 4, column mass: 'mass' is not a number; if this row re",
        ),
        ("25%,3,1\n30,3,1", "'30' is a number without a unit, but those above it are in '%'"),
        ("5,3,1\n2 million,3,1", "'2 million' is a number in 'million'"),
        ("$5,3,1\n6,3,1\n€7,3,1", "'€7' is a number in '€', but those above it are in '$'"),
        ("", "no rows below its header"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    with pytest.raises(Error) as raised:
        read(f"mass,count,ok\n\n{rows}\n")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("Jan,2020\nmass;count;ok\n1.500;2;1\n", "'1.500' is ambiguous"),
        ("mas;count;ok\n1;2;1\n", "no column named mass; did you mean 'mas'"),
        ("mass,Count,COUNT,ok\n1,2,3,1\n", "columns 2 and 3 could both be count"),
        ("mass,count,ok\né".encode("latin-1"), "row 2, is not UTF-8"),
    ],
)
def test_a_bad_file_is_explained(text, message):
    with pytest.raises(Error, match=message):
        read(text)


def test_one_decimal_mark_holds_for_the_whole_table():
    early = "1.500;1\n" * (2 * CHUNK)
    assert read(f"x;y\n{early}2;0,5\n", {"x": FLOAT})["x"][0] == 1500
    assert read(f"x;y\n{early}2;0.5\n", {"x": FLOAT})["x"][0] == 1.5
    assert read("x;y\n4,114;1\n", {"x": FLOAT}) == {"x": [4.114]}
    assert read('ids,x\n"1,2",1.500\n', {"x": FLOAT}) == {"x": [1.5]}
    assert read('x,y\n1.500,"0,5"\n', {"x": FLOAT, "y": FLOAT})["x"] == [1500]
    assert read("x\n1,5\n", {"x": FLOAT}) == {"x": [1.5]}


def test_an_exact_title_wins_and_a_stated_unit_must_match():
    assert read("X,x,x (m)\n1,2,3\n", {"x": INT, "X": INT}) == {"x": [2], "X": [1]}
    with pytest.raises(Error, match="no column named"):
        read("x (m),y\n1,2\n", {"x (km)": INT})


def test_cells_convert_by_declared_type():
    species = Enumeration("Species", ("setosa", "virginica"))
    wanted = {"v": Vector(INT), "m": Vector(Vector(FLOAT)), "e": species, "s": STRING, "a": ANY}
    text = 'v,m,e,s,a\n[],[[1.5] []],Virginica,007,nil\n"[1, -2]",[],setosa,,[1 2.5 x]\n'
    assert read(text, wanted) == {
        "v": [[], [1, -2]],
        "m": [[[1.5], []], []],
        "e": [1, 0],
        "s": ["007", ""],
        "a": [None, [1, 2.5, "x"]],
    }


@pytest.mark.parametrize("cell", ["[1 2", "[1] 2", "1", "[[1]]", "[1,5 2,5]", "[" * 5000])
def test_a_bad_vector_is_named(cell):
    with pytest.raises(Error, match="row 2, column v"):
        read(f"v;w\n{cell};1\n", {"v": Vector(FLOAT)})


def test_column_names_pass_over_a_title_and_an_untitled_index():
    data = b"Mixes, 1998\n\n;Cement (kg/m3);Age;y\n0;1,5;2;3\n"
    assert column_names(data, "t.csv") == ["Cement (kg/m3)", "Age", "y"]
    assert column_names(data, "t.csv", ["Y"]) == ["Cement (kg/m3)", "Age"]
    with pytest.raises(Error, match="has no header"):
        column_names(b"1,2\n3,4\n", "t.csv")


def test_a_label_that_spells_a_title_does_not_become_the_header():
    assert column_names(b",home,away\n0,PSV,home\n1,Ajax,PSV\n", "t.csv", ["home"]) == ["away"]


TEXTS = {"s": STRING, "y": STRING}


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ",;\t")
def test_text_is_kept_exactly(quoting, separator):
    texts = ["", " ", " a ", '"', "a,b;c", "\n", " 7", "NA", "total"]
    rows = [(s, y) for s in texts for y in texts]
    written = io.StringIO()
    csv.writer(written, delimiter=separator, quoting=quoting).writerows([TEXTS, *rows])
    assert list(zip(*read(written.getvalue(), TEXTS).values(), strict=True)) == rows


@pytest.mark.parametrize(
    ("text", "wanted", "s"),
    [
        ('s,y\na,b\n"",""\n', TEXTS, ["a", ""]),
        ("s,y\na,b\n\n   \nc,\n,\n,\n", TEXTS, ["a", "c"]),
        ('s\n""\n\n a\n', {"s": STRING}, ["", " a"]),
        ("y,s\n1, a \n2, \n", {"s": ANY}, [" a ", " "]),
        ('y, s\n1, a\n2, " b, c"\n', TEXTS, ["a", " b, c"]),
        ('y,s\n1, "a, b"\n2,"c, ""d"", e"\n3, "f" g\n', TEXTS, ["a, b", 'c, "d", e', ' "f" g']),
        ('y," s"\n1, a\n', TEXTS, [" a"]),
        ("s,n\na,1\n,\nb,2\n", {"s": STRING}, ["a", "b"]),
        ("s,y\nabc,cba\n12,21\n34,43\n", TEXTS, ["abc", "12", "34"]),
    ],
)
def test_layout_is_told_from_text(text, wanted, s):
    assert read(text, wanted)["s"] == s


@pytest.mark.parametrize("length", [200_000, 3 * 2**20])
def test_a_cell_may_be_long(length):
    text = f'note,x\n"{"a" * length}",1\nb,2\n'
    assert read(text, {"note": STRING, "x": INT}) == {"note": ["a" * length, "b"], "x": [1, 2]}
    assert column_names(text.encode(), "t.csv") == ["note", "x"]


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (",", ["25%", "1.1 %", "-7%", "(3%)", "0"], [0.25, 0.011, -0.07, -0.03, 0]),
        (",", ["25%", "1.1%", "-7%"], [0.25, 0.011, -0.07]),
        (";", ["12,5 %", "3\u00a0%"], [0.125, 0.03]),
        (",", ["$1,200", "-$5", "$-5", "($7)", "$ (8)", "9"], [1200, -5, -5, -7, -8, 9]),
        (";", ["$1,200", "$5"], [1200, 5]),
        (";", ["1.200 €", "5,- €", "3 €"], [1200, 5, 3]),
        (";", ["1,459 €", "2 €"], [1.459, 2]),
        (",", ["CHF 1'200.50", "CHF 3"], [1200.5, 3]),
        (",", ["Rs.500", "Rs.1,23,456"], [500, 123456]),
        (",", ["(1.5)", "1.5-", "–2", "+3", "１２"], [-1.5, -1.5, -2, 3, 12]),
        (",", ["12 kg", "-3.5 kg"], [12, -3.5]),
    ],
)
def test_numbers_as_spreadsheets_show_them(separator, cells, numbers):
    text = f"x{separator}y\n" + "".join(f'"{cell}"{separator}1\n' for cell in cells)
    assert read(text, {"x": FLOAT})["x"] == numbers


@pytest.mark.parametrize("cell", ["(-1)", "-1-", "(1", "1-2", "$5%", "5k", "1$2", "2024-01", "%"])
def test_what_only_resembles_a_number_is_refused(cell):
    with pytest.raises(Error, match=r"row 3, column x: .* is not a number"):
        read(f"x,y\n$1,1\n{cell},1\n", {"x": FLOAT})


def test_a_unit_is_checked_across_chunks():
    with pytest.raises(Error, match=f"row {CHUNK + 2}, column x: '30' is a number without"):
        read("x\n" + "25%\n" * CHUNK + "30\n", {"x": FLOAT})


SALES = "a,12,10.25\nb,31,20.5\nc,17,41.1\nd,44,8.35\n"
SHOP = {"n": INT, "y": FLOAT}


@pytest.mark.parametrize(
    "rows",
    [
        SALES + "Total,104,80.2\n",
        SALES + "\nGRAND TOTAL:,,80\n",
        SALES + "Summe,26,80.2\n",
        SALES + "Total,104,80.2\nAverage,26,20.05\n",
        "Total,104,80.2\n" + SALES,
        SALES.replace("c,", "Subtotal,43,30.75\nc,") + "Subtotal,61,49.45\nTotal,104,80.2\n",
    ],
)
def test_rows_of_totals_are_left_out_whichever_columns_are_read(rows):
    text = f"shop,n,y\n{rows}"
    assert read(text, SHOP) == {"n": [12, 31, 17, 44], "y": [10.25, 20.5, 41.1, 8.35]}
    assert read(text, {"shop": STRING}) == {"shop": list("abcd")}


@pytest.mark.parametrize("last", [",104,80.2", "World,104,80.2", "x,,80.2", "Total,5,99", "Total"])
def test_a_doubtful_row_of_totals_is_named(last):
    with pytest.raises(Error, match="row 6, looks like a row of totals"):
        read(f"shop,n,y\n{SALES}{last}\n", SHOP)


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,2\nb,2,4\nc,3,6\nd,6,12\n",
        "".join(f"a,{k},{2**k}\n" for k in range(30)),
        "part,1,1\npart,2,2\ntotal,3,3\npart,9,1\ntotal,4,2\n",
        "a,1,2\nb,2,4\nall is well,3,6\n",
        "average,1,1\n" + "good,5,5\npoor,1,1\n" * 3 + "good,5,5\naverage,3,3\n",
        "a,1,5\nTotal,7,2\nb,3,1\n",
        "a,2020,5\nb,2020,7\nTotal Energies,2020,3\n",
    ],
)
def test_cases_that_resemble_totals_are_kept(rows):
    assert len(read(f"shop,n,y\n{rows}", SHOP)["y"]) == rows.count("\n")


def test_random_tables_are_refused_only_with_their_totals():
    random = Random(1)
    for _ in range(300):
        low = random.choice([0, -100])
        rows = [(random.randint(low, 100), round(random.uniform(low, 100), 2)) for _ in range(12)]
        text = "n,y\n" + "".join(f"{n},{y}\n" for n, y in rows)
        assert len(read(text, SHOP)["n"]) == 12
        with pytest.raises(Error, match="row of totals"):
            read(text + "{},{:.2f}\n".format(*map(sum, zip(*rows, strict=True))), SHOP)


def test_a_workbook_is_called_one():
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    files = {"t.csv": zipped.getvalue(), "t.ods": b"PK\3\4", "t.xls": b"\xd0\xcf\x11\xe0\xa1"}
    for name, data in files.items():
        with pytest.raises(Error, match=f"{name} is a workbook"):
            read_columns(data, name, WANTED)
    assert column_names(b"x\ty\n1\t2\n", "text.xls") == ["x", "y"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_every_form_takes_an_encoding(encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes("größe,y\n1,2\n3,4\n".encode(encoding))
    text = """(input (columns "t.csv" :except y {0}) Float) (output y Float)
        (define ys (column "t.csv" y Float {0})) (primitive (first) Float (ref ys 0))
        (cases (csv "t.csv" {0}))"""
    problem = loads(text.format(f':encoding "{encoding}"'), root=tmp_path)
    assert problem.cases.column("größe").tolist() == [1, 3]
    assert problem.parse("(first)")(0) == 2
    with pytest.raises(Error, match=r"is not UTF-8; .* :encoding"):
        loads(text.format(""), root=tmp_path)
    with pytest.raises(Error, match="'hex' is not a text encoding"):
        loads(text.format(":encoding hex"), root=tmp_path)


def test_a_row_of_totals_is_found_beside_a_column_that_holds_the_word():
    text = "shop,kind,n,y\na,total,1,5\nb,part,2,7\nc,part,4,1\nd,part,1,1\nTotal,,8,14\n"
    assert read(text, SHOP)["n"] == [1, 2, 4, 1]
