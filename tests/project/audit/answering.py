"""A corpus whose relevant documents take a stance, and projects that ask for it."""

from functools import cache

import numpy as np
import pandas as pd

import docsieve as ds

STANCES = ["hostile", "neutral", "favourable"]
BY_PARTY = {"left": [0.15, 0.25, 0.6], "right": [0.6, 0.25, 0.15], "centre": [0.3, 0.4, 0.3]}
COLUMNS = ["doc_id", "text", "party", "year", "w"]


@cache
def speeches(n=1500):
    """A fifth is about migration, and none of the greens'. Half of those give their stance away."""
    random = np.random.default_rng(1)
    party = random.choice([*BY_PARTY, "green"], n, p=[0.32, 0.32, 0.3, 0.06])
    label = (random.random(n) < 0.2) & (party != "green")
    stance = [
        random.choice(STANCES, p=BY_PARTY[own]) if is_relevant else None
        for own, is_relevant in zip(party, label, strict=True)
    ]
    tells = dict(zip(STANCES, ["threat", "figures", "welcome"], strict=True))

    def text(own):
        words = [f"word{number}" for number in random.integers(0, 150, 8)]
        if own:
            words += [*random.choice(["migrants", "asylum", "border", "visa"], 2, replace=False)]
            words += [tells[own]] * (random.random() < 0.5)
        return " ".join(words)

    columns = {"text": list(map(text, stance)), "party": party, "label": label, "stance": stance}
    columns |= {"year": random.integers(2015, 2021, n), "w": np.where(party == "left", 5.0, 1.0)}
    ids = [f"s{number}" for number in range(n)]
    return pd.DataFrame({"doc_id": ids, **columns}, ids)


def read(batch, columns=("label", "stance"), truth=None):
    truth = speeches() if truth is None else truth
    return truth.loc[batch["doc_id"], ["doc_id", *columns]].reset_index(drop=True)


def started(folder, truth=None, answers=STANCES, n_labels=150):
    """With training labels, and with the question unless there are no ``answers``."""
    truth = speeches() if truth is None else truth
    corpus = ds.Corpus.from_pandas(truth[COLUMNS])
    project = ds.Project.create(folder, corpus, "migrants, asylum", encoder="none")
    if answers:
        project.add_question("stance", answers, ordered=True)
    columns = ["label", "stance"] if answers else ["label"]
    if n_labels:
        project.add_labels(read(truth.head(n_labels), columns, truth), "ab", answered_by="people")
    return project


def audited(project, truth=None, n=250, seed=0, adjudicator=None):
    """Its audit, answered and checked."""
    columns = ["label", *["stance"] * ("stance" in project.labels())]
    drawn = project.draw_audit(n, seed, adjudicator=adjudicator)
    project.add_labels(read(drawn, columns, truth), "ab")
    while len(batch := project.audit().reread_batch(coder=adjudicator or "ab")):
        project.add_labels(read(batch, columns, truth), adjudicator or "ab")
    return project.audit()
