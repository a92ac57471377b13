"""What each part of `Hybrid` is worth: held-out F1 with one thing changed at a time.

python -m benchmarks.learning.hybrid_variants [--labels 250] [--seeds 100 101] [VARIANT ...]
"""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.features.blocks import Blocks
from docsieve.methods import near_copies
from docsieve.methods.hybrid import cutoff, hybrid, mixing
from docsieve.methods.hybrid.hybrid import Hybrid
from docsieve.methods.loop import LearningLoop

TASKS = sized(["reuters", "sbic", "manifestos", "germeval"], [TOY])
BATCH, N_FOLDS = 25, sized(5, 2)


class CutAtHalf(Hybrid):
    def margins(self, features: Blocks) -> np.ndarray:
        self.asks_at = 0.0
        return self._log_odds(features)


class PseudoLabels(Hybrid):
    """Learns again with up to 100 unlabelled documents that it is sure are relevant."""

    def learn(self, features: Blocks, rows: np.ndarray, relevant: np.ndarray) -> None:
        super().learn(features, rows, relevant)
        probability = expit(self._log_odds(features))
        probability[rows] = 0
        sure = np.argsort(-probability)[: min(100, (probability > 0.9).sum())]
        super().learn(features, np.r_[rows, sure], np.r_[relevant, np.ones(len(sure), bool)])


def diverse_batch(loop: LearningLoop, features: Blocks) -> np.ndarray:
    """From four batches' worth of uncertain documents, greedily those least alike."""
    candidates = loop.next_batch(4 * BATCH)
    vectors = features.matrices["vectors"][candidates]
    rank, likeness, chosen = np.linspace(0, 1, len(candidates)), np.zeros(len(candidates)), []
    for _ in range(BATCH):
        chosen.append(best := np.argmin(rank + likeness))
        rank[best], likeness = np.inf, np.maximum(likeness, vectors @ vectors[best])
    return candidates[chosen]


VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "with a description": {"describe": True},
    "description only": {"describe": True, "options": {"keywords": None}},
    "from nothing": {"options": {"keywords": None}},
    "words alone": {"options": {"encoder": "none"}},
    "no character n-grams": {"options": {"characters": False}},
    "fixed mix": {"constants": (mixing, {"_PRIOR_WEIGHT": 1e9})},
    "ten times the variance": {
        "constants": (
            hybrid,
            {
                "_VARIANCES": {k: 10 * v for k, v in hybrid._VARIANCES.items()},
                "_WORDS_WITHOUT_CHARACTERS": 120.0,
            },
        )
    },
    "cut at one half": {"learner": CutAtHalf},
    "no held-out cut-off": {"constants": (cutoff, {"_LABELS_TO_TRUST": 1e9})},
    "log odds never doubted": {"constants": (cutoff, {"_SLOPE_NOISE": 1.0})},
    "near copies asked too": {"constants": (near_copies, {"_NEAR": 2.0})},
    "diverse batches": {"batch": diverse_batch},
    "pseudo-labels": {"learner": PseudoLabels},
}


def mean_f1(
    task: str,
    n_labels: int,
    seeds: list[int],
    learner: type[Hybrid] = Hybrid,
    options: dict[str, Any] | None = None,
    describe: bool = False,
    batch: Callable[[LearningLoop, Blocks], np.ndarray] = lambda loop, _: loop.next_batch(BATCH),
    constants: tuple[object, dict[str, Any]] = (hybrid, {}),
) -> float:
    corpus = tasks.load(task)
    texts, truth = np.array(corpus.texts, object), corpus.labels.to_numpy(bool)
    model = learner(
        description=tasks.description(task) if describe else None,
        **{"keywords": tasks.keywords(task)} | (options or {}),
    )
    features, scores = model.prepare(corpus.texts), []
    with patch.dict(vars(constants[0]), constants[1]):
        for seed in seeds:
            for pool, test in StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(
                texts, truth
            ):
                pooled = features[pool]
                loop = LearningLoop(model, texts[pool], seed=seed + len(scores), features=pooled)
                while len(loop.labels) < n_labels:
                    rows = batch(loop, pooled)
                    loop.teach(rows, truth[pool][rows])
                scores.append(f1_score(truth[test], loop.learner.margins(features[test]) > 0))
    return float(np.mean(scores))


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("variants", nargs="*", help="by default all; any other name is an encoder")
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--labels", type=int, default=sized(250, 25))
    parser.add_argument("--seeds", type=int, nargs="+", default=sized([100, 101], [100]))
    asked = parser.parse_args()
    for name in asked.variants or VARIANTS:
        change = VARIANTS.get(name, {"options": {"encoder": name}})
        row = pd.Series({t: mean_f1(t, asked.labels, asked.seeds, **change) for t in asked.tasks})
        cells = " | ".join(f"{score:.3f}" for score in [*row, row.mean()])
        print(f"| {name} | {cells} |", flush=True)
