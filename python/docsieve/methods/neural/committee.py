"""Small encoders fine-tuned on chosen labels, each of which leaves some of the labels out."""

from typing import Any

import numpy as np
import torch

from docsieve.features.vectors import hub
from docsieve.methods.base import oversampled
from docsieve.methods.neural.classifier import Classifier, seeded, weight_groups
from docsieve.methods.neural.networks import MeanPooled
from docsieve.methods.neural.torch_learner import train_until_two_classes

_ENCODER_RATE, _HEAD_RATE, _WARMUP = 1e-4, 3e-3, 0.1
_BATCH_SIZE = 16
# In each epoch, so many presumed documents are drawn afresh for each labelled one.
_IRRELEVANT_PER_LABEL, _RELEVANT_PER_LABEL = 0.5, 0.12
_LEAST_RELEVANT_SHARE = 0.25  # of the labels; fewer are oversampled
_WATCHED = 24  # labelled documents of each class, on which a collapse shows


class Committee:
    """Networks that judge a text by the mean of their log odds."""

    def __init__(self, model: str, max_tokens: int, epochs: int, retries: int, device: str) -> None:
        self.model, self.epochs, self.retries, self.device = model, epochs, retries, device
        self.tokenizer = hub.pretrained("AutoTokenizer", model)
        self.max_tokens = min(max_tokens, self.tokenizer.model_max_length)
        self.members: list[Classifier] = []
        self._odds: dict[str, float] = {}

    def add(
        self,
        texts: np.ndarray,
        labelled: tuple[np.ndarray, np.ndarray],
        presumed: tuple[np.ndarray, np.ndarray],
        held_out: np.ndarray,
        seed: int,
    ) -> np.ndarray:
        """Train another member, and return its log odds for the ``held_out`` rows of ``texts``.

        ``labelled`` is rows with their labels, and ``presumed`` the rows that are taken to be
        irrelevant and those taken to be relevant.
        """
        rows, relevant = labelled
        watched = np.concatenate([rows[relevant][:_WATCHED], rows[~relevant][:_WATCHED]])
        member, _, _ = train_until_two_classes(
            lambda seed: self._trained(texts, labelled, presumed, seed),
            self._tokens(texts[watched]),
            self.retries,
            seed,
        )
        self.members.append(member)
        self._odds.clear()
        return member.log_odds(self._tokens(texts[held_out]))

    def log_odds(self, texts: np.ndarray) -> np.ndarray:
        """The members' mean. A text is read once, however often it is asked about."""
        unread = [text for text in dict.fromkeys(texts) if text not in self._odds]
        if unread:
            inputs = self._tokens(unread)
            mean = np.mean([member.log_odds(inputs) for member in self.members], axis=0)
            self._odds.update(zip(unread, mean, strict=True))
        return np.array([self._odds[text] for text in texts])

    def _tokens(self, texts: Any) -> np.ndarray:
        encoded = self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)
        return np.fromiter(encoded["input_ids"], object, len(texts))

    def _trained(
        self,
        texts: np.ndarray,
        labelled: tuple[np.ndarray, np.ndarray],
        presumed: tuple[np.ndarray, np.ndarray],
        seed: int,
    ) -> Classifier:
        random = np.random.default_rng(seed)
        epochs = [_epoch(labelled, presumed, random) for _ in range(self.epochs)]
        rows, relevant = map(np.concatenate, zip(*epochs, strict=True))
        batches = np.array_split(np.arange(len(rows)), -(-len(rows) // _BATCH_SIZE))
        with seeded(seed):
            encoder = hub.pretrained("AutoModel", self.model, dtype=torch.float32)
            network = MeanPooled(encoder, self.tokenizer)
            member = Classifier(network, self.device, transformer=True)
            groups = weight_groups(encoder, _ENCODER_RATE) + weight_groups(network.head, _HEAD_RATE)
            member.train_on(self._tokens(texts[rows]), relevant, batches, groups, _WARMUP)
        return member


def _epoch(
    labelled: tuple[np.ndarray, np.ndarray],
    presumed: tuple[np.ndarray, np.ndarray],
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows and a fresh draw of presumed ones, shuffled, with their labels."""
    rows, relevant = labelled
    factor = max(1, round(_LEAST_RELEVANT_SHARE / relevant.mean()))
    repeated = oversampled(relevant, factor, int(random.integers(2**31)))
    ordinary = random.permutation(presumed[0])[: round(_IRRELEVANT_PER_LABEL * len(rows))]
    sure = random.permutation(presumed[1])[: round(_RELEVANT_PER_LABEL * len(rows))]
    drawn = np.concatenate([rows[repeated], ordinary, sure])
    labels = np.r_[relevant[repeated], np.zeros(len(ordinary), bool), np.ones(len(sure), bool)]
    order = random.permutation(len(drawn))
    return drawn[order], labels[order]
