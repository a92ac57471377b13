"""Projects of 100,000 and a million short documents, beside scikit-learn on words alone.

python -m benchmarks.speed.large_project

Nothing is embedded here: for the run with vectors, each text is cached with the vector of the
sentence that it was varied from.
"""

import os
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import measure
from benchmarks.tasks import sized
from benchmarks.varied import KEYWORDS, sentences, varied
from docsieve.features.vectors.vector_cache import VectorCache

SIZES = sized((100_000, 1_000_000), (300, 600))
N_LABELS, BATCH, N_REFITS = sized((1000, 25, 5), (75, 25, 1))


def project(folder: Path, encoder: str) -> dict[str, float]:
    """From a file to the first batch; then refits near 1,000 labels; then opening it again."""
    os.environ["DOCSIEVE_CACHE"] = str(folder / "cache")
    start = time.perf_counter()
    corpus = ds.read_corpus(folder / "texts.parquet", label="label")
    truth = corpus.labels.to_numpy(bool)
    made = ds.Project.create(folder / encoder, corpus, KEYWORDS, encoder=encoder)
    del corpus
    made.next_batch(BATCH)
    ready = time.perf_counter() - start

    def answer(made: ds.Project, n: int) -> float:
        start = time.perf_counter()
        ids = made.next_batch(n)["doc_id"]
        made.add_labels({doc_id: truth[int(doc_id) - 1] for doc_id in ids})
        return time.perf_counter() - start

    for _ in range(5):
        answer(made, (N_LABELS - BATCH * N_REFITS) // 5)
    refit = median(map(partial(answer, made), [BATCH] * N_REFITS))
    del made
    start = time.perf_counter()
    ds.Project.open(folder / encoder).next_batch(BATCH)
    return {"ready_s": ready, "refit_s": refit, "reopen_s": time.perf_counter() - start}


def peer(folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    frame = pd.read_parquet(folder / "texts.parquet")
    features = TfidfVectorizer(sublinear_tf=True).fit_transform(frame["text"])
    ready, start = time.perf_counter() - start, time.perf_counter()
    model = LogisticRegression().fit(features[:N_LABELS], frame["label"][:N_LABELS])
    np.argsort(np.abs(model.decision_function(features)))
    return {"ready_s": ready, "refit_s": time.perf_counter() - start}


def write(folder: Path, n: int, vectors: np.ndarray) -> None:
    frame = varied(n)
    frame[["text", "label"]].to_parquet(folder / "texts.parquet")
    os.environ["DOCSIEVE_CACHE"] = str(folder / "cache")
    cache = VectorCache(*ds.Encoder().identity())
    for _, part in frame.groupby(frame.index // 100_000):
        cache.put(dict(zip(part["text"], vectors[part["sentence"]], strict=True)))


def main() -> None:
    vectors, rows = ds.Encoder().encode(sentences()["text"]), []
    for n in SIZES:
        with TemporaryDirectory() as scratch:
            write(folder := Path(scratch), n, vectors)
            runs = {
                "scikit-learn": measure(peer, folder),
                "words": measure(project, folder, "none"),
                "with vectors": measure(project, folder, "auto"),
            }
        for name, run in runs.items():
            ratio = run.value["ready_s"] / runs["scikit-learn"].value["ready_s"]
            own = {"ready_to_peer": ratio, "cpu_s": run.cpu, "peak_mb": run.megabytes}
            rows.append({"documents": n, "run": name, **run.value, **own})
    table = pd.DataFrame(rows).set_index(["documents", "run"])
    print(table.round(2).to_string())
    print("Growth:", (table.loc[SIZES[1]] / table.loc[SIZES[0]]).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    main()
