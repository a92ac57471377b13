import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.errors import NumbaError

from docsieve.compiled import kernel
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.features.vectors.glove import cooccurrences, train_glove
from docsieve.methods.topics import search


def test_a_kernel_cannot_allocate():
    with pytest.raises(NumbaError, match="NRT required"):
        kernel(lambda n: np.empty(n).sum())(3)


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_pruning_loses_no_document_across_blocks_and_slices(size, monkeypatch):
    monkeypatch.setattr(search, "_DOCUMENTS_PER_BLOCK", 64)
    monkeypatch.setattr(search, "_SETS_PER_SLICE", 7)
    random, thresholds = np.random.default_rng(size), (0.5, 0.0, 0.1, 0.3, 1.0)
    theta = (random.dirichlet(np.full(9, 0.3), 300) * 20).round() / 20  # many on half a threshold
    theta[::2] = np.nextafter(theta[::2], 0)
    rules = search.score_rules(theta, np.zeros(300, bool), size, thresholds)
    sums = np.array([sum(theta[:, k] for k in topics) for topics in combinations(range(9), size)])
    np.testing.assert_array_equal(rules.fp, (sums[:, :, None] >= thresholds).sum(axis=1))
    assert not rules.tp.any()


def test_glove_gives_each_word_its_own_vector():
    random = np.random.default_rng(0)
    texts = [" ".join(f"{group}{n}" for n in random.integers(7, size=9)) for group in "abc" * 200]
    tokens = Tokens.from_texts(texts).frequent_words(1)
    vectors = train_glove(tokens, 20, 3, 50, seed=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(21)).argmax(axis=1)
    assert cooccurrences(tokens, 3).toarray()[np.arange(21), nearest].all()


@given(st.lists(st.text("ab%é😀", min_size=1), unique=True), st.text("ab%é😀", max_size=2))
def test_a_glob_on_the_sorted_vocabulary_finds_every_word_with_its_start(words, start):
    index = Index(Tokens(words, np.arange(len(words)), np.array([0, len(words)])))
    assert index.codes(start + "*") == [n for n, word in enumerate(words) if word.startswith(start)]


def test_a_topic_model_is_the_same_freshly_compiled_and_from_the_cache(tmp_path):
    code = (
        "import numpy, docsieve; counts = numpy.random.default_rng(0).poisson(0.5, (200, 150)); "
        "print(docsieve.Ctm(40, max_iterations=5).fit(counts).theta_.tobytes().hex())"
    )
    with_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", code], env=with_cache) for _ in range(2)
    )
    assert list(tmp_path.rglob("*.nbc"))
    assert hash(fresh) == hash(cached)
