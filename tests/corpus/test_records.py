"""What is a record: no row of questions, each one once, and with its values as written."""

import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving import read, write

import docsieve as ds
from docsieve.corpus import streams
from docsieve.corpus.files import File
from docsieve.corpus.reading import read_table

SAID = ["The river came into our cellar.", "Why is the rent so high?", "Nothing"]
ASKED = "What worries you most?"
DAY = "2021-03-05 10:00:00"
QUALTRICS = [[DAY, f"R_{n}", said] for n, said in enumerate(SAID)]
NAMES, CAPTIONS = ["StartDate", "ResponseId", "Q2"], ["Start Date", "Response ID", ASKED]
LEGACY = [["V8", "V1", "Q2"], ["StartDate", "ResponseID", ASKED]]
SURVEYS = {
    "qualtrics": [NAMES, CAPTIONS, *QUALTRICS],
    "import ids": [NAMES, CAPTIONS, ['{"ImportId":"x"}'] * 3, *QUALTRICS],
    "german": [NAMES, ["Startdatum", "Antwort-ID", "Ihre Sorgen"], *QUALTRICS],
    "legacy": [*LEGACY, *QUALTRICS],
    "legacy import ids": [*LEGACY, ["{'ImportId': 'x'}"] * 3, *QUALTRICS],
    "questions only": [["Q1", "Q2"], ["Age?", ASKED], *(["40", said] for said in SAID)],
    "surveymonkey": [
        ["Respondent ID", "Collector ID", "Q2"],
        ["", "", "Open-Ended Response"],
        *([f"1180{n}", "446", said] for n, said in enumerate(SAID)),
    ],
    "cleaned": [NAMES, *QUALTRICS],
    "first without a date": [NAMES, ["", *QUALTRICS[0][1:]], *QUALTRICS[1:]],
}


def streamed(path, monkeypatch, columns=()):
    monkeypatch.setattr(streams, "READ_WHOLE_UP_TO", 0)
    return pd.concat(streams.stream_tables(path, columns, None))


@pytest.mark.parametrize("name", SURVEYS)
def test_a_row_of_questions_is_no_respondent(tmp_path, monkeypatch, name):
    rows = pd.DataFrame(SURVEYS[name])
    rows.to_csv(tmp_path / "a.csv", index=False, header=False)
    rows.to_excel(tmp_path / "a.xlsx", index=False, header=False)
    for path in tmp_path.iterdir():
        assert ds.read_corpus(path, text="Q2").texts == SAID
        assert read_table(path)["Q2"].tolist() == SAID
    assert streamed(tmp_path / "a.csv", monkeypatch, ["Q2"])["Q2"].tolist() == SAID


def test_the_parts_of_a_surveymonkey_question_are_named(tmp_path):
    content = "Respondent ID,Collector ID,Worries,,,,\n,,Rent,Work,War,Heat,Other\n1,2,,,,,Floods\n"
    assert read(tmp_path, "a.csv", content, text="Worries - Other")["text"].tolist() == ["Floods"]


def test_joined_surveys_repeat_all_their_header_rows(tmp_path):
    content = pd.DataFrame(SURVEYS["import ids"] * 2).to_csv(index=False, header=False)
    assert read(tmp_path, "a.csv", content, text="Q2")["text"].tolist() == SAID * 2


WIRE = "The river broke its banks on Monday."
ARTICLE = {"date": "2021-03-05", "source": "Post", "text": WIRE}
TWEET = {"id_str": "1100000001", "created_at": DAY, "text": "Wet", "retweet_count": 1}
PAPER = {"title": "Floods", "abstract": WIRE, "doi": "10.1/a", "keep": 1}


@pytest.mark.parametrize(
    ("first", "changes", "n_records"),
    [
        (ARTICLE, {}, 1),
        (ARTICLE, {"source": "Herald"}, 2),
        (ARTICLE, {"date": "2021-03-06"}, 2),
        (ARTICLE | {"date_line": "5 March", "number": 1}, {"number": 9}, 1),
        (ARTICLE | {"date_line": "5 March"}, {"source": "Herald"}, 2),
        ({"id": 1, "date": "2021-03-05", "text": WIRE}, {}, 2),  # each newspaper has its file
        ({"id": "R_123456", "text": "I do not know"}, {}, 2),  # two waves of a panel
        (TWEET, {"retweet_count": 7}, 1),
        (TWEET, {"id_str": "1100000002"}, 2),
        (PAPER, {"doi": "https://doi.org/10.1/A", "abstract": "Reworded by an editor here."}, 1),
        (PAPER, {"doi": "10.1/b"}, 2),
        (PAPER, {"keep": 0}, 2),
    ],
)
def test_only_the_same_record_is_read_once(tmp_path, first, changes, n_records):
    for name, row in {"a.csv": first, "b.csv": first | changes}.items():
        pd.DataFrame([row]).to_csv(tmp_path / name, index=False)
    assert len(ds.read_corpus(tmp_path, label="keep" if "keep" in first else None)) == n_records


