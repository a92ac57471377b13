"""A subject's codebook: what coders go by, in versions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from docsieve.messages import Message
from docsieve.project.state.questions import Question
from docsieve.store.subjects import StoredVersion


class Version(NamedTuple):
    """One version of a codebook.

    Attributes
    ----------
    description : the definition of what is relevant.
    instructions : the rules for doubtful cases.
    examples : texts that are relevant.
    new_meaning : whether it changes what counts as relevant; None until the user has said.
    questions : what is asked of a relevant document.
    """

    version: int
    time: str
    description: str
    instructions: str
    examples: list[str]
    new_meaning: bool | None
    questions: Sequence[Question] = ()

    def parts(self) -> dict[str, str]:
        """The parts on what is relevant that are filled in, by their headings."""
        parts = {
            "Definition": self.description,
            "Rules": self.instructions,
            "Examples": "\n".join(f"- {example}" for example in self.examples),
        }
        return {heading: text for heading, text in parts.items() if text.strip()}

    def as_text(self) -> str:
        """Those parts, under headings."""
        return "\n\n".join(f"{heading}:\n{text}" for heading, text in self.parts().items())


def for_coders(latest: Mapping[str, Version]) -> list[str]:
    """The subjects' codebooks as paragraphs. Rules that all share come first, and once."""
    if len(latest) == 1:
        (only,) = latest.values()
        return [f"{heading}:\n{text}" for heading, text in only.parts().items()]
    rules = {version.instructions for version in latest.values()}
    shared = rules.pop() if len(rules) == 1 else ""
    lines = [shared]
    for name, version in latest.items():
        own = "\n".join(text for text in version.parts().values() if text != shared)
        lines.append(own and f"{name}: {own}")
    return list(filter(None, lines))


class Codebook:
    """Every version of one subject's codebook, as stored now."""

    def __init__(self, stored: Sequence[StoredVersion]) -> None:
        self.versions = [_version(*row) for row in stored]
        self.latest = self.versions[-1]

    @property
    def version(self) -> int:
        """The number of the latest version."""
        return self.latest.version

    def as_text(self) -> str:
        """The latest version, under headings."""
        return self.latest.as_text()

    @property
    def questions(self) -> dict[str, Question]:
        """The follow-up questions by name, in the order added."""
        return {question.name: question for question in self.latest.questions}

    @property
    def last_change(self) -> Version:
        """The latest version that did more than add or reword a question."""
        changes = [new for old, new in pairwise(self.versions) if new.questions == old.questions]
        return changes[-1] if changes else self.versions[0]

    @property
    def meaning_since(self) -> int:
        """The first version that means what the latest does. Earlier labels may be out of date."""
        return max((one.version for one in self.versions if one.new_meaning), default=1)

    def undecided(self, standing: pd.DataFrame) -> list[int]:
        """The versions that came after some of these labels, and may have changed the meaning.

        Those before a known change of meaning make no difference to the present one.
        """
        oldest = standing["codebook"].min()
        later = (one for one in self.versions[self.meaning_since :] if one.version > oldest)
        return [one.version for one in later if one.new_meaning is None]

    def n_earlier(self, standing: pd.DataFrame) -> int:
        """The number of documents with one of these labels from before the meaning changed."""
        return standing.loc[standing["meaning"] < self.meaning_since, "doc_id"].nunique()

    def changed_words(self, since: int) -> str:
        """The words that were added or taken away between that version and the latest."""
        before, after = (list(_words(one)) for one in (self.versions[since - 1], self.latest))
        changed = set(before) ^ set(after)
        return " ".join(word for word in [*after, *before] if word in changed)

    def history(self, standing: pd.DataFrame) -> pd.DataFrame:
        """A row per version, with the number of these labels that were given under it."""
        table = pd.DataFrame(self.versions).astype({"new_meaning": "boolean"})
        table["examples"] = table["examples"].map("\n".join)
        questions = table.pop("questions")
        if self.questions:
            table["questions"] = ["\n".join(map(Question.as_text, own)) for own in questions]
        n_labels = standing["codebook"].value_counts()
        return table.assign(n_labels=n_labels.reindex(table["version"], fill_value=0).to_numpy())


def _version(version: int, time: str, entries: dict[str, Any], said: int | None) -> Version:
    examples = entries["examples"] or []
    return Version(
        version,
        time,
        entries["description"] or "",
        entries["instructions"],
        [examples] if isinstance(examples, str) else examples,
        None if said is None else bool(said),
        [Question(**question) for question in entries.get("questions", ())],
    )


def _words(version: Version) -> Iterator[str]:
    for text in (version.description, version.instructions, *version.examples):
        yield from re.findall(r"\w+", text.casefold())


def meaning_question(version: int) -> Message:
    """What is asked after a change to a codebook under which labels were given."""
    return Message(
        f"The codebook was revised in version {version}. Has the meaning changed, so that some "
        "earlier labels would be different, or only the wording?",
        "Say which with {revise()} and {new_meaning=True} or {new_meaning=False}.",
        kind="codebook",
        version=version,
    )


def meaning_changed(n_documents: int) -> Message:
    """What to do once the meaning has changed."""
    return Message(
        f"{n_documents:,} documents were labelled under the earlier meaning. They still teach "
        "the learner, but no new audit takes them as true.",
        "Go through those most likely to be affected with {review()}.",
        kind="meaning_changed",
        n_documents=n_documents,
    )


def late_answers(n_answers: int) -> Message:
    """That a sheet has come back from before a change of meaning."""
    return Message(
        f"The sheet went out before the meaning changed, so its {n_answers:,} answers are stored "
        "under the earlier meaning.",
        "Check them with {review()}.",
        kind="late_answers",
    )
