import csv
import io
import json
import re
import unicodedata
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import docsieve as ds
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError

ROWS = [
    ["id", "body", "relevant"],
    ["007", 'Öl, "crude"; and\nmore', "1"],
    ["1234567890123456789", "NA", "0"],
    ["c", "", ""],
]


def table(rows=ROWS, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def relabelled(yes, no):
    return table([ROWS[0], [*ROWS[1][:2], yes], [*ROWS[2][:2], no], ROWS[3]])


def read(tmp_path, content, **options):
    path = tmp_path / "news.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return ds.read_corpus(path, **{"text": "body", "id": "id", "label": "relevant"} | options)


MIXED = "id,body,relevant\n1,Er erzählt “so”,1\n".encode() + b"2,caf\xe9 noir,0\n"
SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table().encode("utf-16"),
    "windows-1252": table().encode("cp1252"),
    "single quotes": table(quotechar="'"),
    "old mac": table(lineterminator="\r"),
    "title": "Export, March\n\n" + table(),
    "title with a quote": '"Export\n' + table(),
    "qualtrics": table([ROWS[0], ["Id", "Say it", "Is it?"], ['{"ImportId":"a"}'] * 3, *ROWS[1:]]),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "empty rows": table([ROWS[0], [], ROWS[1], ["", "", ""], *ROWS[2:]]),
    "empty column": table([[*row, ""] for row in ROWS]),
    "header case": table([["ID", " Body ", "RELEVANT"], *ROWS[1:]]),
    "typed with spaces": "\n".join(", ".join(table([[c]]).strip() for c in row) for row in ROWS),
    "floats": relabelled("1.0", "0,0"),
    "words": relabelled("Ja", "nein "),
    "logicals": relabelled("TRUE", "FALSE"),
    "stata's missing value": table([*ROWS[:3], [*ROWS[3][:2], "."]]),
    "english": relabelled("yes", "No"),
    "decomposed": unicodedata.normalize("NFD", table()),
    "backslashes": table().replace('""', '\\"'),
    "joined files": table(ROWS[:2]) + "\ufeff" + table([ROWS[0], *ROWS[2:]]),
    "separator after each row": table(ROWS[:1]) + table([[*row, ""] for row in ROWS[1:]]),
    "short last row": table([*ROWS[:3], ROWS[3][:2]]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    corpus = read(tmp_path, content)
    assert corpus.ids == [row[0] for row in ROWS[1:]]
    assert corpus.texts == [row[1] for row in ROWS[1:]]
    assert corpus.labels.tolist() == [True, False, pd.NA]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            table(),
            {"text": "txt"},
            'no column "txt". Its columns are: id, body, relevant. .* text=',
        ),
        (relabelled("oil", "grain"), {}, 'not binary: row 2 has "oil".*positive='),
        (relabelled("oil", "grain"), {"positive": "gas"}, 'never has the value "gas"'),
        (table([*ROWS, ROWS[1]]), {}, 'repeats the id "007" in rows 2, 5'),
        ("id,body,relevant\n1,a,b,1\n", {}, "row 2: 4 cells under 3"),
        ('id,body,relevant\n1,"a, b,1\n2,b,0\n', {}, "row 2: a quotation mark"),
        ("id,body,relevant\na,b,1\nc,one\ntwo,1\n", {}, "row 4: only 2 of 3 cells"),
        ("id,relevant,body\n1,1,one\ntwo\n", {}, "row 3: only 1 of 3 cells"),
        ("id,body,relevant\n1.23457E+18,a,1\n", {}, "row 2: a spreadsheet has made long ids"),
        ("id,body,Body,body,relevant\n1,a,b,c,1\n", {}, '2 columns called "body"'),
        ("id,body,relevant\n", {}, "no documents"),
        ("", {}, "is empty"),
        (MIXED, {}, "not text in UTF-8, UTF-16 or Windows-1252.*encoding=.*which line"),
        (MIXED, {"encoding": "utf-8"}, "cannot be read as utf-8: line 3 has the byte 0xe9"),
        ("id,body,relevant\n1,'a, b',1\n2,'it's, so',0\n", {}, "row 2: .*Single quotes"),
        (table(), {"encoding": "utf-9"}, "cannot be read as utf-9"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, **options)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "cells",
    [
        {'He said "no" twice': None, 'A 5" disk': None},
        {'"No" he said': None, '"No" and "yes"': None},
        {'"Never closed': None, "plain": None},
        {'"Opened here': None, 'and closed here"': None},
        {'"He said "no", and left"': 'He said "no", and left', '"A 5" disk"': 'A 5" disk'},
    ],
    ids=["inside", "at the start", "unclosed", "across rows", "not doubled"],
)
def test_stray_quotes_stay_in_their_own_text(tmp_path, separator, cells):
    rows = [ROWS[0], *([str(number), cell, "1"] for number, cell in enumerate(cells))]
    corpus = read(tmp_path, "\n".join(map(separator.join, rows)))
    assert corpus.texts == [meant or cell for cell, meant in cells.items()]


