"""Fine-tune bert-base-uncased once on SBIC with the study's recipe, on labels that Hybrid chose.

python benchmarks/bert.py [N_LABELS]

This is a reduced protocol: one fold, one fit, and by default a quarter of the study's labels.
"""

import sys
import time

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

import docsieve as ds

if __name__ == "__main__":
    n_labels = int(sys.argv[1]) if sys.argv[1:] else 250
    corpus = ds.datasets.load("sbic")
    texts, truth = np.array(corpus.texts, object), corpus.labels.to_numpy(bool)
    pool, test = next(StratifiedKFold(5, shuffle=True, random_state=0).split(texts, truth))
    loop = ds.LearningLoop(ds.Hybrid(ds.datasets.keywords("sbic")), texts[pool])
    while len(loop.labels) < n_labels:
        batch = loop.next_batch(25)
        loop.teach(batch, truth[pool][batch])
    rows = pool[list(loop.labels)]
    start = time.perf_counter()
    bert = ds.Bert(head=100, tail=150).fit(texts[rows], truth[rows])
    minutes = (time.perf_counter() - start) / 60
    print(f"{len(rows)} labels, {truth[rows].sum()} relevant; {bert.n_attempts_} run(s) ", end="")
    print(f"on {bert.device_} in {minutes:.0f} minutes")
    for name, model in (("bert", bert), ("hybrid", loop.learner)):
        print(f"{name}: held-out F1 {f1_score(truth[test], model.predict(texts[test])):.3f}")
