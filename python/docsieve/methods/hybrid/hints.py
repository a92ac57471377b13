"""What the user says before any label (keywords, a description, examples), as features."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsieve.corpus.corpus import as_texts
from docsieve.features.blocks import TextViews
from docsieve.features.text.tokens import TOKENIZERS, UNICODE
from docsieve.methods.query import Query, matches_in, parse, show, wanted_terms

# The prior mean of each column's weight, in log odds. The subject is taken to be rare, and a match
# or a likeness to count for it, until labels say otherwise.
_CONSTANT, _MATCH, _LIKENESS = -4.0, 2.0, 0.5
_GREATEST_LIKENESS = 6.0  # in standard deviations; by words alone, a few texts lie very far out

Hits = Mapping[Query, np.ndarray]  # for each query, whether it retrieves each text


class Hints:
    """Columns: a constant, the query's match, likeness to the seed texts, each keyword's match.

    Their weights have the prior `means`.
    """

    def __init__(
        self,
        keywords: str | Sequence[str] | None,
        description: str | None,
        examples: str | Sequence[str] | None,
    ) -> None:
        self._query = None if keywords is None else parse(keywords)
        self._tokenizer = UNICODE
        self._terms = list(dict.fromkeys(wanted_terms(self._query))) if self._query else []
        words = ", ".join(term.plain for term in self._terms)
        shown = [examples] if isinstance(examples, str) else [] if examples is None else examples
        kinds = ([words], [description or ""], as_texts(shown))
        self._seeds = [given for kind in kinds if (given := [t for t in kind if t.strip()])]
        self.given = bool(self._query or self._seeds)
        self.means = np.array([_CONSTANT, _MATCH, _LIKENESS] + [0.0] * len(self._terms))

    def weakened(self, share: float) -> np.ndarray:
        """This share of the prior means, and no constant, for where other hints have the rest."""
        return np.concatenate([[0.0], share * self.means[1:]])

    def fit(self, views: TextViews, blocks: Mapping[str, Any]) -> None:
        """Find the direction of the seed texts, and how far along it the corpus lies."""
        self._view = "vectors" if "vectors" in blocks else "words"
        self._direction = np.zeros(blocks[self._view].shape[1], np.float32)
        for texts in self._seeds:
            centre = views[self._view].transform(texts).mean(axis=0)
            self._direction += centre / (np.linalg.norm(centre) or 1)
        likeness = blocks[self._view] @ self._direction
        self._centre, self._spread = likeness.mean(), likeness.std() or 1

    def transform(
        self, texts: Sequence[str], blocks: Mapping[str, Any], hits: Hits | None = None
    ) -> sparse.csr_array:
        """The columns for these texts, whose other features are ``blocks``.

        The texts are not searched if the ``hits`` of the query and its keywords are given.
        """
        found: Any = np.zeros((1, len(texts)), bool)
        if self._query:
            asked = [self._query, *self._terms]
            found = [hits[q] for q in asked] if hits else matches_in(asked, texts, self._tokenizer)
        columns = [np.ones(len(texts)), found[0], self._likeness(blocks), *found[1:]]
        return sparse.vstack([sparse.csr_array(c[None], dtype=float) for c in columns]).T.tocsr()

    def _likeness(self, blocks: Mapping[str, Any]) -> np.ndarray:
        likeness = (blocks[self._view] @ self._direction - self._centre) / self._spread
        return np.minimum(likeness, _GREATEST_LIKENESS)

    def with_own_likeness(self, blocks: Mapping[str, Any]) -> sparse.csr_array:
        """`transform`, given a block ``hints`` whose likeness was found from another view."""
        columns, likeness = blocks["hints"], self._likeness(blocks)[:, None]
        return sparse.hstack([columns[:, :2], sparse.csr_array(likeness), columns[:, 3:]], "csr")

    def keyword_odds(self, columns: sparse.csr_array, weights: np.ndarray) -> dict[Query, float]:
        """What each keyword adds to the log odds of one text. They share the query's match."""
        row = columns.toarray().ravel()
        odds, matched = row * weights, np.flatnonzero(row[3:])
        return {self._terms[term]: odds[3 + term] + odds[1] / len(matched) for term in matched}

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {
            "query": self._query and show(self._query),
            "tokens": self._tokenizer.name,
            "likeness": [self._view, self._direction, self._centre, self._spread],
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The hints whose `state` this is."""
        hints = cls(state["query"], None, None)
        hints._tokenizer = TOKENIZERS[state["tokens"]]
        hints._view, hints._direction, hints._centre, hints._spread = state["likeness"]
        return hints
