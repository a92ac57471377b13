"""How long a coder waits for `Hybrid` on Reuters, and int8 ONNX against float32 torch.

python benchmarks/learner_speed.py

Both encoders embed the same articles, in the same windows, from an empty cache, on all cores.
"""

import os
import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import docsieve as ds

ENCODERS = {"onnx": "Xenova/all-MiniLM-L6-v2", "torch": "sentence-transformers/all-MiniLM-L6-v2"}


def time_embedding(texts: list[str]) -> None:
    seconds, vectors = {name: [] for name in ENCODERS}, {}
    for name, model in [*ENCODERS.items()] * 3:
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
    loop = ds.LearningLoop(ds.Hybrid(ds.datasets.keywords("reuters")), corpus)
    batch = loop.next_batch(25)
    while len(loop.labels) < 1000:
        start = time.perf_counter()
        loop.teach(batch, truth[batch])
        batch = loop.next_batch(25)
        seconds = time.perf_counter() - start
        if len(loop.labels) % 250 == 0:
            print(f"refit and next batch, {len(loop.labels)} labels: {seconds:.2f} s")


if __name__ == "__main__":
    reuters = ds.datasets.load("reuters")
    time_embedding(reuters.texts[::25])
    time_refitting(reuters)
