"""Exports in rarer layouts, and as they are after copying or a spreadsheet."""

import pytest

import docsieve as ds
from docsieve.errors import InputError

NAMED = "<{0}>\nTitle\n  Floods {0}\nAbstract\n  Rivers\n  rose.\nYear of Publication\n  2020\n\n"
TAGGED = "<{0}. >\nVN  - Ovid\nTI  - Floods {0}\nAB  - Rivers\nrose.\nYR  - 2020\n\n"


def read(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return ds.read_corpus(folder if len(files) > 1 else folder / name).to_pandas()


@pytest.mark.parametrize("record", [NAMED, TAGGED])
def test_ovids_text_gives_its_references(tmp_path, record):
    content = "Search Strategy:\n1 flood*.tw. (3)\n\n" + "".join(map(record.format, "123"))
    frame = read(tmp_path, {"ovid.txt": content})
    assert frame["text"].tolist() == [f"Floods {n}\n\nRivers rose." for n in "123"]
    assert frame["date"].tolist() == ["2020"] * 3


@pytest.mark.parametrize(
    "record", ["Titel\nFlut {0}.\nAutor\nLi {0}.\nText\nEs regnete {0}.\n", "T1 a{0}\nA1 b\nN2 c\n"]
)
def test_records_in_an_unknown_layout_get_a_note(tmp_path, capsys, record):
    read(tmp_path, {"a.txt": "".join(map(record.format, "123"))})
    assert "a.txt may hold several records" in capsys.readouterr().err


def test_factivas_codes_may_have_spaces_after_them(tmp_path):
    article = (
        "HD Floods\nBY Jo\nWC 100 words\nPD 3 March 2011\nSN Daily\nLP\nRivers rose.\n\nTD\n"
        "IN THE north, too.\nNS gdis : Disasters\nAN Document DAILY00020110303e7330000{}\n\n"
    )
    frame = read(tmp_path, {"a.txt": "".join(map(article.format, "12"))})
    expected = ["Rivers rose.\n\nIN THE north, too.", "Floods", "Jo", "Daily"]
    assert frame[["text", "headline", "byline", "source"]].to_numpy().tolist() == [expected] * 2


def test_papers_that_only_share_a_title_are_no_repeats(tmp_path):
    header = "Title,Year,DOI,Abstract\n"
    first = "Editorial,2020,10.1/a,\nFloods,2020,,Rivers rose after a week of rain.\n"
    second = "Editorial,2020,10.1/b,\nEditorial,2015,,\nEditorial,2020,,\n"
    second += "Floods,2021,10.1/c,Rivers rose after a week of rain.\n"
    frame = read(tmp_path, {"a.csv": header + first, "b.csv": header + second})
    assert frame["DOI"].tolist() == ["10.1/a", "", "10.1/b", ""]
    assert frame["Year"].tolist() == [2020, 2020, 2020, 2015]


def test_a_resaved_table_has_dates_and_no_row_of_totals(tmp_path, capsys):
    content = (
        "Authors;Article Title;Abstract;Publication Date;Publication Year;Cited\n"
        "Li;Floods;Rivers rose after a week of rain.;DEC 16;2020;3\n"
        "Öz;Drought;The wheat failed in a dry summer.;;2019;4\nTotal;;;;;7\n"
    )
    assert read(tmp_path, {"a.csv": content})["date"].tolist() == ["2020-12-16", "2019"]
    assert "holds totals" in capsys.readouterr().err


def test_twarcs_table_is_decoded(tmp_path):
    content = "id,referenced_tweets.retweeted.id,text\n1,,Rain &amp; wind\\nflood here\n"
    assert read(tmp_path, {"a.csv": content})["text"].tolist() == ["Rain & wind\nflood here"]


def test_messages_name_files_whole(tmp_path):
    notes = "notes on the searches that were run in March and April.txt"
    with pytest.raises(InputError, match=f"{notes} beside ovid.txt. Move one kind out"):
        read(tmp_path, {"ovid.txt": NAMED.format(1), notes: "Searched on 3 March"})
