"""A column's values as groups: which spellings are one value, and which values are missing."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from docsieve.corpus.columns import narrowed
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import say

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTINENTS = {"AF", "AN", "AS", "EU", "NA", "OC", "SA"}


def categories(values: pd.Series) -> pd.Categorical:
    """The values in order; a factor keeps its own. Spellings that differ only by case, spaces or
    width go by the commonest, and blank text and R's NA are missing. Notes say so.

    >>> categories(pd.Series(["Lab", "lab ", "Con", "NA", "Lab"])).codes.tolist()
    [1, 1, 0, -1, 1]
    """
    is_factor = isinstance(values.dtype, pd.CategoricalDtype)
    groups = pd.Categorical(values if is_factor else narrowed(values)).remove_unused_categories()
    if groups.categories.inferred_type != "string":
        return groups
    counts = groups.value_counts().sort_values(ascending=False, kind="stable")
    spellings: dict[str, list[str]] = {}
    for spelling in counts.index:
        spellings.setdefault(_key(spelling), []).append(spelling)
    spellings.pop("", None)
    if {_tidy(spelling) for spelling in spellings.get("na", ())} == {"NA"}:
        is_code = _are_places({key.upper() for key in spellings})
        meaning = "the code of a place, like its other values" if is_code else "R's missing value"
        say(Message(f'In "{values.name}", NA is taken for {meaning}.', kind="na_value"))
        if not is_code:
            del spellings["na"]
    _say_merged(values.name, [own for own in spellings.values() if len(own) > 1])

    name_of = {spelling: _tidy(own[0]) for own in spellings.values() for spelling in own}
    names = list(dict.fromkeys(name_of[old] for old in groups.categories if old in name_of))
    _say_alike(values.name, names)
    named = pd.Series(groups).astype(object).map(name_of)
    return pd.Categorical(named, names if is_factor else sorted(names))


def places_of(wanted: Sequence[Any], groups: pd.Categorical, argument: str) -> list[int]:
    """Each value's place among the categories, or -1. 2010 from Python, 2010.0 from R and "2010"
    from the shell are one value."""
    names = pd.Series(groups.categories.astype("string"))
    by_key = {_key(name): place for place, name in enumerate(names)}
    numbers = pd.to_numeric(names, errors="coerce")
    is_numeric = pd.api.types.is_numeric_dtype(groups.categories)

    def place_of(value: Any) -> int:
        words = str(narrowed(pd.Series([value])).astype("string")[0])
        if is_numeric or pd.api.types.is_number(value):
            equal = names[(numbers == pd.to_numeric(words, errors="coerce")).fillna(False)]
            if len(equal) > 1:
                cause = f"is the number {words}, which may be {' or '.join(equal)}."
                raise InputError(cause, "Give it as text, in quotes.", argument=argument)
            if len(equal):
                return int(equal.index[0])
        return by_key.get(_key(words), -1)

    return list(map(place_of, wanted))


def _tidy(spelling: str) -> str:
    return " ".join(_INVISIBLE.sub("", spelling).split())


def _key(spelling: str) -> str:
    """A space counts only between digits, where it parts two numbers."""
    even = _tidy(unicodedata.normalize("NFKC", spelling)).casefold()
    return re.sub(r"(?<!\d) | (?!\d)", "", even)


def _are_places(codes: Collection[str]) -> bool:
    """Whether all are codes of countries or of continents: NA is Namibia, and North America."""
    from babel import Locale

    countries = {code for code in map(str, Locale("en").territories) if code.isalpha()} | {"UK"}
    return len(codes) > 1 and (countries >= set(codes) or set(codes) <= _CONTINENTS)


def _say_alike(column: Any, names: list[str]) -> None:
    """A stray full stop or a lost accent may be a slip, or another value. Only the user knows."""
    alike: dict[str, list[str]] = {}
    for name in names:
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", _key(name)))
        alike.setdefault(bare.rstrip(".,;"), []).append(f'"{name}"')
    if sets := [" and ".join(own) for own in alike.values() if len(own) > 1]:
        cause = (
            f'In "{column}", these look alike but are different groups: {listing(sets, 5, 120)}.'
        )
        say(Message(cause, kind="alike_groups", n_groups=len(sets)))


def _say_merged(column: Any, merged: list[list[str]]) -> None:
    if merged:
        sets = (" = ".join(f'"{spelling}"' for spelling in own) for own in merged)
        cause = f'In "{column}", values that differ only by case, spaces or width are one group: '
        say(Message(f"{cause}{listing(sets, 5, 120)}.", kind="spellings", n_groups=len(merged)))
