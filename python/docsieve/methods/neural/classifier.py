"""A torch network as a classifier: its training steps and its log odds."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import get_linear_schedule_with_warmup

from docsieve.features.vectors.hub import length_batches
from docsieve.progress import bar
from docsieve.stats.comparison.metrics import score

_WEIGHT_DECAY = 0.01
_LONGEST_GRADIENT = 1.0
_PATIENCE = 3


@dataclass(frozen=True)
class Schedule:
    """AdamW's rate rises linearly over the ``warmup`` share of the steps, then falls to zero."""

    epochs: int
    learning_rate: float
    warmup: float
    batch_size: int = 16


@dataclass(frozen=True)
class StepDecay:
    """Adam's rates are multiplied by ``decay`` after three epochs without a better score."""

    epochs: int
    decay: float
    batch_size: int


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Within the block, new weights and dropout follow this seed."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def weight_groups(module: Any, learning_rate: float) -> list[dict[str, Any]]:
    """A module's trainable weights for AdamW. Biases and scales do not decay."""
    weights = [w for w in module.parameters() if w.requires_grad]
    matrices, vectors = [w for w in weights if w.ndim > 1], [w for w in weights if w.ndim <= 1]
    return [
        {"params": matrices, "lr": learning_rate, "weight_decay": _WEIGHT_DECAY},
        {"params": vectors, "lr": learning_rate, "weight_decay": 0.0},
    ]


