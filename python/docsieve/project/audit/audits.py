"""A project's audits taken together."""

from functools import partial

import pandas as pd

from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.state.subject import Subjects


def audited(subjects: Subjects) -> Subjects:
    """The subjects, if each has an audit."""
    for subject in subjects:
        Audit(partial(Subjects, [subject], subjects.every), None)
    return subjects


def list_audits(subjects: Subjects) -> pd.DataFrame:
    """A row per audit."""
    started, rows = subjects.first.audits.draws().groupby("audit")["time"].first(), []
    for number in audit_numbers(subjects):
        audit = Audit(lambda: subjects, number)
        names = ", ".join(audit._covered().names.values())
        earlier = any(number not in one.audits_of_this_meaning() for one in audit._covered())
        state = (*audit.counts().values(), audit.is_finished(), earlier)
        rows.append((number, started[number], *state, names))
    columns = [
        "audit",
        "drawn",
        "n_drawn",
        "n_unanswered",
        "finished",
        "earlier_meaning",
        "subjects",
    ]
    table = pd.DataFrame(rows, columns=columns)
    return table if subjects.several else table.drop(columns="subjects")
