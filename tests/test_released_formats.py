"""Studies stored in each released format still open, whole. The fixtures are never rewritten."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import docsieve as ds
from docsieve.store.schema import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    fixture = Path(__file__).parent / "fixtures" / f"format-{request.param}"
    return shutil.copytree(fixture, tmp_path / "copy")


def assert_as_recorded(found, path):
    recorded = pd.read_parquet(path)
    pd.testing.assert_frame_equal(found[recorded.columns].astype(recorded.dtypes), recorded)


def test_a_comparison(stored):
    results = ds.Results.open(stored / "comparison")
    assert_as_recorded(results.to_pandas(), stored / "scores.parquet")
    assert all(len(results.details(name)) for name in results.detail_names())
    corpus = ds.Corpus.from_pandas(results.documents(), label="label")
    assert corpus.fingerprint() == results.corpus["fingerprint"]


def test_a_project(stored):
    project = ds.Project.open(stored / "project")
    assert_as_recorded(project.to_pandas(), stored / "export.parquet")
    assert_as_recorded(project.labels().astype({"label": str}), stored / "labels.parquet")
    assert project.estimate()["estimate"].notna().all()
    assert len(project.draw_audit(5, seed=1)) == 5
    assert project.add_labels(dict.fromkeys(project.next_batch(3)["doc_id"], False)) == 3
