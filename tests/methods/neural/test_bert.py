import numpy as np
import pytest
from sklearn.base import clone

import docsieve as ds

pytestmark = pytest.mark.torch

# The classes are arbitrary, so that only training can tell them apart.
TEXTS = [f"The {n} {v}." for n in ("oil", "choir", "wheat", "nurse") for v in ("rose", "fell") * 2]
LABELS = [True] * 8 + [False] * 8


@pytest.fixture
def bert(small_model):
    return ds.Bert(small_model, epochs=8, learning_rate=3e-4, batch_size=8, device="cpu")


def test_it_learns_and_the_seed_repeats_it(bert):
    unseen = ["Oil is here", "A choir came", "Wheat is here", "A nurse came"]
    assert bert.fit(TEXTS, LABELS).predict(unseen).tolist() == [True, True, False, False]
    assert (bert.n_attempts_, bert.collapsed_) == (1, False)
    again = clone(bert).fit(TEXTS, LABELS)
    np.testing.assert_array_equal(again.predict_proba(unseen), bert.predict_proba(unseen))


def test_it_learns_on_a_gpu(bert):
    from docsieve.features.vectors.hub import best_device

    if best_device() == "cpu":
        pytest.skip("needs a GPU")
    assert bert.set_params(device="auto").fit(TEXTS, LABELS).predict(TEXTS).tolist() == LABELS


def test_long_texts_keep_their_head_and_tail(bert):
    bert.set_params(head=2, tail=3)
    long, short = bert.prepare(["a b c d e f g h", "a b"])
    assert bert.tokenizer_.decode(long) == "[CLS] a b f g h [SEP]"
    assert bert.tokenizer_.decode(short) == "[CLS] a b [SEP]"
    assert len(bert.set_params(head=500, tail=500).prepare(["a " * 2000])[0]) == 512


def test_a_collapsed_run_is_tried_again(bert, monkeypatch):
    from docsieve.methods.neural.classifier import Classifier

    train, seeds = Classifier.train, []

    def collapse_at_first(self, inputs, relevant, schedule, seed):
        seeds.append(seed)
        train(self, inputs, relevant & (len(seeds) > 1), schedule, seed)

    monkeypatch.setattr(Classifier, "train", collapse_at_first)
    assert bert.fit(TEXTS, LABELS).predict(TEXTS).tolist() == LABELS
    assert bert.n_attempts_ == len(set(seeds)) == 2


def test_a_run_that_always_collapses_warns(bert):
    with pytest.warns(UserWarning, match="collapsed to one class with 3 seeds"):
        bert.set_params(epochs=1).fit(["the same text"] * 4, [1, 0, 0, 0])
    assert bert.collapsed_


@pytest.mark.filterwarnings("ignore:Fine-tuning collapsed")
def test_in_a_comparison_it_first_says_how_long_it_takes(small, small_model, capsys):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(120), label="label")
    short = {"bert_model": small_model, "bert_epochs": 1, "bert_head": 8, "bert_tail": 0}
    steps = {"folds": 2, "folds_scored": 1, "first_labels": 20, "max_labels": 30}
    results = ds.compare(corpus, "bert-passive,bert-active", **short, **steps)
    assert results.to_pandas()["n_labels"].tolist() == [20, 30] * 2
    printed = capsys.readouterr().err
    assert printed.index("bert-active will take about") < printed.index("[1/2]")
