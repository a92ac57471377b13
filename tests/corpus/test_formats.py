"""One small corpus, saved in each format by that format's own tools."""

import bz2
import datetime
import gzip
import json
import lzma
import subprocess
import unicodedata

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from saving import write, zipped

import docsieve as ds
from docsieve.corpus import files
from docsieve.corpus.columns import plain_text
from docsieve.corpus.reading import read_table
from docsieve.errors import InputError

IDS = ["007", "1234567890123456789", "c", "d"]
TEXTS = ['Öl, "crude"; and\nmore of it in the café', "NA", "null", ""]
NEWS = pd.DataFrame({"id": IDS, "body": TEXTS, "relevant": [1, 0, None, 0], "year": [1999] * 4})
CSV = NEWS.to_csv(index=False).encode()
COLUMNS = {"text": "body", "id": "id", "label": "relevant"}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells():
    return [list(NEWS), *NEWS.astype(object).where(NEWS.notna(), None).to_numpy().tolist()]


def pages(path):
    records = json.loads(NEWS.to_json(orient="records"))
    lines = [{"data": records[:3], "meta": {}}, {"data": records[3:]}, {"meta": {"count": 0}}]
    path.write_text("\n".join(map(json.dumps, lines)))


def parts(path):
    path.mkdir()
    NEWS[:1].to_csv(path / "1.csv", index=False, sep=";")
    NEWS[1:3].rename(columns=str.upper).iloc[:, ::-1].to_parquet(path / "2.parquet")
    NEWS[3:].to_json(path / "3.jsonl.gz", orient="records", lines=True)
    (path / "README.txt").write_text("About these files")


SAVERS = {
    "a.tsv": lambda p: NEWS.to_csv(p, sep="\t"),
    "a.txt": lambda p: NEWS.to_csv(p, sep="\t", index=False, encoding="utf-16"),
    "A.CSV.GZ": lambda p: p.write_bytes(gzip.compress(CSV)),
    "a.csv.bz2": lambda p: p.write_bytes(bz2.compress(CSV)),
    "a.csv.xz": lambda p: p.write_bytes(lzma.compress(CSV)),
    "a.csv.zst": lambda p: p.write_bytes(files.zstd.compress(CSV)),
    "mac.zip": lambda p: zipped(p, {"d/a.csv": CSV, "__MACOSX/d/._a.csv": "\0", "d/a.pdf": ""}),
    "twice.zip": lambda p: zipped(p, {"a.csv.gz": gzip.compress(CSV)}),
    "a.xlsx": lambda p: NEWS.to_excel(p, index=False),
    "titled.xlsx": lambda p: workbook(p, notes=[["By AB"]], news=[["Date", "1 May"], [], *cells()]),
    "a.parquet": lambda p: NEWS.set_index("id").to_parquet(p),
    "decomposed.parquet": lambda p: NEWS.assign(
        body=[unicodedata.normalize("NFD", text) for text in TEXTS]
    ).to_parquet(p),
    "records.json": lambda p: NEWS.to_json(p, orient="records", indent=2),
    "columns.json": lambda p: NEWS.to_json(p),
    "index.json": lambda p: NEWS.to_json(p, orient="index"),
    "split.json": lambda p: NEWS.to_json(p, orient="split"),
    "table.json": lambda p: NEWS.to_json(p, orient="table"),
    "lists.json": lambda p: p.write_text(json.dumps(NEWS.to_dict("list"))),
    "answer.json": lambda p: p.write_text(
        '{"errors": [{"code": 1}], "response": {"docs": ' + NEWS.to_json(orient="records") + "}}"
    ),
    "lines.json": lambda p: NEWS.to_json(p, orient="records", lines=True),
    "pages.jsonl": pages,
    "a.dta": lambda p: NEWS.to_stata(p, version=118, convert_strl=["body"]),
    "old.dta": lambda p: NEWS.to_stata(p, version=114),
    "a.sav": lambda p: pyreadstat.write_sav(NEWS, p),
    "labelled.dta": lambda p: NEWS.to_stata(
        p, version=118, value_labels={"relevant": {0: "Off topic", 1: "On topic"}}
    ),
    "labelled.sav": lambda p: pyreadstat.write_sav(
        NEWS.assign(relevant=[0, 1, 9, 1]),
        p,
        variable_value_labels={"relevant": {0: "Ja", 1: "Nein", 9: "Skipped"}},
        missing_ranges={"relevant": [9]},
    ),
    "folder": parts,
}


