"""Networks from tokenised texts to the logits of two classes."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from docsieve.features.vectors import hub
from docsieve.methods.neural.elmo import reverse

_LSTM_LAYERS = 2


class Pretrained(nn.Module):
    """A Hugging Face model with its own head."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer

    def forward(self, inputs: np.ndarray) -> Tensor:
        return self.model(**hub.pad(inputs.tolist(), self.tokenizer, self.model.device)).logits


class MeanPooled(nn.Module):
    """A linear head on the mean of an encoder's tokens, as sentence encoders are pretrained.

    It is made to train quickly on a CPU: the embeddings and the lower half of the layers stay as
    they are, and there is no dropout.
    """

    def __init__(self, encoder: Any, tokenizer: Any) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, tokenizer
        self.head = nn.Linear(encoder.config.hidden_size, 2)
        n_layers = encoder.config.num_hidden_layers
        for layers in encoder.modules():
            if isinstance(layers, nn.ModuleList) and len(layers) == n_layers:
                encoder.requires_grad_(False)
                layers[n_layers // 2 :].requires_grad_(True)
                break

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, inputs: np.ndarray) -> Tensor:
        batch = hub.pad(inputs.tolist(), self.tokenizer, self.encoder.device)
        tokens = self.encoder(**batch).last_hidden_state
        present = batch["attention_mask"][..., None]
        return self.head((tokens * present).sum(1) / present.sum(1))


class _BiLstm(nn.Module):
    """On padded texts, each direction by itself: a CPU runs packed sequences far more slowly."""

    def __init__(self, width: int, units: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(size, units, batch_first=True) for _ in range(2))
            for size in [width] + [2 * units] * (_LSTM_LAYERS - 1)
        )

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        for onward, backward in self.layers:
            tokens = self.dropout(tokens)
            from_end = reverse(backward(reverse(tokens, lengths))[0], lengths)
            tokens = torch.cat([onward(tokens)[0], from_end], 2)
        return tokens


class Head(nn.Module):
    """A scalar mix of an encoder's layers, a hidden layer or a BiLSTM, and the output layer.

    The hidden layer reads the mean of a text's tokens. The BiLSTM's outputs are averaged after it.
    """

    def __init__(
        self, shape: tuple[int, int], kind: str, units: int, dropout: float, relu: bool
    ) -> None:
        super().__init__()
        n_layers, width = shape
        self.mix, self.scale = nn.Parameter(torch.zeros(n_layers)), nn.Parameter(torch.ones(()))
        self.lstm = _BiLstm(width, units, dropout) if kind == "bilstm" else None
        self.output = nn.Sequential(
            *([] if self.lstm else [nn.Dropout(dropout), nn.Linear(width, units)]),
            nn.ReLU() if relu else nn.Identity(),
            nn.Dropout(dropout),
            nn.Linear(2 * units if self.lstm else units, 2),
        )

    def forward(self, layers: Tensor, lengths: Tensor) -> Tensor:
        tokens = self.scale * (self.mix.softmax(0)[:, None] * layers).sum(2)
        if self.lstm:
            tokens = self.lstm(tokens, lengths)
        present = torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]
        return self.output((tokens * present[..., None]).sum(1) / lengths[:, None])


class FineTuned(nn.Module):
    """A head on a token encoder that learns with it."""

    def __init__(self, encoder: Any, head: Head) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, inputs: np.ndarray) -> Tensor:
        layers = self.encoder(inputs)
        return self.head(layers, torch.tensor(list(map(len, inputs)), device=layers.device))


class OnFrozen(nn.Module):
    """A head on fixed vectors, which ``look_up`` gives for each input."""

    def __init__(self, look_up: Callable[[Any], Sequence[np.ndarray]], head: Head) -> None:
        super().__init__()
        self.look_up, self.head = look_up, head

    def forward(self, inputs: np.ndarray) -> Tensor:
        texts = [torch.tensor(vectors, dtype=torch.float32) for vectors in self.look_up(inputs)]
        layers = nn.utils.rnn.pad_sequence(texts, batch_first=True).to(self.head.mix.device)
        return self.head(layers, torch.tensor(list(map(len, texts)), device=layers.device))
