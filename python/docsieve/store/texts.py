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
    """The first ``length`` documents' texts, by position."""

    def __init__(self, study: Study, length: int) -> None:
        self._study, self._length = study, length

    def __len__(self) -> int:
        return self._length

    @property
    def are_stored(self) -> bool:
        """False for a project that comes from an archive without texts."""
        query = f"SELECT text IS NULL FROM documents WHERE ({IS_EMPTY}) IS NOT 1 LIMIT 1"
        return not self._study.select(query).to_numpy().any()

    def empty_rows(self) -> list[int]:
        """The positions of the texts that are blank."""
        query = f"SELECT position FROM documents WHERE {IS_EMPTY} AND position < ?"
        return self._study.select(query, [self._length])["position"].tolist()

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
        """The texts at these positions, in that order, to be shown."""
        query = "SELECT text FROM json_each(?) JOIN documents ON position = value ORDER BY key"
        texts = self._study.select(query, [json.dumps(list(map(int, rows)))])["text"]
        return texts.fillna(_LEFT_OUT).tolist()
