"""A fine-tuned transformer encoder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from docsieve.errors import InputError, check_choice
from docsieve.features.vectors import hub
from docsieve.messages import Message
from docsieve.methods.base import oversampled, trained_on
from docsieve.methods.hybrid.hybrid import Hybrid
from docsieve.methods.hybrid.shortlist import presumed_irrelevant
from docsieve.methods.neural.recipes import RECIPES
from docsieve.methods.neural.torch_learner import TorchLearner, train_until_two_classes
from docsieve.methods.runs import Pool, Run, require_both_classes
from docsieve.progress import say

if TYPE_CHECKING:
    from docsieve.methods.neural.classifier import Classifier, Schedule

BERT_BASE = "google-bert/bert-base-uncased"
BERT_FOR = {"en": BERT_BASE, "de": "dbmdz/bert-base-german-uncased"}  # the study's two models
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


class Bert(TorchLearner):
    """Fine-tune a Hugging Face encoder. It needs the ``bert`` extra.

    Parameters
    ----------
    model
        A name on the Hugging Face hub, or a folder.
    recipe
        ``study`` (20 epochs, 10% warm-up) or ``conventional`` (3 epochs, 6%), both at a rate of
        2e-5.
    epochs, learning_rate, warmup
        Override those parts of the recipe. The warm-up is a share of the steps.
    batch_size
        The texts in each training step.
    head, tail
        A longer text keeps this many tokens of its start and of its end. Both shrink in proportion
        for a model with a shorter limit.
    oversample
        Multiply the relevant training documents by this, drawing with replacement.
    retries
        How often to start again, with another seed, when a run has collapsed: when it puts all its
        own training documents in one class.
    device
        ``auto`` takes CUDA or MPS where present, and trains there in mixed precision.
    random_state
        The seed of the first run.

    Attributes
    ----------
    n_attempts_
        The runs made.
    collapsed_
        Whether the last of them collapsed too.

    Examples
    --------
    >>> news = ds.datasets.load("reuters")  # doctest: +SKIP
    >>> bert = Bert(recipe="conventional").fit(news, news.labels)  # doctest: +SKIP
    """

    title = "BERT"
    summary = "A language model"
    colour = "#D55E00"
    passive_colour = "#B8A600"
    transfers = False  # there it is the encoder of some of `Neural`'s variants
    compare_settings: ClassVar = {
        name: f"bert_{name}"
        for name in ("model", "recipe", "epochs", "learning_rate", "head", "tail")
    }

    def __init__(
        self,
        model: str | Path = BERT_BASE,
        *,
        recipe: str = "study",
        epochs: int | None = None,
        learning_rate: float | None = None,
        warmup: float | None = None,
        batch_size: int = 16,
        head: int = 128,
        tail: int = 382,
        oversample: int = 1,
        retries: int = 2,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.model = model
        self.recipe = recipe
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.warmup = warmup
        self.batch_size = batch_size
        self.head = head
        self.tail = tail
        self.oversample = oversample
        self.retries = retries
        self.device = device
        self.random_state = random_state

    @classmethod
    def variant(cls, name: str, options: Mapping[str, Any], language: str = "en") -> Self:
        bert = cls(**options)
        if bert.model == "auto":
            bert.model = BERT_FOR.get(language, MULTILINGUAL_BERT)
        return bert

    def prepare(self, texts: list[str]) -> np.ndarray:
        self._find_device()
        self.schedule_ = self._schedule()
        self.tokenizer_ = hub.pretrained("AutoTokenizer", str(self.model))
        return self.features(texts)

    def features(self, texts: list[str]) -> np.ndarray:
        def encode(texts: list[str], special: bool = False) -> list[list[int]]:
            return self.tokenizer_(texts, add_special_tokens=special, verbose=False)["input_ids"]

        before, after = hub.special_tokens(encode)
        asked = int(self.head + self.tail)
        room = min(asked, self.tokenizer_.model_max_length - len(before) - len(after))
        head = int(self.head) * room // asked
        kept = (
            ids if len(ids) <= room else ids[:head] + ids[len(ids) - (room - head) :]
            for ids in encode(texts)
        )
        return np.fromiter((before + ids + after for ids in kept), object, len(texts))

    def learn(self, features: np.ndarray, rows: np.ndarray, relevant: np.ndarray) -> None:
        from docsieve.methods.neural.classifier import seeded

        self.n_attempts_, self.collapsed_ = 0, False
        if not self._can_train(relevant):
            return
        inputs, drawn = features[rows], oversampled(relevant, self.oversample, self.random_state)

        def trained(seed: int) -> "Classifier":
            with seeded(seed):
                classifier = self._untrained()
                classifier.train(inputs[drawn], relevant[drawn], self.schedule_, seed)
            return classifier

        self.classifier_, self.n_attempts_, self.collapsed_ = train_until_two_classes(
            trained, inputs, self.retries, self.random_state
        )

    def run(self, pool: Pool, rows: np.ndarray, relevant: np.ndarray) -> Run:
        """A project's labels were chosen for being hard, so ordinary documents are added."""
        require_both_classes(relevant)
        self.check()
        guide = Hybrid(encoder="none", random_state=self.random_state)
        features = guide.prepare(list(pool.texts))
        guide.learn(features, rows, relevant)
        margins = guide.margins(features)
        random = np.random.default_rng(self.random_state)
        ordinary = random.permutation(presumed_irrelevant(margins, rows))[: len(rows)]
        if len(ordinary):
            cause = f"Beside the labels, {len(ordinary):,} unlikely documents count as irrelevant."
            say(Message(cause, kind="presumed_irrelevant", n=len(ordinary)))
        labels = np.concatenate([relevant, np.zeros(len(ordinary), bool)])
        return super().run(pool, np.concatenate([rows, ordinary]), labels)

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        return f"the model {about['settings']['model']}, {trained_on(about)}"

    def _n_epochs(self) -> int:
        return self.schedule_.epochs

    def _untrained(self) -> "Classifier":
        import torch

        from docsieve.methods.neural.classifier import Classifier
        from docsieve.methods.neural.networks import Pretrained

        model = hub.pretrained(
            "AutoModelForSequenceClassification",
            str(self.model),
            num_labels=2,
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        )
        return Classifier(Pretrained(model, self.tokenizer_), self.device_, transformer=True)

    def _schedule(self) -> "Schedule":
        from docsieve.methods.neural.classifier import Schedule

        check_choice("recipe", self.recipe, RECIPES)
        given = {name: getattr(self, name) for name in ("epochs", "learning_rate", "warmup")}
        schedule = replace(
            Schedule(*RECIPES[self.recipe], int(self.batch_size)),
            **{name: value for name, value in given.items() if value is not None},
        )
        if min(schedule.epochs, schedule.batch_size, self.head + self.tail) < 1 or (
            min(self.head, self.tail, self.retries) < 0
        ):
            raise InputError(
                "A setting is out of range.",
                "{epochs=}, {batch_size=} and the sum of {head=} and {tail=} must be 1 or more, "
                "and {head=}, {tail=} and {retries=} must not be negative.",
            )
        return schedule
