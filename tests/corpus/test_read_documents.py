"""Files that are one document each, and folders and archives of them."""

import pytest
from saving import FORMS, as_docx, as_pdf, as_rtf, read, write, zipped

import docsieve as ds
from docsieve.corpus import streams
from docsieve.errors import InputError


def test_one_text_file_has_a_document_on_each_line(tmp_path):
    write(tmp_path, {"a.txt": 'Oil rose, then fell.\n\n"Wheat" is dear.\nNA\n'})
    assert ds.read_corpus(tmp_path / "a.txt").texts == [
        "Oil rose, then fell.",
        '"Wheat" is dear.',
        "NA",
    ]


def test_a_folder_of_text_files(tmp_path, capsys):
    contents = {
        "gas/1.txt": "Title, date\r\nA café\r\n".encode("cp1252"),
        "oil/1.txt": "Text\nÖl".encode("utf-16"),
        "oil/2.TXT": b"",
        "oil/.DS_Store": b"\0",
        "oil/3.pdf": b"%PDF",
    }
    write(tmp_path / "news [new]", contents)
    archive = zipped(tmp_path / "news.zip", {f"news/{k}": v for k, v in contents.items()})
    for path in (tmp_path / "news [new]", archive, tmp_path / "news*" / "**" / "*.*"):
        corpus = ds.read_corpus(path, label="folder", positive="oil")
        assert corpus.ids == ["gas/1.txt", "oil/1.txt", "oil/2.TXT"]
        assert corpus.texts == ["Title, date\nA café", "Text\nÖl", ""]
        assert corpus.labels.tolist() == [False, True, True]
        assert "3.pdf" in capsys.readouterr().err


PROSE = ["The river rose all night, and by morning the café was flooded.", "Nobody was hurt."]
PAGE = f"""<html><head><title>A wet night</title><script>var oil;</script>
<meta property="article:published_time" content="2020-03-04T10:00:00Z"></head><body>
<nav><a href="/sport">Sport</a> <a href="/oil">Oil</a></nav>
<article><p>{PROSE[0]}</p><p>{"The old dam held, as it has for years. " * 9}</p></article>
<footer>Subscribe today</footer></body></html>"""


def test_a_folder_of_articles(tmp_path, capsys):
    contents = {
        "a.docx": as_docx(PROSE),
        "b.PDF": as_pdf([PROSE[0]], ["Nobody was in-", "jured."]),
        "c.html": PAGE,
        "c_files/advert.html": "<p>Buy oil</p>",
        "d.rtf": as_rtf(["Wet 🌊", PROSE[1]]),
        "e.htm": "<b>Short</b> &amp; plain",
        "scan.pdf": as_pdf([]),
        "stamped.pdf": as_pdf(["Downloaded"], [], []),
    }
    write(tmp_path / "in", contents)
    for path in (tmp_path / "in", zipped(tmp_path / "in.zip", contents)):
        frame = ds.read_corpus(path).to_pandas().set_index("doc_id")
        texts, notes = frame["text"].to_dict(), capsys.readouterr().err
        page = texts.pop("c.html")
        assert page.startswith(PROSE[0])
        assert not any(word in page for word in ("Sport", "oil", "Subscribe"))
        assert frame.loc["c.html", ["title", "date"]].tolist() == ["A wet night", "2020-03-04"]
        assert texts == {
            "a.docx": "\n\n".join(PROSE),
            "b.PDF": PROSE[0] + "\n\nNobody was injured.",
            "d.rtf": "Wet 🌊\n\nNobody was hurt.",
            "e.htm": "Short & plain",
            "scan.pdf": "",
            "stamped.pdf": "Downloaded",
        }
        assert "No text in 1 PDF file: scan.pdf" in notes
        assert "stamped.pdf has text on only 1 of 3 pages" in notes


def test_text_files_that_each_hold_one_article_stay_documents(tmp_path):
    texts = {
        "a.txt": "Wet\nThe Post\nBody\nIt rose.\nEnd of Document",
        "b.txt": f"A study\nPMID: 12\n\n{PROSE[0]}\nPMID: 13",
        "c.txt": f"{PROSE[0] * 2}\n@article{{a, title={{Wet}}}}",
    }
    write(tmp_path, texts)
    corpus = ds.read_corpus(tmp_path)
    assert dict(zip(corpus.ids, corpus.texts, strict=True)) == texts
    assert list(streams.list_files(tmp_path).values()) == [tmp_path]


def test_a_lone_document_is_said_to_be_one(tmp_path, capsys):
    assert len(read(tmp_path, "letter.docx", as_docx([*PROSE, "End of Document"]))) == 1
    assert "no export of a known database, so it is one document" in capsys.readouterr().err


@pytest.mark.parametrize("ending", FORMS)
def test_records_of_an_unknown_layout_are_pointed_out(tmp_path, capsys, ending):
    records = ["Heading: Wet", "Paper: The Post", "Day: 1 May", PROSE[0]] * 3
    talk = ["Ann: Wet?", "Bo: Yes.", "Cy: No.", "Bo: It is.", "Ann: So?", "Cy: Well."]
    write(tmp_path, {f"a.{ending}": FORMS[ending](records), f"b.{ending}": FORMS[ending](talk)})
    ds.read_corpus(tmp_path)
    assert f"a.{ending} may hold several records" in capsys.readouterr().err


def test_a_page_that_is_nested_too_deeply_to_read_whole_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read beyond here"):
        read(tmp_path, "a.html", "<div>" * 5000 + PROSE[0])
