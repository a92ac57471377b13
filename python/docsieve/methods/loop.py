"""The learning loop: ask, label, update. A simulation and a person differ only in who labels."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from docsieve.corpus.corpus import as_texts
from docsieve.errors import InputError, check_choice
from docsieve.methods.base import Documents, Learner
from docsieve.methods.hybrid.screening import Screener
from docsieve.methods.near_copies import DEEPEST, first_distinct
from docsieve.methods.strategies import STRATEGIES


class LearningLoop:
    """Pool-based learning over texts, which are known by their row from 0.

    What it asks next depends only on the seed and the labels so far, so a loop can be rebuilt
    from stored labels. Of several identical texts it asks about one, and by ``uncertainty``
    `Hybrid` puts near copies last too.

    Parameters
    ----------
    learner
        Such as `Svm`. It is fitted in place.
    texts
        The pool.
    strategy
        ``uncertainty``, ``most-likely`` or ``random``.
    seed
        Decides the random batches, and ties.
    features
        The texts' features, if ``learner.prepare`` has already made them.
    digests
        A number for each text, which equal texts share, if those are known already.

    Examples
    --------
    >>> from docsieve import Svm
    >>> loop = LearningLoop(Svm(), ["oil rose", "wheat fell", "oil fell", "oil rose"])
    >>> loop.teach([0, 1], [True, False])
    >>> loop.next_batch(2)
    array([2])
    """

    def __init__(
        self,
        learner: Learner,
        texts: Documents,
        strategy: str = "uncertainty",
        *,
        seed: int = 0,
        features: Any = None,
        digests: np.ndarray | None = None,
    ) -> None:
        check_choice("strategy", strategy, STRATEGIES)
        if features is None or not isinstance(texts, Sequence):
            texts = as_texts(texts)
            features = learner.prepare(texts) if features is None else features
        self._learner, self.strategy = learner, strategy
        self.labels: dict[int, bool] = {}
        self._texts, self._features = texts, features
        if digests is None:
            digests = np.fromiter(map(hash, texts), np.int64, len(texts))
        self._text_of = pd.factorize(digests)[0]
        self._shuffled = np.random.default_rng(seed).permutation(len(texts))
        self._margins: np.ndarray | None = None

    @property
    def learner(self) -> Learner:
        """The learner, having learnt from every label so far."""
        self.margins()
        return self._learner

    def features_of(self, rows: np.ndarray) -> Any:
        """The features of these texts."""
        return self._features[rows]

    def teach(self, rows: ArrayLike, relevant: ArrayLike) -> None:
        """Add labels. A later label for a row replaces the earlier one.

        Parameters
        ----------
        rows
            Texts, by their row.
        relevant
            For each, True or False.
        """
        rows, relevant = np.atleast_1d(rows), np.atleast_1d(relevant)
        known = np.isin(rows, self._shuffled).all() and np.isin(relevant, (0, 1)).all()
        if rows.shape != relevant.shape or not known:
            raise InputError(
                f"Give rows from 0 to {len(self._shuffled) - 1}, and True or False for each."
            )
        self.labels.update(zip(map(int, rows), map(bool, relevant), strict=True))
        self._margins = None

    def forget(self) -> None:
        """Drop every label, and keep the features."""
        self.labels, self._margins = {}, None

    def margins(self) -> np.ndarray:
        """Learn from any new labels, and score the pool.

        Returns
        -------
        numpy.ndarray
            Every text's score, above zero where it is retrieved.
        """
        if self._margins is None:
            self._learner.learn(self._features, *self._labelled())
            self._learner.classes_ = np.array([False, True])
            self._margins = self._learner.margins(self._features)
        return self._margins

    def _labelled(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.array(sorted(self.labels), int)
        return rows, np.array([self.labels[row] for row in rows], bool)

    @cached_property
    def _screener(self) -> Screener | None:
        return self._learner.screener(self._texts, self._features)

    def _urgency(self, strategy: str) -> np.ndarray:
        if strategy == "most-likely" and len(set(self.labels.values())) == 2 and self._screener:
            advice = self.margins() if self._screener.advised else None
            return self._screener.scores(*self._labelled(), advice)
        return STRATEGIES[strategy](self.margins())

    def scores(self) -> np.ndarray:
        """The margins as probabilities, where the learner gives those.

        Returns
        -------
        numpy.ndarray
            Every text's probability of being relevant, or else its margin.
        """
        return self.learner.scores(self.margins())

    def next_batch(self, n: int, strategy: str | None = None, skip: ArrayLike = ()) -> np.ndarray:
        """Choose what to label next.

        Parameters
        ----------
        n
            The most to give.
        strategy
            For this batch, in place of the loop's own.
        skip
            Rows not to ask about.

        Returns
        -------
        numpy.ndarray
            The rows; fewer than ``n`` once the pool runs out.
        """
        strategy = strategy or self.strategy
        check_choice("strategy", strategy, STRATEGIES)
        if n < 1:
            raise InputError(f"A batch needs 1 document or more; got {n}.")
        n, to_learn = int(n), strategy == "uncertainty"
        if to_learn and not any(self.labels.values()):
            strategy = "most-likely"  # there is no boundary to be unsure of yet
        asked = self._text_of[[*self.labels, *np.asarray(skip, int)]]
        rows = self._shuffled[~np.isin(self._text_of[self._shuffled], asked)]
        if strategy != "random":
            rows = self._most_urgent(rows, self._urgency(strategy)[rows], n)
        rows = rows[~pd.Index(self._text_of[rows]).duplicated()]
        if to_learn and (words := self._learner.word_features(self._features)) is not None:
            return first_distinct(words, rows, list(self.labels), n)
        return rows[:n]

    def _most_urgent(self, rows: np.ndarray, urgency: np.ndarray, n: int) -> np.ndarray:
        """The rows in order, as far as it takes to have ``n`` texts; sorting a million is slow."""
        needed = max(n, DEEPEST)
        if len(rows) > (most := 4 * needed):  # copies of a text count once
            near = urgency >= np.partition(urgency, -most)[-most]
            if len(np.unique(self._text_of[rows[near]])) >= needed:
                rows, urgency = rows[near], urgency[near]
        return rows[np.argsort(-urgency, kind="stable")]
