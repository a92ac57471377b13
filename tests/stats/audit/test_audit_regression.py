"""The fits against statsmodels, and their pooling against Rubin's rules by hand."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

from docsieve.stats.audit.regression import Cases, regress

N = 3000
_random = np.random.default_rng(0)
CLUSTERS = np.arange(N) // 50
X = np.column_stack([np.ones(N), _random.integers(1990, 2020, N), _random.random(N) < 0.4])
ODDS = X @ [-101.5, 0.05, 0.7] + _random.normal(0, 0.6, 60)[CLUSTERS]
RELEVANT = 1.0 * (_random.random(N) < expit(ODDS))
WEIGHTS = _random.uniform(0.3, 3, N)
ONES = np.ones(N)


def as_outcome(weights=ONES, clusters=None):
    return Cases(np.array([X, X]), np.array([0 * ONES, ONES]), weights, clusters)


def with_rest(relevant, sizes=ONES):
    return np.array([sizes[:, None] - relevant, relevant])


def theirs(y, x, model, weights=ONES, clusters=None):
    family = sm.families.Binomial() if model == "logit" else sm.families.Gaussian()
    how = {"cov_type": "HC0"}
    if clusters is not None:
        how = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    return sm.GLM(y, x, family, var_weights=weights).fit(**how)


def assert_same(fit, reference):
    """But for the few made-up cases that keep a separated fit finite."""
    found = fit.summary()
    assert (found["estimate"] - reference.params) / reference.bse == pytest.approx(0, abs=0.03)
    assert found["se"] == pytest.approx(reference.bse, rel=0.01)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("model", ["logit", "linear"])
@pytest.mark.parametrize("weights", [ONES, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("clusters", [None, CLUSTERS], ids=["robust", "clustered"])
def test_a_corpus_that_is_read_whole_gives_the_ordinary_fit(model, weights, clusters):
    fit = regress(as_outcome(weights, clusters), with_rest(np.tile(RELEVANT[:, None], 4)), model)
    assert_same(fit, theirs(RELEVANT, X, model, weights, clusters))
    assert fit.degrees == pytest.approx(N - 1 if clusters is None else 59)


@pytest.mark.parametrize("model", ["logit", "linear"])
def test_relevant_as_a_predictor(model):
    y = RELEVANT - X[:, 2] + np.random.default_rng(1).logistic(size=N)
    y = 1.0 * (y > 0) if model == "logit" else y
    x = np.array([np.c_[X, answer * ONES] for answer in (0, 1)])
    fit = regress(
        Cases(x, np.array([y, y]), ONES, None), with_rest(np.tile(RELEVANT[:, None], 4)), model
    )
    assert_same(fit, theirs(y, np.c_[X, RELEVANT], model))


def test_rows_that_stand_for_many_documents_give_the_same_fit():
    x, rows = np.unique(X, axis=0, return_inverse=True)
    sizes, ones = np.bincount(rows.ravel()), np.ones(len(x))
    cases = Cases(np.array([x, x]), np.array([0 * ones, ones]), ones, None)
    relevant = np.tile(np.bincount(rows.ravel(), RELEVANT)[:, None], 4)
    assert_same(regress(cases, with_rest(relevant, sizes), "logit"), theirs(RELEVANT, X, "logit"))


def test_draws_are_pooled_by_rubins_rules():
    random, m = np.random.default_rng(2), 8
    drawn = [np.where(np.arange(N) % 2, RELEVANT, random.random(N) < expit(ODDS)) for _ in range(m)]
    found = regress(
        as_outcome(), with_rest(np.column_stack([np.mean(drawn, axis=0), *drawn])), "linear"
    )
    fits = [theirs(y, X, "linear") for y in drawn]
    estimates = np.array([fit.params for fit in fits])
    within = np.mean([fit.bse**2 for fit in fits], axis=0)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    se, degrees = np.sqrt(within + between), (m - 1) * (1 + within / between) ** 2
    table = found.summary()
    assert table["estimate"] == pytest.approx(estimates.mean(axis=0))
    assert table["se"] == pytest.approx(se, rel=0.005)
    assert table["high"] - table["estimate"] == pytest.approx(
        stats.t.ppf(0.975, degrees) * se, rel=0.01
    )
    assert table["p_value"] == pytest.approx(
        2 * stats.t.sf(np.abs(table["estimate"]) / se, degrees), abs=1e-3
    )


@pytest.mark.parametrize("clusters", [None, np.arange(2)], ids=["robust", "clustered"])
@pytest.mark.parametrize("size", [10, 300])
def test_separation_gives_a_wide_interval_and_never_certainty(size, clusters):
    x = np.array([[1.0, 0], [1, 1]])
    y, sizes = np.array([[0.0, 0], [1, 1]]), np.array([2000, size])
    cases = Cases(np.array([x, x]), y, np.ones(2), clusters)
    found = regress(cases, with_rest(np.tile([[100.0], [0]], 4), sizes), "logit").summary()
    assert 1.5 < found["se"][1] < 10
    assert abs(found["estimate"][1] / found["se"][1]) < 3
    most = stats.binomtest(0, size).proportion_ci().high
    assert expit(found["estimate"][0] + found["high"][1]) >= most
