"""The databases' operators: what each is read as, and what is refused."""

import random

import pytest

import docsieve as ds
from docsieve.errors import QueryError
from docsieve.methods.query import Term, literal, parse, show, wanted_terms


def finds(query, text):
    return bool(ds.Keywords(query).predict([text])[0])


def apart(first, second, between):
    return " ".join([first, *["then,"] * between, second])


@pytest.mark.parametrize(
    ("query", "most_between", "ordered"),
    [
        ("dam w/3 burst", 2, False),
        ("dam /3 burst", 2, False),
        ("dam near3 burst", 2, False),
        ("dam/N3/burst", 2, False),
        ("dam adj3 burst", 2, False),
        ("(dam adj1 burst).tw.", 0, False),
        ("dam NEAR/3 burst", 3, False),
        ("dam near/0 burst", 0, False),
        ("dam N/3 burst", 3, False),
        ("dam N3 burst", 3, False),
        ("dam AROUND(3) burst", 3, False),
        ("dam NEAR burst", 15, False),
        ('"dam burst"~3', 3, False),
        ('"dam burst"[Title/Abstract:~3]', 3, False),
        ("dam pre/3 burst", 2, True),
        ("dam +3 burst", 2, True),
        ("dam onear/3 burst", 2, True),
        ("dam NEXT/3 burst", 2, True),
        ("dam P/3 burst", 3, True),
        ("dam W3 burst", 3, True),
        ("dam adj burst", 0, True),
        ("dam NEXT burst", 0, True),
        ("TITLE-ABS-KEY ( dam W/3 burst )", 3, False),
        ("TITLE-ABS-KEY(dam PRE/0 burst)", 0, True),
        ("scopus: dam PRE/3 burst", 3, True),
        ("factiva: dam w/3 burst", 2, True),
        ("Factiva: dam adj3 burst", 2, True),
        ("nexis: dam near/3 burst", 2, False),
        ("noft(dam NEAR burst)", 4, False),
        ("ｄａｍ Ｗ／３ ｂｕｒｓｔ", 2, False),
        ("dam w/501 burst", 500, False),
    ],
)
def test_each_connector_reaches_as_far_as_its_vendor_says(query, most_between, ordered):
    for keywords in (query, [query], show(parse(query))):
        assert finds(keywords, apart("dam", "burst", most_between))
        assert not finds(keywords, apart("dam", "burst", most_between + 1))
        assert finds(keywords, apart("burst", "dam", most_between)) != ordered
        assert not ds.Keywords(keywords).predict(["a dam", "burst in"]).any()


@pytest.mark.parametrize(
    ("text", "in_sentence", "in_paragraph"),
    [
        ("The dam, which Dr. J. Rao of the U.S. built for 1.5 million, burst.", True, True),
        ("The old dam was\nsaid to have burst.", True, True),
        ("The dam held. A pipe burst.", False, True),
        ("is the dam safe? no, it burst", False, True),
        ("坝 dam。它 burst。", False, True),
        ("The dam\n\nA pipe burst", False, False),
        ("The dam held.\r\nA pipe burst.", False, False),
        ("The dam\n    burst", False, False),
    ],
)
def test_sentences_and_paragraphs(text, in_sentence, in_paragraph):
    texts = ["One.\n\nTwo dam", text, "burst\n\nthree"]
    for connectors, found in (("w/s /s +s w/sent", in_sentence), ("w/p /p same +p", in_paragraph)):
        for connector in connectors.split():
            predicted = ds.Keywords(f"dam {connector} burst").predict(texts)
            assert predicted.tolist() == [False, found, False]


@pytest.mark.parametrize(
    ("query", "found", "missed"),
    [
        ("flood!", "Flooding", "floor"),
        ('"climate chang!"', "climate changes", "climate of change"),
        ("flood$", "floodwater", "floor"),
        ("flood$3", "flooding", "floodwater"),
        ("flood[*3]", "flood", "floodwater"),
        ("TS=flood$", "floods", "flooded"),
        ("colo$r", "color", "coloour"),
        ("colo#r", "colour", "coloour"),
        ("colo?r", "colour", "color"),
        ("colo?r.tw.", "color", "coloour"),
        ("wom#n.tw.", "women", "womn"),
        ("US$", "US$ 5", "used"),
        ('"yahoo !"', "Yahoo!", "yahoos"),
        ("atleast2 dam", "dam, dam", "a dam"),
        ("ATLEAST3(dam* OR dam OR weir)", "dams, a dam, a weir", "dams, a dam"),
        ("dam w/3 dam", "dam by dam", "dam"),
        ("rico NOT W/2 puerto", "Puerto Rico and then RICO", "Puerto Rico"),
        ("(a1 pre/3 b1) pre/3 c1", "a1 b1 c1", "a1 c1 b1"),
        ("+dam +burst", "burst dam", "dam"),
        ('dam -"beaver dam"', "a dam", "a beaver dam"),
    ],
)
def test_wildcards_counts_and_signs(query, found, missed):
    assert (finds(query, found), finds(query, missed)) == (True, False)


