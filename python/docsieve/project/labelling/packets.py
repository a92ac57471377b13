"""A packet: one HTML file with the desk, the codebook and one coder's documents.

It holds what `_content` names and no more. Documents are known in it only by their place, so that
neither an id nor a key tells a spot check or a rereading from the rest.
"""

import base64
import hashlib
import json
import re
import secrets
from importlib.resources import files
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from docsieve.corpus.replacing import replacing
from docsieve.errors import InputError, listing
from docsieve.project.labelling import gold, sheets
from docsieve.project.labelling.forms import forms_of
from docsieve.project.labelling.returns import of_earlier_audit
from docsieve.project.state.codebook import for_coders
from docsieve.project.state.subject import Subjects
from docsieve.store.team import PacketStore

DESK_FILES = files(__package__) / "desk_files"
_ITEM = ["place", "doc_id", "key", "is_gold"]


class _Packet(NamedTuple):
    about: dict[str, Any]  # its token, coder, task and number
    items: pd.DataFrame
    is_new: bool


def write_packet(subjects: Subjects, batch: pd.DataFrame, path: str | Path, coder: str) -> Path:
    """Write a packet, and note what it holds, by which its answers are known on their return.

    Written again before any answer is back, it is the same packet.
    """
    sheets.check_new(path := Path(path).expanduser())
    return _write(subjects, _packet(subjects, batch, coder), path)


def write_packet_into(subjects: Subjects, batch: pd.DataFrame, folder: Path, coder: str) -> Path:
    """The same, under the packet's own name, as any disk takes it and no file there has it."""
    packet = _packet(subjects, batch, coder)
    name = re.sub(r"\W+", "-", coder).strip("-")[:60] or "coder"
    stem = f"{name}-{packet.about['task']}-{packet.about['number']}"
    stems = chain([stem], (f"{stem}-copy-{number}" for number in count(2)))
    paths = (folder / f"{one}.html" for one in stems)
    return _write(subjects, packet, next(path for path in paths if not path.exists()))


def _packet(subjects: Subjects, batch: pd.DataFrame, coder: str) -> _Packet:
    store = PacketStore(subjects.first.log.study)
    coder = subjects.first.log.known_as(coder or batch.attrs.get("coder", ""))
    batch = _checked(batch, subjects, coder)
    layout = sheets.layout(subjects)
    asked = batch.assign(key=sheets.row_keys(batch, coder, layout["stamp"], layout["awaited"]))
    task, earlier = task_of(subjects, asked), store.items()
    earlier = earlier[(earlier["coder"] == coder) & (earlier["task"] == task)]
    asked = asked.assign(is_gold=task == "practice")
    if (same := _same_packet(earlier[~of_earlier_audit(earlier, subjects)], asked)) is not None:
        token, number = same["token"].iloc[0], int(same["number"].iloc[0])
        items = _with_gold(asked, same[same["is_gold"] & (task != "practice")][_ITEM])
    else:
        token, number = secrets.token_hex(12), earlier["packet"].nunique() + 1
        items = _with_gold(asked, _spot_checks(subjects, asked, task, coder, layout["stamp"]))
    about = {"token": token, "coder": coder, "task": task, "number": number}
    return _Packet(about, items, is_new=same is None)


def _write(subjects: Subjects, packet: _Packet, path: Path) -> Path:
    page = _page(_content(subjects, packet.items, packet.about))
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", newline="\n")
        if packet.is_new:
            store = PacketStore(subjects.first.log.study)
            store.save(packet.about, packet.items[_ITEM].to_dict("records"))
    return path


def _checked(batch: pd.DataFrame, subjects: Subjects, coder: str) -> pd.DataFrame:
    if not coder:
        raise InputError("needs a name, since a packet is one person's.", argument="coder")
    if not isinstance(batch, pd.DataFrame) or "doc_id" not in batch or batch.empty:
        cause = "The batch has no documents, so no packet was written."
        raise InputError(cause, "Give a table with a column doc_id.", kind="empty_batch")
    batch = batch.astype({"doc_id": "string"}).reset_index(drop=True)
    if len(unknown := batch["doc_id"][~batch["doc_id"].isin(subjects.first.documents.ids)]):
        cause = f"The batch has ids that the project lacks: {listing(unknown)}."
        raise InputError(cause, kind="unknown_ids")
    return batch