SAID = ["Oil rose, then fell again", "Wheat is dear this year"]


@pytest.mark.parametrize(
    "content",
    [
        table([["nr", "said"], *enumerate(SAID)]),
        table([["Wave 2", ""], ["nr", "said"], *enumerate(SAID)]),
        table([["", "said"], *enumerate(SAID)], delimiter=";"),
        table([["said", "relevant"], *([text, "relevant"] for text in SAID)]),
        table([[text, "OTHER"] for text in SAID], delimiter="\t"),
        table([["title", "Body"], *(["A short title here", text] for text in SAID)]),
        "\n".join(["said", *SAID]),
    ],
    ids=["prose", "title", "row names", "name as value", "no header", "named", "one column"],
)
def test_the_plain_text_column_is_taken_and_named(tmp_path, capsys, content):
    assert read(tmp_path, content, text=None, id=None, label=None).texts == SAID
    assert "as the text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table([["nr", "question", "answer"], [1, *SAID]]), "candidates are: question, answer"),
        (table([["nr", "code"], [1, "a7"]]), "candidates are: code"),
        (table([[text] for text in SAID]), "add a header"),
    ],
)
def test_an_unclear_text_column_is_asked_for(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, text=None, id=None, label=None)


@pytest.mark.parametrize("text", [["title", "abstract"], "Title, abstract", None])
def test_several_text_columns_are_joined(text):
    frame = pd.DataFrame({"title": ["Oil", "Gas", None], "abstract": ["It rose.", None, "Fell."]})
    assert ds.Corpus.from_pandas(frame, text).texts == ["Oil\n\nIt rose.", "Gas", "Fell."]


def test_reading_says_what_was_read_and_what_was_passed_over(tmp_path, capsys):
    read(tmp_path, table([["Export"], *ROWS[:2], [], *ROWS[2:], ["d", "NA", "1"]]))
    assert capsys.readouterr().err.splitlines() == [
        "news.csv: passed over the title in row 1; 1 empty row.",
        "Read news.csv: 4 documents, 1 empty, 1 duplicate, 2 relevant, 1 unlabelled.",
    ]


@pytest.mark.parametrize(
    ("words", "encoding"), [("Река", "cp1251"), ("洪水", "gbk"), ("Été", "cp1252")]
)
def test_a_file_that_is_not_utf8_is_shown_as_read(tmp_path, capsys, words, encoding):
    content = f"id,body,relevant\n1,plain,0\n2,{words},1\n".encode(encoding)
    as_read = read(tmp_path, content).texts[1]
    assert re.search(f'not UTF-8.*"2,{as_read},1".*encoding=', capsys.readouterr().err)
    assert read(tmp_path, content, encoding=encoding).texts[1] == words
    assert "UTF-8" not in capsys.readouterr().err


def test_apostrophes_at_the_start_of_texts_are_no_quotes(tmp_path):
    corpus = read(tmp_path, "id,body,relevant\n1,'Tis so,1\n2,'so they say',0\n")
    assert corpus.texts == ["'Tis so", "'so they say'"]


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="row 2: a text has more than 10,000,000 characters"):
        ds.Corpus.from_pandas(pd.DataFrame({"text": ["a", "a" * 10_000_001]}))


def test_positive_picks_one_value_and_keeps_the_column(tmp_path):
    frame = read(tmp_path, relabelled("Oil", "grain"), positive="oil").to_pandas()
    assert frame["label"].tolist() == [True, False, pd.NA]
    assert frame["relevant"].tolist() == ["Oil", "grain", ""]


def test_metadata_becomes_numbers_only_where_nothing_is_lost(tmp_path):
    corpus = read(tmp_path, "body,year,zip\na,1999,01067\nb,2001,10115\n", id=None, label=None)
    frame = corpus.to_pandas()
    assert frame["year"].tolist() == [1999, 2001]
    assert frame["zip"].tolist() == ["01067", "10115"]
    assert corpus.ids == ["1", "2"]


