"""Training and running a transformer classifier in torch."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from docsieve.features.hub import length_batches, pad
from docsieve.progress import bar

_WEIGHT_DECAY = 0.01
_LONGEST_GRADIENT = 1.0


@dataclass(frozen=True)
class Schedule:
    """AdamW's rate rises linearly over the ``warmup`` share of the steps, then falls to zero."""

    epochs: int
    learning_rate: float
    warmup: float
    batch_size: int = 16


class Classifier:
    """A two-class model with its tokenizer, on a device. Its inputs are lists of token ids."""

    def __init__(self, model: Any, tokenizer: Any, device: str) -> None:
        self.model, self.tokenizer = model.to(device), tokenizer
        self.device = torch.device(device).type
        # A CPU gains nothing from large batches and pays for all their padding.
        self._tokens_at_once = 512 if self.device == "cpu" else 8192
        bfloat = self.device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.bfloat16 if bfloat else torch.float16

    def _logits(self, inputs: list[list[int]]) -> Any:
        batch = pad(inputs, self.tokenizer, self.model.device)
        with torch.autocast(self.device, self._half, enabled=self.device != "cpu"):
            return self.model(**batch).logits.float()

    def train(
        self, inputs: np.ndarray, relevant: np.ndarray, schedule: Schedule, seed: int
    ) -> None:
        """Fine-tune every weight. A batch is run in parts of like length, with one update."""
        random = np.random.default_rng(seed)
        batches = [
            order[start : start + schedule.batch_size]
            for order in (random.permutation(len(inputs)) for _ in range(schedule.epochs))
            for start in range(0, len(inputs), schedule.batch_size)
        ]
        weights = list(self.model.parameters())
        groups = [
            {"params": [w for w in weights if w.ndim > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0.0},
        ]
        optimiser = torch.optim.AdamW(groups, schedule.learning_rate, fused=self.device != "mps")
        warmup = round(schedule.warmup * len(batches))
        rates = get_linear_schedule_with_warmup(optimiser, warmup, len(batches))
        needs_scaling = self.device != "cpu" and self._half == torch.float16
        scaler = torch.amp.GradScaler(self.device, enabled=needs_scaling)
        labels = torch.tensor(relevant.astype(int), device=self.model.device)

        self.model.train()
        for batch in bar("Fine-tuning", batches):
            for part in length_batches(inputs[batch], self._tokens_at_once):
                rows = batch[part]
                logits = self._logits(inputs[rows].tolist())
                loss = torch.nn.functional.cross_entropy(logits, labels[rows], reduction="sum")
                scaler.scale(loss / len(batch)).backward()
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(weights, _LONGEST_GRADIENT)
            scaler.step(optimiser)
            scaler.update()
            rates.step()
            optimiser.zero_grad()

    def log_odds(self, inputs: np.ndarray) -> np.ndarray:
        """The log odds that each input is relevant."""
        self.model.eval()
        odds = np.zeros(len(inputs))
        with torch.inference_mode():
            for rows in bar("Scoring", length_batches(inputs, self._tokens_at_once)):
                logits = self._logits(inputs[rows].tolist())
                odds[rows] = (logits[:, 1] - logits[:, 0]).cpu().numpy()
        return odds

    def pace(self, inputs: np.ndarray, batch_size: int) -> tuple[float, float]:
        """Seconds per token to train and to score, timed on these inputs. It alters the model."""
        tokens, labels = sum(map(len, inputs)), np.arange(len(inputs)) % 2 == 0
        self.log_odds(inputs[:batch_size])  # the first call also loads the weights from disk
        start = time.perf_counter()
        self.train(inputs, labels, Schedule(1, 0.0, 0.0, batch_size), seed=0)
        trained = time.perf_counter()
        self.log_odds(inputs)
        return (trained - start) / tokens, (time.perf_counter() - trained) / tokens