def test_of_a_papers_records_the_one_with_an_abstract_is_kept(tmp_path):
    write(
        tmp_path, {"a.json": json.dumps([PAPER | {"abstract": ""}]), "b.json": json.dumps([PAPER])}
    )
    assert ds.read_corpus(tmp_path).texts == [f"Floods\n\n{WIRE}"]


def test_speeches_without_a_header(tmp_path):
    days = {"01": ["Order.", *SAID], "02": SAID, "03": SAID[:1]}
    for day, speeches in days.items():
        lines = (f"House_2020-01-{day}.u{n}\t{said}\n" for n, said in enumerate(speeches, 9))
        write(tmp_path, {f"{day}.txt": "".join(lines)})
    assert ds.read_corpus(tmp_path).texts == ["Order.", *SAID, *SAID, SAID[0]]


def test_html_is_read_as_shown(tmp_path):
    html = '<p>R&amp;D <a class="tag">#<span>rain</span></a></p><p>1 &lt; 2<br>So</p>'
    shown = "R&D #rain\n\n1 < 2\nSo"
    posts = [{"content": html, "reblog": None}, {"content": "", "reblog": {"content": html}}]
    assert read(tmp_path, "a.json", json.dumps(posts))["text"].tolist() == [shown] * 2
    blog = json.dumps([{"content": {"rendered": text}} for text in (html, "Use <p> or </p>")])
    assert read(tmp_path, "b.json", blog)["text"].tolist() == [shown, "Use <p> or </p>"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["3.1", "3.10"],) * 2,
        (["3.10", "3.2"],) * 2,
        (["3.10", "3.25"],) * 2,
        (["1.25E+00", "5e-01", "2.5"], [1.25, 0.5, 2.5]),
    ],
)
def test_codes_stay_as_written_and_numbers_are_numbers(tmp_path, written, expected):
    table = "text,code\n" + "".join(f"Wet,{code}\n" for code in written)
    lines = "".join(f'{{"text": "Wet", "code": {code}}}\n' for code in written)
    for name, content in {"a.csv": table, "a.jsonl": lines}.items():
        assert read(tmp_path, name, content)["code"].tolist() == expected


@pytest.mark.parametrize("column", ["weight", "topic_share", "paid"])
def test_measurements_that_are_filled_with_zeros_are_numbers(tmp_path, column):
    table = f"text,{column}\nWet,1.25\nDry, 1.50\n"
    lines = "".join(f'{{"text": "Wet", "{column}": {number}}}\n' for number in ("1.25", "1.50"))
    for name, content in {"a.csv": table, "a.jsonl": lines}.items():
        assert read(tmp_path, name, content)[column].tolist() == [1.25, 1.5]


def test_taking_a_column_does_not_copy_what_is_known_of_all(tmp_path):
    write(tmp_path, {"a.csv": "text,a,b\nWet,1,2\n"})
    table = read_table(tmp_path / "a.csv")
    assert table["a"].attrs["untyped"] is table.attrs["untyped"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('ab ",;\n<éüß€“”–Ã©½😀洪'), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_is_decoded_as_it_was_saved(text, encoding):
    assert File("a.txt", text.encode(encoding)).text == text
    with suppress(UnicodeEncodeError):
        assert File("a.txt", f"{text} é ".encode("cp1252")).text == f"{text} é "


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_late_accent_reads_alike_whole_and_streamed(tmp_path, monkeypatch, encoding):
    texts = ["plain " * 999 + "words"] * 180 + ["é" * 9999] * 110
    lines = (f"{n}\t{text}\r\n" for n, text in enumerate(texts))
    write(tmp_path, {"a.tsv": ("id\ttext\r\n" + "".join(lines)).encode(encoding)})
    for table in (read_table(tmp_path / "a.tsv"), streamed(tmp_path / "a.tsv", monkeypatch)):
        assert (list(table), table["text"].tolist()) == (["id", "text"], texts)


def test_outside_surveys_posts_and_speeches(data):
    inputs = data.parent / "inputs"
    assert len(ds.read_corpus(inputs / "qualtrics-question-row.xlsx", text="Q2")) == 24
    assert len(ds.read_corpus(inputs / "parlamint-days")) == 8
    codes = ds.read_corpus(inputs / "codes-3.1-and-3.10.csv").to_pandas()["code"]
    assert set(codes) == {"3.1", "3.10"}
    posts = ds.read_corpus(inputs / "mastodon-html.jsonl", text=["content", "reblog.content"])
    words = ("#flood", "R&D", "doesn't", "class")
    assert [ds.Keywords([word]).predict(posts).sum() for word in words] == [1, 1, 1, 0]
