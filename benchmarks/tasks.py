"""The real tasks that benchmarks share: a labelled corpus and a keyword query for each.

The police articles (Halterman et al. 2021) are read from police/articles.csv.gz in DOCSIEVE_DATA.
"""

import argparse
import os
from functools import cache
from pathlib import Path

import pandas as pd

import docsieve as ds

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
SOCIAL = "manifestos:Social"
TOY, N_TOY_DOCUMENTS = "synthetic:toy", 400
_OTHER_KEYWORDS = {SOCIAL: "crime, family, rights", TOY: "flood, floods, levee"}


def parser(description: str | None) -> argparse.ArgumentParser:
    """A script's options, with the one that all share."""
    options = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument(
        "--toy", action="store_true", help="run at a size that only shows that the script works"
    )
    return options


def keywords(name: str) -> str:
    """The query that a task starts from."""
    return (KEYWORDS | _OTHER_KEYWORDS)[name]


def load(name: str) -> ds.Corpus:
    """The corpus of a task named ``dataset:topic``. `TOY` needs no download."""
    if name == TOY:
        return _toy()
    if name == SOCIAL:
        return _social_policy()
    dataset, topic = name.split(":")
    if dataset != "police":
        return ds.datasets.load(dataset, topic)
    articles = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "police", "articles.csv.gz"))
    return ds.Corpus.from_pandas(articles.assign(label=articles[topic] == 1), label="label")


@cache
def _toy() -> ds.Corpus:
    """A few synthetic documents, of which a tenth are relevant."""
    frame = ds.datasets.load("synthetic").to_pandas()
    relevant = frame[frame["label"]].head(N_TOY_DOCUMENTS // 10)
    others = frame[~frame["label"]].head(N_TOY_DOCUMENTS - len(relevant))
    return ds.Corpus.from_pandas(pd.concat([relevant, others]).sort_index(), label="label")


def _social_policy() -> ds.Corpus:
    """Every third of the sentences that were coded for economic and social policy."""
    frame = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "uk_manifestos", "sentences.csv.gz"))
    frame = frame.dropna(subset="crowd_econsocial_label").iloc[::3]
    frame = frame.assign(label=frame["crowd_econsocial_label"] == "Social")
    return ds.Corpus.from_pandas(frame, text="texts", label="label")
