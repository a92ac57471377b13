"""How many near copies the data sets have, how quickly they are found, and what folds they give.

python -m benchmarks.learning.copies

The last part is 300 random texts with random labels, each there three times. Guessing gives an F1
of about 0.3, or less if it retrieves less.
"""

import time

import numpy as np
import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.features.text.copies import copy_groups
from docsieve.workflows.grouping import n_with_copy

N_TEXTS, N_LABELLED = sized((50_000, 300), (100, 30))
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
    tasks.parser(__doc__).parse_args()
    for name in sized(["reuters", "sbic", "manifestos", "germeval"], [TOY]):
        search(name, tasks.load(name).texts)
    for length in (20, 200):
        texts = random_texts(N_TEXTS * 4 // 5, length)
        search(f"{length} words", texts + [f"Just in: {text}" for text in texts[: N_TEXTS // 5]])
    stream = RANDOM.choice(WORDS, 2 * N_TEXTS + 20)
    search(
        "one chain", [" ".join(stream[start : start + 20]) for start in range(0, 2 * N_TEXTS, 2)]
    )
    texts, labels = random_texts(N_LABELLED, 15), RANDOM.random(N_LABELLED) < 0.3
    for kind, copies in COPIES.items():
        rows = [(copy, labels[n]) for n, text in enumerate(texts) for copy in copies(text, n)]
        corpus = ds.Corpus.from_pandas(pd.DataFrame(rows, columns=["text", "label"]), label="label")
        for together in (False, True):
            options = {"first_labels": 1000, "group_copies": together, "progress": False}
            options |= sized({}, {"folds": 2, "svm_costs": [1.0]})
            f1 = ds.compare(corpus, "svm-passive", **options).summary()["f1"].item()
            print(f"random labels, copies {kind}, group_copies={together}: F1 {f1:.2f}")