def test_parquet_keeps_long_ids_and_missing_values(tmp_path):
    frame = pd.DataFrame({"id": [2**62 + 1, 5], "text": ["a", None], "y": [1.0, None]})
    frame.to_parquet(tmp_path / "a.parquet")
    corpus = ds.read_corpus(tmp_path / "a.parquet", id="id", label="y")
    assert (corpus.ids, corpus.texts) == ([str(2**62 + 1), "5"], ["a", ""])
    assert corpus.labels.tolist() == [True, pd.NA]


def test_ids_that_have_lost_digits_are_refused():
    with pytest.raises(InputError, match="lose digits"):
        ds.Corpus.from_pandas(pd.DataFrame({"id": [1.2e18], "text": ["a"]}), id="id")


TRICKY = ['"', "\\", ",", ";", "\t", "\n", "\r", "'", "=", "@", " ", "_x000D_", "NA", "1", "text"]
TEXT = st.lists(st.sampled_from(TRICKY) | st.characters(codec="utf-8")).map("".join)


def as_read(text, suffix):
    """Accents are composed, and in a CSV file each kind of line end becomes one."""
    text = re.sub(r"\r\n?", "\n", text) if suffix == "csv" else text
    return unicodedata.normalize("NFC", text)


def test_it_is_said_when_marks_that_could_join_two_lines_are_kept_as_text(tmp_path, capsys):
    corpus = read(tmp_path, 'id\trelevant\tbody\na\t1\t"So it begins\nb\t0\tand ends"\n')
    assert corpus.texts == ['"So it begins', 'and ends"']
    assert "each line is a row" in capsys.readouterr().err


@settings(max_examples=60)
@given(st.lists(TEXT, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_csv(tmp_path_factory, texts, separator):
    rows = [ROWS[0], *([f"d{i}", text, "1"] for i, text in enumerate(texts))]
    content = table(rows, delimiter=separator)
    lines = [line for line in re.split("[\r\n]", content) if line.strip()]
    # A broken text whose every line has the header's tabs is taken for rows with stray marks.
    assume(len(lines) == len(rows) or any(line.count("\t") != 2 for line in lines))
    corpus = read(tmp_path_factory.mktemp("csv"), content)
    assert corpus.texts == [as_read(text, "csv") for text in texts]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@settings(max_examples=40)
@given(st.lists(TEXT, min_size=1, max_size=5))
@example(["=1+1", "'=1+1", "long " * 20_000])
@example(["one\rtwo", "\r\\"])
def test_any_text_survives_import_export_and_import(tmp_path_factory, suffix, texts):
    folder = tmp_path_factory.mktemp("trip")
    records = [{"doc_id": f"-0{i}", "text": text} for i, text in enumerate(texts)]
    (folder / "in.json").write_text(json.dumps(records, ensure_ascii=False), "utf-8")
    first = ds.read_corpus(folder / "in.json")
    assert first.texts == [as_read(text, "json") for text in texts]
    second = ds.read_corpus(write_table(first.to_pandas(), folder / f"out.{suffix}"))
    assert second.ids == first.ids
    assert second.texts == [as_read(text, suffix) for text in texts]


@given(TEXT, st.sampled_from(["csv", "txt", "json", "ris"]))
def test_any_content_gives_a_corpus_or_a_docsieve_error(tmp_path_factory, content, suffix):
    path = tmp_path_factory.mktemp("any") / f"a.{suffix}"
    path.write_bytes(content.encode())
    with suppress(InputError):
        assert len(ds.read_corpus(path)) > 0


@pytest.mark.parametrize("saved", ["german.csv", "unicode.txt", "book.xlsx"])
def test_a_coding_sheet_imports_after_excel_has_saved_it(tmp_path, saved):
    frame = pd.DataFrame({"doc_id": ["007", ROWS[2][0], "1-2"], "text": ["=Öl", "a;\nb", "c"]})
    project = ds.Project.create(tmp_path / "p", ds.Corpus.from_pandas(frame), "öl", encoder=None)
    sheet = pd.read_csv(project.write_sheet(frame, tmp_path / "sheet.csv"))
    sheet = sheet.assign(doc_id=[7, "1,23457E+18", "01. Feb"], label=["WAHR", 0.0, "?"])[::-1]
    if saved == "book.xlsx":
        sheet.to_excel(tmp_path / saved, index=False, startrow=2)
    else:
        sep, encoding = (";", "cp1252") if saved == "german.csv" else ("\t", "utf-16")
        sheet.to_csv(tmp_path / saved, sep=sep, encoding=encoding, index=False)
    project.add_labels(tmp_path / saved)
    labels = project.labels().set_index("doc_id")["label"]
    assert labels[frame["doc_id"]].tolist() == [True, False, "unsure"]
