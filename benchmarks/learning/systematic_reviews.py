"""Screening systematic reviews without keywords, against ASReview's default (ELAS u4).

pip install asreview
python -m benchmarks.learning.systematic_reviews FILE.csv ... [--seeds 10] [--batch 10]

The files are those of github.com/asreview/systematic-review-datasets, with the columns title,
abstract and label_included. Both tools start from the same relevant and irrelevant record, and
refit after each batch. Recall leaves out the relevant record that they were given.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.learning.asreview_peer import INSTALLED, Asreview
from benchmarks.tasks import TOY, sized

SHARES = (0.1, 0.2)


def read(choose: Callable[[list[int]], np.ndarray], start: list[int], truth: np.ndarray) -> list:
    rows = list(start)
    while len(rows) < SHARES[-1] * len(truth):
        rows += choose(rows).tolist()
    found = (truth[rows[: round(share * len(truth))]].sum() for share in SHARES)
    return [(n - 1) / (truth.sum() - 1) for n in found]


def toy_records() -> pd.DataFrame:
    frame = tasks.load(TOY).to_pandas()
    return frame.assign(title="", abstract=frame["text"], label_included=frame["label"])


def measure(records: pd.DataFrame, n_seeds: int, batch: int) -> pd.Series:
    truth = records["label_included"].to_numpy(bool)
    records = records[["title", "abstract"]].fillna("")
    texts = (records["title"] + " " + records["abstract"]).tolist()
    # Without hints, sentence vectors have no say in this ranking, so none are made.
    loop = ds.LearningLoop(ds.Hybrid(encoder="none"), texts, "most-likely")

    def by_docsieve(rows: list[int]) -> np.ndarray:
        loop.forget()
        loop.teach(rows, truth[rows])
        return loop.next_batch(batch)

    tools, found = {"docsieve": by_docsieve}, []
    if INSTALLED:
        peer = Asreview(records)
        tools["ASReview"] = peer.chooser(peer.features, truth, batch)
    for seed in range(n_seeds):
        random = np.random.default_rng(seed)
        start = [random.choice(np.flatnonzero(kind)) for kind in (truth, ~truth)]
        found.append([share for choose in tools.values() for share in read(choose, start, truth)])
    columns = pd.MultiIndex.from_product([list(tools), SHARES])
    return pd.DataFrame(found, columns=columns).mean()


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("files", nargs=sized("+", "*"), type=Path)
    parser.add_argument("--seeds", type=int, default=sized(10, 1))
    parser.add_argument("--batch", type=int, default=10)
    asked = parser.parse_args()
    reviews = {file.stem: pd.read_csv(file) for file in asked.files} or {TOY: toy_records()}
    recalls = {name: measure(own, asked.seeds, asked.batch) for name, own in reviews.items()}
    table = pd.DataFrame(recalls).T
    table.loc["mean"] = table.mean()
    print(table.round(3))
