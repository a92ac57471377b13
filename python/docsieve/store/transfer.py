"""A transfer study: its splits, beside the models and units that it stores as a comparison does."""

import numpy as np
import pandas as pd

from docsieve.corpus.corpus import Corpus
from docsieve.errors import StudyError
from docsieve.store.cells import pack, unpack
from docsieve.store.comparison import ComparisonStore


class TransferStore(ComparisonStore):
    """Also reads and writes which documents train, develop and test."""

    def adopt(
        self, corpus: Corpus, splits: pd.DataFrame, *, keep_texts: bool, replace: bool
    ) -> None:
        """Make these the study's documents and splits. Replacing others deletes the results."""
        resplit = self.study.kind() == "transfer" and not _same_roles(self.splits(), splits)
        if resplit and len(self.units()) and not replace:
            raise StudyError(
                f"{self.study.folder} holds results for other documents, contexts or splits "
                f"({(self.study.corpus() or {})['name']}); the seed decides the split too.",
                "Name another folder with {out=}, or replace them with {overwrite=True}.",
                kind="other_results",
            )
        with self.study.adopting(
            corpus, "transfer", keep_texts=keep_texts, replace=replace or resplit
        ) as connection:
            if resplit:
                connection.execute("DELETE FROM methods")
            connection.execute("DELETE FROM splits")
            connection.execute("INSERT INTO splits VALUES (?)", (pack(splits),))

    def splits(self) -> pd.DataFrame:
        """A row per document and split, as given to `adopt`."""
        (blob,) = self.study.select("SELECT parquet FROM splits")["parquet"]
        return unpack(blob)


def _same_roles(stored: pd.DataFrame, splits: pd.DataFrame) -> bool:
    """Whether each document has the same role. ``seen`` only describes a split."""
    return np.array_equal(stored.drop(columns="seen"), splits.drop(columns="seen"))
