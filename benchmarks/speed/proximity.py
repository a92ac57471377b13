"""Searches by distance against the search for the same two words as a phrase, on a million texts.

python -m benchmarks.speed.proximity

Times are CPU times, and the median of several searches. What an index works out on the first use of
a kind of connector is timed apart.
"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks import tasks
from benchmarks.tasks import sized
from benchmarks.varied import varied
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.methods.query import matches, parse

N_DOCUMENTS, N_SEARCHES = sized((1_000_000, 15), (400, 1))
TARGET = 3
# Rare and common words in each order, and globs.
PAIRS = [
    ("asylum", "seekers"),
    ("climate", "change"),
    ("public", "services"),
    ("immigration", "to"),
    ("the", "government"),
    ("of", "the"),
    ("immigra*", "control*"),
]
CONNECTORS = ["W/5", "PRE/5", "W/50", "W/S", "W/P"]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def search(query: str, index: Index) -> int:
    return int(matches(parse(query), index).sum())


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    texts = varied(N_DOCUMENTS)["text"].tolist()
    start = time.process_time()
    index = Index(Tokens.from_texts(texts))
    print(f"The index of {len(index.tokens.codes):,} tokens: {time.process_time() - start:.1f} s")
    for unit in ("words", "paragraphs", "sentences"):
        print(f"Counting {unit}, once: {seconds(partial(getattr, index.rulers, unit)):.1f} s")
    ratios = []
    for first, second in PAIRS:
        queries = [f'"{first} {second}"', *(f"{first} {near} {second}" for near in CONNECTORS)]
        hits = [search(query, index) for query in queries]
        rounds = [[seconds(partial(search, q, index)) for q in queries] for _ in range(N_SEARCHES)]
        phrase, *others = map(median, zip(*rounds, strict=True))
        ratios += [other / phrase for other in others]
        print(f"{queries[0]}: {1000 * phrase:.1f} ms, {hits[0]:,} documents")
        for near, other, n_hits in zip(CONNECTORS, others, hits[1:], strict=True):
            print(
                f"  {near}: {1000 * other:.1f} ms, {n_hits:,} documents, ratio {other / phrase:.1f}"
            )
    print(f"The highest ratio is {max(ratios):.1f}, and the target is at most {TARGET}.")
