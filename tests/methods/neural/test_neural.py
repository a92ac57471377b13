import numpy as np
import pytest
from sklearn.base import clone

import docsieve as ds
from docsieve.errors import InputError
from docsieve.stats.comparison.metrics import score

pytestmark = pytest.mark.torch

# The classes are arbitrary, so that only training can tell them apart.
TEXTS = [f"The {n} {v}." for n in ("oil", "choir", "wheat", "nurse") for v in ("rose", "fell")]
LABELS = np.arange(8) < 4
UNSEEN = ["Oil is here", "A choir came", "Wheat is here", "A nurse came"]


@pytest.fixture
def neural(small_model, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSIEVE_CACHE", str(tmp_path))
    return ds.Neural(
        small_model, units=32, epochs=6, batch_size=4, learning_rate=0.01, device="cpu"
    )


@pytest.mark.parametrize(
    ("head", "fine_tune"), [("ffnn", False), ("bilstm", False), ("bilstm", True)]
)
def test_it_learns_and_the_seed_repeats_it(neural, head, fine_tune):
    neural.set_params(head=head, fine_tune=fine_tune).fit(TEXTS, LABELS)
    assert neural.predict(UNSEEN).tolist() == [True, True, False, False]
    texts = [*UNSEEN, "", "A much longer text, which the others are padded to. " * 3]
    together = neural.decision_function(texts)
    np.testing.assert_array_equal(
        clone(neural).fit(TEXTS, LABELS).decision_function(texts), together
    )
    np.testing.assert_allclose(neural.decision_function(texts[:1]), together[0], atol=1e-4)
    assert 90e6 < neural.n_bytes() < 92e6


def test_frozen_vectors_are_the_last_four_layers_and_are_made_once(neural, monkeypatch):
    from docsieve.methods.neural.classifier import cpu_has_bfloat16
    from docsieve.methods.neural.contextual import Transformer

    forward, encoded = Transformer.forward, []
    monkeypatch.setattr(
        Transformer, "forward", lambda self, texts: encoded.extend(texts) or forward(self, texts)
    )
    for head in ("bilstm", "bilstm", "ffnn"):
        neural.set_params(head=head, epochs=2).fit(TEXTS, LABELS).predict(TEXTS)
    assert len(encoded) == len(TEXTS)
    encoder = neural.encoder_
    batch = encoder.tokenizer(TEXTS[0], return_tensors="pt")
    layers = encoder.model(**batch, output_hidden_states=True).hidden_states
    mean = np.mean([layer.detach().numpy() for layer in layers[-4:]], axis=(0, 1, 2))
    tolerance = 1e-2 if cpu_has_bfloat16() else 2e-3  # it keeps two to three digits
    np.testing.assert_allclose(neural.features(TEXTS[:1]).ravel(), mean, atol=tolerance)


def test_the_best_epoch_is_kept_and_the_rate_decays_after_three_without_gain(neural):
    features = neural.set_params(epochs=8, decay=0.25).prepare(TEXTS)
    # With the labels turned round, learning only makes the development score worse.
    neural.develop(features, LABELS, (features, ~LABELS))
    first, *later = neural.history_
    assert first["kept"]
    assert first["loss"] < later[-1]["loss"]
    margins = neural.margins(features)
    assert score("macro_f1", ~LABELS, margins > 0) == first["macro_f1"]
    assert np.logaddexp(0, np.where(LABELS, margins, -margins)).mean() == pytest.approx(
        first["loss"]
    )
    assert [row["learning_rate"] for row in neural.history_] == [0.01] * 4 + [0.0025] * 3 + [
        0.000625
    ]


def test_a_long_text_keeps_its_start(neural):
    (ids,) = neural.set_params(fine_tune=True, max_tokens=3).prepare(["a b c d e"])
    assert neural.encoder_.tokenizer.decode(ids) == "[CLS] a b c [SEP]"


def test_one_class_and_bad_settings(neural):
    assert neural.fit(TEXTS, [True] * 8).predict(UNSEEN).all()
    for name, value in {"head": "lstm", "epochs": 0, "decay": 1}.items():
        with pytest.raises(InputError, match=f"{name}="):
            clone(neural).set_params(**{name: value}).fit(TEXTS, LABELS)


def test_it_is_a_learner_in_a_comparison(small, small_model, capsys):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(120), label="label")
    own = {"distilbert_model": small_model, "neural_epochs": 2, "max_tokens": 8}
    steps = {"folds": 2, "folds_scored": 1, "first_labels": 30, "max_labels": 40}
    results = ds.compare(corpus, "nb-active,distilbert-frozen-ffnn-passive", **own, **steps)
    assert results.to_pandas()["n_labels"].tolist() == [30, 40] * 2
    assert own.items() < results.settings()["distilbert-frozen-ffnn-passive"].items()
    assert "on this machine, plus the time to encode" in capsys.readouterr().err
