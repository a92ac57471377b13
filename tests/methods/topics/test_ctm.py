import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, optimize, sparse, special

import docsieve as ds
from docsieve.errors import InputError
from docsieve.methods.topics import tiles
from docsieve.methods.topics.em import expect


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    beta = random.dirichlet(np.full(60, 0.05), 4)
    theta = special.softmax(random.normal(0, 2, (600, 4)), axis=1)
    counts = np.array([random.multinomial(80, p) for p in theta @ beta])
    counts[5] = 0
    return counts, theta


@given(st.integers(0, 1000), st.integers(1, 120))
def test_tiled_algebra_equals_numpys(seed, n):
    random, size = np.random.default_rng(seed), tiles.padded(n)
    rows, x = random.normal(size=(2 * size + 3, size)), random.normal(size=size)
    matrix = rows[:-2].T @ rows[:-2]
    factor, scratch = random.normal(size=(2, size, size))
    tiles.gram(rows, len(rows) - 2, factor)
    assert tiles.cholesky(factor)
    np.testing.assert_allclose(np.triu(factor), np.linalg.cholesky(matrix).T, atol=1e-10)
    solution, total = x.copy(), np.ones_like(matrix)
    tiles.solve(factor, solution)
    np.testing.assert_allclose(matrix @ solution, x, atol=1e-10)
    tiles.add_inverse(factor, scratch, total)
    np.testing.assert_allclose(np.triu(total), np.triu(1 + np.linalg.inv(matrix)))
    assert not tiles.cholesky(matrix - 1.01 * np.linalg.eigvalsh(matrix)[0] * np.eye(size))


@pytest.mark.parametrize("n", [1, 5, 7, 8])  # on both sides of the padding's edge
def test_e_step_equals_a_general_optimiser_and_a_numerical_hessian(n):
    random = np.random.default_rng(1)
    beta, counts = random.dirichlet(np.ones(12), n + 1), random.poisson(3, 12).astype(float)
    mu, sigma = random.normal(size=n), np.eye(n) + 0.3

    def f(eta):
        prior = (eta - mu) @ np.linalg.solve(sigma, eta - mu) / 2
        return prior - counts @ np.log(special.softmax([*eta, 0]) @ beta)

    best = optimize.minimize(f, mu, tol=1e-9).x
    steps = 1e-3 * np.eye(n)
    hessian = [
        [
            (f(best + a + b) - f(best + a - b) - f(best - a + b) + f(best - a - b)) / 4e-6
            for a in steps
        ]
        for b in steps
    ]
    etas = np.zeros((1, n))
    bound, covariance, weights = expect(sparse.csr_array(counts[None]), beta, mu, sigma, etas)
    np.testing.assert_allclose(etas[0], best, atol=0.02)
    np.testing.assert_allclose(covariance, np.linalg.inv(hessian), atol=0.02)
    assert bound == pytest.approx(-f(best) - np.linalg.slogdet(sigma @ hessian)[1] / 2, abs=0.02)
    joint = special.softmax([*best, 0])[:, None] * beta
    np.testing.assert_allclose(beta * weights, counts * joint / joint.sum(axis=0), atol=0.05)


def test_planted_topics_are_found_around_an_empty_document(planted):
    counts, theta = planted
    model = ds.Ctm(4).fit(counts)
    np.testing.assert_allclose(model.theta_.sum(axis=1), np.ones(600))
    assert np.corrcoef(theta.T, model.theta_.T)[:4, 4:].max(axis=1).min() > 0.95
    np.testing.assert_allclose(model.transform(counts), model.theta_, atol=0.02)


def test_new_documents_get_the_shares_at_their_exact_optimum(planted):
    counts = sparse.csr_array(planted[0]).toarray()[:10]
    model = ds.Ctm(4, max_iterations=10).fit(planted[0])
    precision, seen = np.linalg.inv(model.sigma_), model.beta_.any(axis=0)

    def loss(eta, c):
        words = special.softmax([*eta, 0]) @ model.beta_[:, seen]
        return (eta - model.mu_) @ precision @ (eta - model.mu_) / 2 - c[seen] @ np.log(words)

    for c, found in zip(counts, model.transform(counts), strict=True):
        eta = optimize.minimize(loss, model.mu_, (c,), jac="3-point", tol=1e-9).x
        np.testing.assert_allclose(found, special.softmax([*eta, 0]), atol=1e-6)


def test_documents_of_millions_of_tokens(planted):
    counts, theta = planted
    model = ds.Ctm(4, max_iterations=20).fit(counts * 100_000)
    assert np.corrcoef(theta.T, model.theta_.T)[:4, 4:].max(axis=1).min() > 0.95


def test_the_fit_is_the_same_on_any_number_of_threads(planted, monkeypatch):
    fits = []
    for count in (1, 4):
        monkeypatch.setattr(joblib, "cpu_count", lambda count=count: count)
        fits.append(ds.Ctm(4, max_iterations=5).fit(planted[0]).theta_)
    np.testing.assert_array_equal(*fits)


def test_new_documents_must_keep_their_rare_terms(small):
    model = ds.Ctm(4, max_iterations=30).fit(ds.build_dfm(small))
    shares = model.transform(ds.build_dfm(small.texts[:30], min_docs=1))
    np.testing.assert_allclose(shares, model.theta_[:30], atol=0.05)
    with pytest.raises(InputError, match="min_docs=1"):
        model.transform(ds.build_dfm(small.texts[:30]))


def test_frex_prefers_exclusive_terms():
    model = ds.Ctm(2)
    model.terms_ = ["said", "oil", "wheat", "rig", "farm"]
    model.beta_ = np.array([[0.5, 0.35, 0.02, 0.1, 0.03], [0.5, 0.02, 0.35, 0.03, 0.1]])
    top = model.top_terms(1)
    assert top.to_numpy().tolist() == [[1, 1, "said", "oil"], [2, 1, "said", "wheat"]]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 2], [2, 1]], "below the number of terms"),
        ([[0.5] * 9], "whole counts"),
        (["a"], "whole"),
    ],
)
def test_unusable_matrices(matrix, message):
    with pytest.raises(InputError, match=message):
        ds.Ctm(3).fit(matrix)


def test_bound_on_reuters_is_as_good_as_stms(stm_reference):
    counts = io.mmread(stm_reference / "dfm.mtx.gz", spmatrix=False)
    assert ds.Ctm(30).fit(counts).bound_per_token_ >= -6.156


@pytest.mark.r
@pytest.mark.usefixtures("_stm")
def test_stm_agrees_with_the_native_engine(planted):
    theirs, ours = (ds.Ctm(4, engine=engine).fit(planted[0]) for engine in ("stm", "native"))
    assert theirs.engine_ == "stm"
    assert theirs.bound_ == pytest.approx(ours.bound_, rel=1e-3)
    np.testing.assert_allclose(theirs.theta_, ours.theta_, atol=0.05)
    np.testing.assert_allclose(theirs.transform(planted[0]), theirs.theta_, atol=0.02)
