import json
import re
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsieve as ds
from docsieve.errors import QueryError
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.methods.query import Term, literal, matches, parse, show

TEXTS = ["Crude OIL rose", "palm oil fell", "turmoil, palm", "oil and gas", "石油価格", "#oil 🛢️"]
INDEX = Index(Tokens.from_texts(TEXTS))


@pytest.mark.parametrize(
    ("keywords", "rows"),
    [
        ("oil", [0, 1, 3]),
        ("*oil", [0, 1, 2, 3, 5]),
        ("cr?de", [0]),
        ('oil* AND NOT "palm oil"', [0, 3]),
        ("oil not palm", [0, 3]),
        ("crude OR palm AND fell", [0, 1]),
        ("(crude OR palm) AND fell", [1]),
        ("oil -palm", [0, 3]),
        ("crude gas", [0, 3]),
        ("palm oil, gas", [1, 3]),
        (["palm oil", "gas"], [1, 3]),
        (["oil and gas", "palm AND NOT oil"], [2, 3]),
        ("“palm oil”", [1]),
        ('"turmoil palm"', []),
        ('"rose palm"', []),
        ("油価", [4]),
        ("石油*", [4]),
        ("#oil", [5]),
        ("🛢", [5]),
    ],
)
def test_matching(keywords, rows):
    assert np.flatnonzero(ds.Keywords(keywords).predict(TEXTS)).tolist() == rows


@pytest.mark.parametrize(
    ("query", "position"),
    [
        ("oil AND (gas", 9),
        ("oil) gas", 4),
        ('oil "palm', 5),
        ("oil AND", 8),
        ("OR oil", 1),
        ("", 1),
        ("palm oil AND price", 6),
        ("oil & gas", 5),
        ("-palm", 1),
        ("'crude oil'", 1),
        ("(" * 5000 + "oil", 52),
        ("oil " + "a?" * 200_000, 5),
        ("oil \udcf6l*", 5),
        ("NOT " * 5000 + "oil", 205),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_malformed_query_gives_the_position(query, position):
    with pytest.raises(QueryError, match=f"position {position}:") as caught:
        ds.Keywords(query).fit(TEXTS)
    assert caught.value.position == position


PIECES = ["oil", "pa*", "AND", "OR", "NOT", "(", ")", '"', ",", " ", " ", "石", "%", "_", "\\", "?"]
QUERIES = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=())).map("".join)


@given(QUERIES)
def test_any_text_gives_a_result_or_a_query_error(text):
    try:
        outcome = len(ds.Keywords(text).predict(TEXTS)) == len(TEXTS)
    except QueryError as error:
        outcome = 1 <= error.position <= len(text) + 1
    assert outcome


@given(st.lists(QUERIES))
def test_any_list_gives_a_query_that_can_be_shown_or_a_query_error(items):
    with suppress(QueryError):
        query = parse(items)
        assert (matches(parse(show(query)), INDEX) == matches(query, INDEX)).all()


@given(QUERIES.filter(lambda phrase: not re.search(r"[\ud800-\udfff]", phrase)))
def test_a_literal_is_one_term(phrase):
    assert not literal(phrase) or isinstance(parse([literal(phrase)]), Term)


EXPRESSIONS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.one_of(
        st.builds("(not {})".format, inner),
        st.builds("{} and {}".format, inner, inner),
        st.builds("{} or {}".format, inner, inner),
        st.builds("({})".format, inner),
    ),
)


@given(EXPRESSIONS)
def test_logic_and_precedence_are_pythons(expression):
    texts = ["", "a", "b", "c", "a b", "a c", "b c", "a b c"]
    expected = [eval(expression, {word: word in text for word in "abc"}) for text in texts]
    assert ds.Keywords(expression).predict(texts).tolist() == expected
    assert parse(show(parse(expression))) == parse(expression)


LOOK_UP = """
input <- jsonlite::fromJSON(file("stdin"))
patterns <- setNames(as.list(input$patterns), seq_along(input$patterns))
found <- quanteda::tokens_lookup(quanteda::tokens(input$texts), quanteda::dictionary(patterns))
cat(jsonlite::toJSON(t(as.matrix(quanteda::dfm(found))) > 0))
"""


def assert_matches_as_quanteda(texts, patterns):
    request = json.dumps({"texts": texts, "patterns": patterns})
    run = subprocess.run(
        ["Rscript", "-e", LOOK_UP], input=request, capture_output=True, text=True, check=True
    )
    index = Index(Tokens.from_texts(texts))
    for pattern, expected in zip(patterns, json.loads(run.stdout), strict=True):
        assert any(expected), pattern
        assert matches(parse([pattern]), index).tolist() == expected, pattern


@pytest.mark.r
def test_agrees_with_quanteda_on_edge_cases():
    texts = [*TEXTS[:4], "oil-rich OPEC's", "crude, oil", "Öl und ÖLE", "#oil @oil", "a_b 50%"]
    patterns = ["oil", "oil*", "*oil*", "opec*", "crude oil", "c* o?l", "crude * oil", "öl*", "a_*"]
    assert_matches_as_quanteda(texts, patterns)


@pytest.mark.r
def test_agrees_with_quanteda_on_reuters(reuters):
    patterns = [
        "oil",
        "oil*",
        "*oil",
        "barrel?",
        "crude oil",
        "oil pric*",
        "barrels * day",
        "u.s",
        "*-*",
    ]
    assert_matches_as_quanteda(reuters.texts, patterns)


def test_each_line_is_a_keyword_unless_a_query_goes_on():
    assert parse("oil\r\nclimate change\n") == parse('oil OR "climate change"')
    assert parse("oil AND\n(crude\nOR opec)") == parse("oil AND (crude OR opec)")
    assert parse('"crude\noil"') == parse('"crude oil"')
