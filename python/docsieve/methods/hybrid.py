"""The recommended learner."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from docsieve.errors import InputError
from docsieve.features.blocks import Blocks, TextViews
from docsieve.methods.base import Documents, Learner, probabilities
from docsieve.methods.hints import Hints
from docsieve.methods.mixing import Mixture, fit_mixture
from docsieve.stats.cutoff import best_cutoff, calibrate, calibrated_cutoff
from docsieve.threads import one_blas_thread

# The prior variance of the log odds, over the views of the text. Past some labels it grows with the
# root of their number, to double at most, as they can then support finer distinctions.
_TOTAL_VARIANCE = 11.0
_LABELS_TO_LOOSEN = 250
_VECTORS_SHARE = 0.3
_LABELS_TO_TRUST = 10  # with this many in the rarer class, held-out scores get half the say


class Hybrid(Learner):
    """Logistic regression on words, character n-grams, sentence vectors and your keywords.

    The labels so far decide how much each view of the text counts. Keywords, a description and
    examples are all optional; they guide a `LearningLoop` before there are labels.

    Parameters
    ----------
    keywords : a query or a list, as in `Keywords`.
    description : a sentence on what is relevant.
    examples : texts that are relevant.
    encoder : a model for `Encoder`; ``auto`` for the English or the multilingual default; or
        ``none`` to run on words alone.
    characters : whether to use character n-grams. By default, short texts do.
    omega : the cut-off aims at F-omega, in which recall counts ``omega`` times as much as
        precision.
    language : as in `build_dfm`.

    Attributes
    ----------
    cutoff_ : the probability above which a text is retrieved.
    mix_ : each view's share of the model's prior variance.
    encoder_ : the model used, if any.

    Examples
    --------
    >>> hybrid = Hybrid(encoder="none").fit(["oil rose", "wheat fell"], [True, False])
    >>> hybrid.predict(["oil rose again", "wheat fell again"])
    array([ True, False])
    """

    def __init__(
        self,
        keywords: str | Sequence[str] | None = None,
        *,
        description: str | None = None,
        examples: str | Sequence[str] | None = None,
        encoder: str | Path | None = "auto",
        characters: bool | None = None,
        omega: float = 1.0,
        language: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.description = description
        self.examples = examples
        self.encoder = encoder
        self.characters = characters
        self.omega = omega
        self.language = language
        self.random_state = random_state

    def prepare(self, texts: list[str]) -> Blocks:
        if not 0 < self.omega < np.inf:
            raise InputError(f"omega= must be above 0, such as 1 for F1; got {self.omega}.")
        self.hints_ = Hints(self.keywords, self.description, self.examples)
        self.views_ = TextViews(self.encoder, self.characters, self.language)
        blocks = self.views_.fit_transform(texts)
        self.encoder_ = self.views_.encoder and self.views_.encoder.model
        self.hints_.fit(self.views_, blocks)
        return Blocks(blocks | {"hints": self.hints_.transform(texts, blocks)})

    def features(self, texts: list[str]) -> Blocks:
        blocks = self.views_.transform(texts)
        return Blocks(blocks | {"hints": self.hints_.transform(texts, blocks)})

    def learn(self, features: Blocks, rows: np.ndarray, relevant: np.ndarray) -> None:
        with one_blas_thread():
            mixture = self._fit_mixture(features[rows], relevant)
            self.weights_ = dict(mixture.weights)
            self.weights_["hints"] = self.weights_.get("hints", 0) + self.hints_.means
            views = {name: v for name, v in mixture.variances.items() if name != "hints"}
            self.mix_ = {name: float(v / sum(views.values())) for name, v in views.items()}
            self._choose_cutoff(self._log_odds(features), rows, relevant, mixture.held_out)

    def _fit_mixture(self, labelled: Blocks, relevant: np.ndarray) -> Mixture:
        blocks = labelled.matrices
        sparse_views = [name for name in ("words", "characters") if name in blocks]
        total = _TOTAL_VARIANCE * np.clip(len(relevant) / _LABELS_TO_LOOSEN, 1, 4) ** 0.5
        views = {"vectors": _VECTORS_SHARE * total} if "vectors" in blocks else {}
        rest = total - sum(views.values())
        views = dict.fromkeys(sparse_views, rest / len(sparse_views)) | views
        offset = blocks["hints"] @ self.hints_.means
        # With nothing relevant to go by, equal scores make the loop search at random. That finds
        # a first relevant text sooner than reading the texts least like those rejected.
        if not (relevant.any() or (self.hints_.given and len(relevant))):
            return Mixture({}, views, offset)
        return fit_mixture(
            blocks, views | {"hints": 1.0}, views, offset, relevant, self.random_state
        )

    def _choose_cutoff(
        self, odds: np.ndarray, rows: np.ndarray, relevant: np.ndarray, held_out: np.ndarray
    ) -> None:
        """Aim at the best F-omega on texts like the pool's, scored as if they were unlabelled."""
        rarer = min(relevant.sum(), (~relevant).sum())
        trust = rarer / (rarer + _LABELS_TO_TRUST)
        chance = expit(odds)
        chance[rows] = relevant
        cutoff = (1 - trust) * calibrated_cutoff(odds, chance, self.omega)
        odds[rows] = held_out
        cutoff += trust * best_cutoff(odds, chance, self.omega)
        slope, intercept = calibrate(held_out, relevant)
        self.slope_, self.threshold_ = slope, cutoff
        self.cutoff_ = float(expit(slope * cutoff + intercept))

    def _log_odds(self, features: Blocks) -> np.ndarray:
        blocks = features.matrices
        parts = [blocks[name] @ w.astype(blocks[name].dtype) for name, w in self.weights_.items()]
        return np.sum(parts, axis=0, dtype=float)

    def margins(self, features: Blocks) -> np.ndarray:
        return self.slope_ * (self._log_odds(features) - self.threshold_)

    def predict_proba(self, X: Documents) -> np.ndarray:
        """For each text, the probabilities that it is not relevant and that it is."""
        return probabilities(self.decision_function(X) + logit(self.cutoff_))
