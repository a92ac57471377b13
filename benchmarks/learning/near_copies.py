"""`Hybrid` on words, where every sentence has about 14 near copies, with and without its rule.

python -m benchmarks.learning.near_copies

F1 is over all the 100,000 texts, as the mean of three seeds.
"""

from unittest.mock import patch

import numpy as np
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import sized
from benchmarks.varied import KEYWORDS, varied

N_TEXTS, N_LABELS, N_SEEDS = sized((100_000, 500, 3), (400, 25, 1))


def f1(loop: ds.LearningLoop, truth: np.ndarray, size: int) -> float:
    loop.forget()
    while len(loop.labels) < N_LABELS:
        batch = loop.next_batch(size)
        loop.teach(batch, truth[batch])
    return f1_score(truth, loop.margins() > 0)


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    scores: dict[tuple[str, int], list[float]] = {}
    for seed in range(N_SEEDS):
        frame = varied(N_TEXTS, seed)
        loop = ds.LearningLoop(ds.Hybrid(KEYWORDS, encoder="none"), frame["text"], seed=seed)
        for size in (25, 250):
            scores.setdefault(("put last", size), []).append(f1(loop, frame["label"].values, size))
            with patch.object(ds.Hybrid, "word_features", return_value=None):
                without = f1(loop, frame["label"].values, size)
            scores.setdefault(("asked too", size), []).append(without)
    for (rule, size), found in scores.items():
        print(f"near copies {rule}, {N_LABELS} labels in batches of {size}: {np.mean(found):.3f}")
