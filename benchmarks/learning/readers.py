"""Held-out F1 of `Hybrid` with a simulated reader's answers as hints.

python -m benchmarks.learning.readers [--seeds N] [NAME ...]

The reader is simulated. It flags 85% of the relevant documents and 2% of the others. Within each
class its latent score correlates 0.5 with the normal scores of a trained learner's ranks, so it
errs where the learner does. It gives answers and no scores. Five folds for each seed.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.features.blocks import Blocks
from docsieve.methods.hybrid.reader_hints import with_readers, worth_asking
from docsieve.stats.comparison.splits import split_folds

MARKS, BATCH = sized((100, 250), (25, 50)), 25
N_FOLDS, N_TRAINED = sized((5, 300), (2, 50))
HITS, FALSE_ALARMS, CORRELATION = 0.85, 0.02, 0.5
ASKED_AT, ASKED_SHARE = sized(50, 25), 0.2  # a partial reader comes after this many labels


def simulated(truth: np.ndarray, margins: np.ndarray, random: np.random.Generator) -> np.ndarray:
    flags = np.zeros(len(truth), bool)
    for rows, rate in ((truth, HITS), (~truth, FALSE_ALARMS)):
        shared = ndtri(rankdata(margins[rows]) / (rows.sum() + 1))
        own = random.standard_normal(rows.sum())
        latent = CORRELATION * shared + np.sqrt(1 - CORRELATION**2) * own
        flags[rows] = latent > np.quantile(latent, 1 - rate)
    return flags


class Trial:
    """One corpus with its features, and a learner that the true labels teach."""

    def __init__(self, name: str) -> None:
        corpus = tasks.load(name)
        self.texts, self.truth = corpus.texts, corpus.labels.to_numpy(bool)
        self.hybrid = ds.Hybrid(tasks.keywords(name))
        self.matches = ds.Keywords(tasks.keywords(name)).predict(self.texts)
        self.features = self.hybrid.prepare(self.texts)

    def teach(self, features: Blocks, pool: np.ndarray, rows: list[int], n: int) -> ds.LearningLoop:
        """Go on from these labelled rows of the pool, to ``n`` labels."""
        texts = [self.texts[row] for row in pool]
        loop = ds.LearningLoop(self.hybrid, texts, features=features[pool])
        loop.teach(rows, self.truth[pool[rows]])
        while len(loop.labels) < n:
            batch = loop.next_batch(BATCH)
            loop.teach(batch, self.truth[pool[batch]])
        return loop

    def reading(self, answers: np.ndarray) -> Blocks:
        return with_readers(self.features, [pd.DataFrame({"relevant": answers, "score": np.nan})])

    def curve(
        self, features: Blocks, pool: np.ndarray, test: np.ndarray, rows: list[int]
    ) -> list[float]:
        found = []
        for mark in MARKS:
            loop = self.teach(features, pool, rows, mark)
            rows = list(loop.labels)
            found.append(f1_score(self.truth[test], loop.learner.margins(features[test]) > 0))
        return found

    def partly_read(
        self, flags: np.ndarray, pool: np.ndarray, seed: int
    ) -> tuple[Blocks, list[int]]:
        """The features once the reader is asked as `Project.ask` would, and the labelled rows."""
        loop = self.teach(self.features, pool, [], ASKED_AT)
        labels = {pool[row]: label for row, label in loop.labels.items()}
        n = int(ASKED_SHARE * len(flags))
        asked = worth_asking(loop.learner.margins(self.features), labels, n, seed)[:n]
        answers = np.full(len(flags), np.nan)
        answers[asked] = flags[asked]
        return self.reading(answers), list(loop.labels)

    def measure(self, seed: int) -> pd.DataFrame:
        """A row per fold and kind of reader."""
        trained = self.teach(self.features, np.arange(len(self.truth)), [], N_TRAINED).margins()
        random = np.random.default_rng(seed)
        flags = simulated(self.truth, trained, random)
        starts: dict[str, tuple[Blocks, list[int]]] = {
            "Hybrid alone": (self.features, []),
            "with the reader": (self.reading(flags), []),
            "with its answers shuffled": (self.reading(random.permutation(flags)), []),
            "with a coin": (self.reading(random.random(len(flags)) < 0.5), []),
            "with the keywords as its reader": (self.reading(self.matches), []),
        }
        found = []
        for pool, test in split_folds(self.truth, N_FOLDS, seed):
            found.append(["the reader alone", *[f1_score(self.truth[test], flags[test])] * 2])
            starts["with the reader on a fifth"] = self.partly_read(flags, pool, seed)
            for name, (features, rows) in starts.items():
                found.append([name, *self.curve(features, pool, test, rows)])
        return pd.DataFrame(found, columns=["", *MARKS])


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(["sbic", "manifestos"], [TOY]))
    parser.add_argument("--seeds", type=int, default=sized(3, 1))
    asked = parser.parse_args()
    for name in asked.names:
        folds = pd.concat(map(Trial(name).measure, range(asked.seeds)))
        print(f"{name}\n{folds.groupby('', sort=False).mean().round(3)}", flush=True)
