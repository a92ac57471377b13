"""A comparison names what it cut, and ranks learners only on the folds that they share."""

import pytest

import docsieve as ds
from docsieve.reports.comparison.contenders import contenders
from docsieve.reports.verdict import reading

STEPS = {"first_labels": 100, "max_labels": 200, "folds": 3}


@pytest.fixture(scope="module")
def uneven(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("uneven")
    ds.compare(small, "svm-passive", out=folder, **STEPS)
    cuts = {"folds_scored": 2, "batch_size": 100, "shortlist": 150}
    return ds.compare(small, "svm-active", out=folder, **STEPS, **cuts)


def test_every_cut_is_printed_with_the_figures(uneven):
    cuts = (
        "2 of 3 folds, steps of 100 labels instead of 50, "
        "labels chosen from an SVM's shortlist of 150"
    )
    assert f"A reduced protocol ({cuts}): svm-active." in repr(uneven)


def test_learners_are_set_against_each_other_on_their_shared_folds(uneven):
    shared = uneven.to_pandas().query("n_labels == 200 and fold <= 2")
    active, passive = shared.groupby("method")["f1"].mean()
    (note,) = (one for one in uneven.notes() if "the 2 folds that all learners share" in one)
    assert f"svm-active {active:.3f}" in note
    assert f"svm-passive {passive:.3f}" in note
    assert contenders(uneven)["method"].tolist() == ["svm-passive", "svm-active"]
    assert any(f"There it has {active:.2f}" in s and f"{passive:.2f}" in s for s in reading(uneven))
