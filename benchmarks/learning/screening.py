"""Reading the most likely documents first: the share of the relevant ones found, against ASReview.

pip install asreview; python -m benchmarks.learning.screening [NAME ...]

Both read the pool of each of five folds, for three seeds, with duplicates removed. Both start from
the same ten documents: five keyword hits and five others, with both classes among them.
ASReview (ELAS u4) then refits after every 10 documents, and Hybrid after every 25.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import docsieve as ds
from benchmarks import tasks
from benchmarks.learning.asreview_peer import INSTALLED, Asreview
from benchmarks.tasks import TOY, sized

MARKS = sized([250, 500, 1000], [35])
SEEDS, N_FOLDS = sized(([0, 1, 2], 5), ([0], 2))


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
    frame = tasks.load(name).to_pandas().drop_duplicates("text")
    texts, truth = frame["text"].to_numpy(object), frame["label"].to_numpy(bool)
    hits = ds.Keywords(tasks.keywords(name)).predict(texts)
    hybrid = ds.Hybrid(tasks.keywords(name))
    ours = hybrid.prepare(texts.tolist())
    peer = Asreview(pd.DataFrame({"title": "", "abstract": texts})) if INSTALLED else None

    def run_fold(pool: np.ndarray, random: np.random.Generator) -> dict[str, list]:
        labels = truth[pool]
        loop = ds.LearningLoop(hybrid, texts[pool], "most-likely", features=ours[pool])

        def by_hybrid(rows: list[int]) -> np.ndarray:
            loop.teach(rows, labels[rows])
            return loop.next_batch(25)

        start = first_documents(hits[pool], labels, random)
        tools = {"hybrid": by_hybrid}
        if peer:
            tools["asreview"] = peer.chooser(peer.features[pool], labels, 10)
        return {tool: read(choose, start, labels) for tool, choose in tools.items()}

    found = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        for pool, _ in StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(
            texts, truth
        ):
            found += [(tool, seed, *shares) for tool, shares in run_fold(pool, random).items()]
    by_seed = pd.DataFrame(found, columns=["tool", "seed", *MARKS]).groupby(["tool", "seed"]).mean()
    return by_seed.groupby("tool").agg(["mean", "std"]).round(3)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(["reuters", "sbic", "manifestos"], [TOY]))
    for task in parser.parse_args().names:
        print(task, measure(task), sep="\n", flush=True)
