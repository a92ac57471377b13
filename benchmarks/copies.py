"""How many near copies the data sets have, how quickly they are found, and what folds they give.

python benchmarks/copies.py

The last part is 300 random texts with random labels, each there three times. Guessing gives an F1
of about 0.3, or less if it retrieves less.
"""

import time

import numpy as np
import pandas as pd

import docsieve as ds
from docsieve.features.text.copies import copy_groups
from docsieve.workflows.grouping import n_with_copy

RANDOM = np.random.default_rng(0)
WORDS = np.array(["".join(letters) for letters in RANDOM.choice(list("abcdefghij"), (20_000, 7))])
COPIES = {
    "exact": lambda text, n: [text] * 3,
    "with a prefix": lambda text, n: [text, f"RT @user{n}: {text}", f"From desk {n}: {text}"],
    "with a link": lambda text, n: [f"{text} https://t.co/{n}x{k}" for k in range(3)],
}


def random_texts(n: int, length: int) -> list[str]:
    return [" ".join(WORDS[row]) for row in RANDOM.zipf(1.1, (n, length)) % len(WORDS)]


def search(name: str, texts: list[str]) -> None:
    start = time.process_time()
    groups = copy_groups(texts)
    print(
        f"{name}: {n_with_copy(groups):,} of {len(texts):,} have a copy; the largest set has "
        f"{np.bincount(groups).max():,}; {time.process_time() - start:.1f} s of CPU"
    )


if __name__ == "__main__":
    for name in ("reuters", "sbic", "manifestos", "germeval"):
        search(name, ds.datasets.load(name).texts)
    for length in (20, 200):
        texts = random_texts(40_000, length)
        search(f"{length} words", texts + [f"Just in: {text}" for text in texts[:10_000]])
    stream = RANDOM.choice(WORDS, 100_020)
    search("one chain", [" ".join(stream[start : start + 20]) for start in range(0, 100_000, 2)])
    texts, labels = random_texts(300, 15), RANDOM.random(300) < 0.3
    for kind, copies in COPIES.items():
        rows = [(copy, labels[n]) for n, text in enumerate(texts) for copy in copies(text, n)]
        corpus = ds.Corpus.from_pandas(pd.DataFrame(rows, columns=["text", "label"]), label="label")
        for together in (False, True):
            options = {"first_labels": 1000, "group_copies": together, "progress": False}
            f1 = ds.compare(corpus, "svm-passive", **options).summary()["f1"].item()
            print(f"random labels, copies {kind}, group_copies={together}: F1 {f1:.2f}")
