"""References from Web of Science, PubMed, Scopus and reference managers."""

import pandas as pd
import pytest
from saving import as_html, read, write

import docsieve as ds
from docsieve.corpus.dates import read_dates
from docsieve.errors import InputError

RIS = """Provider: A database

TY  - JOUR
T1  - Oil prices
N2  - They rose
ER then fell.
N2  - And rose.
AU  - Li, A.
AU  - Öz, B.
Y1  - 2001//
ZZ  - other
ER  -

TY  - BOOK
TI  - Wheat
ER  -
"""
WOS = """FN Web of Science
VR 1.0
PT J
AU Li, A.
   Öz, B.
TI Oil
   prices
AB They rose ER then fell. And rose.
PY 2001
ZB 3
ER

PT B
TI Wheat
ER

EF
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", RIS),
        ("a.ris", RIS.replace("\n", "\r\n").encode("utf-16")),
        ("a.ris", RIS.replace("  -", " -")),
        ("a.txt", RIS),
        ("savedrecs.txt", WOS.encode("utf-8-sig")),
    ],
    ids=range(5),
)
def test_references(tmp_path, name, content):
    write(tmp_path, {name: content})
    frame = ds.read_corpus(tmp_path / name).to_pandas()
    assert frame["text"].tolist() == ["Oil prices\n\nThey rose ER then fell. And rose.", "Wheat"]
    assert frame.loc[0, ["authors", "year"]].tolist() == ["Li, A.; Öz, B.", 2001]


TITLE = '"Flash" floods & the Ölberg'
ABSTRACT = "Rivers rose by 5% in a week, at a cost of $3 or $4 a head."
WRAPPED = ABSTRACT.replace("week, ", "week,\n      ")
TABS = (
    "PT\tAU\tTI\tSO\tAB\tPD\tPY\tDI\r\n"
    f"J\tLi, A\t{TITLE}\tWater\t{ABSTRACT}\tMAR 4\t2020\t10.1/a\t\r\n"
    "J\tÖz, B\tDrought\tCrops\t\t\t2021\t\t\r\n"
)
EXPORTS = {
    "tabs.txt": TABS.encode("utf-16"),
    "tabs-utf8.txt": TABS.encode("utf-8-sig"),
    "tabs.tsv": TABS,
    "plain.txt": f"PT J\nTI {TITLE}\nSO Water\nAB {WRAPPED}\nPD MAR 4\nPY 2020\nDI 10.1/a\nER\n\n"
    "PT J\nTI Drought\nSO Crops\nPY 2021\nER\n",
    "printable.html": as_html(
        [
            *("Record 1 of 2", f"<b>Title:</b> {TITLE}", "Author(s): Li, A"),
            "Source: Water&nbsp;&nbsp;Volume: 3&nbsp;DOI: 10.1/a&nbsp;Published: MAR 4 2020",
            *(f"Abstract: {ABSTRACT}", "Accession Number: WOS:1"),
            *("Record 2 of 2", "Title: Drought", "Source: Crops Published Date: 2021"),
        ]
    ),
    "wos.bib": f"""@article{{ WOS:1,
Title = {{{{``Flash{{''}} floods \\& the {{\\"O}}lberg}}}},
Journal = {{{{Water}}}}, Year = {{{{2020}}}}, Month = {{{{MAR 4}}}},
Abstract = {{{{{WRAPPED.replace("%", chr(92) + "%")}}}}},
}}
@string{{c = "Crops"}}
@book{{b, title = "\\emph{{D}}rought", journal = c, year = 2021}}""",
    "scopus.bib": f"""Scopus
@ARTICLE{{Li2020, title={{{TITLE}}}, journal={{Water}}, year={{2020}}, abstract={{{ABSTRACT}}},
funding={{A}}, funding={{B}}, funding_text 1={{C}}}}
@ARTICLE{{Li2020, title={{Drought}}, journal={{Crops}}, year={{2021}},
abstract={{[No abstract available]}}}}""",
    "scopus.txt": f"Scopus\nEXPORT DATE: 1 May 2024\n\nLi A.\n1; 2\n{TITLE}\n(2020) Water, 3 (2)\n"
    f"\nABSTRACT: {ABSTRACT}\nSOURCE: Scopus\n\nÖz B.\nDrought\n(2021) Crops, 1\nSOURCE: Scopus\n",
    "scopus.csv": pd.DataFrame(
        [[TITLE, 2020, "Water", ABSTRACT], ["Drought", 2021, "Crops", "[No abstract available]"]],
        columns=["Title", "Year", "Source title", "Abstract"],
    ).to_csv(index=False),
    "wos.csv": pd.DataFrame(
        [[TITLE, 2020, "Water", ABSTRACT], ["Drought", 2021, "Crops", ""]],
        columns=["Article Title", "Publication Year", "Source Title", "Abstract"],
    ).to_csv(index=False),
    "pubmed.nbib": f"PMID- 1\nDP  - 2020 Mar 4\nTI  - {TITLE}\nLID - 10.1/A [doi]\n"
    f"AB  - {WRAPPED}\nJT  - Water\n\nPMID- 2\nDP  - 2021 Spring\nBTI - Drought\nTA  - Crops\n",
    "abstracts.txt": f"1. Water. 2020 Mar 4;3(2):1-9. doi: 10.1/a.\n\n{TITLE}\n\n"
    "[Article in German]\n\nLi A(1), van Öz B.\n\nAuthor information:\n(1)A school.\n\n"
    f"{WRAPPED}\n\n© 2020 A press.\n\nDOI: 10.1/a\nPMID: 1 [Indexed for MEDLINE]\n\n"
    "Conflict of interest statement: None. 2020\n\n\n2. Crops. 2021;1:2.\n\nDrought\n\nÖz B.\n\n"
    "Comment on\n    Water. 2020.\n\nPMID: 2\n",
    "unusual.ris": f"DB  - X\nTI  - {TITLE}\nAB  - {ABSTRACT}\nTY  - JOUR\nJO  - Water\n"
    "Y1  - 2020/03/04/\nER  - \nTY  - CHAP\nBT  - Dry lands\nCT  - Drought\nT2  - Crops\n"
    "PY  - 2021\nDA  - 2021///\nER  - \n",
}
EXPORTS["pubmed.txt"] = EXPORTS["pubmed.nbib"].replace("  - ", "\xa0\xa0-\xa0")
EXPORTS["titled.tab"] = "My search\n" + TABS.replace("\r\n", " \r\n")
EXPORTS["titled.txt"] = EXPORTS["titled.tab"]
EXPORTS["bibtex.txt"] = EXPORTS["scopus.bib"]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_references(tmp_path, name):
    frame = read(tmp_path, name, EXPORTS[name]).rename(columns=str.lower)
    texts = frame["text"].str.replace("[“”]", '"', regex=True)
    assert texts.tolist() == [f"{TITLE}\n\n{ABSTRACT}", "Drought"]
    assert frame[["year", "journal"]].to_numpy().tolist() == [[2020, "Water"], [2021, "Crops"]]
    if not name.startswith(("scopus", "bibtex", "wos.csv")):
        dates = read_dates(frame["date"])
        assert dates.last.astype(str).tolist() == ["2020-03-04", "2021-12-31"]


def test_the_tags_of_web_of_science_still_name_columns(tmp_path):
    assert read(tmp_path, "a.txt", TABS, text="TI")["text"].tolist() == [TITLE, "Drought"]


@pytest.mark.parametrize("names", [["Article Title", "Abstract"], ["TI", "AB"]])
def test_any_table_keeps_titles_with_abstracts(tmp_path, names):
    frame = pd.DataFrame([["Wet", ABSTRACT], ["Dry", None]], columns=names)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    assert ds.read_corpus(tmp_path / "a.xlsx").texts == [f"Wet\n\n{ABSTRACT}", "Dry"]
    assert ds.Corpus.from_pandas(frame).texts == [f"Wet\n\n{ABSTRACT}", "Dry"]


def test_databases_are_stacked_and_repeats_are_found_by_doi_or_text(tmp_path):
    reworded = EXPORTS["pubmed.nbib"].replace("Rivers", "AIM: Rivers").replace("Drought", "Hail")
    write(tmp_path, {"1.txt": TABS, "2.nbib": reworded, "3.csv": EXPORTS["wos.csv"]})
    frame = ds.read_corpus(tmp_path).to_pandas()
    assert frame["file"].tolist() == ["1.txt", "1.txt", "2.nbib"]
    assert frame["year"].tolist() == [2020, 2021, 2021]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"a.ris": RIS.removesuffix("ER  -\n")}, "a.ris, line 14: .* no last line"),
        ({"a.ris": RIS.replace("ER  -\n", "", 1)}, "a.ris, line 3: .* no last line"),
        ({"a.ris": RIS.replace("TY  - BOOK\n", "")}, "a.ris, line 15: .* no first line"),
        ({"a.bib": "@book{a, title={A}}\n@book{b, title={B {}\n@book{c,}"}, "a.bib, line 2"),
        ({"a.bib": "Floods"}, "holds no references"),
        ({"a.txt": TABS + "J\tLi\tcut\tshort\n" + "J\t" * 12}, "a.txt, row 5: 12 cells under 8"),
        ({"a.txt": "1: Li A. Floods. Water. 2020.\nPMID: 1.\n"}, "no abstracts"),
        ({"a.txt": "%0 Journal Article\n%T Floods\n"}, "as RIS"),
        ({"a.txt": TABS, "notes.txt": "Searched in May."}, "notes.txt beside a.txt"),
    ],
    ids=range(9),
)
def test_bad_references_are_named_with_the_line(tmp_path, contents, message):
    write(tmp_path, contents)
    with pytest.raises(InputError, match=message):
        ds.read_corpus(tmp_path)


REAL = {
    "exports/nexis/sample.DOCX": 10,
    "exports/ris/example_bom.ris": 1,
    "exports/ris/example_empty_tag.ris": 1,
    "exports/ris/example_extraneous_data.ris": 2,
    "exports/ris/example_full.ris": 2,
    "exports/ris/example_multiline.ris": 3,
    "exports/ris/example_utf_chars.ris": 1,
    "exports/ris/example_wos.ris": 2,
    "exports/ris/schoot-lgmm-ptsd-included-3.ris": 8,
    "exports/ris": 18,  # two references stand in two of the files
}


@pytest.mark.parametrize("name", REAL)
def test_real_exports(data, name):
    assert len(ds.read_corpus(data / name)) == REAL[name]
