from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from statsmodels.stats import contingency_tables, multitest

from docsieve.stats.comparison.metrics import score
from docsieve.stats.comparison.significance import Paired, drop_test, holm, mcnemar, score_test

TRIPLES = st.lists(st.tuples(*[st.booleans()] * 3), min_size=1, max_size=60)


def simulate(random, n, errors, share=0.3, seeds=(1, 1)):
    """Two models with these error rates, which find the same documents hard."""
    relevant, hardness = random.random(n) < share, 2 * random.random((n, 1))
    wrong = (random.random((n, k)) < e * hardness for e, k in zip(errors, seeds, strict=True))
    return Paired(relevant, *(relevant[:, None] ^ flips for flips in wrong))


def macro(relevant, predicted):
    return f1_score(relevant, predicted, average="macro", labels=[False, True], zero_division=0)


@given(TRIPLES)
def test_mcnemar_agrees_with_statsmodels(rows):
    relevant, first, second = np.array(rows).T
    table = np.bincount(2 * (first == relevant) + (second == relevant), minlength=4).reshape(2, 2)
    difference, p = mcnemar(relevant, first, second)
    assert p == pytest.approx(contingency_tables.mcnemar(table, exact=True).pvalue)
    assert difference == pytest.approx((first == relevant).mean() - (second == relevant).mean())


@given(TRIPLES)
def test_the_scores_agree_with_scikit_learn(rows):
    relevant, first, _ = np.array(rows).T
    assert score("macro_f1", relevant, first) == pytest.approx(macro(relevant, first))
    positive = f1_score(relevant, first, zero_division=0)
    assert score("positive_f1", relevant, first) == pytest.approx(positive)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).random(12) ** 3
    adjusted = holm(np.append(np.nan, p))
    np.testing.assert_allclose(adjusted[1:], multitest.multipletests(p, method="holm")[1])
    assert np.isnan(adjusted[0])


def test_randomisation_approximates_every_possible_shuffle():
    relevant, first, second = test = simulate(np.random.default_rng(3), 10, (0.1, 0.4), 0.5, (2, 2))

    def difference(traded):
        ours, theirs = np.where(traded, second.T, first.T), np.where(traded, first.T, second.T)
        return np.mean(
            [[score("macro_f1", relevant, run) for run in runs] for runs in (ours, theirs)], 1
        ) @ [1, -1]

    real, *_ = differences = [difference(traded) for traded in product([0, 1], repeat=10)]
    exact = np.mean(np.abs(differences) >= abs(real) - 1e-12)
    assert 0.02 < exact < 0.9
    assert score_test(test) == (pytest.approx(real), pytest.approx(exact, abs=0.015))


def rejected(at_home, away, measure="macro_f1", seeds=(1, 1), studies=600):
    """How often the tests of the new context's score, and of the drop, reject at 5%."""
    random, p_values = np.random.default_rng(0), []
    for seed in range(studies):
        same, other = (simulate(random, 300, errors, seeds=seeds) for errors in (at_home, away))
        verdicts = score_test(other, measure, 99, seed), drop_test(same, other, measure, 99, seed)
        p_values.append([verdict.p_value for verdict in verdicts])
    return np.mean(np.array(p_values) <= 0.05, axis=0)


@pytest.mark.parametrize(
    ("measure", "seeds"), [("macro_f1", (1, 1)), ("positive_f1", (2, 2)), ("macro_f1", (1, 3))]
)
def test_equal_models_are_told_apart_about_one_time_in_twenty(measure, seeds):
    np.testing.assert_allclose(rejected((0.15, 0.15), (0.3, 0.3), measure, seeds), 0.05, atol=0.022)


def test_a_greater_drop_is_found_and_a_lower_level_is_not_taken_for_one():
    in_scores, in_drops = rejected((0.1, 0.2), (0.19, 0.28), studies=300)  # both lose about 11%
    assert in_scores > 0.6
    assert in_drops < 0.08
    assert rejected((0.1, 0.2), (0.19, 0.45), studies=50)[1] > 0.8


def test_without_a_score_there_is_no_drop():
    relevant = np.arange(6) < 3
    test = Paired(relevant, relevant[:, None], np.zeros((6, 1), bool))
    assert np.isnan(drop_test(test, test, "positive_f1")).all()
    assert score_test(Paired(relevant, test.first, test.first)) == (0, 1)