class Classifier:
    """One of the `networks` on a device. Its inputs are an array with a sequence for each text.

    A GPU works in mixed precision. If the network is a ``transformer``, so does a CPU that has
    instructions for bfloat16.
    """

    def __init__(
        self, network: Any, device: str, cpu_tokens: int = 512, transformer: bool = False
    ) -> None:
        self.network, self._device_name = network.to(device), device
        self.device = torch.device(device).type
        # A CPU gains nothing from large batches and pays for all their padding.
        self._tokens_at_once = cpu_tokens if self.device == "cpu" else 8192
        self._half_on_cpu = transformer and self.device == "cpu" and cpu_has_bfloat16()
        if self._half_on_cpu:  # each batch converts the weights
            self._tokens_at_once *= 2
        self._half = _half_precision(self.device)
        needs_scaling = self._half == torch.float16
        self._scaler = torch.amp.GradScaler(self.device, enabled=needs_scaling)

    def _logits(self, inputs: np.ndarray) -> Any:
        # The fused attention of a CPU is many times slower to differentiate in half precision.
        unfused = self._half_on_cpu and torch.is_grad_enabled()
        in_half = self._half_on_cpu or self.device != "cpu"
        with (
            torch.autocast(self.device, self._half, enabled=in_half),
            sdpa_kernel(SDPBackend.MATH) if unfused else nullcontext(),
        ):
            return self.network(inputs).float()

    def _update(self, optimiser: Any, inputs: np.ndarray, relevant: np.ndarray) -> None:
        """One step on one batch, which is run in parts of like length."""
        self.network.train()
        labels = torch.tensor(relevant.astype(int), device=self._device_name)
        for rows in length_batches(inputs, self._tokens_at_once):
            logits = self._logits(inputs[rows])
            loss = torch.nn.functional.cross_entropy(logits, labels[rows], reduction="sum")
            self._scaler.scale(loss / len(inputs)).backward()
        self._scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LONGEST_GRADIENT)
        self._scaler.step(optimiser)
        self._scaler.update()
        optimiser.zero_grad()

    def train(
        self, inputs: np.ndarray, relevant: np.ndarray, schedule: Schedule, seed: int
    ) -> None:
        """Fine-tune every weight, and keep the last."""
        batches = [batch for epoch in _epochs(len(inputs), schedule, seed) for batch in epoch]
        groups = weight_groups(self.network, schedule.learning_rate)
        self.train_on(inputs, relevant, batches, groups, schedule.warmup)

    def train_on(
        self,
        inputs: np.ndarray,
        relevant: np.ndarray,
        batches: Sequence[np.ndarray],
        groups: Sequence[dict[str, Any]],
        warmup: float,
    ) -> None:
        """Take a step of AdamW on each batch of rows, for these `weight_groups`."""
        optimiser = torch.optim.AdamW(groups, fused=self.device != "mps")
        n_rising = round(warmup * len(batches))
        rates = get_linear_schedule_with_warmup(optimiser, n_rising, len(batches))
        for batch in bar("Fine-tuning", batches):
            self._update(optimiser, inputs[batch], relevant[batch])
            rates.step()

    def train_to_best(
        self,
        training: tuple[np.ndarray, np.ndarray],
        development: tuple[np.ndarray, np.ndarray],
        groups: Sequence[dict[str, Any]],
        schedule: StepDecay,
        seed: int,
    ) -> list[dict[str, float]]:
        """Train Adam's ``groups`` of weights, and keep the epoch with the best macro F1.

        Both sets are inputs with their labels. Of equal epochs, the first with the least loss wins.
        Returns each epoch's ``learning_rate``, ``macro_f1``, ``loss`` and whether it was ``kept``.
        """
        (inputs, relevant), (watched, truth) = training, development
        optimiser = torch.optim.Adam(groups, fused=self.device != "mps")
        # torch's patience counts the epochs that it still puts up with.
        rates = torch.optim.lr_scheduler.ReduceLROnPlateau(
            optimiser, "max", schedule.decay, _PATIENCE - 1, threshold=0
        )
        history, best, kept, weights = [], (-np.inf, 0.0), 0, self.network.state_dict()
        for epoch, batches in enumerate(_epochs(len(inputs), schedule, seed)):
            for batch in bar(f"Epoch {epoch + 1} of {schedule.epochs}", batches):
                self._update(optimiser, inputs[batch], relevant[batch])
            odds = self.log_odds(watched)
            f1 = score("macro_f1", truth, odds > 0)
            loss = float(np.logaddexp(0, np.where(truth, -odds, odds)).mean())
            rate = optimiser.param_groups[0]["lr"]
            history.append({"learning_rate": rate, "macro_f1": f1, "loss": loss})
            if (f1, -loss) > best:
                best, kept, weights = (f1, -loss), epoch, deepcopy(self.network.state_dict())
            rates.step(f1)
        self.network.load_state_dict(weights)
        return [row | {"kept": epoch == kept} for epoch, row in enumerate(history)]

    def log_odds(self, inputs: np.ndarray) -> np.ndarray:
        """The log odds that each input is relevant."""
        self.network.eval()
        odds = np.zeros(len(inputs))
        with torch.inference_mode():
            for rows in bar("Scoring", length_batches(inputs, self._tokens_at_once)):
                logits = self._logits(inputs[rows])
                odds[rows] = (logits[:, 1] - logits[:, 0]).cpu().numpy()
        return odds

    def pace(self, inputs: np.ndarray, batch_size: int) -> tuple[float, float]:
        """Seconds per input to train and to score, timed on these inputs. It alters the model."""
        n, labels = len(inputs), np.arange(len(inputs)) % 2 == 0
        once = Schedule(1, 0.0, 0.0, batch_size)
        self.train(inputs[:1], labels[:1], once, seed=0)  # the first step loads weights and code
        start = time.perf_counter()
        self.train(inputs, labels, once, seed=0)
        trained = time.perf_counter()
        self.log_odds(inputs)
        return (trained - start) / n, (time.perf_counter() - trained) / n


def cpu_has_bfloat16() -> bool:
    """Whether it multiplies matrices faster in that precision. An older torch cannot tell."""
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)
    return any(capabilities().get(name) for name in ("amx_bf16", "avx512_bf16"))


def _half_precision(device: str) -> Any:
    if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.bfloat16 if device == "cpu" else torch.float16


def _epochs(n: int, schedule: Schedule | StepDecay, seed: int) -> Iterator[list[np.ndarray]]:
    """For each epoch, the rows shuffled into batches."""
    random, size = np.random.default_rng(seed), schedule.batch_size
    for _ in range(schedule.epochs):
        yield np.split(random.permutation(n), range(size, n, size))
