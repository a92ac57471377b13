"""What embedding only a shortlist costs in held-out F1 at 250 labels: five folds, two seeds.

python -m benchmarks.learning.shortlist [NAME ...]

Every corpus gets a shortlist that starts at 5% of its documents, whatever its size.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.methods.hybrid.deferred import Source

N_LABELS, N_FOLDS, N_SEEDS = sized((250, 5, 2), (50, 2, 1))


def measure(name: str) -> pd.Series:
    corpus = tasks.load(name)
    texts, truth = np.array(corpus.texts, object), corpus.labels.to_numpy(bool)
    whole, listing = (ds.Hybrid(tasks.keywords(name)) for _ in range(2))
    embedded = whole.prepare(list(texts))
    views, blocks = listing._words(list(texts))
    source = Source(list(texts), views.with_encoder("auto", list(texts)), blocks)
    source._least = int(source.length * len(texts) / 20)
    unembedded = listing.prepare_shortlist(source)

    def chosen(hybrid: ds.Hybrid, features: object, pool: np.ndarray, seed: int) -> np.ndarray:
        loop = ds.LearningLoop(hybrid, list(texts[pool]), seed=seed, features=features[pool])
        while len(loop.labels) < N_LABELS:
            batch = loop.next_batch(25)
            loop.teach(batch, truth[pool][batch])
        return np.array(sorted(loop.labels))

    scores = []
    for seed in range(N_SEEDS):
        folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(texts, truth)
        for fold, (pool, test) in enumerate(folds):
            by_list = chosen(listing, unembedded, pool, fold)
            ways = {
                "all embedded": (whole, embedded, chosen(whole, embedded, pool, fold)),
                "asked by shortlist": (whole, embedded, by_list),
                "scored by it too": (listing, unembedded, by_list),
            }
            scores.append({})
            for way, (hybrid, features, rows) in ways.items():
                hybrid.learn(features[pool], rows, truth[pool][rows])
                scores[-1][way] = f1_score(truth[test], hybrid.margins(features[test]) > 0)
    return pd.DataFrame(scores).mean()


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(["reuters", "sbic", "manifestos"], [TOY]))
    names = parser.parse_args().names
    print(pd.DataFrame({name: measure(name) for name in names}).T.round(3))
