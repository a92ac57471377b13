"""Rows of cells as people lay them out: a title, a header, empty rows, unnamed columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import TypeAlias

import pandas as pd

from docsieve.corpus.columns import column_key, is_prose, is_usual_name
from docsieve.corpus.corpus import ByColumn
from docsieve.corpus.files import File
from docsieve.corpus.formats.surveys import count_question_rows, is_surveymonkey, with_parts_named
from docsieve.errors import InputError, counted, listing
from docsieve.progress import say

Row: TypeAlias = Sequence[str]

_HEADER_WITHIN_ROWS = 30
_ID = re.compile(r"(?=\S*\d)\S{5,}")
_ID_STEM = 8  # characters


def find_header(rows: Sequence[Row], columns: Sequence[str]) -> int:
    """The place of the row with most ``columns``, else with usual names, else that is no title.

    A title is told by its reach: its last filled cell comes before that of most rows.
    """
    opening = rows[: 2 * _HEADER_WITHIN_ROWS]
    reach = [
        max((n for n, cell in enumerate(row, 1) if cell.strip()), default=0) for row in opening
    ]
    filled = [place for place in range(len(opening)) if reach[place]]
    if not filled:
        return 0
    places = filled[:_HEADER_WITHIN_ROWS]
    best = max(places, key=lambda place: count_named(opening[place], columns))
    if count_named(opening[best], columns):
        return best
    for place, following in pairwise(places):
        if reach[place] > 1 and is_surveymonkey(opening[place], opening[following]):
            return place
    usual = Counter(reach[place] for place in reversed(filled)).most_common(1)[0][0]

    def has_usual_names(place: int) -> bool:
        stands_out = not place or not reach[place - 1] or reach[place] > max(reach[:place])
        return sum(map(is_usual_name, set(opening[place]))) >= (1 if stands_out else 2)

    if named := list(filter(has_usual_names, places)):
        return next((place for place in named if reach[place] >= usual), named[0])
    for place in places:
        set_apart = reach[place + 1 : place + 2] == [0]
        if reach[place] >= usual or (reach[place] > usual / 2 and not set_apart):
            return place
    return places[0]


def count_named(row: Row, columns: Sequence[str]) -> int:
    """How many of the ``columns`` a row names."""
    return len(set(map(column_key, columns)) & set(map(column_key, row)))


def to_table(rows: Sequence[Row], header_at: int, file: File) -> pd.DataFrame:
    """The rows below the header as text, indexed by the numbers that a spreadsheet shows.

    An empty row is one without cells. Whatever is passed over is said.
    """
    if not any(rows):
        raise InputError(f"{file.name} is empty. It needs a header and a row for each text.")
    body = {number: row for number, row in enumerate(rows[header_at:], header_at + 1) if row}
    empty = max(body) - header_at - len(body)
    names, n_header_rows = read_header(list(islice(body.values(), 1000)), file)
    headers = list(islice(body, n_header_rows))
    again = sorted({*headers, *_repeats_of(headers, body)})
    for number in again:
        del body[number]
    title = [number for number, row in enumerate(rows[:header_at], 1) if row]
    passed = {
        f"the title in row {listing(title)}": title,
        f"a further header in row {listing(again[1:])}": again[1:],
        counted(empty, "empty row"): empty,
    }
    if any(passed.values()):
        say(f"{file.name}: passed over {'; '.join(what for what in passed if passed[what])}.")
    width, filling = len(names), [""] * len(names)
    cells = [row if len(row) == width else (*row, *filling)[:width] for row in body.values()]
    columns = list(zip(*cells, strict=True)) or [()] * width
    kept = [n for n, name in enumerate(names) if name or "".join(columns[n]).strip()]
    table = pd.DataFrame({n: pd.array(columns[n], "string") for n in kept}, list(body))
    table.columns = pd.Index([names[n] or f"column_{n + 1}" for n in kept])
    table.attrs["untyped"] = ByColumn.fromkeys(table.columns)
    return table


def read_header(rows: Sequence[Row], file: File) -> tuple[list[str], int]:
    """The columns' names, and how many of a table's first filled rows are its header."""
    header, *below = rows
    names = [name.replace("\ufeff", "").strip() for name in header]
    if n_questions := count_question_rows(names, below[:30]):
        has_parts = is_surveymonkey(names, below[0])
        return with_parts_named(names, below[0]) if has_parts else names, 1 + n_questions
    if _is_data(header, below, file):
        say(f"{file.name} seems to have no header, so its columns are column_1, column_2, ...")
        return [""] * len(header), 0
    return names, 1


def _repeats_of(headers: list[int], body: dict[int, Row]) -> Iterator[int]:
    """Files that are joined end to end repeat their header."""
    for header in (body[number] for number in headers):
        if len(header) > 1:  # a lone column's name may also be a text
            keys = list(map(column_key, header))
            alike = (number for number, row in body.items() if row[1:2] == header[1:2])
            yield from (number for number in alike if list(map(column_key, body[number])) == keys)


def _is_data(header: Row, below: Sequence[Row], file: File) -> bool:
    """Whether a row with no known name has an id like those below it.

    Or else a sentence, and a number or a value that recurs.
    """
    if count_named(header, file.columns) or any(map(is_usual_name, header)):
        return False
    others = [row for row in below if row != header]
    for place, cell in enumerate(header):
        column = [row[place] for row in others if place < len(row)]
        # Above no rows, a name such as "wave_1" would pass for an id.
        is_id = _ID.fullmatch(cell) and (column or len(cell) > 2 * _ID_STEM)
        if is_id and all(_are_alike(cell, other) for other in column):
            return True
    if not any(map(is_prose, header)):
        return False
    if any(cell.strip().isdigit() for cell in header):
        return True
    return any(a == b and a.strip() for row in others for a, b in zip(header, row, strict=False))


def _are_alike(one: str, other: str) -> bool:
    """Whether two ids or dates start alike, or differ only in their numbers."""
    same_stem = len(one) > _ID_STEM and one[:_ID_STEM] == other[:_ID_STEM]
    return same_stem or re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)
