"""Projects that are ready for an audit, as arrays, and what the benchmarks of the audit share.

A project gets 300 labels and freezes its learner and its bare keyword query. The police articles
(Halterman et al. 2021) are read from police/articles.csv.gz in DOCSIEVE_DATA.
"""

import argparse
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import docsieve as ds
from docsieve.stats.audit.design import Design, design
from docsieve.stats.audit.intervals import Audit, Interval

N_LABELS, SIZE = 300, 400
KEYWORDS = {
    "reuters:crude": "oil, crude, opec",
    "reuters:grain": "grain, wheat, corn",
    "reuters:ship": "ship, shipping, port",
    "reuters:interest": "interest, rate, rates",
    "reuters:coffee": "coffee, ico, arabica",
    "sbic:disabled": "disabled, retard, wheelchair",
    "manifestos:Immigration": "immigration, asylum, immigrants",
    "police:KILL": "firing, killed, shot",
    "police:ARREST": "arrested, arrest, detained",
    "police:FORCE": "firing, lathi, teargas",
}
# Immigration was coded in one year's manifestos only, so a trend needs the other coding.
SOCIAL, _SOCIAL_KEYWORDS = "manifestos:Social", "crime, family, rights"


@dataclass
class Subject:
    """For each document: the truth; the label given, or NaN; the learner's probability; and
    whether the learner and the keywords retrieve it."""

    truth: np.ndarray
    known: np.ndarray
    chance: np.ndarray
    learner: np.ndarray
    keywords: np.ndarray

    @property
    def groups(self) -> np.ndarray:
        return np.where(self.learner, 2, self.keywords)

    @property
    def recall(self) -> float:
        return self.learner[self.truth].mean()

    def design(self, random: np.random.Generator, n: int = SIZE) -> Design:
        return design(np.isnan(self.known), self.chance, self.groups, n, random)

    def audit(self, plan: Design, n: int = SIZE) -> Audit:
        """An audit that is answered with the true labels."""
        labels = np.where(np.isnan(self.known), self.truth, self.known)
        return Audit(plan.strata, self.chance, plan.sample(n)[0], labels)


def load(name: str) -> ds.Corpus:
    dataset, topic = name.split(":")
    if name == SOCIAL:
        return _social_policy()
    if dataset != "police":
        return ds.datasets.load(dataset, topic)
    articles = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "police", "articles.csv.gz"))
    return ds.Corpus.from_pandas(articles.assign(label=articles[topic] == 1), label="label")


def _social_policy() -> ds.Corpus:
    """Every third of the sentences that were coded for economic and social policy."""
    frame = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "uk_manifestos", "sentences.csv.gz"))
    frame = frame.dropna(subset="crowd_econsocial_label").iloc[::3]
    frame = frame.assign(label=frame["crowd_econsocial_label"] == "Social")
    return ds.Corpus.from_pandas(frame, text="texts", label="label")


def train(name: str, cache: Path | None, slips: float = 0.0) -> Subject:
    """The subject after its labelling, in which this share of the answers is reversed."""
    file = cache and cache / f"{name.replace(':', '-')}-{slips:g}.npz"
    if file and file.exists():
        return Subject(**np.load(file))
    corpus = load(name)
    truth = corpus.labels.set_axis(corpus.ids).astype(bool)
    answers = truth ^ (np.random.default_rng(0).random(len(truth)) < slips)
    query = _SOCIAL_KEYWORDS if name == SOCIAL else KEYWORDS[name]
    with TemporaryDirectory() as folder:
        project, asked = ds.Project.create(folder, corpus, query), []
        while len(asked) < N_LABELS:
            batch = project.next_batch(25)["doc_id"]
            project.add_labels(answers[batch])
            asked.extend(batch)
        learner, keywords = project.retrieve(), project.retrieve("keywords", use_labels=False)
    subject = Subject(
        truth.to_numpy(),
        np.where(truth.index.isin(asked), answers, np.nan),
        learner["score"].to_numpy(float),
        learner["relevant"].to_numpy(bool),
        keywords["relevant"].to_numpy(bool),
    )
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, **vars(subject))
    return subject


def judged(interval: Interval, truth: float) -> dict[str, float]:
    """Whether the interval covers the truth, its width, and the estimate's error."""
    estimate, low, high = interval
    return {"coverage": low <= truth <= high, "width": high - low, "error": estimate - truth}


def parser(
    description: str, audits: int, names: Collection[str] = KEYWORDS
) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("names", nargs="*", default=list(names), help=", ".join(names))
    options.add_argument("--audits", type=int, default=audits)
    options.add_argument("--cache", type=Path, help="a folder that keeps the trained projects")
    return options


def simulate(trial: Callable[[np.random.Generator], dict[str, float]], audits: int) -> pd.Series:
    """Each figure's mean over the trials in which it is defined."""
    random = np.random.default_rng(0)
    return pd.DataFrame([trial(random) for _ in range(audits)]).astype(float).mean()


def show(title: str, rows: dict[str, pd.Series]) -> None:
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)
