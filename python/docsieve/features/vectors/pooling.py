"""How an encoder's vectors for the tokens of a window become one vector."""

import json
from collections.abc import Callable, Sequence

import numpy as np

from docsieve.errors import DownloadError
from docsieve.features.vectors import hub
from docsieve.messages import Message

MEAN = ("mean",)

_FILE = "1_Pooling/config.json"
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}
# sentence-transformers writes either one key, pooling_mode, or a flag for each mode.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def pooling_modes(model: str, remedy: str) -> Sequence[str]:
    """The modes that a sentence-transformers model asks for, and the mean for any other model."""
    file = hub.optional_file(model, _FILE, remedy)
    if file is None:
        return MEAN
    config = hub.load(model, remedy, lambda: dict(json.loads(file.read_bytes())))
    flagged = [mode for flag, mode in _FLAGS.items() if config.get(flag)]
    asked = config.get("pooling_mode") or flagged or MEAN
    modes = [str(mode) for mode in np.ravel(asked)]
    if not set(modes) <= set(_POOLINGS):
        raise DownloadError(
            f"The model {model} asks for the pooling {', '.join(modes)} in {_FILE}.",
            "Choose a model that pools by one of: {known}. {otherwise}",
            known=", ".join(_POOLINGS),
            otherwise=Message("", remedy),
        )
    return modes


def pool(tokens: np.ndarray, modes: Sequence[str]) -> np.ndarray:
    """One vector from a row for each token, without padding. Several modes stand side by side."""
    return np.concatenate([_POOLINGS[mode](tokens) for mode in modes], dtype=np.float32)
