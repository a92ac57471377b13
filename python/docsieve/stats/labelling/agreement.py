"""Krippendorff's alpha (Krippendorff 2011, "Computing Krippendorff's alpha-reliability")."""

import numpy as np

_N_DRAWS = 2000


def krippendorff_alpha(
    counts: np.ndarray, *, ordered: bool = False, weights: np.ndarray | None = None
) -> dict[str, float]:
    """The ``alpha``, with a 95% interval from ``low`` to ``high``; all NaN if it is undefined.

    The interval is a Bayesian bootstrap of the documents. Its prior is two documents spread over
    all pairs of answers, so that a few documents without a disagreement do not give 1 to 1.

    Parameters
    ----------
    counts : documents by answers, how many coders gave each.
    ordered : take the ordinal distance between answers, and not the nominal.
    weights : how many documents each stands for.
    """
    is_paired = counts.sum(axis=1) > 1
    counts, n_answers = counts[is_paired], counts.shape[1]
    if (counts.sum(axis=0) > 0).sum() < 2:
        return dict.fromkeys(["alpha", "low", "high"], np.nan)
    weights = np.ones(len(counts)) if weights is None else weights[is_paired]
    weights = weights / weights.mean()

    patterns, own = np.unique(counts, axis=0, return_inverse=True)
    totals, squares = (np.bincount(own.ravel(), values) for values in (weights, weights**2))
    pairs = patterns[:, :, None] * (patterns[:, None, :] - np.eye(n_answers))
    coincidences = pairs / (patterns.sum(axis=1) - 1)[:, None, None]
    alpha = float(_alpha(np.tensordot(totals, coincidences, 1), ordered))

    random = np.random.default_rng(0)
    drawn = random.gamma(totals**2 / squares, squares / totals, (_N_DRAWS, len(totals)))
    prior = random.gamma(2 / n_answers**2, np.mean(weights**2), (_N_DRAWS, n_answers, n_answers))
    draws = _alpha(np.tensordot(drawn, coincidences, 1) + prior + prior.swapaxes(1, 2), ordered)
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return {"alpha": alpha, "low": min(low, alpha), "high": max(high, alpha)}


def _alpha(coincidences: np.ndarray, ordered: bool) -> np.ndarray:
    """From coincidence matrices on the last two axes."""
    totals = coincidences.sum(axis=-1)
    distances = 1 - np.eye(totals.shape[-1])
    if ordered:
        ranks = totals.cumsum(axis=-1) - totals / 2
        distances = (ranks[..., :, None] - ranks[..., None, :]) ** 2
    observed = (coincidences * distances).sum(axis=(-2, -1))
    expected = (totals[..., :, None] * totals[..., None, :] * distances).sum(axis=(-2, -1))
    return 1 - (totals.sum(axis=-1) - 1) * observed / expected
