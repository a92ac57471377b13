"""Reading abstracts, the likeliest first."""

from itertools import count

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import docsieve as ds
from docsieve.methods.hybrid.screening import _words_and_pairs


@pytest.fixture
def abstracts():
    """All have the same four words, thrice. In the first 20, two of them stand side by side."""
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("bcdfg"), (3000, 6))]
    order = ["beta blocker {} cell {} test"] * 20 + ["cell {} beta {} test blocker"] * 280
    fillers = (" ".join(random.choice(words, 12)) for _ in count())
    return [" ".join(text.format(next(fillers), next(fillers)) for _ in "abc") for text in order]


def test_the_features_are_scikit_learns_with_punctuation_and_the_shapes_of_numbers():
    texts = ["one cat, two cat", "", "two dog 7 one cat (12.5%)", "dog 31 b12"]
    shaped = ["one cat , two cat", "", "two dog 0 one cat ( 0.0 % )", "dog 0 b12"]
    peer = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True)
    ours, theirs = _words_and_pairs(texts, "other"), peer.fit_transform(shaped)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_typical_texts_go_first_only_until_the_labels_speak_against_them(abstracts):
    typical = range(100, 200)
    for row in typical:
        abstracts[row] += " the drug lowered blood pressure in adult patients with hypertension"
    loop = ds.LearningLoop(ds.Hybrid(encoder="none"), abstracts, "most-likely")
    loop.teach([0, 299], [True, False])
    batch = loop.next_batch(10)
    assert np.isin(batch, typical).all()
    loop.teach([1, 2, *batch], [True] * 2 + [False] * 10)
    assert not np.isin(loop.next_batch(10), typical).any()


def test_a_phrase_leads_to_the_relevant_where_its_words_do_not(abstracts):
    loop = ds.LearningLoop(ds.Hybrid(encoder="none"), abstracts, "most-likely")
    loop.teach([0, 1, 2, 3, 4, 299], [True] * 5 + [False])
    assert (loop.next_batch(15) < 20).sum() >= 12  # chance gives under 1
    assert (loop.next_batch(15, "uncertainty") < 20).sum() < 5


def test_keywords_keep_their_say(abstracts):
    abstracts[100] += " propranolol"
    loop = ds.LearningLoop(ds.Hybrid("propranolol", encoder="none"), abstracts, "most-likely")
    loop.teach([0, 299], [True, False])
    assert 100 in loop.next_batch(3)


def test_the_shape_of_a_result_leads_to_other_results(abstracts):
    for row in range(40, 60):
        abstracts[row] += f" {row}.{row % 7}% ({row + 20}.1; {row + 40}.4)" * 2
    loop = ds.LearningLoop(ds.Hybrid(encoder="none"), abstracts, "most-likely")
    loop.teach([40, 41, 298, 299], [True, True, False, False])
    assert set(loop.next_batch(18)) == set(range(42, 60))


def test_labels_given_again_keep_their_place_in_the_recall_test(small, tmp_path):
    project = ds.Project.create(tmp_path, small, "flood*", strategy="most-likely", encoder="none")
    assert project.stop_signal().p_value == 1
    truth = small.labels.set_axis(small.ids)
    batches = []
    for _ in range(6):
        batches.append(truth[project.next_batch(25)["doc_id"]])
        project.add_labels(batches[-1])
    signal = project.stop_signal()
    assert signal.p_value < 1
    for again in (batches[0], batches[3][:1]):
        project.add_labels(again)
        assert project.stop_signal().message == signal.message
    project.add_labels(~batches[0][:1])
    project.add_labels(batches[0][:1])
    assert project.stop_signal().p_value == signal.p_value
