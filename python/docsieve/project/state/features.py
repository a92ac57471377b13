"""A project's features, made once and kept in its cache: first words, then sentence vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from scipy import sparse

from docsieve.features.blocks import TextViews, to_embed, with_vectors
from docsieve.features.text.ngrams import Ngrams
from docsieve.features.text.passages import RECIPE, Passages, reads_by_passage
from docsieve.features.text.tokens import UNICODE
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder import Encoder, choose_encoder
from docsieve.methods.hybrid.unembedded import is_quick_to_embed
from docsieve.methods.query import Query, matches_in
from docsieve.store.feature_cache import FeatureCache
from docsieve.store.project import ProjectStore

_COMPOUND: dict[str, type] = {"characters": Ngrams, "passages": Passages}  # stored by their fields


class ProjectFeatures:
    """The views of one set of documents, with their blocks."""

    def __init__(
        self, store: ProjectStore, texts: Sequence[str], language: str, passages: bool | str
    ) -> None:
        self.passages = passages
        self._cache, self._texts, self._language = FeatureCache(store.study.folder), texts, language
        self._identity = (*store.identity(), len(texts))
        self._making_words, self._making_vectors = Lock(), Lock()

    def views(self, encoder: str | None) -> tuple[TextViews, dict[str, Any]]:
        """The fitted views and their blocks, with vectors if the setting stands for a model."""
        views, blocks = self._words()
        if model := self.model(encoder):
            stored = self._vectors(model)
            views.update(TextViews.restored(stored["views"]))
            blocks = with_vectors(blocks, stored["blocks"]["vectors"])
        return views, blocks

    def is_embedded(self, encoder: str) -> bool:
        """Whether `views` would need to embed nothing."""
        if not (model := self.model(encoder)):
            return True
        if not hub.has_version(model.model):
            return False
        return self._cache.has("vectors", (self._documents, model.identity()))

    @cached_property
    def is_slow_to_embed(self) -> bool:
        """Whether making all the vectors takes long, whichever of them are made already."""
        return not is_quick_to_embed(self._texts)

    def embed(self, encoder: str) -> None:
        """Make the vectors, unless they are there."""
        if model := self.model(encoder):
            self._vectors(model)

    def matches(self, kind: str, queries: Sequence[Query]) -> dict[Query, np.ndarray]:
        """For each query, which documents it retrieves."""
        distinct = list(dict.fromkeys(queries))

        def make() -> sparse.csr_array:
            return sparse.csr_array(matches_in(distinct, self._texts, UNICODE))

        found = self._cache.get(kind, (self._identity, UNICODE.name, distinct), make)
        return dict(zip(distinct, found.toarray(), strict=True))

    def derived(
        self, kind: str, encoder: str | None, made_from: object, make: Callable[[], Any]
    ) -> Any:
        """What ``make`` works out from these features, kept in the cache beside them."""
        model = self.model(encoder)
        features = self._documents, self._language, model and model.identity()
        return self._cache.get(kind, (features, made_from), make)

    def model(self, encoder: str | None) -> Encoder | None:
        """The model that a setting stands for with these texts, if any."""
        model = choose_encoder(encoder, self._resolved_language if encoder == "auto" else "")
        return Encoder(model) if model else None

    @cached_property
    def _by_passage(self) -> bool:
        return reads_by_passage(self.passages, self._texts)

    @property
    def _documents(self) -> tuple[Any, ...]:
        """What the cache's entries are made from."""
        return (*self._identity, RECIPE) if self._by_passage else self._identity

    @cached_property
    def _resolved_language(self) -> str:
        return self._words()[0]["words"].language

    def _words(self) -> tuple[TextViews, dict[str, Any]]:
        def make() -> dict[str, Any]:
            views = TextViews.of_words(self._texts, None, self._language, self._by_passage)
            blocks = views.fit_transform(self._texts)
            plain = {k: vars(v) if k in _COMPOUND else v for k, v in blocks.items()}
            return {"views": views.state(), "blocks": plain}

        with self._making_words:
            stored = self._cache.get("words", (self._documents, self._language, UNICODE.name), make)
        blocks = {
            name: _COMPOUND[name](**block) if name in _COMPOUND else block
            for name, block in stored["blocks"].items()
        }
        return TextViews.restored(stored["views"]), blocks

    def _vectors(self, model: Encoder) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            view = self._words()[0].with_encoder(model.model, self._texts)["vectors"]
            texts = to_embed(self._texts, self._words()[1]) if self._by_passage else self._texts
            vectors = view.fit_transform(texts, self._cache.empty)
            return {"blocks": {"vectors": vectors}, "views": {"vectors": view.state()}}

        with self._making_vectors:
            return self._cache.get("vectors", (self._documents, model.identity()), make)
