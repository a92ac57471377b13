"""The benchmarks' subjects, each with its true labels, groups and people's readings.

Those in `CHOOSING` helped to settle the audit's constants. Those in `REPORTING` had no say in them.
All but the toy are read from DOCSIEVE_DATA, whose README credits their coders.
"""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import tasks

CHOOSING = [
    *["agendas:Health", "agendas:Environment", "agendas:Immigration", "agendas:Transportation"],
    *["reuters:crude", "reuters:ship", "manifestos:Immigration", "police:ARREST"],
]
REPORTING = [
    *["agendas:Defence", "agendas:Education", "agendas:Energy", "agendas:Agriculture"],
    *["reuters:grain", "reuters:interest", "sbic:disabled", tasks.SOCIAL],
]
HALVES = dict.fromkeys(CHOOSING, "choosing") | dict.fromkeys(REPORTING, "reporting")
REALLY_CODED = [
    *["crowd:immigration", "populism:elite", "populism:centr", "populism:left", "populism:right"]
]
SECOND_THEME, SECOND_LANGUAGE = "theme:Environment", "language:Immigration"
JOINED = {
    "joined:green": ["Environment", "Energy", "Agriculture"],
    "joined:rights": ["Immigration", "Civil Rights"],
    "joined:abroad": ["Defence", "International Affairs", "Foreign Trade"],
}

_KEYWORDS = {
    "joined:green": "environment*, energy, farm*",
    "joined:rights": "immigra*, discriminat*, rights",
    "joined:abroad": "defence, international, trade",
    "agendas:Health": "nhs, health, hospital*",
    "agendas:Environment": "environment*, pollution, climate",
    "agendas:Immigration": "immigra*, asylum, migrant*",
    "agendas:Transportation": "transport, rail*, road*",
    "agendas:Defence": "defence, nato, armed",
    "agendas:Education": "school*, education, teacher*",
    "agendas:Energy": "energy, coal, electricity",
    "agendas:Agriculture": "farm*, agricultur*, food",
    "agendas:Labour": "job*, employ*, union*",
    "agendas:Law": "crime, police, prison*",
    "agendas:Civil": "rights, discriminat*, equality",
    "agendas:Macroeconomics": "inflation, tax*, economy",
    "agendas:Non-policy": "conservative*, labour, manifesto",
    "agendas:Government": "government, parliament, council*",
    "agendas:International": "europe*, international, aid",
    "agendas:Social": "pension*, benefit*, welfare",
    "agendas:Community": "housing, home*, tenant*",
    "agendas:Banking": "bank*, business*, consumer*",
    "agendas:Space": "science, research, broadband",
    "agendas:Public": "scotland, wales, ireland",
    "agendas:Foreign": "trade, export*, tariff*",
    "moral:care": "harm*, hurt*, suffer*, cruel*, compassion*",
    "moral:equality": "equal*, racis*, sexis*, discriminat*",
    "moral:proportionality": "deserv*, earn*, merit*, fair*",
    "moral:loyalty": "loyal*, betray*, traitor*, patriot*",
    "moral:authority": "authorit*, obey*, respect*, law*",
    "moral:purity": "disgust*, gross, filth*, sin, sacred",
    "review:nudging": "nudg*, reminder*, default*",
    "crowd:immigration": "immigration, asylum, immigrants",
    "populism:elite": "elite*, regierung, versag*",
    "populism:centr": "volk, bürger*, steuerzahler*",
    "populism:left": "konzern*, reiche*, profit*",
    "populism:right": "migrant*, islam*, altparteien",
    SECOND_THEME: "environment*, pollution, climate",
    SECOND_LANGUAGE: "immigra*, asylum, migrant*",
}
AGENDAS = [name for name in _KEYWORDS if name.startswith("agendas:")]


class Subject(NamedTuple):
    """``documents`` has ``text``, ``truth`` and ``group``. ``readings`` has a ``row`` of those,
    a ``coder`` and an ``answer``, where people's single answers are known. Where there is a
    follow-up question, both have a ``choice``, which numbers its answers from 0, or is -1."""

    documents: pd.DataFrame
    keywords: str
    readings: pd.DataFrame | None = None
    encoder: str = "none"


@cache
def load(name: str) -> Subject:
    """The subject named ``dataset:topic``. Short English texts get the default encoder."""
    dataset, _, topic = name.partition(":")
    if dataset in ("crowd", "populism"):
        return _really_coded(name)
    if dataset in _FROM_TABLES:
        return Subject(_FROM_TABLES[dataset](topic), _KEYWORDS[name], encoder="auto")
    frame = tasks.load(name).to_pandas()
    documents = pd.DataFrame(
        {"text": frame["text"], "truth": frame["label"].astype(bool), "group": _groups(name, frame)}
    )
    encoder = "auto" if dataset in ("manifestos", "sbic") else "none"
    return Subject(documents, tasks.keywords(name), encoder=encoder)


