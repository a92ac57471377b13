"""A final step after `Hybrid`: a fine-tuned encoder, used where the labels show that it helps."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.model_selection import StratifiedKFold

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError, check_choice
from docsieve.features.blocks import Blocks
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder import MULTILINGUAL
from docsieve.messages import Message
from docsieve.methods.base import ProbabilisticLearner
from docsieve.methods.hybrid.hybrid import Hybrid
from docsieve.methods.hybrid.shortlist import (
    presumed_irrelevant,
    presumed_relevant,
    shortlist_floor,
)
from docsieve.methods.neural.stacking import Evidence, cutoff_for, weigh_evidence
from docsieve.methods.runs import CHECK_LABELS, require_both_classes
from docsieve.progress import say

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
_N_MEMBERS = 3
_WEIGHTS = {"both": 0.5, "encoder": 1.0}  # of the encoder's say


@dataclass(frozen=True, eq=False)
class Readable:
    """`Hybrid`'s features beside the texts, of which only a few are ever tokenised."""

    blocks: Blocks
    texts: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Readable":
        return Readable(self.blocks[rows], self.texts[rows])


class FineTuned(ProbabilisticLearner):
    """`Hybrid`, with a small fine-tuned encoder as a second opinion where that helps.

    It is made for labels that `Hybrid` chose, and for a laptop. `Hybrid` supplies the ordinary
    documents that such labels lack, shortlists the documents worth a second opinion, and decides
    how many are retrieved. It needs the unlabelled documents too, so use it in a project, in
    `compare` or by `fit_labelled`. It needs the ``bert`` extra.

    Parameters
    ----------
    keywords, description, examples, encoder, passages, omega, language
        As in `Hybrid`.
    model
        The encoder to fine-tune: a Hugging Face name, a folder, or ``auto`` for MiniLM.
    use
        ``auto`` blends the two if the blend ranks held-out labels clearly better, and else keeps to
        `Hybrid`. ``both`` always blends, and ``encoder`` ranks the shortlist by the encoder.
    epochs
        The passes over the labels.
    max_tokens
        How much of a text's start the encoder reads.
    retries, device
        As in `Bert`.
    random_state
        The seed of the folds and of the training.

    Attributes
    ----------
    used_
        ``hybrid``, ``both`` or ``encoder``.
    decision_
        Why, in words.
    evidence_
        The held-out AUC of `Hybrid` (``first``) and of the blend (``second``).

    Examples
    --------
    >>> project.retrieve("finetuned")  # doctest: +SKIP
    """

    title, colour = "Fine-tuned", "#882255"
    summary = "Hybrid, then a small fine-tuned language model where it helps"
    starts_from_hints = True
    transfers = False
    compare_settings: ClassVar = {"model": "finetuned_model", "use": "finetuned_use"}

    def __init__(
        self,
        keywords: str | Sequence[str] | None = None,
        *,
        model: str | Path = "auto",
        use: str = "auto",
        epochs: int = 4,
        max_tokens: int = 96,
        retries: int = 2,
        device: str = "auto",
        description: str | None = None,
        examples: str | Sequence[str] | None = None,
        encoder: str | Path | None = "auto",
        passages: bool | str = "auto",
        omega: float = 1.0,
        language: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.keywords = keywords
        self.model = model
        self.use = use
        self.epochs = epochs
        self.max_tokens = max_tokens
        self.retries = retries
        self.device = device
        self.description = description
        self.examples = examples
        self.encoder = encoder
        self.passages = passages
        self.omega = omega
        self.language = language
        self.random_state = random_state

    @classmethod
    def variant(cls, name: str, options: Mapping[str, Any], language: str = "en") -> Self:
        learner = cls(**options)
        if learner.language != "auto":  # so that a study records which model ran
            learner.model = learner._model_for(learner.language)
        return learner

    def _hybrid(self) -> Hybrid:
        return Hybrid(**{k: v for k, v in self.get_params().items() if k in Hybrid.parameters()})

    def check(self) -> None:
        check_choice("use", self.use, ["auto", *_WEIGHTS])
        if self.epochs < 1 or self.max_tokens < 3 or self.retries < 0:
            raise InputError(
                "A setting is out of range.",
                "{epochs=} must be 1 or more, {max_tokens=} 3 or more, and {retries=} 0 or more.",
            )
        hub.require_torch("Fine-tuning")
        if self.model != "auto":
            hub.pretrained("AutoTokenizer", str(self.model))
        self._hybrid().check()

    def engine(self) -> str:
        return str(self.model)

    def prepare(self, texts: list[str]) -> Readable:
        self.check()
        self.hybrid_ = self._hybrid()
        blocks = self.hybrid_.prepare(texts)
        self.model_ = self._model_for(self.hybrid_.views_["words"].language)
        return Readable(blocks, np.array(texts, object))

    def _model_for(self, language: str) -> str:
        if self.model != "auto":
            return str(self.model)
        return ENGLISH if language == "en" else MULTILINGUAL

    def features(self, texts: list[str]) -> Readable:
        return Readable(self.hybrid_.features(texts), np.array(texts, object))

    def fit_labelled(self, corpus: Corpus) -> Self:
        """The unlabelled documents count too: they are the ordinary ones, and set the cut-off."""
        relevant = corpus.labelled().labels.to_numpy(bool)
        require_both_classes(relevant, CHECK_LABELS)
        rows = np.flatnonzero(corpus.labels.notna())
        self.learn(self.prepare(list(corpus.texts)), rows, relevant)
        self.classes_ = np.array([False, True])
        return self

    def asker(self, features: Readable) -> tuple[Hybrid, Blocks]:
        return self.hybrid_, features.blocks

    def learn(self, features: Readable, rows: np.ndarray, relevant: np.ndarray) -> None:
        self.hybrid_.learn(features.blocks, rows, relevant)
        self.used_, self.cutoff_ = "hybrid", self.hybrid_.cutoff_
        self.evidence_: Evidence | None = None
        if min(relevant.sum(), (~relevant).sum()) < _N_MEMBERS:
            cause = f"Fine-tuning needs {_N_MEMBERS} labels of each kind, so Hybrid decides alone."
            self._announce(cause)
            return
        self._held_out = quick, slow = self._cross_fit(features, rows, relevant)
        self._scale = quick.std() / slow.std() if slow.std() else 0.0
        self.evidence_ = weigh_evidence(quick, self._blend(quick, slow, "both"), relevant)
        use = self.use
        if use == "auto":
            use = "both" if self.evidence_.helps else "hybrid"
        self.decide_by(use, features, rows)
        self._announce(self._decision(self.evidence_))

    def _announce(self, decision: str) -> None:
        self.decision_ = Message(decision, kind="fine_tuning", used=self.used_)
        say(self.decision_)

    def _cross_fit(self, features: Readable, rows: np.ndarray, relevant: np.ndarray) -> np.ndarray:
        """Train the committee. Return Hybrid's margin and its log odds for each label, left out."""
        from docsieve.methods.neural.committee import Committee

        device = hub.best_device() if self.device == "auto" else self.device
        sizes = int(self.max_tokens), int(self.epochs), int(self.retries)
        self.committee_ = Committee(self.model_, *sizes, device)
        folds = StratifiedKFold(_N_MEMBERS, shuffle=True, random_state=self.random_state)
        seeds = np.random.default_rng(self.random_state).integers(2**31, size=_N_MEMBERS).tolist()
        held_out = np.zeros((2, len(rows)))
        for seed, (train, test) in zip(seeds, folds.split(rows, relevant), strict=True):
            hybrid = copy(self.hybrid_)  # what is presumed must not draw on the labels left out
            hybrid.learn(features.blocks, rows[train], relevant[train])
            margins = hybrid.margins(features.blocks)
            presumed = presumed_irrelevant(margins, rows), presumed_relevant(margins, rows)
            held_out[0, test] = margins[rows[test]]
            held_out[1, test] = self.committee_.add(
                features.texts, (rows[train], relevant[train]), presumed, rows[test], seed
            )
        return held_out

    def decide_by(self, use: str, features: Readable, rows: np.ndarray) -> None:
        """Set ``used_``, and a cut-off at which as many are retrieved as by `Hybrid` alone.

        The labelled ``rows`` count with their held-out scores, as new documents would.
        """
        self.used_ = use
        if use == "hybrid":
            return
        margins = self.hybrid_.margins(features.blocks)
        self._floor = shortlist_floor(margins)
        unlabelled = np.setdiff1d(np.flatnonzero(margins >= self._floor), rows)
        quick = np.r_[margins[unlabelled], self._held_out[0]]
        slow = np.r_[self.committee_.log_odds(features.texts[unlabelled]), self._held_out[1]]
        self._threshold = cutoff_for(self._blend(quick, slow, use), int((quick > 0).sum()))

    def _blend(self, quick: np.ndarray, slow: np.ndarray, use: str) -> np.ndarray:
        return (1 - _WEIGHTS[use]) * quick + _WEIGHTS[use] * self._scale * slow

    def _decision(self, evidence: Evidence) -> str:
        found = (
            f"On labels that were left out, the AUC is {evidence.first:.3f} for Hybrid and "
            f"{evidence.second:.3f} with the fine-tuned {self.model_}."
        )
        if self.use != "auto":
            return found
        if evidence.helps:
            return f"{found} That is a clear gain, so the two decide together."
        return f"{found} From these labels that is no clear gain, so Hybrid decides alone."

    def margins(self, features: Readable) -> np.ndarray:
        margins = self.hybrid_.margins(features.blocks)
        if self.used_ != "hybrid":
            listed = margins >= self._floor
            slow = self.committee_.log_odds(features.texts[listed])
            blended = self._blend(margins[listed], slow, self.used_) - self._threshold
            margins[listed] = np.maximum(blended, min(self._floor, 0))  # still above the unlisted
        return margins

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return self.hybrid_.scores(margins)

    def about(self) -> dict[str, Any]:
        if not hasattr(self, "used_"):
            return super().about()
        own = {"model": self.model_, "used": self.used_, "encoder": self.hybrid_.encoder_}
        own["decision"] = str(self.decision_)
        if self.evidence_:
            own |= {"auc_hybrid": self.evidence_.first, "auc_both": self.evidence_.second}
        return super().about() | own

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        if about["used"] == "hybrid":
            return Hybrid.phrase(about)
        way = "together with" if about["used"] == "both" else "on a shortlist from"
        return f"the fine-tuned model {about['model']} {way} {Hybrid.phrase(about)}"

    def state(self) -> dict[str, Any] | None:
        """A study has no room for the networks' weights."""
        return self.hybrid_.state() if self.used_ == "hybrid" else None
