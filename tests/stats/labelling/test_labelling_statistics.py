import buscarpy
import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from docsieve.stats.labelling.agreement import krippendorff_alpha
from docsieve.stats.labelling.stopping import missed_target_p


def counts_of(units, n_answers):
    return np.column_stack([(units == answer).sum(axis=1) for answer in range(n_answers)])


@given(
    st.lists(st.lists(st.sampled_from([0, 1, 2, 3, np.nan]), min_size=3, max_size=3), min_size=2),
    st.sampled_from(["nominal", "ordinal"]),
)
def test_alpha_agrees_with_the_krippendorff_package(units, level):
    units = np.array(units)
    ours = krippendorff_alpha(counts_of(units, 4), ordered=level == "ordinal")
    assume(not np.isnan(ours["alpha"]))
    assert ours["alpha"] == pytest.approx(krippendorff.alpha(units.T, level_of_measurement=level))
    assert ours["low"] <= ours["alpha"] <= ours["high"] <= 1


@pytest.mark.parametrize(("shares", "weighted"), [([0.9, 0.1], False), ([0.5, 0.3, 0.2], True)])
def test_alphas_interval_covers(shares, weighted):
    """If weighted, a document that the first coder gave the first answer is drawn less often."""
    random, ordered = np.random.default_rng(0), len(shares) > 2
    true = random.choice(len(shares), (20_000, 1), p=shares)
    guesses = random.choice(len(shares), (20_000, 2), p=shares)
    units = np.where(random.random(guesses.shape) < 0.15, guesses, true)
    truth = krippendorff.alpha(units.T, level_of_measurement="ordinal" if ordered else "nominal")
    probability = np.where(weighted & (units[:, 0] == 0), 0.002, 0.006)
    counts, covered = counts_of(units, len(shares)), []
    for _ in range(150):
        drawn = random.random(len(units)) < probability
        found = krippendorff_alpha(counts[drawn], ordered=ordered, weights=1 / probability[drawn])
        covered.append(found["low"] <= truth <= found["high"])
    assert np.mean(covered) >= 0.9


def test_a_few_documents_without_a_disagreement_leave_doubt():
    found = krippendorff_alpha(np.array([[2, 0]] * 8 + [[0, 2]] * 2))
    assert found["alpha"] == found["high"] == 1
    assert found["low"] < 0.5


@given(st.integers(0, 1000), st.integers(50, 900), st.sampled_from([0.8, 0.95]))
def test_the_stopping_test_agrees_with_buscarpy(seed, n_read, target):
    labels = (np.random.default_rng(seed).random(n_read) < 0.9 ** (np.arange(n_read) / 5)).astype(
        int
    )
    theirs = buscarpy.calculate_h0(labels, 1000, target)
    assert missed_target_p(labels, 1000, target, n_read) == pytest.approx(theirs)
