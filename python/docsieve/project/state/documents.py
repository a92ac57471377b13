"""A project's documents and their features, which are free of labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from docsieve.corpus.corpus import Corpus
from docsieve.methods.query import Query, with_keywords
from docsieve.methods.query.stored import usable_query
from docsieve.project.state.features import ProjectFeatures
from docsieve.project.state.settings import ProjectSettings
from docsieve.store.labels import LabelLog
from docsieve.store.project import ProjectStore
from docsieve.store.subjects import SubjectStore
from docsieve.store.texts import StoredTexts


class Documents:
    """The documents that the store holds now. Their features are made once."""

    def __init__(self, store: ProjectStore) -> None:
        self.store, self.ids = store, pd.Index(store.ids())
        self.texts = StoredTexts(store.study, len(self.ids))
        self.log = LabelLog(store.study)
        settings = ProjectSettings(**store.settings())
        self.features = ProjectFeatures(store, self.texts, settings.language, settings.passages)
        self._hits: tuple[object, dict[Query, np.ndarray]] = None, {}

    def matches(self, queries: Sequence[Query]) -> dict[Query, np.ndarray]:
        """For each query, which documents it retrieves.

        The subjects' queries and their keywords are all searched for at once, and only once.
        """
        if not queries:
            return {}
        stored = SubjectStore(self.store.study).listed()["settings"]
        own = tuple(filter(None, (usable_query(settings.get("keywords")) for settings in stored)))
        kept = dict.fromkeys(part for query in own for part in with_keywords(query))
        if not all(query in kept for query in queries):
            return self.features.matches("search", queries)
        if self._hits[0] != own:
            self._hits = own, self.features.matches("keywords", list(kept))
        return {query: self._hits[1][query] for query in queries}

    @cached_property
    def has_text(self) -> np.ndarray:
        """For each document. One without is outside every audit and share."""
        filled = np.ones(len(self.ids), bool)
        filled[self.texts.empty_rows()] = False
        return filled

    def table(self) -> pd.DataFrame:
        """``doc_id``, ``text`` and the metadata, all read into memory."""
        return self.store.documents().head(len(self.ids))

    def stored_texts(self, doc_ids: Sequence[str]) -> ExtensionArray:
        """These documents' texts, which are missing if an archive left them out."""
        return pd.array(self.texts.stored(self.ids.get_indexer(doc_ids)), "string")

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
