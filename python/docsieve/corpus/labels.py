"""Labels as people write them, turned into relevant, not relevant or missing."""

import re
from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.progress import say

_RELEVANT = {
    *("1", "true", "t", "yes", "y", "relevant", "include", "included"),
    *("ja", "j", "wahr", "waar", "oui", "vrai", "sí", "verdadero"),
}
_IRRELEVANT = {
    *("0", "false", "f", "no", "n", "irrelevant", "not relevant", "exclude", "excluded"),
    *("nein", "nee", "falsch", "onwaar", "non", "faux", "falso"),
}
_UNSURE = {"unsure", "u", "?", "maybe", "unsicher"}
ANSWER_WORDS = (
    dict.fromkeys(_RELEVANT, "relevant")
    | dict.fromkeys(_IRRELEVANT, "irrelevant")
    | dict.fromkeys(_UNSURE, "unsure")
)
_MISSING = {"", ".", "na", "n/a", "#n/a", "nan", "null"}
_SCREENING = re.compile("included|asreview", re.I)  # in such a column, -1 is a record not yet seen


def parse_labels(
    values: pd.Series,
    positive: object = None,
    *,
    where: str,
    offer_positive: bool = True,
    codes: Mapping[str, object] | None = None,
) -> pd.Series:
    """Return nullable booleans. With ``positive``, every other firm value is not relevant.

    ``where`` names the column in errors, and the index of ``values`` names the rows. ``codes``
    are the numbers behind value labels, and count where the labels themselves say nothing.
    """
    spelled = _spell(values)
    if codes and not spelled.isin(_spell(pd.Series([positive])) if positive else _RELEVANT).any():
        with suppress(InputError):
            coded = parse_labels(values.astype(object).replace(codes), positive, where=where)
            if positive is None and coded.any():
                name = values[coded.fillna(False)].iloc[0]
                cause = f'{where}: "{name}" has the code 1, so it counts as relevant.'
                say(Message(cause, "If that is wrong, name the relevant value with {positive=}."))
            return coded
    undecided = _undecided(spelled, values.name, positive)
    missing = spelled.isin(_MISSING) | undecided
    if positive is not None:
        wanted = _spell(pd.Series([positive])).iloc[0]
        if wanted in _RELEVANT and (spelled.isin(_RELEVANT | _IRRELEVANT) | missing).all():
            relevant = spelled.isin(_RELEVANT)
        else:
            relevant = spelled == wanted
        if not relevant.any():
            raise InputError(
                f'{where} never has the value "{positive}". Its values are: '
                f"{listing(values[~missing].unique())}.",
                "Name one with {positive=}.",
            )
        if len(others := values[~(relevant | missing)].unique()) > 1:
            say(f"{where}: counted as not relevant are {listing(others)}.")
    else:
        relevant = spelled.isin(_RELEVANT)
        unknown = values[~(relevant | missing | spelled.isin(_IRRELEVANT))]
        if len(unknown):
            offer = ", or name the relevant value with {positive=}." if offer_positive else "."
            raise InputError(
                f'{where} is not binary: row {unknown.index[0]} has "{str(unknown.iloc[0])[:40]}". '
                f"Its values are: {listing(values[~missing].unique())}.",
                "Use 1/0, TRUE/FALSE or yes/no" + offer,
                kind="not_binary",
            )
    if len(open_values := values[undecided & ~relevant]):
        say(
            f"{where}: {counted(len(open_values), 'document')} with "
            f"{listing(open_values.unique())} left unlabelled."
        )
    return relevant.astype("boolean").mask(missing & ~relevant)


def _undecided(spelled: pd.Series, column: object, positive: object) -> pd.Series:
    """The values that say neither yes nor no. Among categories, "u" and -1 may be two more."""
    is_yes_or_no = spelled.isin([*ANSWER_WORDS, *_MISSING, "-1"]).all()
    undecided = spelled.isin(_UNSURE if is_yes_or_no else _UNSURE - {"u"})
    beside_zero = positive is None and is_yes_or_no and (spelled == "0").any()
    return undecided | ((spelled == "-1") & bool(beside_zero or _SCREENING.search(str(column))))


def parse_answers(values: pd.Series, source: str) -> pd.Series:
    """A coder's answers as ``relevant``, ``irrelevant``, ``unsure`` or missing."""
    spelled = _spell(values)
    if _SCREENING.search(str(values.name)):
        spelled = spelled.replace("-1", "")
    answers = spelled.map(ANSWER_WORDS)
    if len(unreadable := values[answers.isna() & ~spelled.isin(_MISSING)]):
        rows = listing(f'{row} ("{value}")' for row, value in unreadable.items())
        raise InputError(
            f"Nothing was stored: {source} has labels that cannot be read, in row {rows}.",
            "Write yes, no or unsure (or 1, 0 or ?).",
            kind="unreadable_labels",
        )
    return answers


def _spell(values: pd.Series) -> pd.Series:
    codes, distinct = values.astype("string").fillna("").factorize()
    text = distinct.str.normalize("NFKC").str.strip().str.lower()
    text = text.str.replace(r"^(-?\d+)([.,]0+)?(e\+?0+)?$", r"\1", regex=True)
    return pd.Series(text.take(codes), index=values.index)
