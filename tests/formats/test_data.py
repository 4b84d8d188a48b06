import gzip
import json
import struct
import warnings
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pgmstudio as pgm
from pgmstudio.formats import native
from pgmstudio.formats.data import delimited, extents
from pgmstudio.formats.data.numbering import numbered
from pgmstudio.formats.data.sources import as_data, read_pasted
from pgmstudio.model import sheet as sheets
from pgmstudio.model.dataset import Reading
from tests.data import model_of, rows_of

CLEAN = "Rain,Level\nyes,0.5\nno,1.5\nno,\nyes,1.5\n"
ROWS = [("yes", "0.5"), ("no", "1.5"), ("no", None), ("yes", "1.5")]
MODEL = model_of(Rain=["yes", "no"], Level=["0.5", "1.5"])


@pytest.fixture
def read(tmp_path):
    def read(content, model=None, name="cases.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            rows = rows_of(as_data(path, model))
        read.warnings = [str(each.message) for each in caught]
        return rows

    return read


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'Rain,Level\nyes,"0,5"\nno,"1,5"\nno,\nyes,"1,5"\n',
    "tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "the same, big end first": CLEAN.encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "spaces": CLEAN.replace(",", " ,\u00a0").replace("\n", " \n "),
    "space before a quote": CLEAN.replace(",1.5", ', "1.5"'),
    "case": CLEAN.replace("no,\n", "NO,\n"),
    "full-width digits": CLEAN.replace("no,1.5", "no,１．５"),
    "units": CLEAN.replace("Level\n", "Level\n,mm\n"),
    "totals": CLEAN + "\nTotal,3.5\n",
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "title": "Rain in May\n\n" + CLEAN,
    "padded title": "Rain in May,\n,\n" + CLEAN,
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": CLEAN.replace("5\n", "5,\n"),
    "row numbers": ",Rain,Level\n0,yes,0.5\n1,no,1.5\n2,no,\n3,yes,1.5\n",
    "two files joined": CLEAN.replace("no,\n", "Rain,Level\nno,?\n"),
}


@pytest.mark.parametrize("model", [MODEL, None])
@pytest.mark.parametrize("variant", SAME)
def test_a_messy_file_reads_as_a_clean_one(read, variant, model):
    assert read(SAME[variant], model) == ROWS


def test_columns_go_by_name_in_any_order_and_case(read):
    assert read("LEVEL,Note,rain\n.5,a,yes\n".replace(".5", "0.50"), MODEL) == ROWS[:1]


def test_the_models_names_tell_a_header_from_a_title_as_wide(read):
    assert read("Rain in May, 2026\n" + CLEAN, MODEL) == ROWS
    assert read("Some tosses\n\nRain\nyes\nno\n", MODEL) == [("yes",), ("no",)]


