"""Queries as they are pasted: spaces, lines, other languages, stray marks and hyphens."""

import random
import re

import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import QueryError
from docsieve.methods import registry
from docsieve.methods.query import parse, show
from docsieve.methods.query.highlights import highlight
from docsieve.progress import Watcher, watched


@pytest.mark.parametrize(
    ("keywords", "understood", "note"),
    [
        ("crude oil", "crude OR oil", 'crude AND oil. For a phrase, write "crude oil"'),
        ("(a OR b) (c OR d)", "a OR b OR c OR d", "write (a OR b) AND (c OR d)."),
        ("climate change OR warming", "climate OR change OR warming", '"climate change"'),
        ("(SARS OR COVID 19) AND ward", "(sars OR covid OR 19) AND ward", '"covid 19"'),
        ("COVID (coronavirus)", "covid OR coronavirus", "A space means OR"),
        ("Elbe Oder Rhein", 'elbe OR "oder" OR rhein', "A space means OR"),
        ("(a OR b)\n(c OR d)", "a OR b OR c OR d", "joined by OR"),
        (["flood or storm", "hail"], '"flood or storm" OR hail', "stand: flood or storm."),
        ("no\nnot\nnever", 'no OR "not" OR never', "stand: not."),
    ],
)
def test_a_doubtful_reading_is_kept_with_a_note(keywords, understood, note):
    checked = ds.check_query(keywords)
    assert checked["query"] == understood
    assert [note in given for given in checked["notes"]] == [True]


@pytest.mark.parametrize(
    ("query", "understood"),
    [
        ("(a OR b)\nand\n(c OR d)", "(a OR b) AND (c OR d)"),
        ("(a or b)\nnot\n(c or d)", "(a OR b) AND NOT (c OR d)"),
        ("a\nor\nb", "a OR b"),
        ("a and\nb", "a AND b"),
        ("flood or storm", "flood OR storm"),
        ("flood∗ OR storm∗", "flood* OR storm*"),
        ("a \u200eAND\u200e b", "a AND b"),
        ("a\u200bAND\u200bb", "a AND b"),
        ("a\n\u200fand\u200f\nb", "a AND b"),
        ("\u202bفيضان OR سيول\u202c", "فيضان OR سيول"),
        ("(flood –tourists)", "flood AND NOT tourists"),
        ('"1" OR "S2"', '"1" OR "s2"'),
        ("2019 OR 2020 OR S1", "2019 OR 2020 OR s1"),
        ("1 May\n2 May", '"1 may" OR "2 may"'),
        ("Bosnien und Herzegowina, DE", '"bosnien und herzegowina" OR de'),
        ('"climate * change"', '"climate * change"'),
    ],
)
def test_a_query_reads_the_same_typed_and_from_a_file(query, understood, tmp_path):
    (tmp_path / "k.txt").write_text(query, encoding="utf-8-sig")
    for keywords in (query, ds.read_keywords(tmp_path / "k.txt"), understood):
        assert ds.check_query(keywords) == {"query": understood, "notes": [], "unmatched": []}


@pytest.mark.parametrize(
    ("query", "position", "rewrite"),
    [
        ("(Flüchtling* oder Asyl*) und Kriminalität", 14, "write OR"),
        ("(réfugié* OR migrant*) et frontière", 24, "write AND"),
        ("(sel VEYA taşkın) VE hasar", 6, "write OR"),
        ("(inundación O riada) Y daños", 13, "write OR"),
        ("فيضان أو سيول", 7, "write OR"),
        ("TS=(Flut nicht Sport)", 10, "write NOT"),
        ("(a OR b)\nund\n(c OR d)", 10, "write AND"),
        ("flood AND/OR storm", 7, "write OR"),
        ("flood * OR storm *", 7, "write flood*"),
        ('"flood"* OR storm', 8, "write flood*"),
        ("nexis: flood *", 14, "write flood*"),
        ("S1 AND S2", 1, "earlier searches"),
        ("(1 or 2) and not 3", 1, "earlier searches"),
        ("ebsco: S1 OR S2", 8, "earlier searches"),
        ("#1 flood*\n#2 storm*", 1, "search history"),
        ('DE "Floods" OR storm', 1, "DE is not a field"),
        ('stype.exact("Newspapers")', 1, "stype.exact is not a field"),
        ("noft(flood) AND pub(Times)", 17, "pub is not a field"),
    ],
)
def test_no_operator_is_taken_for_a_word(query, position, rewrite):
    with pytest.raises(QueryError, match=re.escape(rewrite)) as caught:
        parse(query)
    assert caught.value.position == position


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ('TS=("decision making")', "decision-making"),
        ("TS=(decision-making)", "decision making"),
        ("TS=(decision-mak*)", "decision making"),
        ("covid[tiab]", "COVID-19"),
        ("covid*[tiab]", "post-COVID"),
        ("TS=(flood NEAR/0 prone)", "flood-prone"),
        ("nexis: Trump", "Trump’s"),
        ("SPLIT(İstanbul)", "İstanbul'da"),
    ],
)
def test_under_a_databases_rules_hyphens_separate_words(query, marked):
    texts = ["A well-known decision - making floods", f"An up-to-date {marked} story", ""]
    saved = registry.restored(ds.Keywords(query).state())
    assert saved.predict(texts).tolist() == [False, True, False]
    assert highlight(texts[1], parse(query)) == ["An up-to-date ", marked, " story"]
    assert ds.check_query(query, texts)["unmatched"] == []


def test_split_words_match_as_if_the_hyphens_were_spaces():
    draw = random.Random(0)
    gaps = [" ", " ", "-", "-", ". ", "\n\n"]
    texts = [
        "".join(draw.choice(["aa", "bb", "cc"]) + draw.choice(gaps) for _ in range(6)) + "end"
        for _ in range(60)
    ]
    spaced = [text.replace("-", " ") for text in texts]
    for query in ('"aa bb"', "aa w/2 cc", "aa +s bb", "cc w/p end", "atleast3(a*)", "aa NOT bb"):
        expected = ds.Keywords(query).predict(spaced).tolist()
        assert ds.Keywords(f"SPLIT({query})").predict(texts).tolist() == expected
        assert show(parse(f"SPLIT({query})")) == f"SPLIT({show(parse(query))})"


def test_a_project_gives_the_notes_and_counts_split_words(tmp_path):
    frame = pd.DataFrame({"text": ["flood-prone land", "a flood", "no change"]})
    project = ds.Project.create(tmp_path, ds.Corpus.from_pandas(frame), "TS=flood", encoder="none")
    assert project.keyword_table()[["term", "hits"]].to_numpy().tolist() == [["flood", 2]]
    with watched(watcher := Watcher()):
        assert len(project.search("climate change OR warming")) == 1
    assert any('"climate change"' in note for note in watcher.notes)


def test_the_full_stop_in_a_date_ends_no_sentence():
    texts = ["Die Flut am 3. März brachte Schaden.", "Die Flut kam um 3. Der Schaden blieb."]
    assert ds.Keywords("Flut w/s Schaden").predict(texts).tolist() == [True, False]
