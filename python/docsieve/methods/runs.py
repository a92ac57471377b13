"""What a method's run over a project takes and gives. This loads no method."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError
from docsieve.methods.query import Query

CHECK_LABELS = "Check {label=} and {positive=}."


class Pool(Protocol):
    """A project's documents, in the forms that methods read."""

    @property
    def texts(self) -> Sequence[str]: ...

    def corpus(self) -> Corpus: ...

    def matches(self, queries: Sequence[Query]) -> Mapping[Query, np.ndarray]: ...


class Run(NamedTuple):
    """The fitted method, what it makes of each document, and whether it learnt from labels."""

    method: Any
    scores: np.ndarray
    retrieved: np.ndarray
    learnt: bool


def require_both_classes(
    relevant: ArrayLike, remedy: str = "Label more, or retrieve by keywords."
) -> None:
    """Refuse labels that nothing can be learnt from."""
    n_irrelevant, n_relevant = np.bincount(np.asarray(relevant, bool), minlength=2).tolist()
    if not (n_relevant and n_irrelevant):
        counts = f"there are {n_relevant} and {n_irrelevant}"
        cause = f"Learning needs relevant and irrelevant labels; {counts}."
        raise InputError(cause, remedy, kind="one_class")
