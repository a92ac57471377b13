"""JSON and JSON Lines, with nested fields under dotted names."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from docsieve.corpus.columns import are_codes, is_prose, is_text_name, is_usual_name
from docsieve.corpus.files import File
from docsieve.corpus.formats.grid import count_named
from docsieve.corpus.formats.social import complete_tweets, telegram_messages
from docsieve.errors import InputError, listing
from docsieve.progress import say

_VALUE = re.compile(r"[^\s\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PAGE_KEYS = {"data", "includes", "meta", "errors", "matching_rules", "__twarc"}
_MAX_FIELDS = 500  # an object with more is keyed by data, and stays JSON
_TYPES = {
    "boolean": "boolean",
    "integer": "Int64",
    "floating": "Float64",
    "mixed-integer-float": "Float64",
}


class _Padded(float):
    """A number that ends in a zero, which may be a code such as 3.10."""

    written: str


def _number(written: str) -> float:
    if not written.endswith("0"):
        return float(written)
    number = _Padded(written)
    number.written = written
    return number


def read_json(file: File) -> pd.DataFrame:
    """A row per record, indexed by its line where each has its own, else by its number."""
    with file.read_as("JSON", RecursionError, TypeError, ValueError):
        values = dict(_values(file))
        if not values:
            raise InputError(f"{file.name} is empty. It needs a record for each text.")
        if len(values) == 1:
            value = values[min(values)]
            records = telegram_messages(value) or _records(value, file)
        else:
            pages = {line: _page(value) for line, value in values.items()}
            if empty := [line for line in pages if not pages[line]]:
                say(f"{file.name}: passed over line {listing(empty)}, with no records.")
            records = [record for page in pages.values() for record in page]
        numbers = list(values) if len(values) == len(records) > 1 else range(1, len(records) + 1)
        if all(isinstance(record, str) for record in records):
            records = [{"text": record} for record in records]
        for number, record in zip(numbers, records, strict=True):
            if not isinstance(record, dict):
                raise InputError(
                    f"{file.name}, row {number}: {json.dumps(record)[:40]} is no record. "
                    'Write each document as an object, such as {"text": "..."}.'
                )
        complete_tweets(records)
        return pd.DataFrame(dict(_columns(records)), index=numbers)


def _values(file: File) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line on which it starts."""
    text, decoder = file.text, json.JSONDecoder(parse_float=_number)
    line, start, end = 1, 0, 0
    while found := _VALUE.search(text, end):
        if end and text.find("\n", start, found.start()) < 0:
            raise InputError(
                f"{file.name}, line {line}: something follows the record. Give each record a "
                "line of its own, with no comma after it."
            )
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A record that is cut short is noticed only on the next line.
            broken = error.lineno if file.suffix == ".json" and not end else line
            raise InputError(
                f"{file.name}, line {broken}: broken JSON ({error.msg.removesuffix(' at')}). "
                "Mend or delete that record."
            ) from error
        yield line, value


def _page(value: Any) -> list[Any]:
    """The records of one line: itself, a list, or a page of answers from the Twitter API."""
    if isinstance(value, dict) and value and value.keys() <= _PAGE_KEYS:
        found = value.get("data", [])
        complete_tweets(found if isinstance(found, list) else [found], value.get("includes"))
        return found if isinstance(found, list) else [value]
    is_page = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    return value if is_page else [value]


def _records(value: Any, file: File) -> list[Any]:
    """The records of a file that is one value, however the program that wrote it laid them out."""
    if isinstance(value, list):
        are_pages = all(isinstance(item, dict) and item.keys() <= _PAGE_KEYS for item in value)
        return [record for page in value for record in _page(page)] if are_pages else value
    if not isinstance(value, dict) or not value or value.keys() <= _PAGE_KEYS:
        return _page(value)

    def known(name: str) -> bool:
        return is_usual_name(name) or bool(count_named([name], file.columns))

    if {"columns", "data"} <= value.keys():
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    own = {name: cell for name, cell in value.items() if isinstance(cell, str)}
    if _holds_text(own, file):
        return [value]
    lists = _lists(value)
    with_text = {name: rows for name, rows in lists.items() if _holds_text(rows[0], file)}
    beside_prose = any(map(is_prose, own.values()))
    lists = with_text or {k: rows for k, rows in lists.items() if k in value and not beside_prose}
    if lists:
        if len(lists) > 1 and "data" not in lists:
            raise InputError(
                f"{file.name} holds several lists of records: {listing(lists)}. "
                "Save the one with the documents as a file of its own."
            )
        return lists["data" if "data" in lists else min(lists)]
    if all(isinstance(column, list) for column in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if all(isinstance(inner, dict) for inner in value.values()):
        first = next(iter(value.values()))
        alike = all(inner.keys() == first.keys() for inner in value.values())
        are_columns = any(map(known, value)) or all(map(str.isdigit, first))
        if alike and are_columns and not any(map(known, first)):
            return [{name: column[row] for name, column in value.items()} for row in first]
        if alike or all(any(map(known, inner)) for inner in value.values()):
            return [{"key": key} | record for key, record in value.items()]
    return [value]


def _lists(value: dict[str, Any], prefix: str = "") -> dict[str, list[Any]]:
    """The lists of objects within an object, by dotted name, but none inside a document."""
    found = {}
    for name, inner in value.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            found[prefix + name] = inner
        elif isinstance(inner, dict) and not any(map(is_text_name, inner)):
            found |= _lists(inner, f"{prefix}{name}.")
    return found


def _holds_text(record: dict[str, Any], file: File) -> bool:
    """Whether a record has a field, at any depth, that is asked for or named like a text."""
    return any(
        _holds_text(cell, file)
        if isinstance(cell, dict)
        else isinstance(cell, str) and (is_text_name(name) or count_named([name], file.columns[:1]))
        for name, cell in record.items()
    )


def _columns(records: list[dict[str, Any]], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        if dict in set(map(type, values)):
            inner = [value if isinstance(value, dict) else {} for value in values]
            if len(set().union(*inner)) <= _MAX_FIELDS:
                yield from _columns(inner, f"{prefix}{name}.")
                values = [None if isinstance(value, dict) else value for value in values]
                if values.count(None) == len(values):
                    continue
        yield _whole(f"{prefix}{name}"), _array(values, name)


def _array(values: list[Any], name: str) -> Any:
    """Numbers and booleans as such, if they fit; all else as text, and lists as JSON."""
    kind = _TYPES.get(pd.api.types.infer_dtype(pd.Series(values, dtype=object), skipna=True))
    if kind == "Float64" and _Padded in set(map(type, values)):
        written = [getattr(value, "written", None) or _as_text(value) for value in values]
        if are_codes(filter(None, written), name):
            return pd.array(written, dtype="string")
    largest = 2**63 if kind == "Int64" else 2**53
    if kind and not any(type(value) is int and abs(value) >= largest for value in values):
        return pd.array(values, dtype=kind)
    return pd.array(list(map(_as_text, values)), dtype="string")


def _as_text(value: Any) -> str | None:
    if value is None or value != value:  # null or NaN
        return None
    return _whole(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _whole(text: str) -> str:
    """A tweet that was cut inside an emoji ends in half a character, which nothing can store."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