def assert_is_the_news(corpus):
    assert (corpus.ids, corpus.texts) == (IDS, TEXTS)
    assert corpus.labels.tolist() == [True, False, pd.NA, False]
    assert corpus.to_pandas()["year"].tolist() == [1999] * 4


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_corpus(tmp_path, name):
    SAVERS[name](path := tmp_path / name)
    corpus = ds.read_corpus(path, **COLUMNS)
    assert_is_the_news(corpus)
    table = read_table(path)
    assert plain_text(table) == ["body"]
    previewed = ds.Corpus.from_pandas(table, **COLUMNS)
    pd.testing.assert_frame_equal(previewed.to_pandas(), corpus.to_pandas())


@pytest.mark.parametrize(
    "name", [name for name in SAVERS if name not in ("a.tsv", "a.txt", "folder")]
)
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    SAVERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=name):
        ds.read_corpus(path, **COLUMNS)


SAVE_RDS = r"""
news <- data.frame(
  id = c("007", "1234567890123456789", "c", "d"),
  body = c("\u00d6l, \"crude\"; and\nmore of it in the caf\u00e9", "NA", "null", NA),
  relevant = c(TRUE, FALSE, NA, FALSE),
  year = 1999
)
saveRDS(news, "plain.rds")
write.table(news, "table.tsv", sep = "\t", row.names = FALSE, na = "", fileEncoding = "UTF-8")
write.csv2(news, "german.csv", na = "", fileEncoding = "latin1")
news$body <- iconv(news$body, "UTF-8", "latin1")
news$relevant <- factor(c("yes", "no", NA, "no"))
news$day <- as.Date(c("2020-02-29", NA, "1950-01-01", "2020-01-01"))
news$count <- 1:4
bits <- readBin(as.raw(c(1, 0, 0, 0, 0, 0, 0, 16)), "double")
news$long <- structure(rep(bits, 4), class = "integer64")
news$tags <- list(c("a", "b"), NULL, "c", 1)
news$user <- data.frame(name = letters[1:4])
class(news) <- c("tbl_df", "tbl", "data.frame")
attr(news, "run") <- list(summary = stats::median)
saveRDS(news, "tibble.rds", compress = "xz")
saveRDS(1:3, "vector.rds")
"""


@pytest.mark.r
def test_files_that_r_saved(tmp_path):
    (tmp_path / "save.R").write_text(SAVE_RDS)
    subprocess.run(["Rscript", "save.R"], cwd=tmp_path, check=True)
    for name in ("plain.rds", "table.tsv", "german.csv", "tibble.rds"):
        assert_is_the_news(corpus := ds.read_corpus(tmp_path / name, **COLUMNS))
    first = corpus.to_pandas().iloc[0, 4:].tolist()
    assert first == [pd.Timestamp("2020-02-29"), 1, 2**60 + 1, "a; b", "a"]
    with pytest.raises(InputError, match="holds no data frame"):
        ds.read_corpus(tmp_path / "vector.rds")


def test_nested_fields_have_dotted_names_and_long_numbers_keep_their_digits(tmp_path):
    tweets = [
        {"data": {"id": 2**62 + 1, "text": "Oil", "reply": {"to": 2**62 + 3}, "tags": ["ö"]}},
        {"data": {"id": 5, "text": "Gas", "reply": None, "tags": []}},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, tweets)))
    pq.write_table(pa.Table.from_pylist(tweets), tmp_path / "a.parquet")
    for name in ("a.parquet", "a.jsonl"):
        frame = ds.read_corpus(tmp_path / name, id="data.id").to_pandas()
        assert frame["doc_id"].tolist() == [str(2**62 + 1), "5"]
        assert frame["text"].tolist() == ["Oil", "Gas"]
        assert frame["data.reply.to"].tolist() == [2**62 + 3, pd.NA]
    assert frame["data.tags"].tolist() == ['["ö"]', "[]"]


def test_half_an_emoji_is_replaced(tmp_path):
    (tmp_path / "a.jsonl").write_text(r'{"text": "Oil \ud83d"}')
    assert ds.read_corpus(tmp_path / "a.jsonl").texts == ["Oil \ufffd"]


