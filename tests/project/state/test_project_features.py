"""A project's compact features and their cache."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import docsieve as ds
from docsieve.features.text import ngrams
from docsieve.features.text.spelling import fold
from docsieve.features.text.tokens import Tokens

TEXTS = st.lists(st.text("aab Ü\n\u00a0🌊", max_size=30), min_size=1, max_size=8)


@given(TEXTS, TEXTS)
def test_compact_ngrams_equal_scikit_learns(texts, further):
    texts = [*texts, "banana"]
    peer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), preprocessor=fold, sublinear_tf=True
    ).fit(texts)
    features = ngrams.CharacterFeatures()
    fitted = features.fit_transform(texts)
    weights = np.random.default_rng(0).normal(size=len(peer.idf_)).astype(np.float32)
    for own, seen in ((fitted, texts), (features.transform(further), further)):
        assert np.allclose(own[np.arange(len(seen))].toarray(), peer.transform(seen).toarray())
        assert np.allclose(own @ weights, peer.transform(seen) @ weights, atol=1e-4)


def test_rare_words_use_only_the_ngrams_of_common_ones(monkeypatch):
    monkeypatch.setattr(ngrams, "_MOST_WORDS", 1)
    features, texts = ngrams.CharacterFeatures(), ["oil oil", "oily", "xyz"]
    fitted = features.fit_transform(texts)[np.arange(3)].toarray()
    assert np.allclose(fitted, features.transform(texts)[np.arange(3)].toarray())
    assert fitted.any(axis=1).tolist() == [True, True, False]


def batch(folder, **options):
    return ds.Project.open(folder).next_batch(10, **options)["doc_id"].tolist()


def test_the_cache_is_reused_and_may_be_lost_or_damaged(small, tmp_path, monkeypatch):
    project = ds.Project.create(tmp_path, small, encoder="none")
    project.add_labels(dict(zip(small.ids[:200], small.labels[:200], strict=True)))
    expected = batch(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Tokens, "from_texts", None)
        assert batch(tmp_path) == expected
    for file in (tmp_path / "cache").glob("*/*.npy"):
        file.unlink()
        file.write_bytes(b"\x93NUMPY")
    assert batch(tmp_path) == expected
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()  # so that nothing can be written there
    assert batch(tmp_path) == expected


def test_without_waiting_labelling_goes_by_words_until_the_encoder_has_caught_up(small, tmp_path):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(80))
    hints = {"description": "A river overflows its banks"}
    project = ds.Project.create(tmp_path / "both", corpus, **hints)
    words = ds.Project.create(tmp_path / "words", corpus, encoder="none", **hints)
    for each in (project, words):
        each.add_labels(dict(zip(corpus.ids[:5], small.labels[:5], strict=True)))
    assert project.next_batch(10, wait=False)["doc_id"].tolist() == batch(words.folder)
    ds.Project.open(project.folder).embed()
    caught_up = project.next_batch(10, wait=False)["doc_id"].tolist()
    assert caught_up == batch(project.folder) != batch(words.folder)


@pytest.mark.parametrize("start", ["import docsieve", "from docsieve.cli import main; main()"])
def test_starting_loads_no_heavy_library(start):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {start}"
    loaded = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True).split()
    assert "docsieve" in loaded
    assert not {"numpy", "pandas", "pyarrow", "scipy", "streamlit", "torch", "dask"} & set(loaded)


def test_labels_that_are_all_missing_store_nothing(small, tmp_path):
    project = ds.Project.create(tmp_path, small, encoder="none")
    assert project.add_labels(dict.fromkeys(small.ids[:3])) == 0


def test_the_stopping_signal_refits_once_a_batch_and_is_the_same_without_its_cache(
    small, tmp_path, monkeypatch
):
    truth = small.labels.set_axis(small.ids).astype(bool)
    truth = truth.sort_values(ascending=False, kind="stable").iloc[:175]
    project = ds.Project.create(tmp_path, small, "flood", encoder="none")
    project.add_labels(truth.iloc[:150])
    project.stop_signal()
    project.add_labels(truth.iloc[150:])
    fits, learn = [], ds.Hybrid.learn
    monkeypatch.setattr(ds.Hybrid, "learn", lambda *given: fits.append(learn(*given)))
    signal = ds.Project.open(tmp_path).stop_signal()
    assert len(fits) == 1
    shutil.rmtree(tmp_path / "cache")
    assert ds.Project.open(tmp_path).stop_signal().stability == signal.stability
    assert len(fits) == 5


def test_figures_load_no_learner():
    code = "import sys, docsieve as ds; ds.figures.ranking(ds.shipped.load('sbic'))"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy.stats", "scipy.optimize", "numba"} & set(loaded)


def test_a_repeated_status_loads_no_learner_and_reads_no_text(small, tmp_path):
    project = ds.Project.create(tmp_path, small, "flood, levee", encoder="none")
    truth = small.labels.set_axis(small.ids).astype(bool)
    project.add_labels(truth.sort_values(ascending=False, kind="stable").iloc[:150])
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from docsieve.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "status", tmp_path]
    first = subprocess.run(command, capture_output=True, text=True, check=True)
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as connection, connection:
        connection.execute("UPDATE documents SET text = substr(hex(text), 1, length(text))")
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "of the selection" in first.stdout
    assert again.stdout == first.stdout
    assert not {"sklearn", "scipy.stats", "scipy.optimize", "numba"} & set(again.stderr.split())
    for selection in (tmp_path / "cache").glob("selection-*"):
        shutil.rmtree(selection)
    refitted = subprocess.run(command, capture_output=True, text=True, check=True)
    assert refitted.stdout == first.stdout


def test_an_open_project_sees_what_another_changes(small, tmp_path):
    other = ds.Project.create(tmp_path, small, "flood", description="Floods", encoder="none")
    project = ds.Project.open(tmp_path)

    def seen():
        return project.labels()["label"].tolist(), project.keyword_table()["hits"].tolist()

    n_floods = seen()[1]
    other.add_labels({"1": True})
    assert seen() == ([True], n_floods)
    other.revise(description="Droughts")
    other.add_labels({"1": False}, coder="second")
    assert seen() == ([True, False], n_floods)
    other.revise(new_meaning=True)
    assert seen() == ([False], n_floods)
    other.undo(coder="second")
    other.add_documents(ds.Corpus.from_pandas(pd.DataFrame({"doc_id": ["new"], "text": ["flood"]})))
    assert seen() == ([True], [n_floods[0] + 1])
    other.revise("nowhere")
    assert seen() == ([True], [0])
