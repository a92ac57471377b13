"""Sentence vectors for documents of any length."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from docsieve.cluster import on_cluster, spread
from docsieve.corpus.corpus import Corpus, as_texts
from docsieve.features.scaling import unit_rows
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder_runtimes import (
    WORDS_ALONE,
    BertRuntime,
    OnnxRuntime,
    Runtime,
    TorchRuntime,
    has_onnx,
)
from docsieve.features.vectors.pooling import pooling_modes
from docsieve.features.vectors.vector_cache import VectorCache
from docsieve.messages import Message
from docsieve.progress import bar, say

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Allocator = Callable[[tuple[int, int], type], np.ndarray]  # such as np.empty

_WINDOW = 128
_MOST_WINDOWS = 32
_TEXTS_PER_SAVE = 256
_SAMPLE, _SAMPLED_LENGTH = 200, 1000  # texts, and characters of each
_IN_NO_VOCABULARY = "\N{LINEAR B SYLLABLE B008 A}"
_MANY_UNKNOWN = 0.1
_RECIPE = "2"  # part of the cache's key: raise it whenever the same text would get another vector


def choose_encoder(encoder: str | Path | None, language: str) -> str | None:
    """The model that a setting stands for: ``auto`` goes by language, and ``none`` is no model."""
    if encoder is None or str(encoder).lower() == "none":
        return None
    if encoder == "auto":
        return ENGLISH if language == "en" else MULTILINGUAL
    return str(encoder)


class Encoder:
    """Turns texts into vectors of unit length, which are cached on disk as they are made.

    Parameters
    ----------
    model
        A Hugging Face name or a folder. The defaults run without torch, as does any model named
        ``Xenova/...`` and any folder with ``onnx/model_quantized.onnx``.
    cache
        Turn it off for texts that are seen only once.

    Examples
    --------
    >>> Encoder().encode(["Oil rose."]).shape  # doctest: +SKIP
    (1, 384)
    """

    def __init__(self, model: str | Path = ENGLISH, *, cache: bool = True) -> None:
        self.model, self.cache = str(model), cache

    def __repr__(self) -> str:
        return f"Encoder({self.model!r})"

    def __getstate__(self) -> dict[str, object]:
        return {"model": self.model, "cache": self.cache}  # a loaded runtime cannot be copied

    @cached_property
    def runtime(self) -> Runtime:
        """The loaded model."""
        if has_onnx(self.model):
            return OnnxRuntime(self.model)
        if self.model == MULTILINGUAL:
            return BertRuntime(self.model)
        hub.require_torch(f"The encoder {self.model}", WORDS_ALONE)
        return TorchRuntime(self.model)

    def check(self) -> None:
        """Fail now if the model cannot be had, rather than after other work."""
        self.runtime.tokenize(["a"])

    def note_misfit(self, texts: Sequence[str], language: str) -> None:
        """Say so if the model was not made for the language or the script of these texts."""
        if self.model == ENGLISH and language not in ("en", "other"):
            cause = f"knows English only, and the texts are in {language}"
        elif (share := self._unknown_share(texts)) > _MANY_UNKNOWN:
            cause = f"cannot read {share:.0%} of the texts' tokens"
        else:
            return
        other = "none" if self.model == MULTILINGUAL else MULTILINGUAL
        remedy = f'Its vectors will add little. Try {{encoder="{other}"}}.'
        say(Message(f"The encoder {self.model} {cause}.", remedy, kind="encoder_misfit"))

    def _unknown_share(self, texts: Sequence[str]) -> float:
        sample = [text[:_SAMPLED_LENGTH] for text in texts[:: len(texts) // _SAMPLE + 1]]
        unknown, *documents = self.runtime.tokenize([_IN_NO_VOCABULARY, *sample])
        tokens = [token for document in documents for token in document]
        return sum(token in unknown[-1:] for token in tokens) / max(len(tokens), 1)

    def identity(self) -> tuple[str, str]:
        """The model's name and version. Equal ones give equal vectors."""
        return self.model, self._version

    def edition(self) -> str:
        """What tells this model from another of its name, in words that hold on any machine."""
        if hub.is_folder(self.model):
            return f"the pooling {' and '.join(pooling_modes(self.model, WORDS_ALONE))}"
        return f"the revision {self._version.removeprefix(_RECIPE)}"

    @cached_property
    def _version(self) -> str:
        """Kept as long as the runtime is. The first file that is downloaded fixes the revision."""
        if not hub.has_version(self.model):
            first = "tokenizer.json" if has_onnx(self.model) else "config.json"
            hub.model_file(self.model, first, WORDS_ALONE)
        return _RECIPE + hub.folder_version(self.model)

    def encode(
        self, documents: Corpus | Iterable[str], *, scheduler: str | None = None
    ) -> np.ndarray:
        """Make the texts' vectors. Interrupted work resumes.

        Parameters
        ----------
        documents
            A corpus, or texts.
        scheduler
            The address of a Dask scheduler, whose workers then do the work.

        Returns
        -------
        numpy.ndarray
            A row for each text.
        """
        texts = as_texts(documents)
        with on_cluster(scheduler):
            return self.vectors(texts or [""])[: len(texts)]

    def vectors(self, texts: Sequence[str], empty: Allocator = np.empty) -> np.ndarray:
        """`encode` for texts that are known to be strings. They, and the rows, may lie on disk."""
        look_up: Callable[[list[str]], Mapping[str, np.ndarray]] = self._by_text
        if self.cache:
            cache = VectorCache(*self.identity())
            missing = filter(None, map(cache.missing, _parts("Embedding", texts)))
            for made in spread(self._by_text, missing):
                cache.put(made)
            look_up = partial(self._from_cache, cache)

        def rows() -> Iterator[np.ndarray]:
            for part in _parts("Collecting vectors", texts):
                yield from map(look_up(part).__getitem__, part)

        for row, vector in enumerate(rows()):
            if not row:
                vectors = empty((len(texts), len(vector)), np.float32)
            vectors[row] = vector
        return vectors

    def _from_cache(self, cache: VectorCache, texts: list[str]) -> dict[str, np.ndarray]:
        """Vectors that prove damaged, or were deleted meanwhile, are made again."""
        found = cache.get(texts)
        if lost := [text for text in texts if text not in found]:
            made = self._by_text(lost)
            cache.put(made)
            found |= made
        return found

    def _by_text(self, texts: list[str]) -> dict[str, np.ndarray]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._embed(distinct), strict=True))

    def _embed(self, texts: list[str]) -> np.ndarray:
        runtime = self.runtime
        before, after = hub.special_tokens(runtime.tokenize)
        room = min(_WINDOW, runtime.longest) - len(before) - len(after)
        documents = [_windows(ids, room) for ids in runtime.tokenize(texts)]
        vectors = runtime.embed([before + ids + after for windows in documents for ids in windows])
        starts = np.cumsum([0] + [len(windows) for windows in documents[:-1]])
        return unit_rows(np.add.reduceat(unit_rows(vectors), starts))


def _parts(step: str, texts: Sequence[str]) -> Iterator[list[str]]:
    with bar(step, total=len(texts), unit=" texts") as progress:
        for start in range(0, len(texts), _TEXTS_PER_SAVE):
            yield (part := list(texts[start : start + _TEXTS_PER_SAVE]))
            progress.update(len(part))


def _windows(ids: list[int], room: int) -> list[list[int]]:
    """Equal windows over the whole text; of very many, some spread evenly from first to last."""
    count = max(1, -(-len(ids) // room))
    kept = np.linspace(0, count - 1, min(count, _MOST_WINDOWS)).round().astype(int)
    return [ids[len(ids) * k // count : len(ids) * (k + 1) // count] for k in kept]
