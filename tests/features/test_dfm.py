import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsieve as ds
from docsieve.features.text.languages import resolve_language
from docsieve.features.text.tokens import UNICODE, Tokens

ENGINES = ["native", pytest.param("quanteda", marks=pytest.mark.r)]


def cells(dfm):
    counts = dfm.counts.tocoo()
    terms = np.array(dfm.terms, object)[counts.col]
    return set(zip(counts.row.tolist(), terms, counts.data.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("U.S. oil-price: 5/8", "u.s . oil-price : 5 / 8"),
        ("#Pegida @User_1 it’s", "#pegida @user_1 it's"),
        ("😀😀 👍🏽 🇩🇪a 👨‍👩‍👧", "😀 😀 👍🏽 🇩🇪 a 👨‍👩‍👧"),
        ("see https://t.co/Ab1, me@x.org.", "see https://t.co/ab1 , me@x.org ."),
        ("Flu\u0308cht\u00adling", "flüchtling"),
        ("石油price", "石 油 price"),
    ],
)
def test_tokens(text, tokens):
    assert UNICODE(text) == tokens.split(" ")


@given(st.lists(st.text("ab1 .-'#\n😀石")))
def test_a_corpus_is_split_as_each_text_would_be(texts):
    tokens = Tokens.from_texts(texts)
    words = [tokens.vocabulary[code] for code in tokens.codes]
    documents = [words[a:b] for a, b in zip(tokens.offsets, tokens.offsets[1:], strict=False)]
    assert documents == [UNICODE(text) for text in texts]


@pytest.mark.parametrize("engine", ENGINES)
def test_english_counts_keep_the_empty_document(engine):
    dfm = ds.build_dfm(["The rigs, 2 rigs!", "", "A rig #oil 😀"], min_docs=1, engine=engine)
    assert dfm.shape == (3, 3)
    assert cells(dfm) == {(0, "rig", 2), (2, "rig", 1), (2, "#oil", 1), (2, "😀", 1)}


@pytest.mark.parametrize("engine", ENGINES)
def test_german_counts(engine):
    dfm = ds.build_dfm(["Die Flüchtlinge und der Flüchtling"], min_docs=1, engine=engine)
    assert (dfm.language, cells(dfm)) == ("de", {(0, "fluchtling", 2)})


@pytest.mark.parametrize("engine", ENGINES)
def test_no_terms_at_all(engine):
    assert ds.build_dfm(["", "..."], engine=engine).shape == (2, 0)


def test_a_language_without_stop_words_is_other():
    assert resolve_language("auto", Tokens.from_texts(["石油の価格が上がった"])) == "other"


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("name", "language"), [("sbic", "en"), ("germeval", "de")])
def test_language_of_real_posts(name, language):
    assert ds.build_dfm(ds.datasets.load(name)).language == language


@pytest.mark.r
def test_engines_agree_on_reuters(reuters):
    native, theirs = (cells(ds.build_dfm(reuters, engine=e)) for e in ("native", "quanteda"))
    assert len(native & theirs) / len(native | theirs) >= 0.99
