import gzip
import sys
from importlib.util import find_spec

import joblib
import numpy as np
import pytest

import docsieve as ds
from docsieve.errors import InputError, MissingDependencyError
from docsieve.features.text.tokens import Tokens
from docsieve.features.vectors import word_vectors
from docsieve.features.vectors.glove import cooccurrences, train_glove
from docsieve.features.vectors.word_vectors import PlainVectors, keyed, load_vectors

needs_gensim = pytest.mark.skipif(
    sys.version_info >= (3, 14) and not find_spec("gensim"), reason="gensim has no wheel for 3.14"
)
WORDS = ["oil", "crude", "petrol", "palm", "coconut"]
MATRIX = np.array([[1, 0], [0.9, 0.1], [0.8, 0.3], [0, 1], [0.1, 0.9]], np.float32)


def test_cooccurrences_fall_with_distance_and_stop_at_the_document():
    counts = cooccurrences(Tokens.from_texts(["a b c", "c a"]), window=6).toarray()
    assert counts.tolist() == [[0, 1, 1.5], [1, 0, 1], [1.5, 1, 0]]


@pytest.mark.parametrize("source", ["glove", pytest.param("word2vec", marks=needs_gensim)])
def test_local_vectors_find_words_of_the_same_subject(synthetic, source):
    model = ds.ExpandedKeywords("seawall", 3, source=source, dimensions=30).fit(synthetic)
    floods = synthetic.labels.to_numpy(bool)
    for neighbour in model.neighbours_["neighbour"]:
        assert floods[ds.Keywords(neighbour).predict(synthetic)].mean() > 5 * floods.mean()
    assert model.predict(synthetic).sum() > ds.Keywords("seawall").predict(synthetic).sum()


def test_glove_is_the_same_on_any_number_of_threads(small, monkeypatch):
    tokens = Tokens.from_texts(small.texts).frequent_words(5)
    trained = []
    for count in (1, 4):
        monkeypatch.setattr(joblib, "cpu_count", lambda count=count: count)
        trained.append(train_glove(tokens, 10, 6, 3, seed=1))
    np.testing.assert_array_equal(*trained)


def test_only_wanted_keywords_are_expanded():
    model = ds.ExpandedKeywords("(oil OR unknown) AND NOT palm", 2, vectors=keyed(WORDS, MATRIX))
    assert model.fit(["oil"]).query_ == "(oil OR crude OR petrol OR unknown) AND NOT palm"
    assert model.predict(["petrol coconut", "petrol palm"]).tolist() == [True, False]


@needs_gensim
@pytest.mark.parametrize(
    ("name", "options"),
    [("glove.txt", {"write_header": False}), ("ft.vec.gz", {}), ("w2v.bin", {"binary": True})],
)
def test_vector_files(tmp_path, name, options):
    keyed(WORDS, MATRIX).save_word2vec_format(str(tmp_path / name), **options)
    loaded = load_vectors(tmp_path / name)
    np.testing.assert_allclose(loaded[WORDS], MATRIX)


@needs_gensim
def test_fasttext_binary(tmp_path):
    from gensim.models import FastText
    from gensim.models.fasttext import save_facebook_model

    model = FastText([WORDS] * 5, vector_size=4, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "ft.bin"))
    np.testing.assert_allclose(load_vectors(tmp_path / "ft.bin")["oil"], model.wv["oil"], atol=1e-6)


@needs_gensim
def test_the_stand_in_finds_the_same_neighbours_as_gensim():
    words, matrix = list(map(str, range(50))), np.random.default_rng(0).normal(size=(50, 8))
    for given in ("1", ["2", "3", "3"]):
        ours = dict(PlainVectors(words, matrix).most_similar(given, topn=7))
        theirs = dict(keyed(words, matrix).most_similar(given, topn=7))
        assert list(ours) == list(theirs)
        assert ours == pytest.approx(theirs, abs=1e-6)


def test_only_word2vec_needs_gensim(monkeypatch):
    monkeypatch.setattr(word_vectors, "find_spec", lambda name: None)
    texts = ["oil crude rose", "oil crude fell"] * 5
    assert "crude" in ds.ExpandedKeywords("oil", dimensions=4).fit(texts).query_
    with pytest.raises(MissingDependencyError, match='source="glove"'):
        ds.ExpandedKeywords("oil", source="word2vec").fit(texts)


def test_a_gensim_data_name_reads_the_vectors_and_runs_no_script(tmp_path, monkeypatch):
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path))
    (folder := tmp_path / "glove-tiny").mkdir()
    (folder / "__init__.py").write_text("raise SystemExit")
    (folder / "glove-tiny.gz").write_bytes(gzip.compress(b"2 2\noil 1 0\ncrude 1 1\n"))
    assert load_vectors("glove-tiny")["crude"].tolist() == [1, 1]


def test_common_crawl_glove_has_cases_and_spaces(tmp_path):
    with gzip.open(tmp_path / "v.txt.gz", "wt") as file:
        file.write(", 1 1\nOil 1 0\noil 0 1\nat name 2 2\n")
    loaded = load_vectors(tmp_path / "v.txt.gz")
    assert (loaded.index_to_key, loaded["oil"].tolist()) == (["oil", "at name"], [1, 0])


def test_real_glove(data):
    vectors = data / "glove" / "glove.6B.50d.top20k.txt.gz"
    assert "petroleum" in ds.ExpandedKeywords("oil", 5, vectors=vectors).fit(["oil"]).query_


def test_unusable_vectors(tmp_path):
    (tmp_path / "notes.txt").write_text("these are notes\n")
    with pytest.raises(InputError, match="not a GloVe, word2vec or fastText file"):
        load_vectors(tmp_path / "notes.txt")
    with pytest.raises(InputError, match="a file that exists"):
        load_vectors("glove.6B.txt")
