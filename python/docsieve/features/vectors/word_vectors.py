"""Word vectors, trained on the corpus or pretrained.

gensim has no wheel for Python 3.14. So it is needed only to train word2vec and to read fastText's
binary files, and where it is missing `PlainVectors` stands in for its ``KeyedVectors``.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from docsieve.corpus.downloads import cache_folder, download
from docsieve.corpus.files import OPENERS
from docsieve.errors import DownloadError, InputError, MissingDependencyError
from docsieve.features.scaling import unit_rows
from docsieve.features.text.spelling import fold
from docsieve.features.text.tokens import Tokens, is_punctuation
from docsieve.features.vectors.encoder import Encoder
from docsieve.features.vectors.glove import train_glove
from docsieve.messages import Message
from docsieve.progress import bar, say

SOURCES = ("glove", "word2vec", "pretrained", "encoder")

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_GENSIM_DATA_NAME = re.compile(r"(glove|word2vec|fasttext|conceptnet)-[-a-z0-9]+")
_GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
_WORD2VEC_EPOCHS = 5
_LONGEST_SENTENCE = 10_000  # gensim passes over further words


class PlainVectors:
    """The part of gensim's ``KeyedVectors`` that expansion uses."""

    def __init__(self, words: list[str], vectors: np.ndarray) -> None:
        self.index_to_key, self.vectors = words, vectors.astype(np.float32)
        self.key_to_index = {word: row for row, word in enumerate(words)}
        self._unit = unit_rows(self.vectors)

    def __contains__(self, word: str) -> bool:
        return word in self.key_to_index

    def __getitem__(self, words: str | Sequence[str]) -> np.ndarray:
        if isinstance(words, str):
            return self.vectors[self.key_to_index[words]]
        return self.vectors[[self.key_to_index[word] for word in words]]

    def most_similar(self, words: str | Sequence[str], topn: int = 10) -> list[tuple[str, float]]:
        """The other words nearest to the mean direction of these, with their cosines."""
        given = [self.key_to_index[word] for word in ([words] if isinstance(words, str) else words)]
        cosines = self._unit @ unit_rows(self._unit[given].mean(axis=0, keepdims=True))[0]
        nearest = np.argsort(-cosines, kind="stable")[: topn + len(given)]
        others = [row for row in nearest if row not in given][:topn]
        return [(self.index_to_key[row], float(cosines[row])) for row in others]


def _require_gensim(purpose: str, remedy: str) -> None:
    """Refuse to go on without gensim."""
    if not find_spec("gensim"):
        raise MissingDependencyError(
            f"{purpose} needs gensim, which has no wheel for Python 3.14.",
            "{otherwise} Or run pip install gensim, with Python 3.13 or a compiler.",
            kind="no_gensim",
            otherwise=Message("", remedy),
        )


def require_word2vec(remedy: str) -> None:
    """Refuse to train word2vec without gensim."""
    _require_gensim("Training word2vec", remedy)


def word_vectors(
    source: str,
    tokens: Tokens,
    *,
    vectors: Any,
    encoder: str | None,
    dimensions: int,
    window: int,
    min_count: int,
    glove_epochs: int,
    seed: int,
) -> Any:
    """Load ``pretrained`` vectors, or make them for the words seen ``min_count`` times or more."""
    if source == "pretrained":
        return load_vectors(vectors)
    words = tokens.frequent_words(min_count)
    if len(words.vocabulary) < 2:
        raise InputError(
            f"Fewer than two words occur {min_count} times, too few to train word vectors.",
            "Lower {min_count=}, or use pretrained vectors.",
        )
    if source == "encoder":
        embedded = vocabulary_encoder(encoder).encode(words.vocabulary)
        return keyed(words.vocabulary, embedded - embedded.mean(axis=0))
    if source == "glove":
        return keyed(words.vocabulary, train_glove(words, dimensions, window, glove_epochs, seed))
    require_word2vec('Choose {source="glove"}.')
    from gensim.models import Word2Vec

    # One worker, because gensim's threads make the vectors differ from run to run.
    model = Word2Vec(
        _Sentences(words),
        vector_size=dimensions,
        window=window,
        min_count=1,
        sg=1,
        epochs=_WORD2VEC_EPOCHS,
        workers=1,
        seed=seed,
    )
    return model.wv


def vocabulary_encoder(model: str | None) -> Encoder:
    """The encoder for the ``encoder`` source, which cannot do without one."""
    if model is None:
        raise InputError("must name a model, for expansion by the encoder.", argument="encoder")
    return Encoder(model)