@pytest.mark.parametrize(
    ("query", "understood"),
    [
        ("a ANDNOT b but not c", "a AND NOT b AND NOT c"),
        ("a, b, -c", "(a OR b) AND NOT c"),
        ("a OR b NEAR/2 c", "a OR (b NEAR/2 c)"),
        ("a w/2 b not c and d", "(a W/2 b) AND NOT c AND d"),
        ("a w/2 b, c", "(a W/2 b) OR c"),
        ("a /p b /2 c", "a /P (b /2 c)"),
        ("nexis: a or b w/2 c d and not e and f", 'SPLIT(((a OR b) W/2 "c d") AND NOT (e AND f))'),
        ("BODY(a OR b AND c)", "SPLIT((a OR b) AND c)"),
        ("TS=(a b OR c) NOT ALL=d", "SPLIT(((a AND b) OR c) AND NOT d)"),
        ("skin cancer[tiab] OR b[Text Word] AND c d", 'SPLIT(("skin cancer" OR b) AND c AND d)'),
        ("(heart attack or b$).ti,ab,kf.", 'SPLIT("heart attack" OR "b$")'),
        ("a.mp. [mp=title, abstract]", "SPLIT(a)"),
        ("(a OR b):ti,ab,kw", "a OR b"),
        ("TX a AND TI,AB(b)", "SPLIT(a AND b)"),
        ('{heart attack} OR "{a b}"', '"heart attack" OR "a b"'),
        ("（洪水 OR 暴雨） AND 「南方」", "(洪水 OR 暴雨) AND 南方"),
        ("洪水；暴雨、فيضان، سيول", "洪水 OR 暴雨 OR فيضان OR سيول"),
        ("a\nw/2 b", "a W/2 b"),
        ("a w/2 b\nc d", '(a W/2 b) OR "c d"'),
        # What only looks like an operator
        ("masks OR N5 OR same", 'masks OR "n5" OR "same"'),
        ("same sex, living near water", '"same sex" OR "living near water"'),
        (
            ["surgical N95 masks", "AB InBev", "R & D"],
            '"surgical n95 masks" OR "ab inbev" OR "r & d"',
        ),
        ("Lehrer:innen OR gov.tw OR #2020", '"lehrer:innen" OR gov.tw OR #2020'),
        ('"a w/2 b" OR https://t.co/a#b', '"a w/2 b" OR "https://t.co/a#b"'),
    ],
)
def test_what_a_query_is_read_as(query, understood):
    assert ds.check_query(query)["query"] == understood
    assert parse(understood) == parse(query)


@pytest.mark.parametrize(
    ("query", "position", "rewrite"),
    [
        ("a or b w/5 c", 8, "(a OR b) W/5 c, or else a OR (b W/5 c)"),
        ("dam! or b and c", 11, "(dam* OR b) AND c, or else dam* OR (b AND c)"),
        ("(a or b and c).tw.", 9, "in Ovid is not certain"),
        ("a b w/5 c", 3, "quotation marks around a phrase"),
        ("a w/5 (b AND c)", 3, "(a W/5 b) AND (a W/5 c)"),
        ("a w/502 b", 3, "write W/P or AND"),
        ("a w/seg b", 3, "as in W/5"),
        ("a adj3", 7, "a keyword is missing"),
        ("near5 a", 1, "a keyword on each side"),
        ("NEAR(a b, 5)", 1, "a keyword on each side"),
        ('"a b c"~3', 8, "a NEAR/3 b NEAR/3 c"),
        ("atleast2 (a AND b)", 1, "as in ATLEAST3("),
        ("a OR -b", 6, "NOT for a minus"),
        ("+a b", 4, "put a plus before this"),
        ("TS=a AND TI=b", 10, "write TS= to search all of it"),
        ("HLEAD(a)", 1, "write BODY"),
        ("title:a", 1, "leave it out"),
        ("a.ti.", 2, "write .ti,ab."),
        ("TI a", 1, "write TX"),
        ('"Floods"[Mesh]', 9, "write [tiab]"),
        ("a AND PY=2020", 7, "select by metadata"),
        ("a AND PUBYEAR > 2010", 15, "select by metadata"),
        ("exp Floods/", 5, "as a phrase"),
        ("#1 AND #2", 1, "write out the earlier search"),
        ("1. dam\n2. weir\n3. 1 or 2", 1, "write one query"),
        ("dam~2", 1, "with OR or wildcards"),
        ("dam^2", 1, "leave out the ^"),
        ("dam/F50/", 1, "leave out the /F"),
        ("a % b", 3, "write NOT"),
        ("a || b", 3, "write OR"),
        ("a UND b", 3, "write AND"),
    ],
)
def test_what_cannot_be_honoured_is_refused_with_a_rewrite(query, position, rewrite):
    with pytest.raises(QueryError) as caught:
        parse(query)
    assert caught.value.position == position
    assert rewrite in str(caught.value)


