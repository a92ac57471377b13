"""A round: a packet for each coder of a team, with their share of what is due."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from docsieve.corpus.corpus import as_names
from docsieve.errors import InputError, counted
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.labelling import gold
from docsieve.project.labelling.follow_ups import open_questions
from docsieve.project.labelling.packets import write_packet_into
from docsieve.project.labelling.queue import Queue
from docsieve.project.labelling.returns import owed
from docsieve.project.state.subject import Subjects
from docsieve.store.labels import QUESTIONS

_FOR_TRAINING = 50  # the learner learns nothing until a packet is back


def hand_out(
    subjects: Subjects,
    folder: str | Path,
    coders: Sequence[str] | str,
    n: int | None,
    practice: bool,
) -> pd.DataFrame:
    """Write the packets. Returns ``coder``, ``task``, ``n_documents`` and ``file`` of each."""
    log, folder = subjects.first.log, Path(folder).expanduser()
    known = (log.known_as(name) for name in as_names(coders))
    team = list({name.casefold(): name for name in known if name}.values())
    if not team:
        raise InputError("needs at least one name.", argument="coders")
    if n is not None and n < 1:
        raise InputError(f"must be 1 or more; got {n}.", argument="n")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Cannot make the folder {folder}: {error.strerror}."
        raise InputError(cause, "Name another.") from error
    rows = []
    for coder, task, batch in _batches(subjects, team, n, practice):
        if len(batch):
            file = write_packet_into(subjects, batch, folder, coder)
            rows.append((coder, task, len(batch), str(file)))
    table = pd.DataFrame(rows, columns=["coder", "task", "n_documents", "file"])
    for coder in (name for name in team if name not in set(table["coder"])):
        say(Message(f"Nothing is due from {coder} now.", kind="nothing_due", coder=coder))
    return table


def _batches(
    subjects: Subjects, team: list[str], n: int | None, practice: bool
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Whoever has a packet open gets what is left of it again, and nothing more."""
    out = owed(subjects)
    out = out[out["coder"].isin(team) & (out["task"] != "final")]
    due = open_questions(subjects)
    for coder, own in out.groupby("coder", sort=False):
        own = own[own["packet"] == own["packet"].min()]
        task, batch = own["task"].iloc[0], own[["doc_id"]]
        if task == QUESTIONS:
            batch = batch.assign(questions=batch["doc_id"].map(due).map(", ".join))
        say(
            Message(f"{coder} has a packet open, and gets the rest of it again.", kind="still_owed")
        )
        yield coder, task, batch
    free = [coder for coder in team if coder not in set(out["coder"])]
    if practice:
        for coder in free:
            yield coder, "practice", gold.practice_batch(subjects, n, coder)
        return
    audit = Audit(lambda: subjects, None) if audit_numbers(subjects) else None
    if audit is None or (audit.is_finished() and due.empty):
        for coder in free:
            yield (
                coder,
                "training",
                Queue(subjects, coder).for_training(n or _FOR_TRAINING, None, True),
            )
        return
    # An adjudicator who read a document first would be checking their own answer.
    adjudicator = Audit(lambda: subjects, audit_numbers(subjects)[-1]).standard()["adjudicator"]
    readers = [coder for coder in team if coder != adjudicator] or team
    first = {coder: audit.batch(coder=coder) for coder in readers}
    if any(map(len, first.values())):
        first = {coder: batch for coder, batch in first.items() if coder in free}
        yield from _shared_out(subjects, audit, first, out["doc_id"], n)
        return
    if adjudicator and adjudicator not in team and (n_due := audit.n_due()):
        say(_for_adjudicator(n_due, adjudicator))
    for coder in free:
        if not adjudicator or coder == adjudicator:
            yield coder, "check", audit.reread_batch(n, coder=coder)


def _for_adjudicator(n_documents: int, adjudicator: str) -> Message:
    return Message(
        f"The check, of {counted(n_documents, 'document')}, is for the adjudicator, {adjudicator}.",
        "Add that name to {coders=} for a packet, or else use {reread_batch()}.",
        kind="left_to_others",
    )


def _shared_out(
    subjects: Subjects, audit: Audit, due: dict[str, pd.DataFrame], out: pd.Series, n: int | None
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each gets an equal share of what anyone may answer, and the second opinions due from them."""
    taken, unanswered = set(out), audit.unanswered()["doc_id"]
    for place, (coder, batch) in enumerate(due.items()):
        task = QUESTIONS if "questions" in batch else "audit"
        batch = batch[~batch["doc_id"].isin(taken)]
        for_anyone = batch["doc_id"].isin(unanswered) | (task == QUESTIONS)
        share = -(-for_anyone.sum() // (len(due) - place))
        batch = batch[~for_anyone | (for_anyone.cumsum() <= share)][:n]
        subjects.first.log.hand_out(coder, batch["doc_id"].tolist(), task)
        taken |= set(batch["doc_id"])
        yield coder, task, batch
