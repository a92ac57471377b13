"""Any number of short documents: the manifesto sentences, each with some of its words changed."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks import tasks

SOURCE = tasks.sized("manifestos", tasks.TOY)
KEYWORDS = tasks.keywords(SOURCE)


@cache
def sentences() -> pd.DataFrame:
    return tasks.load(SOURCE).labelled().to_pandas()[["text", "label"]]


def varied(n: int, seed: int = 0) -> pd.DataFrame:
    """``text``, ``label`` and the ``sentence`` that it came from.

    Two words are swapped for others from the corpus. One text in ten also gets a made-up name, so
    that the vocabulary grows with the corpus, as it does on social media.
    """
    random, split = np.random.default_rng(seed), sentences()["text"].str.split().tolist()
    pool = [word for words in split for word in words]
    origins, texts = random.integers(len(split), size=n), []
    draws = zip(origins.tolist(), random.integers(2**31, size=(n, 5)).tolist(), strict=True)
    for origin, (first, second, one, other, name) in draws:
        words = split[origin].copy() or [""]
        words[first % len(words)] = pool[one % len(pool)]
        words[second % len(words)] = pool[other % len(pool)]
        texts.append(" ".join(words) + (f" @user{name:x}" if name % 10 == 0 else ""))
    labels = sentences()["label"].to_numpy(bool)[origins]
    return pd.DataFrame({"text": texts, "label": labels, "sentence": origins})
