"""The file that a packet saves: reading it back, and what each coder still owes."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from docsieve.errors import InputError, counted
from docsieve.messages import Message
from docsieve.project.labelling.answers import Submission, read_submission
from docsieve.project.labelling.follow_ups import open_questions
from docsieve.project.labelling.gold import for_practice
from docsieve.project.labelling.sheets import is_packet, read_keys
from docsieve.project.state.subject import Subjects
from docsieve.store.labels import QUESTIONS
from docsieve.store.team import GoldStore, PacketStore

_MARK = b'"docsieve_packet"'
_SAVE_AGAIN = 'Ask the coder to open the packet, press "Save my answers", and send that file.'
_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Answer(BaseModel):
    place: int
    labels: dict[int, Literal["relevant", "irrelevant", "unsure"]]  # by the subject's number
    answers: dict[str, str]
    note: str
    answered: _Amount  # milliseconds since 1970, by the coder's clock
    seconds: _Amount


class _Saved(BaseModel):
    docsieve_packet: str
    answers: list[_Answer]


class Returned(NamedTuple):
    """What is new in a saved file.

    Attributes
    ----------
    submission : None if nothing is. Its entries also have ``is_gold``, ``is_practice`` and
        ``for_questions``.
    receipts : ``packet``, ``place``, ``answered``, ``seconds`` and ``coder`` of each new answer.
    """

    submission: Submission | None
    receipts: pd.DataFrame
    notes: list[Message]


def is_returned(given: object) -> bool:
    """Whether this is a file that a packet saved, under any name. The packet itself is refused."""
    if not (isinstance(given, str | Path) and (file := Path(given).expanduser()).is_file()):
        return False
    if is_packet(file):
        cause = f"{file.name} is a web page, and a packet does not hold its coder's answers."
        raise InputError(cause, _SAVE_AGAIN, kind="not_the_answers")
    with file.open("rb") as content:
        return _MARK in content.read(64)


def read_returned(path: Path, subjects: Subjects, kind: str) -> Returned:
    """The answers that are later than any that have come back from the same packet."""
    saved, everyones = _parsed(path), PacketStore(subjects.first.log.study).items()
    items = everyones[everyones["token"] == saved.docsieve_packet].set_index("place", drop=False)
    if items.empty or not saved.docsieve_packet:
        cause = f"Nothing was stored: {path.name} is from a packet that this project did not write."
        raise InputError(cause, "Import it where the packet came from.", kind="other_project")
    given = {one.place: one for one in saved.answers}
    numbers = {number for one in saved.answers for number in one.labels}
    if not (set(given) <= set(items.index) and numbers <= set(subjects.names)):
        raise _damaged(path)
    new = [
        one for _, one in sorted(given.items()) if not one.answered <= items["answered"][one.place]
    ]
    coder, own = items["coder"].iloc[0], items.loc[[one.place for one in new]]
    _check_round(own, everyones, subjects, path)

    notes = []
    if n_known := len(given) - len(new):
        cause = f"The project already has {counted(n_known, 'answer')} of {path.name}."
        notes.append(Message(cause, kind="known_answers"))
    if n_open := int((items["action"].isna() & ~items.index.isin(list(given))).sum()):
        cause = f"{coder} has {counted(n_open, 'document')} of this packet left."
        notes.append(Message(cause, "A later file from it adds them.", "packet_open", n=n_open))
    receipts = own[["packet", "place", "coder"]].assign(
        answered=[one.answered for one in new], seconds=[one.seconds for one in new]
    )
    if not new:
        return Returned(None, receipts, notes)
    rows = [
        {
            **{name: answer for name, answer in one.answers.items() if name in subjects.questions},
            "label": {subjects.names[number]: label for number, label in one.labels.items()},
            "note": one.note,
        }
        for one in new
    ]
    table = own[["doc_id", "key", "coder"]].reset_index(drop=True).join(pd.DataFrame(rows))
    submission = read_submission(table, subjects, kind, coder, "", "doc_id", "label")
    is_gold = own["is_gold"].to_numpy()[submission.entries["row"] - 1]
    task = items["task"].iloc[0]
    entries = submission.entries.assign(
        is_gold=is_gold, is_practice=task == "practice", for_questions=task == QUESTIONS
    )
    return Returned(submission._replace(entries=entries, source=path.name), receipts, notes)


def _parsed(path: Path) -> _Saved:
    try:
        return _Saved.model_validate_json(path.read_text("utf-8-sig"))
    except (ValidationError, UnicodeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    cause = f"Nothing was stored: {path.name} is cut short, or has been edited."
    return InputError(cause, _SAVE_AGAIN, kind="damaged_answers")


def _check_round(
    new: pd.DataFrame, everyones: pd.DataFrame, subjects: Subjects, path: Path
) -> None:
    """Refuse answers for an audit that a newer one has replaced, or for documents that the coder
    has since answered in another packet, or been asked to read again."""
    if new.empty:
        return
    packet = new.iloc[0]
    later = everyones[
        (everyones["coder"] == packet["coder"]) & (everyones["packet"] > packet["packet"])
    ]
    is_anew = later["action"].notna() | ((later["task"] == "check") & (packet["task"] != "check"))
    if of_earlier_audit(new, subjects).any():
        why = "A newer audit has been drawn since."
    elif later.loc[is_anew, "doc_id"].isin(new["doc_id"]).any():
        why = f"Its documents have gone to {packet['coder']} again since."
    else:
        return
    raise InputError(
        f"Nothing was stored: {path.name} is from an earlier round ({in_words(packet)}). {why}",
        "Ask for the file from the latest packet.",
        kind="other_round",
    )


def of_earlier_audit(items: pd.DataFrame, subjects: Subjects) -> pd.Series:
    """Whether a later audit has been drawn for every subject of the one that the item is for."""
    audits = [one.audits.numbers(one.number) for one in subjects.every]
    is_latest = items["audit"].isin([number for own in audits for number in own[-1:]])
    return items["task"].isin(["audit", "check"]) & ~is_latest


def in_words(packet: pd.Series) -> str:
    """A packet's name among its coder's, such as "audit packet 2"."""
    return f"{packet['task']} packet {packet['number']}"


def owed(subjects: Subjects) -> pd.DataFrame:
    """The items of packets that are still wanted from their coders. A spot check never is."""
    study, standing = subjects.first.log.study, subjects.standing()
    items = PacketStore(study).items()
    items["rereading"] = read_keys(items)["rereading"].fillna("-1").astype(int)
    items = items[~items["is_gold"] | (items["task"] == "practice")].copy()
    reading = ["coder", "doc_id", "task", "rereading"]
    items["action"] = items.groupby(reading)["action"].transform("max")
    items = items.drop_duplicates(["coder", "doc_id"], keep="last")
    items = items[items["action"].isna() & ~of_earlier_audit(items, subjects)]
    if items.empty:
        return items
    is_drawn = items["doc_id"].isin(subjects.first.audits.drawn())
    items = items[~(is_drawn & (items["task"] == "training"))]
    items = items[~items["is_gold"] | items["doc_id"].isin(for_practice(subjects))]
    if (for_questions := items["task"] == QUESTIONS).any():
        items = items[~for_questions | items["doc_id"].isin(open_questions(subjects).index)]
    # It may have been answered at a desk or on a sheet instead.
    given = pd.concat([standing, GoldStore(study).readings().assign(rereading=0)])
    since = items.reset_index().merge(given, on=["coder", "doc_id", "rereading"])
    return items.drop(since.loc[since["time_y"] >= since["time_x"], "index"].unique())
