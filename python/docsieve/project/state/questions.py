"""Follow-up questions: what is asked of a document once it is found relevant."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

import pandas as pd

from docsieve.errors import InputError, listing

CANNOT_TELL = "cannot tell"
PREDICTED = (
    "_predicted"  # after a question's name, the export's column that marks a machine's answer
)
MEAN = "(mean)"  # in a result, in place of an answer

# Other ways to write an answer, or none. One of a question's own answers goes before them.
_ALSO = {
    **dict.fromkeys(["?", "unsure", "can'ttell", "can\u2019ttell", "canttell"], CANNOT_TELL),
    **dict.fromkeys(["", ".", "-", "na", "n/a", "#n/a", "nan", "null"]),
}
_LETTERS = "acdefghijkloprstvwxz"  # the others have a use at the desk
_AS_WORD = {"true": "yes", "false": "no"}


class Question(NamedTuple):
    """One question about a subject's relevant documents.

    Attributes
    ----------
    answers : those that were named. `CANNOT_TELL` is allowed too, and is not among them.
    ordered : whether they run from low to high.
    description : the question as coders are shown it, with its rules.
    """

    name: str
    answers: list[str]
    ordered: bool
    description: str

    @property
    def choices(self) -> list[str]:
        """What a coder chooses from."""
        return [*self.answers, CANNOT_TELL]

    @property
    def keys(self) -> dict[str, str]:
        """Each choice's key, as far as those last. No number stands for another number."""
        if all(re.fullmatch("[0-9]", answer) for answer in self.answers):
            keys = "".join(self.answers)
        else:
            has_numbers = any(_key(answer).lstrip("-").isdigit() for answer in self.answers)
            keys = _LETTERS if has_numbers else "123456789" + _LETTERS
        return dict(zip(self.answers, chain(keys, repeat("")), strict=False)) | {CANNOT_TELL: "u"}

    @property
    def listed(self) -> str:
        """Its answers in a line, which shows whether they are ordered."""
        return (" < " if self.ordered else " / ").join(self.answers)

    def as_text(self) -> str:
        """All of it, for a coder or a reader of the codebook."""
        return f"{self.name} ({self.listed}){self.description and ': '}{self.description}"

    def parse(self, values: pd.Series, source: str) -> pd.Series:
        """Answers as they are spelled in `choices`, and missing where a cell is empty.

        Letter case and spaces do not matter. Any other value refuses them all, and is named by
        its place in the index and by the ``source``.
        """
        own = {_key(answer): answer for answer in self.choices}
        known = _ALSO | {flag: own[word] for flag, word in _AS_WORD.items() if word in own} | own
        keys = values.astype("string").fillna("").map(_key)
        if len(unknown := values[~keys.isin(known)]):
            rows = listing(f'{row} ("{value}")' for row, value in unknown.items())
            raise InputError(
                f'Nothing was stored: {source} has answers that "{self.name}" does not have, in '
                f"row {rows}.",
                "Write one of: {choices}.",
                kind="unknown_answers",
                question=self.name,
                choices=listing(self.choices, 60),
            )
        return keys.map(known).astype("string")


def _key(answer: str) -> str:
    """Without case and spaces, or what a spreadsheet does to a number and its sign."""
    text = re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", answer).casefold()).lstrip("'")
    return re.sub(r"^(?:\+|(-))?(\d+)(?:[.,]0+)?$", r"\1\2", text)


def worded_anew(
    name: str, earlier: Question | None, given: Mapping[str, Any], is_answered: bool
) -> Question:
    """The question with the ``answers``, ``ordered`` and ``description`` that are not None."""
    changes = {part: value for part, value in given.items() if value is not None}
    if changes.get("ordered", False) not in (True, False):
        raise InputError(f"must be true or false; got {changes['ordered']!r}.", argument="ordered")
    if not isinstance(changes.get("description", ""), str):
        raise InputError("must be one text.", argument="description")
    if earlier is None or "answers" in changes:
        changes["answers"] = _answers(changes.get("answers", ()))
    question = (earlier or Question(name, [], False, ""))._replace(**changes)
    if earlier and is_answered and set(question.answers) != set(earlier.answers):
        raise InputError(
            f'Coders have answered "{name}" from {listing(earlier.answers, 60)}. With other '
            "answers to choose from, they might have chosen otherwise.",
            "Add a question of another name with {add_question()}.",
            kind="answered_question",
        )
    return question._replace(
        ordered=bool(question.ordered), description=question.description.strip()
    )


def _answers(given: Any) -> list[str]:
    if isinstance(given, str):
        given = given.split(",")
    if not isinstance(given, Iterable) or isinstance(given, Mapping | set):
        raise InputError("must be a list, such as hostile, neutral.", argument="answers")
    written = [f"{one:g}" if isinstance(one, float) else one for one in given if pd.notna(one)]
    answers = [" ".join(str(one).split()) for one in written]
    answers = [one for one in answers if _key(one) not in ("", _key(CANNOT_TELL))]
    if len(answers) < 2:
        raise InputError(f'must be two or more, besides "{CANNOT_TELL}".', argument="answers")
    keys = pd.Index(map(_key, answers))
    if keys.has_duplicates:
        twice = listing(pd.Index(answers)[keys.duplicated(keep=False)])
        raise InputError(f"must differ in more than case and spaces: {twice}.", argument="answers")
    return answers
