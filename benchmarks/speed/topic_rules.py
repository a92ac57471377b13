"""Scoring all 1,706,900 topic rules on Reuters, against batched matrix products in NumPy.

python -m benchmarks.speed.topic_rules [shares.npz]

The file keeps the topic shares of the study's seven models, and is made if it is missing. To save
time they get ten EM iterations each. Both sides use all cores.
"""

from itertools import chain, combinations
from pathlib import Path

import numpy as np

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import measure, timed
from benchmarks.tasks import sized
from docsieve.methods.topics.search import score_rules
from docsieve.threads import in_threads, one_blas_thread

N_TOPICS = sized((5, 15, 30, 50, 70, 90, 110), (5,))
THRESHOLDS = (0.1, 0.3, 0.5, 0.7)
BATCH = 64


def fit_shares(path: Path) -> None:
    corpus = tasks.load(tasks.REUTERS)
    dfm = ds.build_dfm(corpus)
    fits = {str(k): ds.Ctm(k, max_iterations=10).fit(dfm) for k in N_TOPICS}
    shares = {k: fit.theta_.astype(np.float32) for k, fit in fits.items()}  # as a study has them
    np.savez(path, relevant=corpus.labels.to_numpy(bool), **shares)


def native(theta: np.ndarray, relevant: np.ndarray, size: int) -> np.ndarray:
    rules = score_rules(theta, relevant, size, THRESHOLDS)
    return np.hstack([rules.tp, rules.fp])


def products(theta: np.ndarray, relevant: np.ndarray, size: int) -> np.ndarray:
    members = chain.from_iterable(combinations(range(theta.shape[1]), size))
    sets = np.fromiter(members, np.int32).reshape(-1, size)
    sides = [np.ascontiguousarray(theta[side].T, float) for side in (relevant, ~relevant)]

    def count(batch: np.ndarray) -> np.ndarray:
        chosen = np.zeros((len(batch), theta.shape[1]))
        np.put_along_axis(chosen, batch, 1, axis=1)
        sums = [chosen @ side for side in sides]
        # Counting packed bits is quicker than count_nonzero along an axis.
        bits = (np.packbits(side >= t, axis=1) for side in sums for t in THRESHOLDS)
        return np.column_stack([np.bitwise_count(b).sum(axis=1, dtype=np.int32) for b in bits])

    with one_blas_thread():
        return np.vstack(list(in_threads(count, np.array_split(sets, len(sets) // BATCH + 1))))


def score_all(path: Path, by_products: bool) -> np.ndarray:
    """True and false positives at each threshold, for every set of up to three topics."""
    score, saved = products if by_products else native, dict(np.load(path))
    relevant = saved.pop("relevant")
    score(saved["5"], relevant, 2)
    with timed():
        return np.vstack([score(theta, relevant, n) for theta in saved.values() for n in (1, 2, 3)])


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=tasks.out() / "shares.npz")
    path = parser.parse_args().file.with_suffix(".npz")
    if not path.exists():
        fit_shares(path)
    theirs, ours = measure(score_all, path, True), measure(score_all, path, False)
    print(f"NumPy: {theirs}\nnative: {ours}")
    print(f"ratio: {theirs.wall / ours.wall:.1f}, by CPU time {theirs.cpu / ours.cpu:.1f}")
    print(f"{ours.value.size // 2:,} rules; equal: {np.array_equal(theirs.value, ours.value)}")