def test_one_column_of_decimal_commas(read):
    assert read("Level\n0,5\n1,5\n") == [("0.5",), ("1.5",)]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "天气 活动 晴 雨 散步 购物"),
        ("gb18030", "天气 活动 晴 雨 散步 𠮷"),
        ("big5", "天氣 活動 晴 雨 散步 購物"),
        ("utf-8", "Größe µ ° ½ été año"),
        ("utf-16", "天气 活动 晴 雨 散步 购物"),
        ("utf-16-le", "天气 活动 晴 雨 散步 购物"),
        ("utf-16-be", "天气 活动 晴 雨 散步 购物"),
        ("cp1252", "Größe Tür groß klein früh spät"),
    ],
)
def test_encodings(read, encoding, words):
    a, b, *values = words.split()
    rows = [(values[0], values[2]), (values[1], values[3])]
    text = "".join(f"{x},{y}\n" for x, y in [(a, b), *rows])
    assert read(text.encode(encoding)) == rows


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("gbk", name) for name in ("吸烟", "肺癌", "地震", "雨", "X光片")),
        *(("cp1252", name) for name in ("año", "Søgård", "Größe", "été")),
        ("big5", "天氣活動"),
    ],
)
def test_one_word_shows_the_encoding(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(f"{name},B\n0,1\n1,0\n".encode(encoding))
    assert pgm.read_data(tmp_path / "a.csv").sheet.columns[0].name == name


def test_states_that_look_like_other_things_stay_text(read):
    text = "X,Y,Z\nNone,True,01\nNA,true,1\n"
    model = model_of(X=["None", "NA"], Y=["True", "true"], Z=["01", "1"])
    assert read(text, model) == [("None", "True", "01"), ("NA", "true", "1")]
    assert [(x, z) for x, _y, z in read(text)] == [("None", "01"), (None, "1")]
    assert "True, true are one state" in read.warnings[0]


def test_what_is_left_out_is_told(read):
    read("Title\n" + CLEAN.replace("no,\n", "\nno,\n") + "\n\n", MODEL)
    assert read.warnings == ["Taken as a title: row 1.", "Left out as empty: row 5."]
    read(CLEAN, MODEL)
    assert read.warnings == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nRain,Level\nyes,0.5\n\nmaybe,2\n", "Row 6, column “Rain”: “maybe”.*In all, 2"),
        (CLEAN + "yes\n", "line 6: The header has 2 cells, but this row has 1"),
        (CLEAN + "yes,0,5\n", "line 6: The header has 2 cells, but this row has 3"),
        ("Rain,Level\nyes,0,5\nno,1,5\nno,1,5\n", "line 2: The header has 2 cells"),
        ('Rain,Note\nyes,a\nno,"b\nyes,c\n', "line 3: A quotation mark is never closed"),
        ("yes,0.5\nno,1.5\nyes,1.5\n", "line 1: The first row must name the columns"),
        ("Rain,Rain\nyes,no\n", "2 columns are called “Rain”"),
        ("Wind,Sun\nyes,no\n", "No column is named after a variable"),
        ("Rain,Level\n", "no rows below the header"),
        ("", "no data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not text"),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(pgm.Error, match=f"cases.csv.*{message}"):
        read(text, MODEL)


def test_guesses_without_a_model_are_told(read):
    read("A;B;C\nkg;;900\n1;;1,200\n2;;1,300\n")
    assert read.warnings == [
        "Empty, or different on every row, so not offered as variables: B.",
        "Row 2 has “kg” among the numbers of the column “A”.",
        "In the column “C”, the comma of 1,200 is read as a decimal point.",
    ]


def test_units_and_totals_are_told_and_cases_like_them_are_kept(read):
    framed = CLEAN.replace("Level\n", "Level\n,mm\n") + "Total,3.5\n"
    assert read(framed) == ROWS
    assert read.warnings == ["Left out as units: row 2.", "Left out as totals: row 7."]
    assert len(read(CLEAN + "total,0.7\n")) == 5
    assert len(read(CLEAN.replace("Level\n", "Level\nhail,>9\n"))) == 5


def test_without_a_model_names_are_left_out_and_numbers_binned(read):
    rows = read("Name,Age\n" + "".join(f"P{n},{n}\n" for n in range(30)))
    assert len(rows[0]) == 1 and len(set(rows)) == 3
    assert [warning.split(": ")[1] for warning in read.warnings] == ["Name.", "Age."]


def test_a_quotation_that_swallows_rows_is_told(read):
    assert len(read('Rain,Note\nyes,"a\nno,b"\nyes,c\n', MODEL)) == 2
    assert "In row 2, a quoted cell runs over several lines." in read.warnings


def test_an_encoding_that_shows_only_far_down(read):
    start = "A,B\n" + "x,y\n" * 20_000
    assert read((start + "散步,购物\n").encode("gbk"))[-1] == ("散步", "购物")
    with pytest.raises(pgm.FileError, match="known encoding"):
        read(("晴" + start).encode() + "散步,购物\n".encode("gbk"))


def test_a_file_of_many_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "_SLAB_BYTES", 256)
    rows = [(f"s{n % 300}", f"t{n // 100}") for n in range(900)]
    text = "A,B\n" + "".join(f"{a},{b}\n" for a, b in rows)
    assert read(text) == read(text + "  \n") == rows


@given(
    st.lists(st.text("a\x00\x08é", max_size=18) | st.sampled_from(["a" * 7, "a" * 8, "a" * 300]))
)
def test_texts_are_numbered_in_the_order_in_which_they_come(cells):
    texts, numbers = numbered(pyarrow.array(["cut off", *cells], pyarrow.binary())[1:])
    assert texts == list(dict.fromkeys(cells))
    assert [texts[number] for number in numbers] == cells


def test_many_different_texts_in_a_column():
    texts = [f"a longer text {number % 1500}" for number in range(4000)]
    [column] = read_pasted("\n".join(["Name", *texts])).sheet.columns
    assert [column.texts[at] for at in column.cells] == texts


@pytest.fixture
def workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"], book.active["A2"] = "Gathered in May", "by the school"
    cases, other = book.create_sheet("Cases"), book.create_sheet("Other")
    table = [["Rain in May"], [], ["Rain", "Level"], *[[r, v and float(v)] for r, v in ROWS]]
    for number, row in enumerate(table, 2):
        for place, value in enumerate(row, 2):
            cases.cell(number, place, value)
    for row in [["A", "B", "C", "D"], [True, 1, "01", "=1+1"], [False, 2.0, "None", "x"]]:
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook(read, workbook):
    assert read(workbook.read_bytes(), MODEL, "book.xlsx") == ROWS
    assert read.warnings == ["Of 3 sheets, “Cases” was read.", "Taken as a title: row 2."]
    assert rows_of(as_data(pgm.read_data(workbook, sheet="Other"))) == [
        ("True", "1", "01", None),
        ("False", "2", "None", "x"),
    ]
    with pytest.raises(pgm.DataError, match="Row 6, column “Rain”: “no”"):
        as_data(workbook, model_of(Rain=["yes"]))


