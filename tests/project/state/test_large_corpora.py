"""What is done in parts for a large corpus gives what it gives when done whole."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import docsieve as ds
from docsieve.corpus import streams
from docsieve.features.text import tokens
from docsieve.features.text.tfidf import WordFeatures
from docsieve.features.text.tokens import UNICODE
from docsieve.methods.hybrid import deferred
from docsieve.project.state import indexing

KILLED_WHILE_INDEXING = """
import os, sys
import docsieve as ds
from docsieve.features.text import tokens
from docsieve.store.feature_cache import FeatureCache

tokens._DOCUMENTS_PER_BLOCK, get = 100, FeatureCache.get

def dying(self, kind, made_from, make):
    return get(self, kind, made_from, (lambda: os._exit(9)) if kind == "tokens-5" else make)

FeatureCache.get = dying
ds.Project.open(sys.argv[1]).next_batch()
"""


@pytest.fixture(scope="module")
def articles(synthetic):
    """Ten sentences each, of which a relevant article has at least one on the subject."""
    groups = synthetic.to_pandas().head(3000).groupby(np.arange(3000) // 10)
    table = groups.agg(text=("text", ".\n".join), label=("label", "any")).reset_index(drop=True)
    table["text"] += ' "Café", he said.'
    return table.assign(id=table.index.map("a{:03}".format), year=2000 + table.index % 7)


def in_parts(monkeypatch):
    monkeypatch.setattr(streams, "READ_WHOLE_UP_TO", 0)
    monkeypatch.setattr(streams, "MOST_ROWS", 70)
    monkeypatch.setattr(tokens, "_DOCUMENTS_PER_BLOCK", 100)
    monkeypatch.setattr(indexing, "_PER_MATRIX", 2)


def as_csv(table, **options):
    return table.to_csv(index=False, **options).encode()


SAVED = {
    "plain.csv": as_csv,
    "excel.csv": lambda t: t.to_csv(index=False, sep=";", lineterminator="\r\n").encode("cp1252"),
    "unicode.tsv": lambda t: t.to_csv(index=False, sep="\t").encode("utf-16"),
    "titled.csv": lambda t: b"The archive\n\n" + as_csv(t) + b"\n,,,\n",
    "packed.csv.gz": lambda t: gzip.compress(as_csv(t)),
    "lines.jsonl": lambda t: t.to_json(orient="records", lines=True).encode(),
    "columns.parquet": lambda t: t.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_read_in_parts_is_the_file_read_whole(articles, tmp_path, monkeypatch, name):
    (file := tmp_path / name).write_bytes(SAVED[name](articles))
    whole = ds.read_corpus(file, "text", "id", "label")
    in_parts(monkeypatch)
    streamed = ds.read_corpus(file, "text", "id", "label")
    assert streamed.fingerprint() == whole.fingerprint()
    assert streamed.describe() == whole.describe()
    pd.testing.assert_frame_equal(streamed.to_pandas(), whole.to_pandas())
    assert streamed.texts == articles["text"].tolist()


def test_a_large_file_that_breaks_the_rules_of_csv_is_read_as_a_small_one_is(tmp_path, monkeypatch):
    rows = "".join(f"{n},Oil rose,2001\n" for n in range(200))
    (file := tmp_path / "short row.csv").write_text(f"id,text,year\n{rows}200,Wheat fell\n")
    whole = ds.read_corpus(file, "text", "id").to_pandas()
    in_parts(monkeypatch)
    pd.testing.assert_frame_equal(ds.read_corpus(file, "text", "id").to_pandas(), whole)


def labelled(folder, corpus, truth, **settings):
    project, asked = ds.Project.create(folder, corpus, "flood*, levee", **settings), []
    for _ in range(4):
        asked += (ids := project.next_batch(20)["doc_id"].tolist())
        project.add_labels(truth[ids])
    project.retrieve()
    return project, asked


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_chunks_change_no_batch_and_no_export(small, tmp_path, monkeypatch, ending):
    corpus, truth = ds.Corpus.from_pandas(small.to_pandas().drop(columns="label")), small.labels
    outcomes = []
    for name in ("whole", "chunked"):
        project, asked = labelled(
            tmp_path / name, corpus, truth.set_axis(small.ids), encoder="none"
        )
        file = project.export(tmp_path / f"{name}.{ending}")
        outcomes.append((asked, getattr(pd, f"read_{ending}")(file)))
        in_parts(monkeypatch)
    assert len(list((tmp_path / "chunked" / "cache").glob("matrix-*"))) == 5
    assert outcomes[0][0] == outcomes[1][0]
    pd.testing.assert_frame_equal(outcomes[0][1], outcomes[1][1], atol=1e-4)


def test_the_chunked_matrix_is_that_of_all_the_texts(small, tmp_path, monkeypatch):
    options = {"stem": True, "language": "en", "tokens": UNICODE.name}
    expected = WordFeatures(**options).fit_transform(small.texts)
    in_parts(monkeypatch)
    project = ds.Project.create(tmp_path, small)
    chunks = project._subjects().first.documents.features.tokens
    _, matrix = chunks.words(WordFeatures(**options))
    random = np.random.default_rng(0)
    rows, weights = random.choice(len(small), 50), random.normal(size=expected.shape[1])
    np.testing.assert_allclose(matrix[rows].toarray(), expected[rows].toarray(), atol=1e-6)
    np.testing.assert_allclose(matrix @ weights, expected @ weights, atol=1e-5)


def test_a_kill_during_indexing_keeps_the_finished_chunks(small, tmp_path, monkeypatch):
    killed, calm = (ds.Project.create(tmp_path / n, small, "flood", encoder="none") for n in "kc")
    command = [sys.executable, "-c", KILLED_WHILE_INDEXING, killed.folder]
    assert subprocess.run(command, check=False).returncode == 9
    finished = {file: file.stat().st_mtime_ns for file in killed.folder.glob("cache/tokens-0*/*")}
    monkeypatch.setattr(tokens, "_DOCUMENTS_PER_BLOCK", 100)
    resumed = ds.Project.open(killed.folder).next_batch()
    assert finished
    assert finished == {file: file.stat().st_mtime_ns for file in finished}
    assert resumed["doc_id"].tolist() == calm.next_batch()["doc_id"].tolist()


@pytest.mark.parametrize("encoder", ["none", "auto"])
def test_reading_only_a_shortlist_by_passage_selects_nearly_the_same(
    articles, tmp_path, monkeypatch, encoder
):
    corpus = ds.Corpus.from_pandas(articles.drop(columns="label"), id="id")
    truth, selections = articles.set_index("id")["label"], []
    for name in ("all", "shortlist"):
        project, _ = labelled(tmp_path / name, corpus, truth, passages=True, encoder=encoder)
        selections.append(project.to_pandas().set_index("doc_id")["relevant"])
        monkeypatch.setattr(deferred, "AT_MOST", 1)
        for budget in ("_QUICK_TO_EMBED", "_LEAST_OF_LONG_TEXTS", "_SAMPLE"):
            monkeypatch.setattr(deferred, budget, 1)
        monkeypatch.setattr(deferred, "_FEWEST", 60)
    assert not list((tmp_path / "shortlist" / "cache").glob("passages-*"))
    of_all, of_shortlist = ((own == truth).mean() for own in selections)
    assert of_shortlist > of_all - 0.03
    explained = project.explain(truth.index[truth][:5].tolist())
    assert (explained["passage"].str.len() < articles["text"].str.len().min()).all()
