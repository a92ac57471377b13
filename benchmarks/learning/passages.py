"""What learning by passage gains on long texts, and that short texts lose nothing.

python -m benchmarks.learning.passages [--only TRIAL] [police joined short abstracts]

Each trial runs with `Hybrid`'s default and with texts read whole. Labels are chosen by the loop, 25
at a time, and scores are on held-out thirds. It needs DOCSIEVE_DATA.
"""

import os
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
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.methods.hybrid.explanations import deciding_spans

SEEDS, N_FOLDS, BATCH = (0, 1, 2), 3, 25
POLICE = {
    "KILL": "firing, killed, shot",
    "ARREST": "arrested, arrest, detained",
    "FORCE": "firing, lathi, teargas",
    "FAIL": "failed, inaction, mute",
}
N_JOINED, RELEVANT_PER_FOLD, N_JOINED_LABELS = sized((15, 60, 200), (10, 5, 25))
DOCUMENTS_PER_FOLD = sized([500, 300], [20])
SOURCES = sized(["reuters", "police", "manifestos", "sbic"], [TOY])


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
    corpus = tasks.load(name)
    texts = corpus.texts
    if name == "reuters":  # its first paragraphs, each with the label of its article
        texts = [" ".join(text.split("\n    ")[0].split()) for text in texts]
    return np.array(texts, object), corpus.labels.to_numpy(bool), tasks.keywords(name)


def joined() -> Iterator[Trial]:
    """Each fold has source texts of its own. A relevant one is used once; others may recur."""
    for name, size in product(SOURCES, DOCUMENTS_PER_FOLD):
        sources, labels, keywords = short_texts(name)
        random = np.random.default_rng(0)
        positives, negatives = (random.permutation(sources[rows]) for rows in (labels, ~labels))
        texts, truths = [], []
        for fold in range(N_FOLDS):
            for position in range(size):
                parts = list(random.choice(negatives[fold::N_FOLDS], N_JOINED, replace=False))
                truths.append(
                    [positives[fold::N_FOLDS][position]] if position < RELEVANT_PER_FOLD else []
                )
                if truths[-1]:
                    parts[random.integers(N_JOINED)] = truths[-1][0]
                texts.append("\n\n".join(parts))
        relevant = np.array([bool(own) for own in truths])
        folds = np.repeat(np.arange(N_FOLDS), size)
        hybrid = ds.Hybrid(keywords, encoder=sized("auto", "none"))
        yield Trial(f"{name}-{len(texts)}", texts, relevant, hybrid, N_JOINED_LABELS, folds, truths)


def short() -> Iterator[Trial]:
    for name in ("reuters", "sbic", "manifestos", "germeval"):
        corpus, encoder = tasks.load(name), "none" if name == "germeval" else "auto"
        hybrid = ds.Hybrid(tasks.keywords(name), encoder=encoder)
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


def measure(trial: Trial, passages: bool | str) -> pd.Series:
    hybrid, rows = trial.hybrid.set_params(passages=passages), []
    features = hybrid.prepare(trial.texts)
    by_passage = hybrid.passages_ is not None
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
    parser = tasks.parser(__doc__)
    parser.add_argument("suites", nargs="*", default=sized(list(suites), ["joined"]))
    parser.add_argument("--only", default="")
    asked = parser.parse_args()
    for name in asked.suites:
        trials = [trial for trial in suites[name]() if asked.only in ("", trial.name)]
        for title, passages in {"By default": "auto", "Read whole": False}.items():
            table = pd.DataFrame(measure(trial, passages) for trial in trials)
            if name == "police":
                table.loc["mean"] = table.mean()
            print(title, table.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
