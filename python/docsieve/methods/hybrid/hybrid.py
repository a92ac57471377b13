"""The recommended learner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from docsieve.errors import InputError
from docsieve.features.blocks import Blocks, TextViews, are_short, to_embed, with_vectors
from docsieve.features.text.passages import reads_by_passage
from docsieve.features.text.tokens import in_blocks
from docsieve.features.vectors.encoder import Encoder, choose_encoder
from docsieve.methods.base import ProbabilisticLearner, trained_on
from docsieve.methods.hybrid.cutoff import best_cutoff, lowered_tail, tail_shift
from docsieve.methods.hybrid.deferred import AT_MOST, Deferred, Source, is_quick_to_embed
from docsieve.methods.hybrid.hints import Hints, Hits
from docsieve.methods.hybrid.passages import WHOLE_TEXT_SHARE, PassageModel
from docsieve.methods.hybrid.reader_hints import READERS, prior_weights, without_readers
from docsieve.methods.hybrid.regression import (
    Fit,
    fit_blocks,
    prior_variances,
    view_variances,
    weighted,
)
from docsieve.methods.hybrid.screening import Screener, are_like_abstracts
from docsieve.methods.hybrid.shortlist import read_closer
from docsieve.methods.query import parse
from docsieve.progress import bar
from docsieve.threads import one_blas_thread

_CHARACTERS_AT_ONCE = 4_000_000
_LIKELY = -1.0  # log odds near the usual cut-off
_LABELS_TO_LIST_ALL = 1000  # with few labels much seems likely, so a shortlist grows with them


class Hybrid(ProbabilisticLearner):
    """Logistic regression on words, character n-grams, sentence vectors and your keywords.

    Keywords, a description and examples are all optional; they guide a `LearningLoop` before
    there are labels.

    Parameters
    ----------
    keywords
        A query or a list, as in `Keywords`.
    description
        A sentence on what is relevant.
    examples
        Texts that are relevant.
    encoder
        A model for `Encoder`; ``auto`` for the English or the multilingual default; or ``none`` to
        run on words alone.
    characters
        Whether to use character n-grams. By default, short texts do.
    passages
        Whether to score each sentence, so that one relevant sentence makes a text relevant. Labels
        are still for whole texts. ``auto`` does so where they average over 8 sentences.
    omega
        The cut-off aims at F-omega, in which recall counts ``omega`` times as much as precision.
    language
        As in `build_dfm`.
    random_state
        The seed of its random choices.

    Attributes
    ----------
    cutoff_
        The probability above which a text is retrieved.
    held_out_
        Each training text's probability, had its own label been left out.
    mix_
        Each view's share of the model's prior variance.
    encoder_
        The model used, if any.
    passages_
        The part that scores passages; None if texts are read whole.

    Examples
    --------
    >>> hybrid = Hybrid(encoder="none").fit(["oil rose", "wheat fell"], [True, False])
    >>> hybrid.predict(["oil rose again", "wheat fell again"])
    array([ True, False])
    """

    title = "Hybrid"
    summary = "Words, meaning and your keywords; you label what it asks for"
    colour = "#009E73"
    starts_from_hints = True
    _pool: tuple[object, Any] = None, None  # the `Blocks.mark` and log odds of what it learnt from

    def __init__(
        self,
        keywords: str | Sequence[str] | None = None,
        *,
        description: str | None = None,
        examples: str | Sequence[str] | None = None,
        encoder: str | Path | None = "auto",
        characters: bool | None = None,
        passages: bool | str = "auto",
        omega: float = 1.0,
        language: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.description = description
        self.examples = examples
        self.encoder = encoder
        self.characters = characters
        self.passages = passages
        self.omega = omega
        self.language = language
        self.random_state = random_state

    @property
    def mix_(self) -> dict[str, float]:
        variances = view_variances(self.views_)
        return {name: own / sum(variances.values()) for name, own in variances.items()}

    def prepare(self, texts: list[str]) -> Blocks:
        views, blocks = self._words(texts)
        views = views.with_encoder(self.encoder, texts)
        if "vectors" in views:
            blocks = with_vectors(blocks, views["vectors"].fit_transform(to_embed(texts, blocks)))
        return self.prepare_from(views, blocks, texts)

    def prepare_pool(self, texts: list[str]) -> Blocks:
        # Words miss too many relevant short texts for a score that rests on a shortlist.
        if are_short(texts) or is_quick_to_embed(texts):
            return self.prepare(texts)
        views, blocks = self._words(texts)
        return self.prepare_shortlist(
            Source(texts, views.with_encoder(self.encoder, texts), blocks)
        )

    def _words(self, texts: list[str]) -> tuple[TextViews, dict[str, Any]]:
        if not 0 < self.omega < np.inf:
            raise InputError(
                f"must be above 0, such as 1 for F1; got {self.omega}.", argument="omega"
            )
        if self.keywords is not None:
            parse(self.keywords)  # a slip shows before the long work
        by_passage = reads_by_passage(self.passages, texts)
        views = TextViews.of_words(texts, self.characters, self.language, by_passage)
        return views, views.fit_transform(texts)

    def prepare_shortlist(
        self, source: Source, hits: Hits | None = None, budget: int = AT_MOST
    ) -> Blocks:
        """`prepare`, but only labelled and doubtful texts will get what the ``source`` lacks."""
        sample = source.with_passages(source.sample)
        self._fit_hints(source.views, sample | source.blocks)
        self._passages_by_words = self.passages_
        blocks = self._with_hints(source.blocks, source.all_texts, hits).matrices
        if "vectors" in source.lacking:
            self._fit_hints(source.views, source.with_vectors(source.sample, sample))
        return Deferred(blocks, np.arange(len(source.all_texts)), source, budget)

    def prepare_from(
        self,
        views: TextViews,
        blocks: dict[str, Any],
        texts: Sequence[str],
        hits: Hits | None = None,
    ) -> Blocks:
        """`prepare`, given views fitted to these texts, their blocks, and perhaps keyword hits."""
        self._fit_hints(views, blocks)
        return self._with_hints(blocks, texts, hits)

    def _fit_hints(self, views: TextViews, blocks: Mapping[str, Any]) -> None:
        self.views_ = views
        self.encoder_ = views["vectors"].encoder.model if "vectors" in views else None
        self.hints_ = Hints(self.keywords, self.description, self.examples)
        self.hints_.fit(views, blocks)
        self.passages_: PassageModel | None = None
        if "passages" in blocks:
            self.passages_ = PassageModel(Hints(self.keywords, self.description, self.examples))
            self.passages_.prepare(views, blocks["passages"])

    def features(self, texts: list[str]) -> Blocks:
        return self._with_hints(self.views_.transform(texts), texts)

    def _with_hints(
        self, blocks: dict[str, Any], texts: Sequence[str], hits: Hits | None = None
    ) -> Blocks:
        blocks = blocks | {"hints": self.hints_.transform(texts, blocks, hits)}
        if self.passages_ and "passages" in blocks:
            blocks["passages"] = self.passages_.with_hints(blocks["passages"], texts)
        return Blocks(blocks)

    def completed(self, features: Blocks, upto: str = "vectors") -> Blocks:
        """These features with the blocks that were left for later: passages, then vectors."""
        if not isinstance(features, Deferred):
            return features
        blocks, source = dict(features.matrices), features.source
        if self._passages_by_words and "passages" in source.lacking:
            texts = source.texts(features.rows)
            passages = self.views_["passages"].transform(texts)
            blocks["passages"] = self._passages_by_words.with_hints(passages, texts)
        if upto == "vectors" and upto in source.lacking:
            blocks = source.with_vectors(features.rows, blocks)
            blocks["hints"] = self.hints_.with_own_likeness(blocks)
            if self.passages_:
                hints = self.passages_.hints.with_own_likeness(blocks["passages"].matrices)
                blocks["passages"] = blocks["passages"].with_matrices(hints=hints)
        return Blocks(blocks)

    def _decide(self, texts: list[str]) -> np.ndarray:
        parts = in_blocks(texts) if self.passages_ else [slice(None)]
        return np.concatenate([self.margins(self.features(texts[part])) for part in parts])

    def learn(self, features: Blocks, rows: np.ndarray, relevant: np.ndarray) -> None:
        means = {"hints": self.hints_.means}
        self._text_state = self.scores_from_texts_ = None
        if READERS in features.matrices:
            texts_alone = without_readers(features)
            self.learn(texts_alone, rows, relevant)
            self._text_state = self.state()  # further texts come without readers' answers
            self.scores_from_texts_ = self.scores(self.margins(texts_alone))
            probability = self.scores_from_texts_.copy()
            probability[rows] = relevant
            means[READERS] = prior_weights(features.matrices[READERS], probability)
        with one_blas_thread():
            labelled = features[rows]
            if self.passages_ and "passages" not in features.matrices:
                self._of_whole_texts = self._regress(labelled, relevant, means).weights
            self.weights_, held_out = self._regress(self.completed(labelled), relevant, means)
            odds = self._as_they_are(features)
            if isinstance(features, Deferred):
                odds = self._choose_shortlists(features, odds, len(rows))
            self._choose_cutoff(odds, rows, relevant, held_out)
        self._pool = features.mark, odds

    def _regress(
        self, labelled: Blocks, relevant: np.ndarray, means: Mapping[str, np.ndarray]
    ) -> Fit:
        """The weights that it gives include their prior ``means``."""
        blocks = labelled.matrices
        passages = self.passages_ if "passages" in blocks else None
        if passages:
            means = {**means, "hints": self.hints_.weakened(WHOLE_TEXT_SHARE)}
        offset = np.sum([blocks[name] @ mean for name, mean in means.items()], axis=0)
        # With nothing relevant to go by, equal scores make the loop search at random. That finds
        # a first relevant text sooner than reading the texts least like those rejected.
        if not (relevant.any() or (self.hints_.given and len(relevant))):
            if passages:
                passages.forget()
                offset = offset + passages.log_odds(blocks["passages"])
            fit = Fit({}, offset)
        elif passages:
            fit = passages.fit(blocks, offset, relevant, self.random_state)
        else:
            fit = fit_blocks(blocks, prior_variances(blocks), offset, relevant, self.random_state)
        with_means = {name: fit.weights.get(name, 0) + mean for name, mean in means.items()}
        return fit._replace(weights=fit.weights | with_means)

    def _choose_shortlists(self, features: Deferred, odds: np.ndarray, n_labels: int) -> np.ndarray:
        """For each lacking block, set how near the cut-off a text must be to get it."""
        self._reach = {}
        for block in features.source.lacking:
            least, most = features.source.limits(block, features.budget)
            most = min(most, len(odds) * n_labels // _LABELS_TO_LIST_ALL)
            closer = partial(self._read_closer, features, block, odds)
            margins, self._reach[block] = read_closer(odds - _LIKELY, least, most, closer)
            odds = margins + _LIKELY
        return odds

    def _read_closer(
        self, features: Deferred, block: str, quick: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """These rows' ``quick`` log odds once they have this block, less `_LIKELY`."""
        if not self.passages_:  # words and characters are slow to take, and would add the same
            features = replace(features, matrices={"hints": features.matrices["hints"]})
        odds, step = quick[rows], int(_CHARACTERS_AT_ONCE / features.source.length) + 1
        for start in bar("Reading the shortlist", range(0, len(rows), step)):
            part = features[rows[start : start + step]]
            same = 0 if self.passages_ else odds[start : start + step] - self._as_they_are(part)
            odds[start : start + step] = same + self._as_they_are(self.completed(part, block))
        return odds - _LIKELY

    def _choose_cutoff(
        self, odds: np.ndarray, rows: np.ndarray, relevant: np.ndarray, held_out: np.ndarray
    ) -> None:
        """Aim at the best F-omega on texts like the pool's, scored as if they were unlabelled."""
        self._slope, self._threshold = 1.0, best_cutoff(odds, rows, relevant, held_out, self.omega)
        self.held_out_, self.cutoff_ = expit(held_out), float(expit(self._threshold))
        unlabelled = np.delete(odds, rows) - self._threshold
        self._tail_shift = tail_shift(unlabelled, self.cutoff_, relevant.sum())

    def _log_odds(self, features: Blocks) -> np.ndarray:
        if features.mark is self._pool[0]:
            return self._pool[1]
        odds = self._as_they_are(features)
        if isinstance(features, Deferred):
            for block, reach in self._reach.items():
                listed = np.flatnonzero(np.abs(odds - _LIKELY) < reach)
                odds[listed] = self._read_closer(features, block, odds, listed) + _LIKELY
        return odds

    def _as_they_are(self, features: Blocks) -> np.ndarray:
        blocks = features.matrices
        if not self.passages_:
            return weighted(blocks, self.weights_)
        if "passages" not in blocks:
            return weighted(blocks, self._of_whole_texts)
        return weighted(blocks, self.weights_) + self.passages_.log_odds(blocks["passages"])

    def margins(self, features: Blocks) -> np.ndarray:
        return self._slope * (self._log_odds(features) - self._threshold)

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return super().scores(lowered_tail(margins, self._tail_shift))

    def screener(self, texts: Sequence[str], features: Blocks) -> Screener | None:
        if not are_like_abstracts(texts):
            return None
        advised = self.hints_.given or READERS in features.matrices
        return Screener(texts, self.views_["words"].language, advised)

    def word_features(self, features: Blocks) -> Any:
        return features.matrices["words"]

    def n_bytes(self) -> int:
        own = sum(weights.nbytes for weights in self.weights_.values())
        if self.passages_:
            own += sum(weights.nbytes for weights in self.passages_.weights.values())
        return own + (self.views_["vectors"].encoder.runtime.n_bytes if self.encoder_ else 0)

    def check(self) -> None:
        if self.engine() not in ("words", "auto"):
            Encoder(self.engine()).check()

    def engine(self) -> str:
        if self.encoder == "auto":  # it goes by texts that are not known yet
            return "auto"
        return choose_encoder(self.encoder, self.language) or "words"

    def about(self) -> dict[str, Any]:
        return super().about() | ({"by_passage": True} if self.passages_ else {})

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        vectors = f" and {about['encoder']} sentence vectors" if about.get("encoder") else ""
        readers = (
            f", with the answers of {about['readers']} as hints" if about.get("readers") else ""
        )
        model = "a logistic regression"
        if about.get("by_passage"):
            model += " of sentences, any of which can make a document relevant (a noisy OR),"
        return f"{model} on word features{vectors}{readers}, {trained_on(about)}"

    def state(self) -> dict[str, Any]:
        return getattr(self, "_text_state", None) or {
            "kind": self.saved_as,
            "views": self.views_.state(),
            "hints": self.hints_.state(),
            "weights": self.weights_,
            "line": [self._slope, self._threshold, self.cutoff_],
            "tail_shift": self._tail_shift,
            "passages": self.passages_ and self.passages_.state(),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        hybrid = cls()
        hybrid.views_, hybrid.hints_ = (
            TextViews.restored(state["views"]),
            Hints.restored(state["hints"]),
        )
        hybrid.weights_ = state["weights"]
        hybrid._slope, hybrid._threshold, hybrid.cutoff_ = state["line"]
        hybrid._tail_shift = state["tail_shift"]
        hybrid.passages_ = state["passages"] and PassageModel.restored(state["passages"])
        if "vectors" in hybrid.views_:
            hybrid.views_["vectors"].encoder.cache = False  # millions of texts, seen once
        return hybrid
