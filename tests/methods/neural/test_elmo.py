"""ELMo against the outputs that its authors' TensorFlow code gives for a toy model."""

import json
import shutil

import numpy as np
import pytest

import docsieve as ds
from docsieve.errors import InputError

pytestmark = pytest.mark.torch

# The toy model knows no English, but it can tell letters from digits.
TEXTS = ["oil rose", "wheat fell", "choirs sing", "nurses strike", "12 7", "34 905", "6 81", "2 40"]
LABELS = [True] * 4 + [False] * 4


@pytest.fixture(scope="module")
def folder(data):
    return data / "elmo_fixture"


@pytest.fixture(scope="module")
def elmo(folder):
    from docsieve.methods.neural.elmo import Elmo

    return Elmo(folder).requires_grad_(False)


def expected(file, key):
    import h5py

    with h5py.File(file) as stored:
        return stored[key][...]


def test_the_top_layer_matches(elmo, folder):
    lists, states = json.loads((folder / "sentences.json").read_bytes()), None
    for number, batch in enumerate(zip(*lists, strict=True)):
        layers, states = elmo.run([sentence.split() for sentence in batch], states)
        for k in range(len(lists)):
            both_ways = np.hstack(expected(folder / f"lm_embeddings_{k}.hdf5", str(number)))
            np.testing.assert_allclose(layers[k, : len(both_ways), -1], both_ways, 0, 1e-4)
    assert number == 9


def test_the_word_layer_matches(elmo, folder):
    words = np.array((folder / "vocab_test.txt").read_text("utf-8").split())
    plain = ~np.isin(words, ["<S>", "</S>"])
    vectors = expected(folder / "elmo_token_embeddings.hdf5", "embedding")[plain]
    np.testing.assert_allclose(elmo([words[plain]])[0, :, 0], np.tile(vectors, 2), 0, 1e-4)


def test_a_text_does_not_depend_on_its_batch(elmo):
    texts = elmo.tokenize(["Don’t pay 1,000.5 for Zoë's well-made cakes!", "", "é" * 99], 8)
    assert texts[0] == ["Do", "n't", "pay", "1,000.5", "for", "Zoë", "'s", "well-made"]
    for text, together in zip(texts, elmo(texts), strict=True):
        np.testing.assert_allclose(elmo([text])[0], together[: len(text)], atol=1e-5)


@pytest.mark.parametrize("head", ["ffnn", "bilstm"])
@pytest.mark.parametrize("fine_tune", [False, True])
def test_it_trains(folder, elmo, head, fine_tune):
    options = {"units": 16, "dropout": 0, "epochs": 12, "batch_size": 2, "learning_rate": 0.02}
    model = ds.Neural(folder, head=head, fine_tune=fine_tune, decay=0.9, **options)
    unseen = ["coal rises", "57 3"]
    assert model.fit(TEXTS, LABELS).predict(TEXTS + unseen).tolist() == [*LABELS, True, False]
    network = model.classifier_.network
    assert network.head.mix.std() > 0
    assert model.encoder_.words.projection.equal(elmo.words.projection)
    assert not fine_tune or not network.encoder.words.projection.equal(elmo.words.projection)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("options.json", None, "0 files that end in options.json"),
        ("lm_weights.hdf5", None, "0 files that end in weights.hdf5"),
        ("options.json", lambda old: old[:-9], "Cannot read ELMo"),
        ("lm_weights.hdf5", lambda old: old[:999], "Cannot read ELMo"),
        ("options.json", lambda old: old.replace(b": 16", b": 512"), "different models"),
    ],
)
def test_wrong_files(folder, tmp_path, name, change, message):
    for file in {"options.json", "lm_weights.hdf5"} - {name}:
        shutil.copy(folder / file, tmp_path)
    if change:
        (tmp_path / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        ds.Neural(tmp_path).load()