def test_a_workbooks_numbers_dates_and_sheets(tmp_path):
    day = datetime.date(2020, 2, 29)
    rows = [["id", "text", "y", "day"], [12, 1.5, True, day, "by AB"]]
    path = workbook(tmp_path / "a.xlsx", small=rows, long=[rows[0], [1234567890123456789, "a"]])
    frame = ds.read_corpus(path, id="id", label="y", sheet="Small").to_pandas()
    assert frame.iloc[0].tolist() == ["12", "1.5", True, "2020-02-29", "by AB"]
    with pytest.raises(InputError, match=r"row 2: a spreadsheet has made long ids lose digits"):
        ds.read_corpus(path, id="id", sheet=3)
    with pytest.raises(InputError, match="Its sheets are: Sheet, small, long"):
        ds.read_corpus(path, sheet="other")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"a.jsonl": '{"text": "a"}\n\n{"text": "b"\n{"text": "c"}'}, "a.jsonl, line 3: broken"),
        ({"a.json": '[\n{"text": "a"},\n{"text": b}]'}, "a.json, line 3: broken"),
        ({"a.jsonl": '{"text": "a"},\n{"text": "b"}'}, "a.jsonl, line 1: something follows"),
        ({"a.jsonl": '["1", "a"]\n["2", "b"]'}, "a.jsonl, row 1: .* is no record"),
        ({"a.json": '{"train": [{"text": "a"}], "test": [{"text": "b"}]}'}, "train, test"),
        ({"a.json": "[" * 100_000}, "a.json is not readable JSON"),
        ({"a.csv": "doc_id,text\n1,a", "b.csv": "doc_id,text\n2,b\n1,c"}, "2 of a.csv, 3 of b.csv"),
        ({"a.csv": "text\na", "b.csv": "body\nb"}, 'b.csv has no column "text"'),
        ({"a.csv": "text\na", "b.txt": "b"}, "both text files and tables"),
        ({"a.pdf": CSV}, "a.pdf is not readable PDF"),
        ({"a.html": ""}, "a.html is empty"),
        ({"a.rtf": CSV}, "a.rtf is not readable RTF"),
        ({"a.doc": ""}, "Cannot read a.doc. The endings that can be read are: .csv"),
        ({"a.csv": "text\nabc\n".encode("utf-16-le")}, "not plain text.*encoding="),
        ({"a.xlsx": CSV}, "a.xlsx is not readable XLSX"),
        ({"a.rds": CSV}, "a.rds is not readable RDS"),
        ({"a.docx": CSV}, "a.docx is not readable DOCX"),
        ({}, "holds no files"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_files_are_named_with_the_row(tmp_path, contents, message):
    write(tmp_path, contents)
    with pytest.raises(InputError, match=message):
        ds.read_corpus(sorted(tmp_path.iterdir()) or tmp_path)


def test_archives_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ANY_RATIO_UP_TO", 10**6)
    packed = gzip.compress(big := b"a" * 2 * 10**6)
    write(tmp_path, {"a.csv.gz": packed, "a.rds": packed, "a.zst": files.zstd.compress(big)})
    zipped(tmp_path / "many.zip", {f"{n}.csv.gz": gzip.compress(big[:600_000]) for n in (1, 2)})
    for name in ("a.zip", "a.xlsx", "a.docx"):
        zipped(tmp_path / name, {"a.csv": big})
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="the limit for an archive"):
            ds.read_corpus(path)


def test_a_sheet_past_the_limit_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="reaches to cell XFD1048576"):
        ds.read_corpus(tmp_path / "a.xlsx")


def test_real_abstracts(data):
    corpus = ds.read_corpus(data / "screening/Nagtegaal_2019.csv", label="label_included")
    assert (len(corpus), corpus.labels.sum()) == (2019, 101)
    assert (corpus.to_pandas()["abstract"] == "").sum() == 169


def test_real_tweets_with_no_header_and_no_quoting(data):
    path = data / "germeval2018/germeval2018.test.txt"
    lines = path.read_text("utf-8").rstrip("\n").split("\n")
    expected = [unicodedata.normalize("NFC", line.split("\t")[0]) for line in lines]
    assert ds.read_corpus(path).texts == expected


@pytest.mark.parametrize("name", ["a.dta", "a.sav", pytest.param("a.rds", marks=pytest.mark.r)])
def test_long_ids_that_were_stored_as_doubles_are_refused(tmp_path, name):
    frame = pd.DataFrame({"id": [1234567890123456789.0, 2.0], "text": ["Oil rose", "It fell"]})
    if name == "a.rds":
        code = 'saveRDS(data.frame(id = c(1234567890123456789, 2), text = "Oil rose"), "a.rds")'
        subprocess.check_call(["Rscript", "-e", code], cwd=tmp_path)
    else:
        (pyreadstat.write_dta if name == "a.dta" else pyreadstat.write_sav)(frame, tmp_path / name)
    with pytest.raises(InputError, match="lose digits"):
        ds.read_corpus(tmp_path / name, id="id")
