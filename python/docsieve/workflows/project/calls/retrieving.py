"""A project's methods for retrievals, and the predictions of readers."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from docsieve.errors import InputError
from docsieve.methods.language_model import LanguageModel
from docsieve.workflows.project import (
    asking,
    readers,
    retrievals,
)
from docsieve.workflows.project.calls.base import Calls
from docsieve.workflows.project.recall import retrieve_for_recall

if TYPE_CHECKING:
    from docsieve.methods.base import Retriever


class RetrievingCalls(Calls):
    """Part of `Project`."""

    def method(self, name: str, **options: Any) -> "Retriever":
        """The unfitted method that `retrieve` makes of a name, with the project's settings."""
        return retrievals.build(self._subjects().only(), name, options)

    def retrieve(
        self,
        method: Any = "learner",
        name: str | None = None,
        *,
        use_labels: bool = True,
        use_audit: bool = False,
        recall: float | None = None,
        confidence: float = 0.95,
        **options: Any,
    ) -> pd.DataFrame:
        """Freeze a retrieval under a name, and return ``doc_id``, ``score`` and ``relevant``.

        Parameters
        ----------
        method : ``learner``; a method's name, such as ``keywords`` or ``svm``, with its
            ``options``; a docsieve or scikit-learn classifier; or predictions for every document,
            as in `add_predictions`.
        use_labels : let a document's own label overrule the prediction.
        use_audit : learn from audit answers too. That audit then cannot score this retrieval.
        recall, confidence : take the learner's smallest selection that the latest audit shows to
            have this recall, with this confidence.
        """
        subjects, uses = self._subjects(), {"use_labels": use_labels, "use_audit": use_audit}
        if recall is None:
            return retrievals.retrieve(subjects, method, name, options, **uses)
        if not retrievals.is_learner(method) or options or use_audit or not use_labels:
            raise InputError("sets the learner's cutoff, and takes only a name.", argument="recall")
        return retrieve_for_recall(subjects, name, recall, confidence)

    def frozen(self, retrieval: str = "learner") -> pd.DataFrame:
        """A retrieval exactly as it was frozen, which is what an audit scores."""
        return self._subjects().stacked(lambda subject: retrievals.frozen(subject, retrieval))

    def retrievals(self) -> pd.DataFrame:
        """The frozen retrievals, with their sizes, settings and software versions."""
        return self._subjects().stacked(retrievals.listed)

    def learner_is_behind(self) -> bool:
        """Whether the learner could be frozen, and has not been as it is now."""
        return any(map(retrievals.learner_is_behind, self._subjects()))

    def ask(
        self,
        model: LanguageModel,
        n: int | str = asking.USUAL_NUMBER,
        *,
        name: str | None = None,
        preview: bool = False,
        retry: bool = False,
    ) -> dict[str, Any]:
        """Have a language model read the documents on which the learner is least sure.

        Each answer is stored as it arrives, and the same call goes on where it stopped.

        Parameters
        ----------
        n : how many it is to have read in all, or ``"all"``.
        name : the reader's. By default the model's, with a number for each further prompt.
        preview : send nothing, and give the ``prompt`` too.
        retry : ask again where it refused, or did not keep to the format.

        Returns
        -------
        The ``reader``, and this call's ``n_documents``, ``n_calls`` and about how many
        ``n_tokens``; after the work, also ``n_answered`` and ``n_failed``.
        """
        return asking.ask(self._subjects().only(), model, n, name, preview=preview, retry=retry)

    def add_predictions(self, predictions: Any, name: str) -> int:
        """Store a machine's answers under a name, and return their number. They are never labels.

        Give a dict by id, or a data frame or file with ``doc_id``, ``relevant`` and perhaps
        ``score``. They are hints for the learner and sharpen the next audit; once they cover every
        document, they are a retrieval too.
        """
        return readers.add_predictions(self._subjects().only(), predictions, name)

    def predictions(self) -> pd.DataFrame:
        """All readers' answers: ``reader``, ``doc_id``, ``relevant``, ``score``, ``codebook``."""
        return self._subjects().stacked(lambda subject: subject.predictions.table())

    def readers(self) -> pd.DataFrame:
        """Each ``reader``, with its ``model``, ``codebook`` and ``prompt``; ``n_answered``, of
        which ``n_yes``; ``n_failed``; and ``n_labelled`` by coders, of which ``n_disagreed``."""
        return self._subjects().stacked(readers.listed)

    def reader_disagreements(self, reader: str | None = None) -> pd.DataFrame:
        """Where a ``reader`` contradicts the coders' ``label``: ``doc_id``, its ``relevant`` and
        ``score``, and the ``text``. An audit's documents show once it is finished."""
        return self._subjects().stacked(lambda subject: readers.disagreements(subject, reader))

    def retrieve_by_reader(self, reader: str, name: str | None = None) -> pd.DataFrame:
        """Freeze a reader's answers, with the learner deciding where it has given none."""
        return readers.retrieve(self._subjects().only(), reader, name)
