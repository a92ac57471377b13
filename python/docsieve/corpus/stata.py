"""A table as a Stata data set, in the format of Stata 14 and later."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

_DATA_LABEL = "docsieve"
_LONGEST_NAME, _LONGEST_LABEL = 32, 80
_LONGEST_FIXED = 244  # bytes; longer texts become strL, or each row would be as wide as the longest
_MOST_LABELLED = 30_000  # bytes of one variable's value labels, of which pandas allows 32,000
_EXACT_DOUBLE = 2**53
# Stata's own list ([U] 11.3), and the words of Mata, which pandas would rename in its own way.
_RESERVED = re.compile(
    r"_(all|b|coef|cons|n|N|pi|pred|r_\w+|rc|se|skip|weight)|str(L|\d+)|"
    + "|".join(pd.io.stata.StataParser().RESERVED_WORDS)
)
_OF_RELEVANCE = re.compile(r"(relevant|label|prediction|audit_label)(_(?!original$).+)?")


def write_stata(table: pd.DataFrame, path: Path) -> None:
    """Each column's own name is its variable label. Flags and categories get value labels."""
    columns, value_labels, dates, long_texts = {}, {}, {}, []
    names = dict(zip(legal_names(map(str, table.columns)), map(str, table.columns), strict=True))
    for name, (_, column) in zip(names, table.reset_index(drop=True).items(), strict=True):
        kind = pd.api.types.infer_dtype(column.dropna())
        if kind == "boolean":
            columns[name] = column.astype("boolean").astype("Int8")
            words = ("not relevant", "relevant") if _OF_RELEVANCE.fullmatch(names[name]) else None
            value_labels[name] = dict(enumerate(words or ("no", "yes")))
        elif kind == "categorical" and (labels := _value_labels(column)):
            codes = column.cat.codes.astype("Int32") + 1
            columns[name], value_labels[name] = codes.mask(column.isna()), labels
        elif kind in ("date", "datetime64"):
            columns[name] = pd.to_datetime(column).dt.tz_localize(None)  # as its own clock shows
            is_day = (columns[name].dropna() == columns[name].dropna().dt.normalize()).all()
            dates[name] = "td" if is_day else "tc"
        elif (numbers := _as_numbers(column)) is not None:
            columns[name] = numbers
        else:
            texts = column.astype("string").fillna("").str.replace("\0", " ")
            columns[name] = texts.astype(object)
            long_texts += [name] * any(len(text.encode()) > _LONGEST_FIXED for text in texts)
    pd.DataFrame(columns).to_stata(
        path,
        write_index=False,
        version=118,
        data_label=_DATA_LABEL,
        variable_labels={name: own[:_LONGEST_LABEL] for name, own in names.items()},
        value_labels=value_labels,
        convert_dates=dates,
        convert_strl=long_texts,
    )


def stata_columns(file: Path) -> list[str]:
    """The columns that `write_stata` was given for this file; none for any other file."""
    import pyreadstat  # slow to import

    try:
        about = pyreadstat.read_dta(file, metadataonly=True)[1]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        return []
    labels = [label or "" for label in about.column_labels]
    is_ours = about.file_label == _DATA_LABEL and legal_names(labels) == about.column_names
    return labels if is_ours else []


def legal_names(names: Iterable[str]) -> list[str]:
    """Distinct names that Stata allows. Those that it allows already stay as they are.

    >>> legal_names(["prediction_keywords-alone", "2nd", "if", "a b", "a_b", "Größe"])
    ['prediction_keywords_alone', 'v_2nd', 'v_if', 'a_b_2', 'a_b', 'Größe']
    """
    names = list(names)
    stems = [_legal(name) for name in names]
    kept, found = {name for name, stem in zip(names, stems, strict=True) if name == stem}, []
    for name, stem in zip(names, stems, strict=True):
        own, number = stem, 1
        while own in found or (own in kept and own != name):
            number += 1
            own = f"{stem[: _LONGEST_NAME - len(str(number)) - 1]}_{number}"
        found.append(own)
    return found


def _legal(name: str) -> str:
    def is_allowed(letter: str) -> bool:
        return letter.isalnum() if letter.isascii() else letter.isalpha() and letter >= "À"

    name = "".join(letter if is_allowed(letter) else "_" for letter in name)
    if not name or name[0].isdigit() or _RESERVED.fullmatch(name):
        name = f"v_{name}"
    return name[:_LONGEST_NAME]


def _value_labels(column: pd.Series) -> dict[int, str]:
    """For categories that are words, unless they are too many. Numbers keep their values."""
    categories = column.cat.categories
    labels = dict(enumerate(map(str, categories), 1))
    fits = sum(len(label.encode()) + 1 for label in labels.values()) <= _MOST_LABELLED
    return labels if fits and not pd.api.types.is_numeric_dtype(categories) else {}


def _as_numbers(column: pd.Series) -> pd.Series | None:
    """None for texts, and for ids whose last digits a double would lose."""
    values = column.dropna().astype(object)
    kind = pd.api.types.infer_dtype(values)
    if kind == "integer":
        largest = max(map(abs, values))
        if largest > _EXACT_DOUBLE:
            return None
        return column.astype(object).astype("Int32" if largest < 2e9 else "Float64")
    if kind in ("floating", "mixed-integer-float", "decimal") or column.dtype.kind in "iuf":
        numbers = values.astype(float).reindex(column.index)
        return numbers.where(np.isfinite(numbers))
    return None