class _Sentences:
    """Documents as lists of words, in pieces short enough that gensim reads all of them."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.words = np.array(tokens.vocabulary, dtype=object)

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in bar("word2vec", pairwise(self.tokens.offsets), len(self.tokens)):
            for piece in range(start, end, _LONGEST_SENTENCE):
                codes = self.tokens.codes[piece : min(end, piece + _LONGEST_SENTENCE)]
                yield self.words[codes].tolist()


def keyed(words: list[str], vectors: np.ndarray) -> Any:
    """Wrap a matrix with a row per word, as ``KeyedVectors`` if gensim is installed."""
    if not find_spec("gensim"):
        return PlainVectors(words, vectors)
    from gensim.models import KeyedVectors

    result = KeyedVectors(vectors.shape[1])
    result.add_vectors(words, vectors)
    return result


def check_vectors(source: Any) -> None:
    """Refuse what `load_vectors` could not begin to load."""
    named = isinstance(source, str | Path) and (
        Path(source).expanduser().is_file() or _GENSIM_DATA_NAME.fullmatch(str(source))
    )
    if not (named or hasattr(source, "index_to_key")):
        raise InputError(
            "must be a file that exists, or a gensim-data name such as glove-wiki-gigaword-300; "
            f"got {source}.",
            argument="vectors",
        )


def load_vectors(source: Any) -> Any:
    """Load a GloVe, word2vec or fastText file, or a gensim-data name.

    Words are folded to lower case; of several spellings the first, most frequent, is kept.
    """
    check_vectors(source)
    if hasattr(source, "index_to_key"):
        entries: Iterable[tuple[str, np.ndarray]] = _entries(source)
    elif (file := Path(source).expanduser()).is_file():
        entries = _read_binary(file) if ".bin" in file.suffixes else _read_text(file)
    else:
        file = _download(str(source))
        entries = _read_binary(file) if file.name.startswith("word2vec") else _read_text(file)
    folded: dict[str, np.ndarray] = {}
    try:
        for word, vector in entries:
            if not is_punctuation(word):
                folded.setdefault(fold(word), vector)
        return keyed(list(folded), np.stack(list(folded.values())))
    except (ValueError, EOFError, OSError, StopIteration, RuntimeError) as error:
        raise InputError(
            f"{source} is not a GloVe, word2vec or fastText file ({error}).",
            "Give {vectors=} a text file with a word and its numbers on each line, or a binary "
            "file ending in .bin.",
        ) from error


def _entries(vectors: Any) -> Iterator[tuple[str, np.ndarray]]:
    return zip(map(str, vectors.index_to_key), vectors.vectors, strict=True)


def _open(path: Path, mode: str, **options: str) -> IO[Any]:
    return OPENERS.get(path.suffix, open)(path, mode, **options)


def _read_binary(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """word2vec's format: a line of sizes, then each word, a space and its float32 numbers."""
    with _open(path, "rb") as file:
        if file.read(4) == _FASTTEXT_MAGIC:
            _require_gensim(f"Reading {path.name}", "Give {vectors=} fastText's .vec file.")
            from gensim.models.fasttext import load_facebook_vectors

            yield from _entries(load_facebook_vectors(str(path)))
            return
        file.seek(0)
        n_words, size = map(int, file.readline(100).split())
        for _ in bar("Reading vectors", range(n_words)):
            word = bytearray()
            while (letter := file.read(1)) not in (b" ", b""):
                word += letter
            yield word.lstrip(b"\n").decode(), np.frombuffer(file.read(4 * size), "<f4", size)


def _read_text(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    # gensim's text reader fails on words with spaces, which Common Crawl GloVe has.
    with _open(path, "rt", encoding="utf-8-sig") as file:
        lines = (line.replace("\t", " ").strip(" \r\n") for line in file if line.strip())
        first = next(lines, "")
        has_header = len(first.split()) == 2 and all(map(str.isdigit, first.split()))
        size = int(first.split()[1]) if has_header else len(first.split()) - 1
        if size < 1:
            raise ValueError("its first line holds no vector")
        for line in bar("Reading vectors", chain([] if has_header else [first], lines)):
            word, *numbers = line.rsplit(" ", size)
            yield word, np.array(numbers, np.float32)


def _download(name: str) -> Path:
    """The vectors' file alone. gensim's own downloader also fetches a script, and runs it."""
    earlier = Path(os.environ.get("GENSIM_DATA_DIR", "~/gensim-data"), name, f"{name}.gz")
    if earlier.expanduser().is_file():
        return earlier.expanduser()
    say(f"Loading {name} from gensim-data")
    try:
        return download(f"{_GENSIM_DATA}/{name}/{name}.gz", None, cache_folder("word-vectors"))
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"Could not load {name} from gensim-data.",
            "Check the name and the connection, or give {vectors=} a file.",
        ) from error
