"""A vector for each token of a text, in its context.

A token encoder is a torch module with ``tokenize(texts, most)`` and a ``shape`` of layers by units.
Called on tokenised texts, it gives a padded tensor of texts by tokens by layers by units.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from docsieve.features.vectors import hub
from docsieve.features.vectors.vector_cache import VectorCache
from docsieve.methods.neural.classifier import cpu_has_bfloat16
from docsieve.methods.neural.elmo import ENDINGS, Elmo
from docsieve.progress import bar

_LAST_LAYERS = 4
_TEXTS_PER_SAVE = 128
_TOKENS_AT_ONCE = 1024
_RECIPE = "1"  # part of the cache's key: raise it whenever the same tokens would get other vectors


class Transformer(nn.Module):
    """A token encoder with one layer: the mean of a Hugging Face model's last four."""

    def __init__(self, model: str) -> None:
        super().__init__()
        self.tokenizer = hub.pretrained("AutoTokenizer", model)
        self.model = hub.pretrained("AutoModel", model, dtype=torch.float32)
        self.shape = (1, self.model.config.hidden_size)

    def tokenize(self, texts: list[str], most: int) -> list[list[int]]:
        """The ids of each text's first word pieces, between the model's special tokens."""
        framed = most + self.tokenizer.num_special_tokens_to_add()
        longest = min(framed, self.tokenizer.model_max_length)
        return self.tokenizer(texts, truncation=True, max_length=longest)["input_ids"]

    def forward(self, texts: Sequence[list[int]]) -> Tensor:
        batch = hub.pad(list(texts), self.tokenizer, self.model.device)
        layers = self.model(**batch, output_hidden_states=True).hidden_states[1:]
        return torch.stack(layers[-_LAST_LAYERS:]).mean(0)[:, :, None]


def load_encoder(model: str) -> Any:
    """ELMo from a folder with its files, else a Hugging Face model by name or folder."""
    is_elmo = any(any(Path(model).expanduser().glob(f"*{ending}")) for ending in ENDINGS)
    return Elmo(model) if is_elmo else Transformer(model)


class Frozen:
    """An encoder's output, computed once for each text and then read from disk, batch by batch."""

    def __init__(self, encoder: Any, model: str, device: str) -> None:
        self.encoder = encoder.to(device).eval()
        self._in_half = isinstance(encoder, Transformer) and device == "cpu" and cpu_has_bfloat16()
        version = _RECIPE + hub.folder_version(model) + " bfloat16" * self._in_half
        self._tokens = VectorCache(f"{model} tokens", version, "<f2")
        self._means = VectorCache(f"{model} means", version)

    def tokens(self, texts: Sequence[list[Any]]) -> list[np.ndarray]:
        """For each tokenised text, its tokens by layers by units."""
        return self._vectors(texts, keep=True)

    def keep_tokens(self, texts: Sequence[list[Any]]) -> None:
        """Make `tokens` quick for these texts."""
        for part in _parts(texts):
            self.tokens(part)

    def means(self, texts: Sequence[list[Any]]) -> np.ndarray:
        """Each text as one token, the mean of its own."""
        found = self._means.get([_key(text) for text in texts])
        for part in _parts([text for text in texts if _key(text) not in found]):
            vectors = zip(part, self._vectors(part, keep=False), strict=True)
            made = {_key(text): tokens.mean(0, np.float32).ravel() for text, tokens in vectors}
            self._means.put(made)
            found |= made
        return np.stack([found[_key(text)] for text in texts]).reshape(-1, 1, *self.encoder.shape)

    def _vectors(self, texts: Sequence[list[Any]], keep: bool) -> list[np.ndarray]:
        keys = [_key(text) for text in texts]
        found = self._tokens.get(keys)
        waiting = [text for key, text in zip(keys, texts, strict=True) if key not in found]
        made: dict[str, np.ndarray] = {}
        for rows in hub.length_batches(waiting, _TOKENS_AT_ONCE):
            batch = [waiting[row] for row in rows]
            with torch.inference_mode(), torch.autocast("cpu", enabled=self._in_half):
                padded = self.encoder(batch).half().cpu().numpy()
            made |= {_key(text): padded[row, : len(text)] for row, text in enumerate(batch)}
        if made and keep:
            self._tokens.put(made)
        found |= made
        return [found[key].reshape(-1, *self.encoder.shape) for key in keys]


def _key(text: list[Any]) -> str:
    return " ".join(map(str, text))


def _parts(texts: Sequence[list[Any]]) -> Iterator[list[list[Any]]]:
    """Texts of like length, few enough to hold in memory, with a progress bar."""
    ordered = sorted(texts, key=len)
    with bar("Encoding", total=sum(map(len, ordered)), unit="tokens") as progress:
        for start in range(0, len(ordered), _TEXTS_PER_SAVE):
            yield (part := ordered[start : start + _TEXTS_PER_SAVE])
            progress.update(sum(map(len, part)))