def first_readings(subject: Subject, slips: float, random: np.random.Generator) -> pd.DataFrame:
    """An ``answer`` and a ``coder`` for each document: one real reading at random if there are
    any, or else a simulated coder's, who reverses this share of the true labels."""
    if subject.readings is None:
        truth = subject.documents["truth"].to_numpy()
        return pd.DataFrame({"answer": truth ^ (random.random(len(truth)) < slips), "coder": "one"})
    shuffled = subject.readings.sample(frac=1, random_state=random)
    return shuffled.drop_duplicates("row").set_index("row").sort_index()


def _groups(name: str, frame: pd.DataFrame) -> pd.Series:
    if "date" in frame:
        period = "M" if name.startswith("reuters") else "W"
        return pd.to_datetime(frame["date"]).dt.to_period(period).dt.start_time
    if name == tasks.SOCIAL or name == tasks.TOY:
        return pd.to_datetime(frame["year"].astype(int).astype(str))
    return frame.get("party", frame.get("source", "all"))


def _table(*path: str) -> pd.DataFrame:
    return pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], *path))


def _agendas(topic: str) -> pd.DataFrame:
    frame = _table("agendas", "sentences.csv.gz")
    years = pd.to_datetime(frame["year"].astype(str))
    return frame.assign(truth=frame["topic"].str.startswith(topic), group=years)


def _with_second_theme(topic: str) -> pd.DataFrame:
    """In 1997 alone, the subject takes in transport, of which the keywords say nothing."""
    frame = _agendas(topic)
    second = (frame["year"] == 1997) & (frame["topic"] == "Transportation")
    frame = frame[second | (frame["topic"] != "Transportation")]
    return frame.assign(truth=frame["truth"] | second, is_blind=frame["year"] == 1997)


def _with_second_language(topic: str) -> pd.DataFrame:
    """A further group is German, and relevant where most coders saw right-wing populism."""
    german = _really_coded("populism:right").documents.head(2500)
    english = _agendas(topic).astype({"group": str})
    return pd.concat([english.assign(is_blind=False), german.assign(group="German", is_blind=True)])


def _joined(name: str) -> pd.DataFrame:
    """The subject is several topics, and its question is which."""
    frame = _agendas("")
    topics = [frame["topic"].str.startswith(topic) for topic in JOINED[f"joined:{name}"]]
    choice = np.select(topics, range(len(topics)), -1)
    return frame.assign(truth=choice >= 0, choice=choice)


def _moral(foundation: str) -> pd.DataFrame:
    comments = _table("moral", "comments.csv.gz")
    return comments[["doc_id", "text"]].assign(truth=comments[foundation] == 1)


def _review(_: str) -> pd.DataFrame:
    records = _table("screening", "Nagtegaal_2019.csv")
    texts = records["title"].fillna("") + "\n" + records["abstract"].fillna("")
    return pd.DataFrame({"text": texts, "truth": records["label_included"] == 1})


_FROM_TABLES = {
    "moral": _moral,
    "review": _review,
    "joined": _joined,
    "agendas": _agendas,
    "theme": _with_second_theme,
    "language": _with_second_language,
}


def _really_coded(name: str) -> Subject:
    """The truth is what more than half of a sentence's readings say."""
    dataset, topic = name.split(":")
    stem = "immigration" if dataset == "crowd" else dataset
    sentences = _table("coders", f"{stem}_sentences.csv.gz")
    given = _table("coders", f"{stem}_readings.csv.gz").drop_duplicates(["doc_id", "coder"])
    rows = pd.Index(sentences["doc_id"]).get_indexer(given["doc_id"])
    readings = pd.DataFrame({"row": rows, "coder": given["coder"], "answer": given[topic] == 1})
    truth = readings.groupby("row")["answer"].mean() > 0.5
    groups = sentences.get("party", "all")
    documents = pd.DataFrame({"text": sentences["text"], "truth": truth, "group": groups})
    if "stance" in given:  # hostile, neutral or favourable, as most say; a tie goes to the mean
        readings["choice"] = (1 - given["stance"]).fillna(-1).astype(int)
        said = readings[readings["choice"] >= 0]
        votes = pd.crosstab(said["row"], said["choice"])
        distance = np.abs(said.groupby("row")["choice"].mean().to_numpy()[:, None] - np.arange(3))
        documents["choice"] = (votes - distance / 10).idxmax(axis=1)
        documents["choice"] = documents["choice"].where(truth, -1).astype(int)
    return Subject(documents, _KEYWORDS[name], readings)
