"""A feed-forward or BiLSTM head on a pretrained encoder, frozen or fine-tuned."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from docsieve.errors import InputError, check_choice
from docsieve.features.vectors import hub
from docsieve.methods.base import Between, Space, oversampled
from docsieve.methods.neural.bert import BERT_FOR, MULTILINGUAL_BERT
from docsieve.methods.neural.torch_learner import TorchLearner
from docsieve.stats.comparison.splits import stratified_parts

if TYPE_CHECKING:
    from docsieve.methods.neural.classifier import Classifier

DISTILBERT = "distilbert/distilbert-base-uncased"
MULTILINGUAL_DISTILBERT = "distilbert/distilbert-base-multilingual-cased"
# In this order, the BiLSTM leaves the token vectors on disk whose means the other head needs.
HEADS = ("bilstm", "ffnn")

_COLOURS = {"distilbert": "#CC79A7", "bert": "#D55E00", "elmo": "#56B4E9"}
_DEVELOPMENT_SHARE = 0.1
_FEWEST_TO_SPLIT = 10  # of the rarer class
_TOKENS_ON_FROZEN = 2048  # an LSTM reads all its weights at each step, so it wants many texts


class Variant(NamedTuple):
    """A cell of the grid of Büyüköz (2020)."""

    family: str
    fine_tune: bool
    head: str

    def encoder(self, asked: str, language: str) -> str:
        """The model that the family's setting stands for. ``auto`` goes by language."""
        if self.family == "elmo" and not Path(asked).expanduser().is_dir():
            cause = "ELMo is not downloaded for you" if asked == "auto" else f"{asked} is no folder"
            raise InputError(
                f"{cause}.",
                "Put ELMo's published options.json and weights.hdf5 in a folder, and name that "
                "with {elmo_model=}.",
            )
        if asked != "auto":
            return asked
        if self.family == "bert":
            return BERT_FOR.get(language, MULTILINGUAL_BERT)
        return DISTILBERT if language == "en" else MULTILINGUAL_DISTILBERT


GRID = {
    f"{family}-{training}-{head}": Variant(family, training == "finetuned", head)
    for family in _COLOURS
    for training in ("frozen", "finetuned")
    for head in HEADS
}


