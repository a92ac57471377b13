"""The rows of questions that Qualtrics and SurveyMonkey put between the header and the answers."""

import re
from collections.abc import Sequence

from docsieve.corpus.columns import is_prose

_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_QUESTION = re.compile(r"Q(?:ID)?\d[\w.#]*")
_OWN_FIELDS = {
    *("startdate", "enddate", "recordeddate", "responseid", "ipaddress", "progress", "finished"),
    *("durationinseconds", "userlanguage", "distributionchannel"),
}
_ANSWER_KINDS = ("", "Response", "Open-Ended Response")


def count_question_rows(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many of the filled rows ``below`` a header still belong to it."""
    for count, row in enumerate(below[:2], 1):
        if any(map(_IMPORT_ID.match, row)):
            return count
    return int(bool(below) and (_is_qualtrics(header, below) or is_surveymonkey(header, below[0])))


def is_surveymonkey(header: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the second row has no respondent's id, but the parts of each question."""
    cells = dict(zip(map(_letters, header), second, strict=False))
    if "respondentid" in cells and "collectorid" in cells:
        return not (cells["respondentid"] + cells["collectorid"]).strip()
    return "Open-Ended Response" in second and "Open-Ended Response" not in header


def with_parts_named(names: Sequence[str], parts: Sequence[str]) -> list[str]:
    """SurveyMonkey names a question once, above the first of its parts.

    >>> with_parts_named(["Which party?", ""], ["Response", "Other"])
    ['Which party?', 'Which party? - Other']
    """
    full, question = list(names), ""
    for place, (name, part) in enumerate(zip(names, parts, strict=False)):
        question = name or question
        if not name and part not in _ANSWER_KINDS:
            full[place] = f"{question} - {part.strip()}"
    return full


def _is_qualtrics(header: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    columns = [
        (name.strip(), [row[place].strip() for row in below if place < len(row)] or [""])
        for place, name in enumerate(header)
    ]
    questions = [cells[0] for name, cells in columns if _QUESTION.fullmatch(name)]
    if len(questions) > 1 and all(cell.endswith("?") and is_prose(cell) for cell in questions):
        return True
    return any(_is_caption(name, cells[0], cells[1:]) for name, cells in columns)


def _is_caption(name: str, first: str, others: list[str]) -> bool:
    """Whether a column's first cell says what the column is, in any of Qualtrics's layouts."""
    if _letters(first) in _OWN_FIELDS:  # the legacy layout calls these columns V1, V2, ...
        return _letters(first) == _letters(name) or (name, _letters(first)) == ("V1", "responseid")
    answers = list(filter(None, others))
    if not first or not answers:
        return False
    if _letters(name) == "responseid":  # its caption is in the language of the account
        return not first.startswith("R_") and all(cell.startswith("R_") for cell in answers)
    return bool(_QUESTION.fullmatch(name)) and first.endswith("?") and "".join(answers).isdigit()


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
