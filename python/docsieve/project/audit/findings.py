"""What an audit says of the corpus itself: prevalence by group, and contrasts."""

import numpy as np
import pandas as pd

from docsieve.errors import listing
from docsieve.messages import Message
from docsieve.project.audit.groups import Groups, Sides
from docsieve.project.audit.sample import AuditSample
from docsieve.stats.audit.contrast import FIRST, SECOND, contrast
from docsieve.stats.audit.prevalence import count_by_group

_SHARES = ["estimate", "low", "high", "model_low", "model_high"]
_BY_THE_MODEL = ["estimate", "model_low", "model_high"]


def prevalence_table(sample: AuditSample, groups: Groups, retrieval: str) -> pd.DataFrame:
    """A row per group, as `Audit.prevalence` describes it."""
    retrieved, predictor = _retrieved(sample, retrieval)
    audit, n_groups = sample.audit, len(groups.names)

    def count(rows: np.ndarray) -> np.ndarray:
        return np.bincount(groups.codes[rows], minlength=n_groups)

    counts = _withheld(
        sample, pd.DataFrame(count_by_group(audit, predictor, groups.codes, n_groups))
    )
    sizes = pd.Series(np.bincount(groups.codes, minlength=n_groups))
    columns = {
        "group": groups.names,
        "n_documents": sizes,
        "n_audited": count(audit.drawn & audit.seen),
        "as_retrieved": count(retrieved) / sizes,
        **{name: counts[name] / sizes for name in _SHARES},
        "contradicted": counts["contradicted"],
        "n_retrieved": count(retrieved),
        "n_relevant": counts["estimate"],
        "n_low": counts["low"],
        "n_high": counts["high"],
    }
    return pd.DataFrame(columns)


def contrast_table(sample: AuditSample, sides: Sides, retrieval: str) -> pd.DataFrame:
    """One row, as `Audit.contrast` describes it."""
    retrieved, predictor = _retrieved(sample, retrieval)
    first, second = sides.codes == FIRST, sides.codes == SECOND
    row = {
        "first": sides.first,
        "second": sides.second,
        "n_first": first.sum(),
        "n_second": second.sum(),
        "as_retrieved": retrieved[first].mean() - retrieved[second].mean(),
        **contrast(sample.audit, predictor, sides.codes)._asdict(),
    }
    return _withheld(sample, pd.DataFrame([row]))


def contradiction(table: pd.DataFrame) -> Message | None:
    """The note on a table's rows that are ``contradicted``, if it has any."""
    if "contradicted" not in table or not table["contradicted"].any():
        return None
    rows = table[table["contradicted"]]
    names = rows["group"] if "group" in rows else rows["first"] + " or " + rows["second"]
    names = names.astype("string").fillna("(missing)")
    if "subject" in rows:
        names = names + " (" + rows["subject"] + ")"
    return Message(
        f"The audit's answers contradict the model for: {listing(names)}. There, go by the "
        "interval that needs no model, and not by the estimate.",
        kind="model_contradicted",
    )


def _retrieved(sample: AuditSample, retrieval: str) -> tuple[np.ndarray, np.ndarray]:
    """What was retrieved, and what the model may know of it: nothing, if it used later labels."""
    audit, (retrieved,) = sample.scoring(retrieval)
    if audit is None or (audit.strata != sample.audit.strata).any():
        return retrieved, sample.audit.chance > 0.5
    return retrieved, retrieved


def _withheld(sample: AuditSample, table: pd.DataFrame) -> pd.DataFrame:
    """Until half of the audit is answered, what the model says would be a guess."""
    if sample.mostly_open:
        return table.assign(**dict.fromkeys(_BY_THE_MODEL, np.nan), contradicted=False)
    return table