class Neural(TorchLearner):
    """A small network on the token vectors of a pretrained encoder. It needs the ``bert`` extra.

    The epoch with the best macro F1 on development documents is kept. `fit` holds out a tenth of
    its labels for that, or uses them all for both purposes if a class has fewer than ten.

    Parameters
    ----------
    model
        A name on the Hugging Face hub or a folder, whose last four layers are averaged; or a folder
        with ELMo's ``options.json`` and ``weights.hdf5``, whose layers get a scalar mix.
    head
        ``ffnn``, one hidden layer on the mean token, or ``bilstm``, a two-layer BiLSTM.
    fine_tune
        Train the encoder too. A frozen one's output is cached on disk.
    max_tokens
        A longer text keeps this many of its first words or word pieces.
    units, relu, dropout
        The head's size, whether a ReLU follows it, and the share dropped in training.
    epochs, batch_size
        The passes over the labels, and the texts in each step.
    learning_rate, l2
        Adam's rate and weight penalty for the head.
    encoder_rate
        The learning rate of an encoder that is fine-tuned.
    decay
        The factor on both rates after three epochs without a better development score.
    oversample
        Multiply the relevant training documents by this, drawing with replacement.
    device
        ``auto`` takes CUDA or MPS where present.
    random_state
        The seed of the held-out tenth and of the training.

    Attributes
    ----------
    history_
        Each epoch's ``learning_rate``, development ``macro_f1`` and ``loss``, and ``kept``.

    Examples
    --------
    >>> reviews = ds.datasets.load("mr")  # doctest: +SKIP
    >>> network = Neural(head="bilstm").fit(reviews, reviews.labels)  # doctest: +SKIP
    """

    title, summary = "a neural network on a language model", "A network on a language model"
    variants = tuple(GRID)
    compare_settings: ClassVar = {
        "model": "{family}_model",
        "max_tokens": "max_tokens",
        "epochs": "neural_epochs",
    }
    transfer_settings: ClassVar = {**compare_settings, "epochs": "epochs", "units": "units"}

    def __init__(
        self,
        model: str | Path = DISTILBERT,
        *,
        head: str = "ffnn",
        fine_tune: bool = False,
        max_tokens: int = 256,
        units: int = 512,
        relu: bool = True,
        dropout: float = 0.1,
        epochs: int = 10,
        batch_size: int = 32,
        learning_rate: float = 1e-3,
        encoder_rate: float = 2e-5,
        decay: float = 0.5,
        l2: float = 1e-6,
        oversample: int = 1,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.model = model
        self.head = head
        self.fine_tune = fine_tune
        self.max_tokens = max_tokens
        self.units = units
        self.relu = relu
        self.dropout = dropout
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.encoder_rate = encoder_rate
        self.decay = decay
        self.l2 = l2
        self.oversample = oversample
        self.device = device
        self.random_state = random_state

    @classmethod
    def variant(cls, name: str, options: Mapping[str, Any], language: str = "en") -> Self:
        neural = cls(**options)
        if name in GRID:
            _, neural.fine_tune, neural.head = GRID[name]
            neural.model = GRID[name].encoder(str(neural.model), language)
        return neural

    @classmethod
    def look(cls, variant: str, way: str) -> tuple[str, str, str]:
        return variant, cls.summary, _COLOURS.get(variant.partition("-")[0], cls.colour)

    def check(self) -> None:
        clone(self).load()

    def space(self) -> Space:
        head: Space = {
            "dropout": Between(0, 0.5),
            "learning_rate": Between(1e-4, 3e-3, log=True),
            "decay": Between(0.1, 0.9),
            "l2": Between(1e-7, 1e-3, log=True),
            "relu": [True, False],
        }
        return {**head, "encoder_rate": Between(5e-6, 1e-4, log=True)} if self.fine_tune else head

    def load(self) -> None:
        """Check the settings and load the encoder, which needs no texts."""
        check_choice("head", self.head, HEADS)
        if min(self.max_tokens, self.units, self.epochs, self.batch_size) < 1:
            raise InputError(
                "A setting is out of range.",
                "{max_tokens=}, {units=}, {epochs=} and {batch_size=} must be 1 or more.",
            )
        if not (0 <= self.dropout < 1 and 0 < self.decay < 1):
            raise InputError(
                "A setting is out of range.", "{dropout=} and {decay=} must be between 0 and 1."
            )
        self._find_device()
        from docsieve.methods.neural.contextual import Frozen, load_encoder

        self.encoder_ = load_encoder(str(self.model))
        if not self.fine_tune:
            self._frozen = Frozen(self.encoder_, str(self.model), self.device_)

    def prepare(self, texts: list[str]) -> np.ndarray:
        self.load()
        return self.features(texts)

    def features(self, texts: list[str]) -> np.ndarray:
        tokens = self.encoder_.tokenize(texts, int(self.max_tokens))
        if not self.fine_tune:
            if self.head == "ffnn":
                return self._frozen.means(tokens)
            self._frozen.keep_tokens(tokens)
        return np.fromiter(tokens, object, len(texts))

    def learn(self, features: np.ndarray, rows: np.ndarray, relevant: np.ndarray) -> None:
        watched = trained = np.ones(len(rows), bool)
        if min(relevant.sum(), (~relevant).sum()) >= _FEWEST_TO_SPLIT:
            watched = stratified_parts(relevant, [_DEVELOPMENT_SHARE], self.random_state) > 0
            trained = ~watched
        development = features[rows[watched]], relevant[watched]
        self.develop(features[rows[trained]], relevant[trained], development)

    def develop(
        self, features: np.ndarray, relevant: np.ndarray, development: tuple[Any, np.ndarray]
    ) -> None:
        from docsieve.methods.neural.classifier import StepDecay, seeded

        self.history_: list[dict[str, float]] = []
        if not self._can_train(relevant):
            return
        drawn = oversampled(relevant, self.oversample, self.random_state)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        with seeded(seed):
            self.classifier_ = self._untrained()
            network = self.classifier_.network
            head = {"lr": self.learning_rate, "weight_decay": self.l2}
            groups = [{"params": network.head.parameters(), **head}]
            if self.fine_tune:
                groups.append({"params": network.encoder.parameters(), "lr": self.encoder_rate})
            schedule = StepDecay(int(self.epochs), self.decay, int(self.batch_size))
            self.history_ = self.classifier_.train_to_best(
                (features[drawn], relevant[drawn]), development, groups, schedule, seed
            )

    def forecast(self, texts: list[str], n_trained: float, n_scored: int) -> str:
        """A frozen encoder's one pass is not timed, since the cache may hold any part of it."""
        encoding = "" if self.fine_tune else ", plus the time to encode any texts not yet cached"
        return super().forecast(texts, n_trained, n_scored) + encoding

    def n_bytes(self) -> int:
        return super().n_bytes() + (0 if self.fine_tune else hub.n_bytes(self.encoder_))

    def _n_epochs(self) -> int:
        return int(self.epochs)

    def _untrained(self) -> "Classifier":
        from docsieve.methods.neural.classifier import Classifier
        from docsieve.methods.neural.contextual import Transformer
        from docsieve.methods.neural.networks import FineTuned, Head, OnFrozen

        head = Head(self.encoder_.shape, self.head, int(self.units), self.dropout, self.relu)
        if self.fine_tune:
            network = FineTuned(deepcopy(self.encoder_), head)
            # A CPU has no quick LSTM in half precision.
            without_lstm = isinstance(self.encoder_, Transformer) and self.head == "ffnn"
            return Classifier(network, self.device_, transformer=without_lstm)
        look_up = list if self.head == "ffnn" else self._frozen.tokens
        return Classifier(OnFrozen(look_up, head), self.device_, _TOKENS_ON_FROZEN)
