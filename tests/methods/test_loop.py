import numpy as np
import pytest

import docsieve as ds
from docsieve.errors import InputError
from docsieve.methods.base import oversampled


@pytest.fixture
def truth(small):
    return small.labels.to_numpy(bool)


def test_strategies_take_the_nearest_and_the_likeliest(small, truth):
    loop = ds.LearningLoop(ds.Svm(), small)
    loop.teach(range(200), truth[:200])
    rest = loop.learner.decision_function(small.texts[200:])
    assert set(loop.next_batch(10)) == set(200 + np.argsort(np.abs(rest))[:10])
    assert set(loop.next_batch(10, "most-likely")) == set(200 + np.argsort(-rest)[:10])


def test_a_start_with_no_relevant_document_recovers(small, truth):
    loop = ds.LearningLoop(ds.Svm(10.0), small)
    loop.teach(np.flatnonzero(~truth)[:50], [False] * 50)
    assert not (loop.margins() > 0).any()
    for _ in range(6):
        batch = loop.next_batch(30)
        loop.teach(batch, truth[batch])
    assert (loop.margins()[truth] > 0).mean() > 0.6


def test_identical_texts_are_asked_once():
    loop = ds.LearningLoop(ds.Svm(), ["oil", "gas", "oil", "gas", "tin"])
    assert len(loop.next_batch(5)) == 3
    loop.teach([0, 3], [True, False])
    assert loop.next_batch(5).tolist() == [4]


def test_hybrid_asks_about_near_copies_last():
    stories = [
        "the river broke its banks near the old mill and a flood reached the square",
        "insurers expect flood claims to pass a million pounds after winter storms",
        "wheat prices fell again as traders sold ahead of a record harvest",
        "councillors voted for new parking fees from next spring onwards",
    ]
    texts = [f"RT @user{n}: {story}" for story in stories for n in range(6)]
    loop = ds.LearningLoop(ds.Hybrid("flood", encoder="none"), texts)
    assert sorted(loop.next_batch(4) // 6) == [0, 1, 2, 3]
    assert set(loop.next_batch(12, "most-likely") // 6) == {0, 1}
    loop.teach([0, 12], [True, False])
    batch = loop.next_batch(100)
    assert sorted(batch[:2] // 6) == [1, 3]
    assert sorted(batch) == sorted(set(range(24)) - {0, 12})


def test_the_order_of_teaching_does_not_matter(small, truth):
    batches = []
    for rows in (np.arange(150), np.arange(150)[::-1]):
        loop = ds.LearningLoop(ds.Svm(oversample=3), small, seed=4)
        loop.teach(rows, truth[rows])
        batches.append(loop.next_batch(20).tolist())
    assert batches[0] == batches[1]


def test_unknown_rows_are_refused():
    with pytest.raises(InputError, match="rows from 0 to 1"):
        ds.LearningLoop(ds.Svm(), ["oil", "gas"]).teach([2], [True])


def test_oversampling_multiplies_only_the_relevant(truth):
    labels = truth[oversampled(truth, 5, seed=0)]
    assert (labels.sum(), (~labels).sum()) == (5 * truth.sum(), (~truth).sum())
