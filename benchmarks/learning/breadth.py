"""Hybrid's held-out F1 at 250 labels, on 32 subjects: half for choosing and half for reporting.

python -m benchmarks.learning.breadth [--half reporting] [--runs 10] [SUBJECT ...]

Each run holds out a random third of the corpus. The learner starts from the keywords, and asks
about the rest in batches of 25. Where people's single answers are known, each label is one of them,
and the truth is the majority's. The halves were fixed before any result. Decide nothing by the
reporting half.
"""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import train_test_split

import docsieve as ds
from benchmarks import tasks
from benchmarks.subjects import Subject, first_readings, load
from benchmarks.tasks import TOY, sized

HALVES = {
    "choosing": [
        *["agendas:Health", "agendas:Environment", "agendas:Immigration"],
        *["agendas:Transportation", "agendas:Labour"],
        *["moral:care", "moral:proportionality", "moral:purity"],
        *["populism:elite", "populism:left", "germeval", "crowd:immigration"],
        *["reuters:crude", "reuters:ship", "sbic:disabled", "police:ARREST"],
    ],
    "reporting": [
        *["agendas:Defence", "agendas:Education", "agendas:Energy"],
        *["agendas:Agriculture", "agendas:Law", "agendas:Civil"],
        *["moral:equality", "moral:loyalty", "moral:authority"],
        *["populism:centr", "populism:right", tasks.SOCIAL],
        *["reuters:grain", "reuters:interest", "review:nudging", "police:FORCE"],
    ],
}
N_LABELS, BATCH = sized(250, 50), 25


def run(subject: Subject, learner: ds.Hybrid, features: Any, seed: int) -> dict[str, float]:
    """F1, average precision, and the mean wait for a batch in seconds."""
    texts, truth = (subject.documents[name].to_numpy() for name in ("text", "truth"))
    answers = first_readings(subject, 0, np.random.default_rng(seed))["answer"].to_numpy()
    rows = np.arange(len(texts))
    pool, test = train_test_split(rows, test_size=1 / 3, stratify=truth, random_state=seed)
    loop = ds.LearningLoop(learner, list(texts[pool]), seed=seed, features=features[pool])
    start = time.process_time()
    while len(loop.labels) < N_LABELS:
        batch = loop.next_batch(BATCH)
        loop.teach(batch, answers[pool[batch]])
    wait = (time.process_time() - start) * BATCH / N_LABELS
    margins = loop.learner.margins(features[test])
    return {
        "f1": f1_score(truth[test], margins > 0),
        "average_precision": average_precision_score(truth[test], margins),
        "wait": wait,
    }


def measure(name: str, seeds: Iterable[int], **settings: Any) -> pd.DataFrame:
    """A row for each run on this subject. Every text is embedded first."""
    subject = load(name)
    learner = ds.Hybrid(**{"keywords": subject.keywords} | settings)
    features = learner.prepare(subject.documents["text"].tolist())
    return pd.DataFrame({"subject": name, **run(subject, learner, features, s)} for s in seeds)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("subjects", nargs="*")
    parser.add_argument("--half", choices=HALVES, default="reporting")
    parser.add_argument("--runs", type=int, default=sized(10, 1))
    asked = parser.parse_args()
    names = asked.subjects or sized(HALVES[asked.half], [TOY])
    runs = pd.concat(measure(name, range(asked.runs)) for name in names)
    means = runs.groupby("subject", sort=False).mean()
    means.loc["mean"] = means.mean()
    print(means.round(3).to_string())
