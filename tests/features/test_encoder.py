import shutil

import numpy as np
import pytest

import docsieve as ds
from docsieve.errors import DownloadError, MissingDependencyError
from docsieve.features.vectors import encoder as encoder_module
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder_runtimes import ONNX_FILE, TorchRuntime

TEXTS = ["Crude prices rose.", "Oil became dearer.", "The choir sang beautifully.", ""]


@pytest.fixture(autouse=True)
def _empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCSIEVE_CACHE", str(tmp_path / "cache"))


def test_like_meanings_lie_close():
    vectors = ds.Encoder().encode(TEXTS)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


@pytest.mark.torch
def test_both_runtimes_agree_with_transformers_itself(small_model):
    from transformers import pipeline

    states = pipeline("feature-extraction", small_model, device="cpu")(TEXTS[:3])
    expected = np.array([np.mean(text[0], axis=0) for text in states])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(ds.Encoder(small_model).encode(TEXTS[:3]), expected, atol=1e-4)
    assert (ds.Encoder().encode(TEXTS[:3]) * expected).sum(axis=1).min() > 0.98


@pytest.mark.parametrize("repeats", [100, 5000])
def test_the_end_of_a_long_text_counts(repeats):
    opening = "The choir sang. " * repeats
    oil, plain, ending = ds.Encoder().encode(["oil", opening, opening + "Oil prices rose. " * 40])
    assert oil @ ending > oil @ plain


def test_interrupted_work_resumes_to_the_same_vectors(monkeypatch, tmp_path):
    whole = ds.Encoder().encode(TEXTS)
    monkeypatch.setenv("DOCSIEVE_CACHE", str(tmp_path / "other"))
    monkeypatch.setattr(encoder_module, "_TEXTS_PER_SAVE", 1)
    embed, seen = ds.Encoder._embed, []

    def embed_until_the_third(self, texts):
        seen.extend(texts)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return embed(self, texts)

    monkeypatch.setattr(ds.Encoder, "_embed", embed_until_the_third)
    with pytest.raises(KeyboardInterrupt):
        ds.Encoder().encode(TEXTS)
    np.testing.assert_array_equal(ds.Encoder().encode(TEXTS), whole)
    assert len(seen) == len(TEXTS) + 1


def test_a_model_in_a_folder(tmp_path):
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    for name in (ONNX_FILE, "tokenizer.json"):
        shutil.copy(hub.model_file(encoder_module.ENGLISH, name, ""), tmp_path / "model" / name)
    found = ds.Encoder(tmp_path / "model").encode(TEXTS)
    np.testing.assert_array_equal(found, ds.Encoder().encode(TEXTS))


def test_a_model_that_cannot_be_had_names_the_way_out(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match='words alone, use encoder="none"'):
        ds.Hybrid(encoder="Xenova/absent").fit(TEXTS, [1, 1, 0, 0])


def test_another_model_without_torch_names_both_ways_out(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(MissingDependencyError, match=r'e5-small.*pip install.*encoder="none"'):
        ds.Hybrid(encoder="intfloat/e5-small-v2").fit(TEXTS, [1, 1, 0, 0])


GERMAN = ["Der Hund bellt in der Nacht.", "Die Steuern sind zu hoch."]


def test_german_gets_the_multilingual_encoder_without_torch(monkeypatch, capsys):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    hybrid = ds.Hybrid().fit(GERMAN, [1, 0])
    assert hybrid.encoder_ == encoder_module.MULTILINGUAL
    dog, taxes = hybrid.decision_function(["A puppy barks at night.", "Taxation is excessive."])
    assert dog > taxes
    assert "will add little" not in capsys.readouterr().err


@pytest.mark.torch
def test_the_multilingual_encoder_gives_the_vectors_of_torch():
    texts = [*GERMAN, "", "洪水が町を襲った。", "Überschwemmung " * 200]
    ours, theirs = (ds.Encoder(encoder_module.MULTILINGUAL, cache=False) for _ in range(2))
    theirs.runtime = TorchRuntime(encoder_module.MULTILINGUAL)
    np.testing.assert_allclose(ours.encode(texts), theirs.encode(texts), atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "language", "cause"),
    [(GERMAN, "auto", "knows English only"), (["ሰላም ለዓለም", "ጎርፍ መጣ"], "en", "cannot read 100%")],
)
def test_an_encoder_that_does_not_fit_the_texts_is_named(texts, language, cause, capsys):
    ds.Hybrid(encoder=encoder_module.ENGLISH, language=language).fit(texts, [1, 0])
    assert cause in capsys.readouterr().err


def test_the_encoder_expands_a_query_with_the_corpus_own_words(small):
    model = ds.ExpandedKeywords("flood", 2, source="encoder", min_count=2).fit(small)
    assert "flooding" in model.neighbours_["neighbour"].tolist()
