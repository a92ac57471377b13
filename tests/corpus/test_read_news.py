"""Downloads from Nexis, Factiva and ProQuest."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from saving import FORMS, as_docx, as_html, as_pdf, as_rtf, as_text, read, write, zipped

import docsieve as ds
from docsieve.corpus.dates import read_dates
from docsieve.errors import InputError


@pytest.mark.parametrize("ending", ["docx", "rtf", "txt"])
def test_nexis_uni(tmp_path, ending):
    cover = ["Documents (3)", "1. Oil rises", "Client/Matter: -None-", "Narrowed by:"]
    articles = [
        "Oil rises|The Post|July 1, 2019 Monday|Copyright 2019|Byline:\xa0A. Li|Body|It rose.|"
        "Classification|Of crude: none|It is hard.|Classification|Language:\xa0ENGLISH|"
        "Load-Date:\xa0July 2, 2019",
        "Am 1. Mai 2001|fiel das Öl|Die Post|Montag 4. März 2019|Body|Es fiel.",
        "A picture|The Post|Spring issue|Length:\xa00 words",
    ]
    lines = [line for article in articles for line in [*article.split("|"), "\nEnd of Document"]]
    frame = read(tmp_path, f"a.{ending}", FORMS[ending](cover + lines))
    first = "It rose.\n\nClassification\n\nOf crude: none\n\nIt is hard."
    assert frame["text"].tolist() == [first, "Es fiel.", ""]
    assert frame["headline"].tolist() == ["Oil rises", "Am 1. Mai 2001 fiel das Öl", "A picture"]
    assert frame["source"].tolist() == ["The Post", "Die Post", "The Post"]
    assert frame["date"].tolist() == [pd.Timestamp(2019, 7, 1), pd.Timestamp(2019, 3, 4), pd.NaT]
    assert frame.loc[0, ["byline", "language"]].tolist() == ["A. Li", "ENGLISH"]


def test_a_nexis_blog_and_a_correction(tmp_path):
    ending = ["Copyright 2011", "Body", "It rose.", "End of Document"]
    blog = ["Dry", "The Post", "(Farms)", "March 5, 2011 Saturday", *ending]
    corrected = ["Wet", "The Post", "Correction Appended", *ending]
    frame = read(tmp_path, "a.docx", as_docx(blog + corrected))
    assert frame[["headline", "source", "date_line"]].to_numpy().tolist() == [
        ["Dry", "The Post", "March 5, 2011 Saturday"],
        ["Wet", "The Post", ""],
    ]


CLASSIC = [
    "Download Request: Items 1-3",
    "Terms: flood!",
    "1 of 3 DOCUMENTS",
    "The Post",
    "June 17, 1995, CITY EDITION",
    "Budget of May 1995",
    "BYLINE: A. Li",
    "LENGTH: 9 words",
    "DATELINE: HULL",
    "LONDON: It rose.",
    "SUBJECT: a memo",
    "It fell.",
    "SUBJECT: FLOODS",
    "LOAD-DATE: June 18, 1995",
    "LANGUAGE: ENGLISH",
    "Copyright 1995 The Post",
    "Dokument 2 von 3",
    "Die Post",
    "Montag 4. März 2019",
    "RUBRIK: Inland",
    "LÄNGE: 2 Wörter",
    "Es fiel.",
    "UPDATE: 5. März 2019",
    "SPRACHE: GERMAN",
    "3 of 3 DOCUMENTS",
    "Copyright 2002 De Post",
    "De Post",
    "24 mrt. 2002",
    "LENGTE: 2 words",
    "KOP: Nat",
    "TEKST: Het regent.",
    "TAAL: Dutch",
]


@pytest.mark.parametrize("ending", FORMS)
def test_nexis_before_nexis_uni(tmp_path, ending):
    frame = read(tmp_path, f"a.{ending}", FORMS[ending](CLASSIC))
    assert frame[["text", "headline", "source"]].to_numpy().tolist() == [
        ["LONDON: It rose.\n\nSUBJECT: a memo\n\nIt fell.", "Budget of May 1995", "The Post"],
        ["Es fiel.", "", "Die Post"],
        ["Het regent.", "Nat", "De Post"],
    ]
    assert days(frame) == ["1995-06-17", "2019-03-04", "2002-03-24"]
    assert frame["section"].tolist() == ["", "Inland", ""]
    assert frame.loc[0, ["byline", "subject"]].tolist() == ["A. Li", "FLOODS"]


@pytest.mark.parametrize("ending", ["txt", "rtf"])
def test_no_break_spaces_hide_no_article(tmp_path, ending):
    content = FORMS[ending](CLASSIC).replace(" DOCUMENTS", "\xa0DOCUMENTS")
    assert len(read(tmp_path, f"a.{ending}", content)) == 3


def days(frame):
    return read_dates(frame["date"]).first.astype(str).tolist()


NUMBER = "POST000020200304eg340000"
FACTIVA = f"""<html><body><div class="article"><div class="article enArticle"><p><img/></p>
<div>Home</div><div id="hd"><span class="enHeadline">Wet <b>night</b> </span></div>
<div class="author">A. Li</div><div>1,204 words</div><div>4 March 2020</div><div>09:15</div>
<div>The Post</div><div>POST</div><div>English</div><div>(c) 2020 The Post</div><p></p>
<p class="articleParagraph enarticleParagraph">The <b>river</b>s rose.</p><p>Not marked.</p>
<p>Post Ltd</p><p>Document {NUMBER}1</p></div></div>
<div class="article jaArticle"><table>
<tr><td><b>HD</b>&nbsp;</td><td><b class="jaHeadline">Dry</b></td></tr>
<tr><td><b>PD</b>&nbsp;</td><td>2020 年 3 月 5 日</td></tr>
<tr><td><b>SN</b>&nbsp;</td><td>The Mail</td></tr>
<tr><td><p><b>LP</b>&nbsp;</p></td><td><p>It fell.</p><p>IN May.</p></td></tr>
<tr><td><p><b>TD</b>&nbsp;</p></td><td><p>And fell.</p></td></tr>
<tr><td><br/><b>RE</b>&nbsp;</td><td><br/>jap : Japan</td></tr>
<tr><td><br/><b>AN</b>&nbsp;</td><td><br/>文書 {NUMBER}2</td></tr></table></div>
<table><tr><td>Search Summary</td></tr></table></body></html>"""
FACTIVA_LINES = [
    *("Wet night", "1,204 words", "4 March 2020", "09:15", "The Post", "POST", "English"),
    *("(c) 2020 The Post", "The rivers rose.", "Not marked.", f"Document {NUMBER}1"),
    *("HD\\cell Dry\\cell", "PD\\cell 5 марта 2020\\cell", "SN\\cell The Mail\\cell"),
    *("LP\\cell It fell.", "IN May.\\cell", "TD\\cell And fell.\\cell", "RE\\cell jap\\cell"),
    *(f"AN\\cell Document {NUMBER}2\\cell", "Search Summary"),
]


@pytest.mark.parametrize("name", ["a.html", "a.rtf"])
def test_factiva(tmp_path, name):
    frame = read(tmp_path, name, FACTIVA if name == "a.html" else as_rtf(FACTIVA_LINES))
    assert frame[["text", "headline", "source", "accession_number"]].to_numpy().tolist() == [
        ["The rivers rose.\n\nNot marked.", "Wet night", "The Post", f"{NUMBER}1"],
        ["It fell.\n\nIN May.\n\nAnd fell.", "Dry", "The Mail", f"{NUMBER}2"],
    ]
    assert days(frame) == ["2020-03-04", "2020-03-05"]


@pytest.mark.parametrize(
    ("name", "n_articles", "source", "span"),
    [
        ("english", 27, "The New York Times", ["1993-01-03", "1993-01-09"]),
        ("german", 51, "Süddeutsche Zeitung", ["2017-11-20", "2017-11-25"]),
    ],
)
def test_real_factiva_pages(data, name, n_articles, source, span):
    frame = ds.read_corpus(data / f"exports/factiva/{name}.html").to_pandas()
    assert frame["source"].tolist() == [source] * n_articles
    assert (frame["headline"] != "").all()
    assert frame["date"].notna().all()
    assert [min(days(frame)), max(days(frame))] == span
    stated = frame["length"].str.replace(r"\D", "", regex=True).astype(int)
    assert (frame["text"].str.split().str.len() / stated).between(0.75, 1.1).all()


RULE = "_" * 60
PROQUEST = (
    f"{RULE}|Opinion: Wet night|Author: Li, A.|Abstract: None available.|Full text: It rose.|"
    f"Location: the hall|{RULE}|It fell.|Subject: Floods|Business indexing term: Subject: Dams|"
    "Publication title: The Post|Publication date: Mar 4, 2020|ProQuest document ID: 1|"
    f"Database: Newsstream|{RULE}|Dry|Abstract: No rain.|Full text: Not available.|Title: Dry year|"
    f"Publicationdate: Mar 5, 2020|ProQuest documentID: 2|{RULE}|Contact us at: the desk"
).split("|")


@pytest.mark.parametrize("ending", FORMS)
def test_proquest(tmp_path, ending):
    frame = read(tmp_path, f"a.{ending}", FORMS[ending](PROQUEST))
    assert frame[["text", "headline", "source", "subject"]].to_numpy().tolist() == [
        ["It rose.\n\nLocation: the hall\n\nIt fell.", "Opinion: Wet night", "The Post", "Floods"],
        ["Dry year\n\nNo rain.", "Dry year", "", ""],
    ]
    assert days(frame) == ["2020-03-04", "2020-03-05"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", as_pdf(*[["Body", "It rose.", "End of Document"]] * 2), "Nexis.*as DOCX"),
        ("a.pdf", as_pdf(*[["It rose.", f"Document {NUMBER}1"]] * 2), "Factiva.*as HTML"),
        ("a.txt", "Volltext: Nass\n\nProQuest-Dokument-ID: 1\n", "set to English"),
        ("a.html", as_html(["Un", "news·20200304·LM·1", "news·20200304·LM·2"]), "Europresse"),
    ],
    ids=range(4),
)
def test_a_download_that_cannot_be_taken_apart_is_never_one_document(
    tmp_path, name, content, message
):
    write(tmp_path, {name: content, "other.txt": "It rose."})
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=message):
            ds.read_corpus(path)


def test_batches_in_a_folder_or_an_archive(tmp_path, capsys):
    again = as_html(CLASSIC[: CLASSIC.index("Dokument 2 von 3")])
    contents = {
        "1.TXT": as_text(CLASSIC),
        "2.html": again,
        "3.htm": FACTIVA,
        "plan.pdf": as_pdf([]),
    }
    write(tmp_path / "in", contents)
    for path in (tmp_path / "in", zipped(tmp_path / "in.zip", contents)):
        frame, notes = ds.read_corpus(path).to_pandas(), capsys.readouterr().err
        files = frame["file"].str.removeprefix("in.zip/").tolist()
        assert files == ["1.TXT"] * 3 + ["3.htm"] * 2
        assert days(frame)[2:4] == ["2002-03-24", "2020-03-04"]
        assert "Of 6 records in 3 files, 1 also stood in another file" in notes
        assert "plan.pdf" in notes


def test_apply_takes_exports_beside_tables_file_by_file(tmp_path, small):
    contents = {"1.txt": as_text(CLASSIC), "2.csv": "text\nIt rose.", "3.html": FACTIVA}
    write(tmp_path / "in", contents | {"plan.docx": as_docx(["It rose."])})
    keywords = ds.Keywords("rose").fit(small.texts)
    counts = ds.apply(keywords, tmp_path / "in", tmp_path / "out", workers=1)
    assert counts.to_numpy().tolist() == [["1.txt", 3, 1], ["2.csv", 1, 1], ["3.html", 2, 1]]


def test_the_app_takes_several_batches_of_one_name(app, page):
    batch = {"name": "Factiva.html", "mimeType": "text/html", "buffer": FACTIVA.encode()}
    page.goto(app("new-project"))
    page.locator("input[type=file]").set_input_files([batch, batch])
    expect(page.locator(".notice.good")).to_contain_text("2 documents")
    expect(page.locator(".notice.warning")).to_contain_text("2 also stood in another file")
