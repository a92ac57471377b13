"""What learning by passage gains on long texts, and that short texts lose nothing.

python benchmarks/passages.py [--release FOLDER] [--only TRIAL] [police joined short abstracts]

FOLDER is a checkout of an earlier release, whose `Hybrid` goes through the same trials. Labels are
chosen by the loop, 25 at a time, and scores are on held-out thirds. It needs DOCSIEVE_DATA.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold

import docsieve as ds

SEEDS, N_FOLDS, BATCH = (0, 1, 2), 3, 25
POLICE = {
    "KILL": "firing, killed, shot",
    "ARREST": "arrested, arrest, detained",
    "FORCE": "firing, lathi, teargas",
    "FAIL": "failed, inaction, mute",
}
N_JOINED, RELEVANT_PER_FOLD = 15, 60
DOCUMENTS_PER_FOLD = (500, 300)


class Trial(NamedTuple):
    name: str
    texts: list[str]
    relevant: np.ndarray
    hybrid: ds.Hybrid
    n_labels: int
    folds: np.ndarray | None = None  # else they are drawn for each seed
    truths: Sequence[list[str]] = ()  # each text's relevant sentences


def data(*parts: str) -> Path:
    return Path(os.environ["DOCSIEVE_DATA"], *parts)


def police() -> Iterator[Trial]:
    articles = pd.read_csv(data("police", "articles.csv.gz"))
    sentences = pd.read_csv(data("police", "sentences.csv.gz"))
    for name, keywords in POLICE.items():
        true = sentences[sentences[name] == 1].groupby("doc_id")["text"].agg(list)
        truths = [true.get(doc_id, []) for doc_id in articles["doc_id"]]
        texts, relevant = articles["text"].tolist(), articles[name].to_numpy(bool)
        yield Trial(name, texts, relevant, ds.Hybrid(keywords), 150, truths=truths)


def short_texts(name: str) -> tuple[np.ndarray, np.ndarray, str | list[str]]:
    """Texts to join, their labels, and the starting keywords."""
    if name == "police":
        sentences = pd.read_csv(data("police", "sentences.csv.gz"))
        sentences = sentences.assign(text=sentences["text"].str.strip()).drop_duplicates("text")
        texts, labels = sentences["text"].to_numpy(object), sentences["ARREST"].to_numpy(bool)
        return texts, labels, POLICE["ARREST"]
    corpus = ds.datasets.load(name)
    texts = corpus.texts
    if name == "reuters":  # its first paragraphs, each with the label of its article
        texts = [" ".join(text.split("\n    ")[0].split()) for text in texts]
    return np.array(texts, object), corpus.labels.to_numpy(bool), ds.datasets.keywords(name)


def joined() -> Iterator[Trial]:
    """Each fold has source texts of its own. A relevant one is used once; others may recur."""
    for name, size in product(("reuters", "police", "manifestos", "sbic"), DOCUMENTS_PER_FOLD):
        sources, labels, keywords = short_texts(name)
        random = np.random.default_rng(0)
        positives, negatives = (random.permutation(sources[rows]) for rows in (labels, ~labels))
        texts, truths = [], []
        for fold in range(N_FOLDS):
            for place in range(size):
                parts = list(random.choice(negatives[fold::N_FOLDS], N_JOINED, replace=False))
                truths.append(
                    [positives[fold::N_FOLDS][place]] if place < RELEVANT_PER_FOLD else []
                )
                if truths[-1]:
                    parts[random.integers(N_JOINED)] = truths[-1][0]
                texts.append("\n\n".join(parts))
        relevant = np.array([bool(own) for own in truths])
        folds = np.repeat(np.arange(N_FOLDS), size)
        yield Trial(
            f"{name}-{len(texts)}", texts, relevant, ds.Hybrid(keywords), 200, folds, truths
        )


def short() -> Iterator[Trial]:
    for name in ("reuters", "sbic", "manifestos", "germeval"):
        corpus, encoder = ds.datasets.load(name), "none" if name == "germeval" else "auto"
        hybrid = ds.Hybrid(ds.datasets.keywords(name), encoder=encoder)
        yield Trial(name, corpus.texts, corpus.labels.to_numpy(bool), hybrid, 250)


def abstracts() -> Iterator[Trial]:
    """Texts that are long enough for passages, but are relevant as a whole."""
    records = pd.read_csv(next(data("screening").glob("*.csv*"))).fillna("")
    texts = (records["title"] + "\n\n" + records["abstract"]).tolist()
    hybrid = ds.Hybrid("nudg*, default, reminder", encoder="none")
    yield Trial("abstracts", texts, records["label_included"].to_numpy(bool), hybrid, 200)


def splits(trial: Trial, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    if trial.folds is None:
        folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed)
        yield from folds.split(trial.relevant, trial.relevant)
    else:
        for fold in range(N_FOLDS):
            yield np.flatnonzero(trial.folds != fold), np.flatnonzero(trial.folds == fold)


def holds_one(text: str, span: Sequence[int], sentences: list[str]) -> bool:
    """Whether a span shares more than half of itself, or of one of these sentences, with it."""
    for sentence in map(str.strip, sentences):
        start = text.index(sentence)
        shared = min(span[1], start + len(sentence)) - max(span[0], start)
        if shared > min(len(sentence), span[1] - span[0]) / 2:
            return True
    return False


def passage_hits(trial: Trial, features: Any, rows: np.ndarray) -> dict[str, float]:
    """For relevant texts: how often the deciding passage, and the top sentence alone, are right."""
    from docsieve.methods.hybrid.explanations import deciding_spans

    texts, passages = [trial.texts[row] for row in rows], features[rows].matrices["passages"]
    odds = np.split(trial.hybrid.passages_.passage_odds(passages), passages.bounds[1:-1])
    best = passages.bounds[:-1] + [own.argmax() for own in odds]
    spans = {
        "passage": deciding_spans(trial.hybrid, texts, features[rows]),
        "sentence": passages.spans[best],
    }
    truths = [trial.truths[row] for row in rows]
    hits = {name: np.mean(list(map(holds_one, texts, own, truths))) for name, own in spans.items()}
    lengths = [np.diff(own).ravel() for own in spans.values()]
    return hits | {"two_sentences": np.mean(lengths[0] > lengths[1])}


def measure(trial: Trial) -> pd.Series:
    hybrid, rows = trial.hybrid, []
    features = hybrid.prepare(trial.texts)
    by_passage = getattr(hybrid, "passages_", None) is not None
    for seed in SEEDS if trial.folds is None else SEEDS[:1]:  # on fixed folds, seeds agree
        for pool, test in splits(trial, seed):
            texts = [trial.texts[row] for row in pool]
            loop = ds.LearningLoop(hybrid, texts, seed=seed, features=features[pool])
            while len(loop.labels) < trial.n_labels:
                batch = loop.next_batch(BATCH)
                loop.teach(batch, trial.relevant[pool][batch])
            start = time.process_time()
            loop.margins()
            row = {"by_passage": by_passage, "refit_s": time.process_time() - start}
            margins, truth = hybrid.margins(features[test]), trial.relevant[test]
            row["f1"] = f1_score(truth, margins > 0)
            row["average_precision"] = average_precision_score(truth, margins)
            if by_passage and trial.truths:
                row |= passage_hits(trial, features, test[truth])
            rows.append(row)
    return pd.DataFrame(rows).mean().rename(trial.name)


def main() -> None:
    suites = {suite.__name__: suite for suite in (police, joined, short, abstracts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(suites))
    parser.add_argument("--release", type=Path)
    parser.add_argument("--only", default="")
    asked = parser.parse_args()
    for name in asked.suites:
        trials = (trial for trial in suites[name]() if asked.only in ("", trial.name))
        table = pd.DataFrame(map(measure, trials))
        if name == "police":
            table.loc["mean"] = table.mean()
        print(Path(ds.__file__).parents[2].name, table.round(3).to_string(), sep="\n", flush=True)
        if asked.release:
            environment = os.environ | {"PYTHONPATH": str(asked.release / "python")}
            command = [sys.executable, __file__, name, f"--only={asked.only}"]
            subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
