"""Each coder's work: how much, how fast, and how often right."""

from typing import Any

import numpy as np
import pandas as pd

from docsieve.project.audit.sample import AuditSample, best_sample
from docsieve.project.labelling import gold, returns
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.labelling import accuracy
from docsieve.store.team import PacketStore

_BREAK = 600  # seconds between two answers at a desk, beyond which the coder was away
_COUNTS = ["n_readings", "n_unsure", "n_owed", "n_checked", "n_gold"]


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]


_STANDARD = _with_ends("sensitivity", "specificity")
_GOLD, _DRIFT = [f"gold_{name}" for name in _STANDARD], _with_ends("drift")
_COLUMNS = ["coder", "n_readings", "n_unsure", "seconds", "n_owed", "owed"]
_COLUMNS += ["n_checked", *_STANDARD, "n_gold", *_GOLD, *_DRIFT]


def coders(subjects: Subjects) -> pd.DataFrame:
    """As `Project.coders` describes it."""
    items, owed = PacketStore(subjects.first.log.study).items(), returns.owed(subjects)
    return subjects.stacked(lambda subject: _table(subject, items, owed))


def _table(subject: Subject, items: pd.DataFrame, owed: pd.DataFrame) -> pd.DataFrame:
    standing = subject.standing()
    readings = standing[standing["kind"] == "label"]
    sample = best_sample(subject) if subject.audits_of_this_meaning() else None
    on_gold, checked = _on_gold(subject, readings), _checked(sample)
    rows = []
    for coder in sorted({*readings["coder"], *on_gold["coder"], *items["coder"]}, key=str.casefold):
        own, own_gold, own_checked, own_items, own_owed = (
            table[table["coder"] == coder] for table in (readings, on_gold, checked, items, owed)
        )
        packets = (
            returns.in_words(one) for _, one in own_owed.drop_duplicates("packet").iterrows()
        )
        row: dict[str, Any] = {
            "coder": coder,
            "n_readings": len(own),
            "n_unsure": (own["label"] == "unsure").sum(),
            "seconds": _pace(own, own_items),
            "n_owed": len(own_owed),
            "owed": ", ".join(packets),
            "n_checked": len(own_checked),
            "n_gold": len(own_gold),
        }
        if sample is not None and own_checked["is_drawn"].any():  # training labels are no sample
            row |= dict(zip(_STANDARD, _against_standard(sample, coder), strict=True))
        row |= dict(zip(_GOLD, _against_gold(own_gold), strict=True))
        row |= dict(zip(_DRIFT, _drift(own_checked, own_gold), strict=True))
        rows.append(row)
    kinds = dict.fromkeys(_COLUMNS, float) | dict.fromkeys(_COUNTS, int)
    return pd.DataFrame(rows, columns=_COLUMNS).astype(
        kinds | {"coder": "string", "owed": "string"}
    )


def _firm(readings: pd.DataFrame) -> pd.DataFrame:
    return readings[readings["label"] != "unsure"]


def _on_gold(subject: Subject, readings: pd.DataFrame) -> pd.DataFrame:
    """Each coder's first answer to a gold document, if firm, with what is ``true``."""
    known = gold.gold_table(Subjects([subject], [subject])).set_index("doc_id")["label"]
    present = readings[readings["meaning"] == subject.codebook.meaning_since]
    given = pd.concat([gold.gold_readings(subject), present]).sort_values("action", kind="stable")
    given = _firm(given[given["doc_id"].isin(known.index)].drop_duplicates(["doc_id", "coder"]))
    return given.assign(true=given["doc_id"].map(known))


def _first_readings(sample: AuditSample) -> pd.DataFrame:
    first = _firm(sample.readings.first)
    return first[(first["kind"] == "label") & first["doc_id"].isin(sample.ids)]


def _checked(sample: AuditSample | None) -> pd.DataFrame:
    """The firm first readings on which the standard has ruled, with what is ``true``."""
    if sample is None or sample.mostly_open:
        return pd.DataFrame(columns=["doc_id", "coder", "label", "true", "is_drawn"])
    first = _first_readings(sample)
    true = first["doc_id"].map(sample.readings.rulings()).map({1: "relevant", 0: "irrelevant"})
    return first.assign(true=true, is_drawn=first["doc_id"].isin(sample.drawn)).dropna(
        subset="true"
    )


def _against_standard(sample: AuditSample, coder: str) -> list[float]:
    first = _first_readings(sample)
    own = first[first["coder"] == coder]
    rows, said = sample.ids.get_indexer(own["doc_id"]), (own["label"] == "relevant").to_numpy()
    is_used = sample.sample.read[rows]
    sensitivity, specificity = accuracy.against_standard(sample.draws, rows[is_used], said[is_used])
    return [*sensitivity, *specificity]


def _against_gold(readings: pd.DataFrame) -> list[float]:
    sides = (readings[readings["true"] == true] for true in ("relevant", "irrelevant"))
    shares = (accuracy.share(int((own["label"] == own["true"]).sum()), len(own)) for own in sides)
    return [value for share in shares for value in share]


def _drift(checked: pd.DataFrame, on_gold: pd.DataFrame) -> accuracy.Interval:
    """Only an audit's documents and spot checks come in random order, so that the later ones are
    no harder than the earlier."""
    series = [checked[checked["is_drawn"].astype(bool)], on_gold[on_gold["is_practice"].eq(False)]]
    wrong = [(own["label"] != own["true"]).to_numpy(bool) for own in series]
    before = np.concatenate([own[: len(own) // 2] for own in wrong])
    after = np.concatenate([own[len(own) - len(own) // 2 :] for own in wrong])
    return accuracy.change(before, after)


def _pace(readings: pd.DataFrame, items: pd.DataFrame) -> float:
    """The median of the times that packets measured, and of the gaps between single answers."""
    single = readings.drop_duplicates("action", keep=False)
    single = single[~single["action"].isin(items["action"])]
    gaps = pd.to_datetime(single["time"], utc=True).diff().dt.total_seconds()
    seconds = [*items["seconds"].dropna(), *gaps[gaps <= _BREAK]]
    return float(np.median(seconds)) if seconds else np.nan
