"""How long a coder waits for `Hybrid` on Reuters, and int8 ONNX against float32 torch.

python -m benchmarks.speed.learner

Both encoders embed the same articles, in the same windows, from an empty cache, on all cores.
"""

import os
import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import sized

ENCODERS = {"onnx": "Xenova/all-MiniLM-L6-v2", "torch": "sentence-transformers/all-MiniLM-L6-v2"}


def time_embedding(texts: list[str]) -> None:
    seconds, vectors = {name: [] for name in ENCODERS}, {}
    for name, model in [*ENCODERS.items()] * sized(3, 1):
        encoder = ds.Encoder(model)
        encoder.check()
        with TemporaryDirectory() as empty, patch.dict(os.environ, DOCSIEVE_CACHE=empty):
            start = time.perf_counter()
            vectors[name] = encoder.encode(texts)
            seconds[name].append(time.perf_counter() - start)
    onnx, torch = (np.median(seconds[name]) for name in ENCODERS)
    cosine = (vectors["onnx"] * vectors["torch"]).sum(axis=1).mean()
    print(f"{len(texts)} texts: ONNX {onnx:.1f} s, torch {torch:.1f} s, ratio {torch / onnx:.2f}")
    print(f"mean cosine between their vectors: {cosine:.3f}")


def time_refitting(corpus: ds.Corpus) -> None:
    truth = corpus.labels.to_numpy(bool)
    loop = ds.LearningLoop(ds.Hybrid(tasks.keywords(tasks.REUTERS)), corpus)
    batch = loop.next_batch(25)
    while len(loop.labels) < sized(1000, 250):
        start = time.perf_counter()
        loop.teach(batch, truth[batch])
        batch = loop.next_batch(25)
        seconds = time.perf_counter() - start
        if len(loop.labels) % 250 == 0:
            print(f"refit and next batch, {len(loop.labels)} labels: {seconds:.2f} s")


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    reuters = tasks.load(tasks.REUTERS)
    time_embedding(reuters.texts[::25])
    time_refitting(reuters)
