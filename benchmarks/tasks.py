"""The real tasks that benchmarks share: a labelled corpus and a keyword query for each.

The police articles (Halterman et al. 2021) are read from police/articles.csv.gz in DOCSIEVE_DATA.
"""

import argparse
import os
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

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
_OTHER_KEYWORDS = {
    SOCIAL: "crime, family, rights",
    TOY: "flood, floods, levee",
    f"{TOY}-farming": "barley, cattle",
}
_Size = TypeVar("_Size")


def sized(full: _Size, toy: _Size) -> _Size:
    """The second if the script was given ``--toy``, and else the first."""
    return toy if "--toy" in sys.argv else full


REUTERS = sized("reuters", TOY)
_scratch = TemporaryDirectory()


def out() -> Path:
    """The folder for work that a stopped run resumes. A toy run leaves nothing there."""
    folder = sized(Path(__file__).parent, Path(_scratch.name)) / "out"
    folder.mkdir(exist_ok=True)
    return folder


def parser(description: str | None) -> argparse.ArgumentParser:
    """A script's options, with the one that all share."""
    options = argparse.ArgumentParser(
        description=description,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    options.add_argument(
        "--toy", action="store_true", help="run at a size that only shows that the script works"
    )
    return options


def keywords(name: str) -> str:
    """The query that a task starts from."""
    return (KEYWORDS | _OTHER_KEYWORDS).get(name) or ", ".join(ds.datasets.keywords(name))


def description(name: str) -> str:
    """A sentence on a data set's default topic."""
    return ds.datasets.description("synthetic" if name == TOY else name)


def load(name: str) -> ds.Corpus:
    """The corpus of a task named ``dataset`` or ``dataset:topic``. `TOY` needs no download."""
    if name.startswith(TOY):
        return _toy(name.partition("-")[2] or "floods")
    if name == SOCIAL:
        return _social_policy()
    dataset, _, topic = name.partition(":")
    if dataset != "police":
        return ds.datasets.load(dataset, topic or None)
    articles = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "police", "articles.csv.gz"))
    return ds.Corpus.from_pandas(articles.assign(label=articles[topic] == 1), label="label")


@cache
def _toy(topic: str) -> ds.Corpus:
    """A few synthetic documents, of which a tenth are on floods."""
    frame = ds.datasets.load("synthetic").to_pandas()
    relevant = frame[frame["label"]].head(N_TOY_DOCUMENTS // 10)
    others = frame[~frame["label"]].head(N_TOY_DOCUMENTS - len(relevant))
    frame = pd.concat([relevant, others]).sort_index()
    frame["label"] = frame["topics"].str.contains(topic)
    return ds.Corpus.from_pandas(frame, label="label")


def _social_policy() -> ds.Corpus:
    """Every third of the sentences that were coded for economic and social policy."""
    frame = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "uk_manifestos", "sentences.csv.gz"))
    frame = frame.dropna(subset="crowd_econsocial_label").iloc[::3]
    frame = frame.assign(label=frame["crowd_econsocial_label"] == "Social")
    return ds.Corpus.from_pandas(frame, text="texts", label="label")