def test_a_stray_cell_far_away_is_refused_before_room_is_made(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(pgm.TooLarge, match="row 1,048,576 and column 16,384"):
        pgm.read_data(tmp_path / "far.xlsx")


def open_document(path, *rows):
    """Rows are (repeats, cells), and cells are (repeats, text)."""

    def cell(times, text):
        value = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
        return (
            f'<table:table-cell table:number-columns-repeated="{times}"{value}</table:table-cell>'
        )

    table = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*each) for each in cells)}</table:table-row>"
        for times, cells in rows
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="S">{table}</table:table></a>')
    return path


def test_an_open_document_sheet_is_measured_by_its_filled_cells(tmp_path):
    rows = [(1, [(1, "A"), (1, "B"), (16_000, "")]), (2, [(2, "x")]), (10**6, [(16_000, "")])]
    assert rows_of(as_data(open_document(tmp_path / "a.ods", *rows))) == [("x", "x")] * 2
    with pytest.raises(pgm.TooLarge, match="row 1,000,004 and column 51"):
        as_data(open_document(tmp_path / "b.ods", *rows, (1, [(50, ""), (1, "stray")])))


def test_an_old_workbook_is_measured_by_its_own_record(read):
    record = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(pgm.TooLarge, match="row 65,536 and column 256"):
        read(b"\xd0\xcf\x11\xe0" + record)


def test_a_binary_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "book", "w") as archive:
        archive.writestr("xl/workbook.bin", "")
    with pytest.raises(pgm.FileError, match=r"as \.xlsx or CSV"):
        pgm.read_data(tmp_path / "book")


def test_limits(read, workbook, monkeypatch):
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bomb", bytes(10**6))
    monkeypatch.setattr(extents, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(pgm.TooLarge, match="unpacks to more than"):
        pgm.read_data(workbook)
    with pytest.raises(pgm.TooLarge, match="10,000 columns"):
        read("a," * 10_001 + "\n")
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    with pytest.raises(pgm.TooLarge, match="3 rows"):
        read(CLEAN)


def test_reading_can_be_cancelled():
    watch = pgm.Watch()
    watch.cancel()
    with pytest.raises(pgm.Cancelled):
        read_pasted(CLEAN, watch=watch)


def test_frames_and_mappings():
    pandas = pytest.importorskip("pandas")
    columns = {"Level": np.array([0.5, 1.5, np.nan, 1.5]), "Rain": ["yes", "no", "no", "yes"]}
    for source in (columns, pandas.DataFrame(columns), pandas.DataFrame(columns).convert_dtypes()):
        assert rows_of(as_data(source, MODEL)) == ROWS
    ordered = pandas.DataFrame({"A": pandas.Categorical(["lo", None], ["lo", "mid", "hi"])})
    assert as_data(ordered).variables[0].states == ("lo", "mid", "hi")
    for bad in (7, {"A": "xy"}, {"A": [1], "B": [1, 2]}, {}, {"A": np.ones((2, 2))}):
        with pytest.raises(pgm.DataError):
            as_data(bad)


_TEXTS = st.sampled_from(["x", "y z", "a,b", 'say "x"', "=1+1", "-", "01", "晴", "p;q", None])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(_TEXTS, _TEXTS), min_size=1, max_size=6))
def test_saved_csv_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    states = sorted({text for row in rows for text in row if text} | {"x"})
    pgm.save_data(dict(zip(["A", "=B"], zip(*rows, strict=True), strict=True)), path)
    assert ",=" not in path.read_text("utf-8-sig")
    assert rows_of(as_data(path, model_of(**{"A": states, "=B": states}))) == rows


@pytest.mark.parametrize("rows", [5, 1500])
def test_a_native_file_keeps_the_data(rows):
    asia = pgm.example("asia")
    data = pgm.sample_data(asia, rows, hide=0.2, hidden=["tub"])
    data = replace(data, missing=("-",)).with_reading("xray", Reading("tub", {"no": ""}, (1.5,)))
    written = native.write(replace(asia, data=data))
    back = native.read(written.decode()).data
    assert replace(back, sheet=data.sheet) == data
    assert rows_of(as_data(back, asia)) == rows_of(as_data(data, asia))
    assert native.write(replace(asia, data=back)) == written


@pytest.mark.parametrize("cells", [[0], [0, 9], "AAAA", []])
def test_damaged_data_in_a_native_file(cells):
    asia = pgm.example("asia")
    record = json.loads(native.write(replace(asia, data=pgm.sample_data(asia, 2))))
    record["data"]["columns"][0]["cells"] = cells
    with pytest.raises(pgm.Error, match="damaged"):
        native.read(json.dumps(record))
