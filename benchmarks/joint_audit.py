"""One audit of 400 for three subjects, against an audit of 400 for each alone.

python benchmarks/joint_audit.py [--audits 300] [police] [reuters]

The subjects share one project and its 300 labels, so both kinds of audit score the same learners.
"""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from audited import KEYWORDS, N_LABELS, SIZE, Subject, judged, load, parser, show, simulate

import docsieve as ds
from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import score_retrieval

TOPICS = {"police": ["KILL", "ARREST", "FORCE"], "reuters": ["crude", "grain", "ship"]}


def train_together(dataset: str) -> dict[str, Subject]:
    corpora = {topic: load(f"{dataset}:{topic}") for topic in TOPICS[dataset]}
    corpus = corpora[TOPICS[dataset][0]]
    truth = pd.DataFrame({topic: own.labels.astype(bool) for topic, own in corpora.items()})
    truth = truth.set_axis(pd.Index(corpus.ids, name="doc_id"))
    keywords = {topic: KEYWORDS[f"{dataset}:{topic}"] for topic in truth}
    subjects = {}
    with TemporaryDirectory() as folder:
        project = ds.Project.create(folder, corpus, subjects=keywords)
        for _ in range(N_LABELS // 25):
            project.add_labels(truth.loc[project.next_batch(25)["doc_id"]].reset_index())
        asked = truth.index.isin(project.labels()["doc_id"])
        for topic in truth:
            learner = project[topic].retrieve()
            subjects[topic] = Subject(
                truth[topic].to_numpy(),
                np.where(asked, truth[topic], np.nan),
                learner["score"].to_numpy(float),
                learner["relevant"].to_numpy(bool),
                project[topic].retrieve("keywords", use_labels=False)["relevant"].to_numpy(bool),
            )
    return subjects


def trial(subject: Subject, every: list[Subject], random: np.random.Generator) -> dict[str, float]:
    arrays = zip(*[(np.isnan(one.known), one.chance, one.groups) for one in every], strict=True)
    plans = {"joint": design(*map(np.array, arrays), SIZE, random), "alone": subject.design(random)}
    precision, figures = subject.truth[subject.learner].mean(), {}
    for kind, plan in plans.items():
        scores = score_retrieval(subject.audit(plan), subject.learner)
        for measure, truth in (("recall", subject.recall), ("precision", precision)):
            found = judged(scores[measure], truth)
            figures |= {f"{kind} {measure}: {name}": found[name] for name in ("coverage", "width")}
    return figures


if __name__ == "__main__":
    asked = parser(__doc__, 300, TOPICS).parse_args()
    for dataset in asked.names:
        subjects, rows = train_together(dataset), {}
        for topic, subject in subjects.items():
            row = simulate(partial(trial, subject, list(subjects.values())), asked.audits)
            row["ratio"] = row["joint recall: width"] / row["alone recall: width"]
            rows[topic] = row
        show(dataset, rows)
