"""From one subject's rows of the log to one label per document."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd


def tally(standing: pd.DataFrame) -> pd.DataFrame:
    """By document, in the order first labelled, its readings and its label.

    ``relevant`` and ``irrelevant`` count the readings. ``label`` is 1, 0 or NaN: the settlement if
    it is ``settled``, else an adjudicator's ruling, else the majority if it was ``reread``, else
    what the coders agree on. It is ``undecidable`` once someone who reread it was unsure.
    """
    rows, ids = standing["doc_id"].factorize()
    coded, reread = (standing["kind"] == "label").to_numpy(), (standing["rereading"] > 0).to_numpy()
    said = standing["label"].map({"relevant": 1.0, "irrelevant": 0.0}).to_numpy(float)

    def count(readings: np.ndarray) -> np.ndarray:
        return np.bincount(rows[readings], minlength=len(ids))

    yes, no = count(coded & (said == 1)), count(coded & (said == 0))
    decided = (yes != no) & ((count(reread) > 0) | (yes * no == 0))
    label = np.where(decided, yes > no, np.nan)
    for final in (standing["is_ruling"].to_numpy(bool) & ~np.isnan(said), ~coded):
        label[rows[final]] = said[final]  # of several for a document, the last stays
    votes = {
        "relevant": yes,
        "irrelevant": no,
        "reread": count(reread) > 0,
        "undecidable": count(reread & np.isnan(said)) > 0,
        "settled": count(~coded) > 0,
        "label": label,
    }
    return pd.DataFrame(votes, ids.rename("doc_id"))


def in_words(labels: pd.Series) -> pd.Series:
    """The ``label`` of a `tally` as ``relevant``, ``irrelevant`` or ``unsure``."""
    return labels.map({1: "relevant", 0: "irrelevant"}).astype("string").fillna("unsure")


def disputed(standing: pd.DataFrame) -> pd.Index:
    """The documents on which readings differ, and that only a settlement can decide."""
    votes = tally(standing)
    differ = (votes["relevant"] > 0) & (votes["irrelevant"] > 0) & votes["label"].isna()
    being_reread = votes["reread"] & ~votes["undecidable"]
    return votes.index[differ & ~votes["settled"] & ~being_reread]


def first_readings(standing: pd.DataFrame) -> pd.DataFrame:
    """The labels but for rereadings, which are not drawn with equal probabilities."""
    return standing[standing["rereading"] == 0]


def for_training(standing: pd.DataFrame) -> pd.DataFrame:
    """The labels that were given neither in an audit nor in its check."""
    return standing[standing["audit"].isna() & (standing["rereading"] == 0)]


def in_overlap(doc_ids: pd.Series, share: float, seed: int) -> np.ndarray:
    """Whether each document is among the ``share`` that a second coder labels too."""
    return lottery(doc_ids, seed) < share


def lottery(doc_ids: Iterable[str], seed: int | str) -> np.ndarray:
    """For each document a uniform random number, which no other document bears on."""
    draws = [hashlib.sha256(f"{seed} {doc_id}".encode()).digest()[:4] for doc_id in doc_ids]
    return np.array([int.from_bytes(draw) / 2**32 for draw in draws], float)
