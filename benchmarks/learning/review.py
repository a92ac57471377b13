"""How many wrong labels the head of the review queue holds, with a simulated coder.

python -m benchmarks.learning.review [--seeds N] [NAME ...]

Slips: the coder reverses 5% of 300 answers, and the learner chooses its batches from those.
A new meaning: after 300 right answers on Reuters, the definition widens to a second topic.
The queue is read once as it stands, and again in three batches of ten with corrections between.
"""

from itertools import groupby
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized

SLIPS, BATCH = 0.05, 10
N_LABELS, HEAD = sized((300, 30), (50, 10))
WIDENED = {
    "reuters:crude": ("reuters:nat-gas", "Natural gas counts too."),
    "reuters:grain": ("reuters:oilseed", "Soybeans and other oilseeds count too."),
    "reuters:interest": ("reuters:money-fx", "Exchange rates and currency markets count too."),
    TOY: (f"{TOY}-farming", "Farming counts too."),
}


def truth_of(name: str) -> pd.Series:
    corpus = tasks.load(name)
    return corpus.labels.set_axis(corpus.ids).astype(bool)


def labelled(project: ds.Project, name: str, answers: pd.Series) -> tuple[ds.Project, pd.Index]:
    subject = f"subject {len(project.subjects())}"
    project.add_subject(subject, tasks.keywords(name))
    own = project[subject]
    for _ in range(N_LABELS // 25):
        own.add_labels(answers[own.next_batch(25)["doc_id"]])
    return own, pd.Index(own.labels()["doc_id"])


def found(project: ds.Project, wrong: pd.Series, truth: pd.Series) -> dict[str, int]:
    at_once, in_batches = wrong[project.review(HEAD)["doc_id"]].sum(), 0
    for _ in range(HEAD // BATCH):
        batch = project.review(BATCH)["doc_id"]
        project.correct(truth[batch])
        in_batches += wrong[batch].sum()
    return {"wrong": wrong.sum(), "at_once": at_once, "in_batches": in_batches}


def slips(project: ds.Project, name: str, seed: int) -> dict[str, int]:
    truth = truth_of(name)
    answers = truth ^ (np.random.default_rng(seed).random(len(truth)) < SLIPS)
    own, asked = labelled(project, name, answers)
    return found(own, (answers != truth)[asked], truth)


def new_meaning(project: ds.Project, name: str) -> dict[str, int]:
    added, rule = WIDENED[name]
    before = truth_of(name)
    after = before | truth_of(added)
    own, asked = labelled(project, name, before)
    own.revise(instructions=rule, new_meaning=True)
    return found(own, (before != after)[asked], after)


def show(title: str, rows: list[dict[str, object]]) -> None:
    counts = pd.DataFrame(rows).groupby("subject").sum()
    counts.loc["all"] = counts.sum()
    shares = counts[["at_once", "in_batches"]].div(counts["wrong"], axis=0)
    print(f"\n{title}\n{counts[['wrong']].join(shares.round(2))}", flush=True)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(list(tasks.KEYWORDS), [TOY]))
    parser.add_argument("--seeds", type=int, default=sized(2, 1))
    options, slipped, widened = parser.parse_args(), [], []
    for _, group in groupby(options.names, lambda name: name.partition(":")[0]):
        names = list(group)
        with TemporaryDirectory() as folder:
            project = ds.Project.create(folder, tasks.load(names[0]))
            for name in names:
                for seed in range(options.seeds):
                    slipped.append({"subject": name, **slips(project, name, seed)})
                if name in WIDENED:
                    widened.append({"subject": name, **new_meaning(project, name)})
    show("Slips", slipped)
    if widened:
        show("A new meaning", widened)
