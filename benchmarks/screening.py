"""Reading the most likely documents first: the share of the relevant ones found, against ASReview.

pip install asreview; python benchmarks/screening.py [NAME ...]

Both read the pool of each of five folds, for three seeds, with duplicates removed. Both start from
the same ten documents: five keyword hits and five others, with both classes among them.
ASReview (ELAS u4) then refits after every 10 documents, and Hybrid after every 25.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config
from sklearn.model_selection import StratifiedKFold

import docsieve as ds

MARKS = (250, 500, 1000)
SEEDS = (0, 1, 2)


def read(choose: Callable[[list[int]], np.ndarray], start: list[int], truth: np.ndarray) -> list:
    rows = list(start)
    while len(rows) < MARKS[-1]:
        rows += choose(rows).tolist()
    return [truth[rows[:mark]].sum() / truth.sum() for mark in MARKS]


def first_documents(hits: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> list[int]:
    while True:
        rows = [row for kind in (hits, ~hits) for row in random.choice(np.where(kind)[0], 5, False)]
        if 0 < truth[rows].sum() < len(rows):
            return rows


def measure(name: str) -> pd.DataFrame:
    frame = ds.datasets.load(name).to_pandas().drop_duplicates("text")
    texts, truth = frame["text"].to_numpy(object), frame["label"].to_numpy(bool)
    hits = ds.Keywords(ds.datasets.keywords(name)).predict(texts)
    hybrid = ds.Hybrid(ds.datasets.keywords(name))
    ours = hybrid.prepare(texts.tolist())
    cycle = ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
    theirs = cycle.transform(pd.DataFrame({"title": "", "abstract": texts}))

    def run_fold(pool: np.ndarray, random: np.random.Generator) -> dict[str, list]:
        labels, matrix = truth[pool], theirs[pool]
        loop = ds.LearningLoop(hybrid, texts[pool], "most-likely", features=ours[pool])

        def by_hybrid(rows: list[int]) -> np.ndarray:
            loop.teach(rows, labels[rows])
            return loop.next_batch(25)

        def by_asreview(rows: list[int]) -> np.ndarray:
            ranked = cycle.fit(matrix[rows], labels[rows].astype(int)).rank(matrix)
            return ranked[~np.isin(ranked, rows)][:10]

        start = first_documents(hits[pool], labels, random)
        return {
            "hybrid": read(by_hybrid, start, labels),
            "asreview": read(by_asreview, start, labels),
        }

    found = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        for pool, _ in StratifiedKFold(5, shuffle=True, random_state=seed).split(texts, truth):
            found += [(tool, seed, *shares) for tool, shares in run_fold(pool, random).items()]
    by_seed = pd.DataFrame(found, columns=["tool", "seed", *MARKS]).groupby(["tool", "seed"]).mean()
    return by_seed.groupby("tool").agg(["mean", "std"]).round(3)


if __name__ == "__main__":
    for task in sys.argv[1:] or ("reuters", "sbic", "manifestos"):
        print(task, measure(task), sep="\n", flush=True)
