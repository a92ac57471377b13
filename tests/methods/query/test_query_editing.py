import pytest

from docsieve.methods.query import parse, show
from docsieve.methods.query.editing import on_one_line, widened


@pytest.mark.parametrize(
    ("keywords", "line"),
    [
        ("Oil! and not (palm or olive)", "Oil! and not (palm or olive)"),
        ("TS=(flood* NEAR/3 dam)\nAND TS=(river)", "TS=(flood* NEAR/3 dam) AND TS=(river)"),
        ("crude oil\nopec", "crude oil, opec"),
        (["oil and gas", "opec"], '"oil and gas" OR opec'),
    ],
)
def test_a_query_is_shown_in_its_own_words_where_they_mean_the_same(keywords, line):
    assert on_one_line(keywords) == line
    assert parse(line) == parse(keywords)


@pytest.mark.parametrize(
    ("typed", "word", "start", "meaning"),
    [
        ("TS=(a AND b)", "dam", "TS=(a AND b)", "SPLIT((a AND b) OR dam)"),
        ("oil! and not palm", "opec", "oil! and not palm", "(oil* AND NOT palm) OR opec"),
        ("oil w/5 price and opec", "crude", "oil w/5", "((oil W/5 price) AND opec) OR crude"),
        ("oil, opec", "or", "oil", 'oil OR opec OR "or"'),
    ],
)
def test_an_added_term_widens_the_whole_query_and_keeps_its_words(typed, word, start, meaning):
    assert widened(typed, word).startswith(start)
    assert show(parse(widened(typed, word))) == meaning
