"""A project's documents and their features, which are free of labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from docsieve.corpus.corpus import Corpus
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.project.state.features import ProjectFeatures
from docsieve.project.state.settings import ProjectSettings
from docsieve.store.project import ProjectStore
from docsieve.store.texts import StoredTexts


class Documents:
    """The documents that the store holds now. Their features are made once."""

    def __init__(self, store: ProjectStore) -> None:
        self.store, self.ids = store, pd.Index(store.ids())
        self.texts = StoredTexts(store.study, len(self.ids))
        settings = ProjectSettings(**store.settings())
        self.features = ProjectFeatures(store, self.texts, settings.language, settings.passages)

    @cached_property
    def index(self) -> Index:
        return Index(Tokens.from_texts(self.texts))

    @cached_property
    def has_text(self) -> np.ndarray:
        """For each document. One without is outside every audit and share."""
        filled = np.ones(len(self.ids), bool)
        filled[self.texts.empty_rows()] = False
        return filled

    def table(self) -> pd.DataFrame:
        """``doc_id``, ``text`` and the metadata, all read into memory."""
        return self.store.documents().head(len(self.ids))

    def corpus(self) -> Corpus:
        """The texts with their ids, by which a user's own topic model is joined."""
        return Corpus(self.table()[["doc_id", "text"]].assign(label=pd.NA), "The project")

    def overruled(self, predictions: np.ndarray, labels: pd.Series) -> np.ndarray:
        """The predictions, but with each labelled document's own label."""
        relevant = predictions.copy()
        relevant[self.ids.get_indexer(labels.index)] = labels.to_numpy(bool)
        return relevant

    def show(self, doc_ids: Sequence[str], coder: str = "") -> pd.DataFrame:
        """``doc_id`` and ``text``, and nothing that would give a prediction away."""
        rows = self.ids.get_indexer(pd.Index(doc_ids, dtype="string"))
        batch = pd.DataFrame(
            {"doc_id": self.ids[rows], "text": self.texts.take(rows)}, dtype="string"
        )
        batch.attrs["coder"] = coder  # so that a sheet of the batch knows whose it is
        return batch
