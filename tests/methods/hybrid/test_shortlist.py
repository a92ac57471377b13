"""Embedding only the documents that matter."""

import numpy as np
import pytest

import docsieve as ds
from docsieve.features import blocks
from docsieve.features.vectors.encoder import Encoder
from docsieve.methods.hybrid import deferred


@pytest.fixture(autouse=True)
def every_corpus_is_large(monkeypatch):
    monkeypatch.setattr(blocks, "_SHORT_TEXT", 0)
    for budget in ("_QUICK_TO_EMBED", "_LEAST_OF_LONG_TEXTS", "_SAMPLE"):
        monkeypatch.setattr(deferred, budget, 1)
    monkeypatch.setattr(deferred, "_FEWEST", 20)


@pytest.fixture
def embedded(monkeypatch):
    """The texts whose vectors have been asked for."""
    seen, vectors = set(), Encoder.vectors

    def watched(self, texts, *rest):
        seen.update(texts)
        return vectors(self, texts, *rest)

    monkeypatch.setattr(Encoder, "vectors", watched)
    return seen


def label(project, corpus, n_batches):
    truth, asked = corpus.labels.set_axis(corpus.ids), []
    for _ in range(n_batches):
        asked += (ids := project.next_batch(10)["doc_id"].tolist())
        project.add_labels(truth[ids])
    return asked


def test_a_project_embeds_nothing_then_a_shortlist_then_all(small, tmp_path, embedded):
    project = ds.Project.create(tmp_path, small, "flood", description="A river overflows")
    label(project, small, 1)
    assert not embedded
    label(project, small, 3)
    project.stop_signal()
    assert 40 <= len(embedded) < len(small) / 3
    project.retrieve()
    assert embedded >= set(small.texts)


def test_batches_do_not_depend_on_what_is_embedded_already(small, tmp_path):
    cold, warm = (ds.Project.create(tmp_path / name, small, "flood") for name in "cw")
    asked = label(cold, small, 4)
    warm.embed()
    reopened = [label(ds.Project.open(warm.folder), small, 1) for _ in range(4)]
    assert np.ravel(reopened).tolist() == asked


@pytest.mark.parametrize("passages", [False, True])
def test_a_listed_text_gets_the_score_that_it_gets_as_a_further_text(small, passages):
    texts, relevant = list(small.texts)[:200], small.labels.to_numpy(bool)[:60]
    hybrid = ds.Hybrid("flood", description="A river overflows", passages=passages)
    pool = hybrid.prepare_pool(texts)[np.arange(10, 200)]
    hybrid.learn(pool, np.arange(50), relevant[10:])
    in_pool, as_further = hybrid.margins(pool), hybrid.margins(hybrid.features(texts[10:]))
    agree = np.isclose(in_pool, as_further, atol=1e-4)
    assert 20 <= agree.sum() < 100
    assert agree[np.argmin(np.abs(as_further))]


def test_a_comparison_embeds_a_shortlist(small, embedded):
    results = ds.compare(small, "hybrid", keywords="flood", folds=2, max_labels=50)
    assert len(embedded) < 0.7 * len(set(small.texts))
    assert results.summary()["f1"].max() > 0.5


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("keywords", [None, "flood", "nowhere"])
@pytest.mark.parametrize("strategy", ["uncertainty", "most-likely"])
def test_it_asks_on_before_anything_relevant_is_known(small, passages, keywords, strategy):
    texts, hybrid = list(small.texts)[:100], ds.Hybrid(keywords, passages=passages)
    loop = ds.LearningLoop(hybrid, texts, strategy, features=hybrid.prepare_pool(texts))
    for _ in range(3):
        batch = loop.next_batch(10)
        loop.teach(batch, [False] * 10)
    assert len(loop.labels) == 30
    assert np.isfinite(loop.scores()).all()


def test_a_shortlist_takes_the_leads_and_the_final_selection_whole_texts(small, tmp_path, embedded):
    frame = small.to_pandas().head(100)
    frame["text"] = frame["text"] + " and so on" * 50
    corpus = ds.Corpus.from_pandas(frame)
    project = ds.Project.create(tmp_path, corpus, "flood", passages=False)
    label(project, small, 3)
    assert max(map(len, embedded)) == 400
    project.retrieve()
    assert embedded >= set(corpus.texts)
