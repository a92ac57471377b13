"""What a simulated second reader does to the learner's recall interval, in an audit of 400.

python benchmarks/reader_audit.py [--audits 300] [NAME ...]

A project gets 300 labels, and then a reader's answers for every document, which inform both the
learner and the audit's design. "reader" is that of readers.py, drawn five times. The misleading
ones: "blind" is the same but flags nothing that the learner missed; "contrary" flags the opposite;
"random" flags as many by lot; "echo" flags the learner's finds and its next 300 documents.
Each audit scores the learner's selection from "before" it had the answers, and from "after".
"""

from collections import defaultdict
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from audited import KEYWORDS, N_LABELS, Subject, judged, load, parser, show, simulate
from scipy.stats import rankdata

import docsieve as ds
from benchmarks.learning.readers import simulated
from docsieve.project.audit.drawing import Frame
from docsieve.stats.audit.intervals import score_retrieval

NAMES = ("sbic:disabled", "manifestos:Immigration")
N_READERS = 5


def before_the_draw(project: ds.Project, truth: np.ndarray) -> Subject:
    learner = project.retrieve()["relevant"].to_numpy(bool)
    known, _, chance, groups = (values[0] for values in Frame.of(project._subjects()))
    return Subject(truth, known, chance, learner, groups > 0)


def with_each_reader(name: str) -> dict[str, list[Subject]]:
    corpus, random = load(name), np.random.default_rng(0)
    labels = corpus.labels.set_axis(corpus.ids).astype(bool)
    truth, subjects = labels.to_numpy(), defaultdict(list)
    with TemporaryDirectory() as folder:
        project = ds.Project.create(folder, corpus, KEYWORDS[name])
        for _ in range(N_LABELS // 25):
            project.add_labels(labels[project.next_batch(25)["doc_id"]])
        project.retrieve("keywords", use_labels=False)
        project.retrieve(name="before")
        alone = before_the_draw(project, truth)
        good = [simulated(truth, alone.chance, random) for _ in range(N_READERS)]
        readers = [
            *(("reader", flags) for flags in good),
            ("blind", good[0] & (alone.learner | ~truth)),
            ("contrary", ~good[0]),
            ("random", random.permutation(good[0])),
            ("echo", alone.learner | (rankdata(-alone.chance) <= alone.learner.sum() + 300)),
        ]
        for kind, flags in readers:
            project.add_predictions(pd.Series(flags, labels.index), "reader")
            subjects[kind].append(before_the_draw(project, truth))
    return {"none": [alone], **subjects}


def trial(
    subjects: list[Subject], before: np.ndarray, random: np.random.Generator
) -> dict[str, float]:
    subject = subjects[random.integers(len(subjects))]
    audit, figures = subject.audit(subject.design(random)), {}
    for name, retrieved in {"before": before, "after": subject.learner}.items():
        recall = retrieved[subject.truth].mean()
        found = judged(score_retrieval(audit, retrieved)["recall"], recall) | {"recall": recall}
        figures |= {f"{name}: {figure}": value for figure, value in found.items()}
    return figures


def measure(readers: dict[str, list[Subject]], audits: int) -> dict[str, pd.Series]:
    before = readers["none"][0].learner
    return {kind: simulate(partial(trial, each, before), audits) for kind, each in readers.items()}


if __name__ == "__main__":
    asked = parser(__doc__, 300, NAMES).parse_args()
    for name in asked.names:
        show(name, measure(with_each_reader(name), asked.audits))