@pytest.mark.parametrize(
    ("keywords", "problem"),
    [
        (lambda: "(" * 900_000, "nested more than 50"),
        (lambda: "atleast2 " * 100_000, "nested more than 50"),
        (lambda: "a[tiab]" + " OR b AND c" * 100, "nested more than 50"),
        (lambda: "a " * 5_000_000, "1,000,000 characters"),
        (lambda: ["a"] * 50_001, "50,000 keywords"),
        (lambda: "a " * 50_001, "50,000 keywords"),
        (lambda: "a." * 400_000, "over 1,000 characters"),
        (lambda: " " * 900_000, "a keyword is missing"),
        (lambda: "a" + "[tiab]" * 1000 + " AND b", "a keyword is missing"),
    ],
)
def test_deep_and_huge_queries_are_refused(keywords, problem):
    with pytest.raises(QueryError, match=problem):
        parse(keywords())


@pytest.mark.parametrize("entry", ["Yahoo!", "-ism", "a w/5 b", "a[ti]", "TS=a", "1 or 2", "abc$3"])
def test_a_dictionarys_entry_is_never_an_operator(entry):
    keywords = ["other", literal(entry)]
    assert all(isinstance(part, Term) for part in parse(keywords).parts)
    assert ds.Keywords(keywords).predict([entry, "yahoos abcd a b ism"]).tolist() == [True, False]


def test_checking_gives_the_reading_and_the_keywords_without_hits():
    checked = ds.check_query("TS=(dam* NEAR/2 brust NOT beavr)", ["Dams burst.", "A beaver"])
    assert checked["query"] == "SPLIT((dam* NEAR/2 brust) AND NOT beavr)"
    assert checked["unmatched"] == ["brust", "beavr"]
    assert checked["notes"] == [
        "It is read by the rules of Web of Science.",
        "SPLIT means that, as there, hyphens and apostrophes separate words.",
        "TS= searches the whole text.",
        "NEAR/2 finds keywords with up to 2 words between, in either order.",
    ]


WORDS = ["dam", "weir*", "flood!", "abc$2", '"a b"', "石油", "l'eau", "{x y}", "İ", "a/b*", "wom#n"]
CONNECTORS = ["w/2", "/s", "+p", "pre/1", "NEAR/0", "adj2", "N3", "NOT w/1", "AROUND(2)", "ANDNOT"]
MARKS = [
    *("AND", "OR", "not", "(", ")", "(", ")", ",", "-", "+", "~2", '"', "atleast2", "same", "NEAR"),
    *("TS=", "[tiab]", "[ti:~2]", ".tw.", "BODY", "TX", "nexis:", "ovid:", "[*2]", "[", "}", "「"),
    *("*", "?", "$", "!", "#", "/", ".", ":", "\\", "\n", "\u0301", "\u00ad", "\0", "＊", "²", "٣"),
    *("SPLIT(", "oder", "Y", "1", "S2", "∗", "–", "\u200b", "\u200e"),
]
TEXTS = ["dam weirs. Flooded a b\n\n石油 l'eau x y", "", "abcd a/bc women İ dam", "?! * $"]


def fuzz(seed):
    """Whether a random text is a query. One that is must run, and read the same when shown."""
    draw = random.Random(seed)
    kinds = [WORDS, CONNECTORS + MARKS[:3]] * draw.randint(0, 3) + [WORDS]
    pieces = [draw.choice(kind) for kind in kinds]
    for _ in range(draw.randint(0, 3)):
        mark = draw.choice(MARKS) if draw.random() < 0.9 else chr(draw.randrange(0x11000))
        pieces.insert(draw.randint(0, len(pieces)), mark)
    text = "".join(piece + draw.choice(["", " ", " ", " "]) for piece in pieces)
    try:
        query = parse(text)
    except QueryError as error:
        assert 1 <= error.position <= len(text) + 1, ascii(text)  # noqa: PT017
        return False
    assert parse(show(query)) == query, ascii(text)
    assert len(ds.Keywords(text).predict(TEXTS)) == len(TEXTS)
    return True


def test_any_text_gives_a_result_or_a_query_error():
    assert 200 < sum(map(fuzz, range(1000))) < 800


@pytest.mark.parametrize("connector", CONNECTORS)
def test_no_connector_becomes_a_keyword(connector):
    query = f"dam {connector} weir"
    for keywords in (query, f"{query}, dam", [query, "dam"], f"dam\n{query}", f"TS=({query})"):
        assert {show(term) for term in wanted_terms(parse(keywords))} <= {"dam", "weir"}
        assert parse(keywords) != parse("dam OR weir")
