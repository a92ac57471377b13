"""A project's features, made once and kept in its cache: first words, then sentence vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np

from docsieve.features.blocks import TextViews, to_embed, with_vectors
from docsieve.features.text.ngrams import Ngrams
from docsieve.features.text.passages import RECIPE, Passages, reads_by_passage
from docsieve.features.text.tokens import UNICODE
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder import Encoder, choose_encoder
from docsieve.methods.hybrid.deferred import Source, is_large, is_quick_to_embed, spread_over
from docsieve.methods.query import Query
from docsieve.project.state.indexing import TokenChunks
from docsieve.store.feature_cache import FeatureCache
from docsieve.store.project import ProjectStore
from docsieve.store.texts import StoredTexts

_BLOCKS: dict[str, type] = {"characters": Ngrams, "passages": Passages}  # stored by their fields


class ProjectFeatures:
    """The views of one set of documents, with their blocks. All subjects share them."""

    def __init__(
        self, store: ProjectStore, texts: StoredTexts, language: str, passages: bool | str
    ) -> None:
        self.passages = passages
        self._cache, self._texts, self._language = FeatureCache(store.study.folder), texts, language
        self._identity = (*store.identity(), len(texts))
        self.tokens = TokenChunks(self._cache, texts, store.identity())
        self._making_words, self._making_vectors = Lock(), Lock()
        self._of_words: tuple[TextViews, dict[str, Any]] | None = None
        self._sources: dict[str | None, Source] = {}

    @cached_property
    def is_read_in_part(self) -> bool:
        """Whether passages and vectors are only ever made for a shortlist, by `source`."""
        return self._by_passage and is_large(self._texts)

    def views(self, encoder: str | None) -> tuple[TextViews, dict[str, Any]]:
        """The fitted views and the blocks of all the documents, with any that a model gives."""
        views, blocks = self._words()
        if (model := self.model(encoder)) and not self.is_read_in_part:
            stored = self._vectors(model)
            views.update(TextViews.restored(stored["views"]))
            blocks = with_vectors(blocks, stored["blocks"]["vectors"])
        return views, blocks

    def source(self, encoder: str | None) -> Source:
        """What makes the costly blocks of the documents that turn out to matter."""
        name = model.model if (model := self.model(encoder)) else None
        if name not in self._sources:
            views, blocks = self._words()
            self._sources[name] = Source(self._texts, views.with_encoder(name, self._texts), blocks)
        return self._sources[name]

    def is_embedded(self, encoder: str) -> bool:
        """Whether `views` would need to embed nothing."""
        if not (model := self.model(encoder)):
            return True
        if not hub.has_version(model.model):
            return False
        made_from = self._documents, model.identity()
        return self.is_read_in_part or self._cache.has("vectors", made_from)

    @cached_property
    def is_slow_to_embed(self) -> bool:
        """Whether making all the vectors takes long, whichever of them are made already."""
        return not is_quick_to_embed(self._texts)

    def embed(self, encoder: str) -> None:
        """Make the vectors that need no labels, unless they are there."""
        if self.is_read_in_part:
            self.source(encoder)
        elif model := self.model(encoder):
            self._vectors(model)

    def matches(self, kind: str, queries: Sequence[Query]) -> dict[Query, np.ndarray]:
        """For each query, which documents it retrieves. The latest of each ``kind`` is kept."""
        distinct = list(dict.fromkeys(queries))
        made_from = self._identity, UNICODE.name, distinct
        found = self._cache.get(kind, made_from, partial(self.tokens.matches, distinct))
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
        language = self._words()[0]["words"].language if encoder == "auto" else ""
        model = choose_encoder(encoder, language)
        return Encoder(model) if model else None

    @cached_property
    def _by_passage(self) -> bool:
        return reads_by_passage(self.passages, self._texts)

    @property
    def _documents(self) -> tuple[Any, ...]:
        """What the cache's entries are made from."""
        return (*self._identity, RECIPE) if self._by_passage else self._identity

    def _words(self) -> tuple[TextViews, dict[str, Any]]:
        with self._making_words:
            self._of_words = self._of_words or self._make_words()
        views, blocks = self._of_words
        return TextViews(views), dict(blocks)

    def _make_words(self) -> tuple[TextViews, dict[str, Any]]:
        views = TextViews.of_words(self._texts, None, self._language, self._by_passage)
        views["words"], words = self.tokens.words(views["words"])
        blocks = {"words": words}
        if self.is_read_in_part:
            sample = self._texts.take(spread_over(self._texts))
            views["passages"].fit_sample(views["words"], sample)

        def make(name: str) -> dict[str, Any]:
            block = views.fit_transform_one(name, self._texts)
            return {"block": vars(block), "views": {name: views[name].state()}}

        deferred = ["passages"] if self.is_read_in_part else []
        for name in [name for name in _BLOCKS if name in views and name not in deferred]:
            made_from = self._documents, self._language, UNICODE.name
            stored = self._cache.get(name, made_from, partial(make, name))
            views.update(TextViews.restored(stored["views"]))
            blocks[name] = _BLOCKS[name](**stored["block"])
        return views, blocks

    def _vectors(self, model: Encoder) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            views, blocks = self._words()
            view = views.with_encoder(model.model, self._texts)["vectors"]
            vectors = view.fit_transform(to_embed(self._texts, blocks), self._cache.empty)
            return {"blocks": {"vectors": vectors}, "views": {"vectors": view.state()}}

        with self._making_vectors:
            return self._cache.get("vectors", (self._documents, model.identity()), make)