def task_of(subjects: Subjects, asked: pd.DataFrame) -> str:
    """What a batch with its keys is for: ``final`` labels, open ``questions``, an audit's
    ``check``, the ``audit`` itself, ``practice`` if all of it is gold, or else ``training``."""
    if "questions" in asked:
        return "questions"
    if {"relevant", "irrelevant"} <= set(asked) or {"reason", "labelled_by"} <= set(asked):
        return "final"
    if not asked["key"].str.endswith("r0").all():
        return "check"
    if asked["doc_id"].isin(subjects.first.audits.drawn()).any():
        return "audit"
    return "practice" if asked["doc_id"].isin(gold.for_practice(subjects)).all() else "training"


def _same_packet(earlier: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame | None:
    """The items of a packet that asks just this, and of which nothing has come back."""
    for _, own in earlier.groupby("packet"):
        keys = own.loc[~own["is_gold"] | (own["task"] == "practice"), "key"]
        if own["action"].isna().all() and keys.tolist() == asked["key"].tolist():
            return own
    return None


def _spot_checks(
    subjects: Subjects, asked: pd.DataFrame, task: str, coder: str, stamp: str
) -> pd.DataFrame:
    """Gold documents, each with a random ``place`` among all."""
    is_blind = task in ("training", "audit", "check")
    ids = pd.Series(gold.spot_checks(subjects, coder, asked["doc_id"]) * is_blind, dtype="string")
    random = np.random.default_rng([subjects.first.settings.seed, *asked["key"][0].encode()])
    places = random.choice(len(asked) + len(ids), len(ids), replace=False)
    keys = ids.map(sheets.document_key).astype("string") + f"{stamp}r0"
    return pd.DataFrame({"place": places, "doc_id": ids, "key": keys, "is_gold": True})


def _with_gold(asked: pd.DataFrame, hidden: pd.DataFrame) -> pd.DataFrame:
    places = np.setdiff1d(np.arange(len(asked) + len(hidden)), hidden["place"])
    parts = [asked.assign(place=places), *[hidden] * (len(hidden) > 0)]
    return pd.concat(parts).sort_values("place").reset_index(drop=True)


def _content(subjects: Subjects, items: pd.DataFrame, packet: dict[str, Any]) -> dict[str, Any]:
    """All that leaves the machine."""
    texts = subjects.first.documents.show(items["doc_id"].tolist())["text"].fillna("")
    forms = forms_of(subjects, packet["coder"], items, packet["task"])
    documents = [{"text": text, **form.for_desk()} for text, form in zip(texts, forms, strict=True)]
    if packet["task"] == "practice":
        known = gold.gold_table(subjects)
        known = known.assign(subject=known["subject"].map(subjects.names))
        for document, doc_id in zip(documents, items["doc_id"], strict=True):
            own = known.loc[known["doc_id"] == doc_id, ["subject", "label", "reason", "answers"]]
            document["gold"] = own.to_dict("records")
    codebook = for_coders({one.name: one.codebook.latest for one in subjects})
    questions = [f"Question: {one.as_text()}" for one in subjects.questions.values()]
    return packet | {
        "subjects": [[name, number] for number, name in subjects.names.items()],
        "codebook": [*codebook, *questions],
        "documents": documents,
    }


def _page(content: dict[str, Any]) -> str:
    """The policy lets the page's own script and style run, and forbids every request."""

    def joined(suffix: str) -> str:
        parts = (DESK_FILES / f"{name}.{suffix}" for name in ("highlights", "desk", "packet"))
        return "\n".join(part.read_text("utf-8") for part in parts)

    def digest(code: str) -> str:
        return base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()

    script, style = joined("js"), joined("css")
    template = (DESK_FILES / "packet.html.jinja").read_text("utf-8")
    return jinja2.Template(template, keep_trailing_newline=True).render(
        script=script,
        style=style,
        script_digest=digest(script),
        style_digest=digest(style),
        desk=(DESK_FILES / "desk.html").read_text("utf-8"),
        content=json.dumps(content, ensure_ascii=False).replace("<", "\\u003c"),
    )
