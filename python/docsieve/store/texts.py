"""A study's texts, which stay on disk until a part of them is asked for."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from docsieve.errors import StudyError
from docsieve.store.study import Study

IS_EMPTY = "trim(text, char(9, 10, 13, 32, 160)) = ''"  # as the schema's index spells it

_LEFT_OUT = "(The text was left out of the archive.)"

_PER_READ = 1000


class StoredTexts(Sequence[str]):
    """The texts of ``length`` documents, by their position after the ``first``."""

    def __init__(self, study: Study, length: int, first: int = 0) -> None:
        self._study, self._length, self._first = study, length, first

    def part(self, rows: range) -> "StoredTexts":
        """These texts, still on disk."""
        return StoredTexts(self._study, len(rows), self._first + rows.start)

    def __len__(self) -> int:
        return self._length

    @property
    def are_stored(self) -> bool:
        """False for a project that comes from an archive without texts."""
        query = f"SELECT text IS NULL FROM documents WHERE ({IS_EMPTY}) IS NOT 1 LIMIT 1"
        return not self._study.select(query).to_numpy().any()

    def empty_rows(self) -> list[int]:
        """The rows of the texts that are blank."""
        query = f"SELECT position - ? FROM documents WHERE {IS_EMPTY}"
        return [row for (row,) in self._study.rows(query, [self._first]) if 0 <= row < len(self)]

    def require(self) -> None:
        """Refuse work that needs the texts, if they were left out."""
        if not self.are_stored:
            raise StudyError(
                "This needs the texts, which were left out of the archive.",
                "Get the corpus from its owner, and start a project on it. The archive has the "
                "labels in data/labels.csv. Its ids may be numbers, whose key the author has.",
                kind="no_texts",
            )

    def __getitem__(self, rows: Any) -> Any:
        self.require()
        chosen = range(self._length)[rows]
        return self.take([chosen])[0] if isinstance(chosen, int) else self.take(chosen)

    def __iter__(self) -> Iterator[str]:
        for start in range(0, self._length, _PER_READ):
            yield from self[start : start + _PER_READ]

    def take(self, rows: Iterable[int]) -> list[str]:
        """The texts of these rows, in that order, to be shown."""
        return [_LEFT_OUT if text is None else text for text in self.stored(rows)]

    def stored(self, rows: Iterable[int]) -> list[str | None]:
        """`take`, with None for a text that was left out."""
        query = "SELECT text FROM json_each(?) JOIN documents ON position = value ORDER BY key"
        positions = json.dumps([self._first + int(row) for row in rows])
        return [text for (text,) in self._study.rows(query, [positions])]
