"""Learning which passages are relevant from labels on whole documents.

A document is relevant if any of its passages is (a noisy OR). If passage ``s`` has the log odds
``f_s``, which are linear in its features, then the document has the log odds

    g = log(prod_s (1 + exp f_s) - 1) + h,

where ``h`` is linear in the features of the whole text. That term serves subjects which no single
sentence gives away.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from docsieve.features.blocks import TextViews
from docsieve.features.text.passages import Passages, PassageTexts
from docsieve.features.text.tokens import in_blocks
from docsieve.methods.hybrid.hints import Hints
from docsieve.methods.hybrid.regression import Fit, fit_blocks, prior_variances, weighted

# How far the hints count for the whole text, where alone a query with AND or NOT has its meaning.
WHOLE_TEXT_SHARE = 0.25

Key = tuple[str, str]  # "passage" or "whole", and a block's name


def noisy_or(odds: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's log odds that any passage is relevant, and their slope in each passage's.

    >>> expit(noisy_or(np.array([0.0, 0.0]), np.array([0, 2]))[0])
    array([0.75])
    """
    hazard = np.add.reduceat(np.logaddexp(0, odds), bounds[:-1]).clip(1e-300)
    probability = -np.expm1(-hazard)
    return hazard + np.log(probability), expit(odds) / np.repeat(probability, np.diff(bounds))


class PassageModel:
    """The part of a `Hybrid` that scores passages."""

    def __init__(self, hints: Hints) -> None:
        self.hints = hints
        self.weights: dict[str, np.ndarray] = {}
        self._intercept = 0.0

    def prepare(self, views: TextViews, passages: Passages) -> None:
        """Learn what needs no labels."""
        self.hints.fit(views.of_passages(), passages.matrices)
        # A document of the usual length starts as unlikely as a short text does.
        self._intercept = float(-np.log(passages.counts.mean()))

    def with_hints(self, passages: Passages, texts: Sequence[str]) -> Passages:
        """The passages of these texts, with the hints among their features."""
        parts = []
        for rows in in_blocks(texts) or [slice(0)]:
            some = passages[np.arange(len(texts))[rows]]
            parts.append(self.hints.transform(PassageTexts(texts[rows], some), some.matrices))
        return passages.with_matrices(hints=sparse.vstack(parts, "csr"))

    def passage_odds(self, passages: Passages) -> np.ndarray:
        """Each passage's log odds."""
        odds = np.full(len(passages.spans), self._intercept)
        return odds + weighted(passages.matrices, self.weights)

    def log_odds(self, passages: Passages) -> np.ndarray:
        """Each document's log odds, by its passages alone."""
        if not self.weights:  # or else a search with nothing to go by would start with the longest
            return np.full(len(passages.counts), self.hints.means[0])
        return noisy_or(self.passage_odds(passages), passages.bounds)[0]

    def fit(
        self, blocks: Mapping[str, Any], offset: np.ndarray, relevant: np.ndarray, seed: int | None
    ) -> Fit:
        """Learn from the labelled documents, and return the weights of their whole texts."""
        passages: Passages = blocks["passages"]
        self.weights = {"hints": self.hints.means}
        matrices = {("passage", name): matrix for name, matrix in passages.matrices.items()}
        matrices |= {("whole", name): block for name, block in blocks.items() if name != "passages"}
        variances = _variances(matrices)
        prior = self.passage_odds(passages)
        weights = _mode(matrices, variances, passages.bounds, prior, offset, relevant)
        self.weights = _of("passage", weights)
        self.weights["hints"] = self.weights["hints"] + self.hints.means

        # About the mode, this is a logistic regression on each document's passages, summed by their
        # slopes. Its held-out scores stand in for those of as many refits as there are labels.
        pooled, slopes = noisy_or(self.passage_odds(passages), passages.bounds)
        for key in [key for key in matrices if key[0] == "passage"]:
            matrices[key] = passages.summed(matrices[key], slopes)
            pooled -= matrices[key] @ weights[key]
        linear = fit_blocks(_named(matrices), _named(variances), offset + pooled, relevant, seed)
        return Fit(_of("whole", weights), linear.held_out)

    def forget(self) -> None:
        """Go by the hints alone, if there are any."""
        self.weights = {"hints": self.hints.means} if self.hints.given else {}

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {"hints": self.hints.state(), "weights": self.weights, "intercept": self._intercept}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The model whose `state` this is."""
        model = cls(Hints.restored(state["hints"]))
        model.weights, model._intercept = state["weights"], state["intercept"]
        return model


def _variances(matrices: Mapping[Key, Any]) -> dict[Key, float]:
    return {
        (level, name): variance
        for level in ("passage", "whole")
        for name, variance in prior_variances(_of(level, matrices)).items()
    }


def _of(level: str, by_key: Mapping[Key, Any]) -> dict[str, Any]:
    return {key[1]: value for key, value in by_key.items() if key[0] == level}


def _named(by_key: Mapping[Key, Any]) -> dict[str, Any]:
    return {" ".join(key): value for key, value in by_key.items()}


def _mode(
    matrices: Mapping[Key, Any],
    variances: Mapping[Key, float],
    bounds: np.ndarray,
    prior: np.ndarray,
    offset: np.ndarray,
    relevant: np.ndarray,
) -> dict[Key, np.ndarray]:
    """The weights that fit best. The search starts from the hints, as there are local optima."""
    columns = {key: _columns_in_use(matrix) for key, matrix in matrices.items()}
    scaled = {
        key: matrix[:, columns[key]].astype(np.float32) * np.float32(variances[key] ** 0.5)
        for key, matrix in matrices.items()
    }
    ends = np.cumsum([len(used) for used in columns.values()])

    def split(flat: np.ndarray) -> dict[Key, np.ndarray]:
        return dict(zip(scaled, np.split(flat.astype(np.float32), ends[:-1]), strict=True))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parts = {key: scaled[key] @ weights for key, weights in split(flat).items()}
        pooled, slopes = noisy_or(prior + sum(_of("passage", parts).values()), bounds)
        odds = offset + pooled + sum(_of("whole", parts).values())
        errors = {"whole": expit(odds) - relevant}
        errors["passage"] = slopes * np.repeat(errors["whole"], np.diff(bounds))
        gradient = [errors[key[0]].astype(np.float32) @ matrix for key, matrix in scaled.items()]
        value = flat @ flat / 2 + np.logaddexp(0, np.where(relevant, -odds, odds)).sum()
        return value, flat + np.concatenate(gradient)

    found = optimize.minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", tol=1e-5).x
    weights = {key: np.zeros(matrix.shape[1]) for key, matrix in matrices.items()}
    for key, own in split(found).items():
        weights[key][columns[key]] = own * variances[key] ** 0.5
    return weights


def _columns_in_use(matrix: Any) -> np.ndarray:
    """The labelled documents have few of the corpus's words, and the others' weights stay 0."""
    return np.unique(matrix.indices) if sparse.issparse(matrix) else np.arange(matrix.shape[1])
