"""A project's methods for queries, browsing and reasons."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from docsieve.workflows.project import keyword_help
from docsieve.workflows.project.browsing import Filters, browse
from docsieve.workflows.project.calls.base import Calls


class SearchingCalls(Calls):
    """Part of `Project`."""

    def search(self, keywords: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The documents that a query matches: ``doc_id`` and ``text``. Nothing is frozen."""
        return keyword_help.search(self._subjects(), keywords)

    def browse(
        self,
        query: str | Sequence[str] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        min_score: float | None = None,
        max_score: float | None = None,
        label: str | None = None,
        coder: str | None = None,
        found_by: str | None = None,
        doc_ids: Sequence[str] | None = None,
        texts: bool = True,
        wait: bool = True,
    ) -> pd.DataFrame:
        """The documents that pass every filter, the most likely relevant first.

        Parameters
        ----------
        where : by metadata column, a value, a list of values, or a range such as ``"2001..2005"``.
        label : ``relevant``, ``irrelevant``, ``unsure`` or ``none``.
        found_by : ``learner``, ``keywords``, ``learner-only``, ``keywords-only``, ``both`` or
            ``neither``.

        Returns
        -------
        ``doc_id``; ``text``, if ``texts``; the learner's ``score`` now; whether the ``learner`` and
        the ``keywords`` retrieve it; its ``label`` and who it was ``labelled_by``; whether it was
        ``audited``; and the metadata. The documents of an unfinished audit are left out.
        """
        filters = Filters(query, where, min_score, max_score, label, coder, found_by, doc_ids)
        return browse(self._subjects(), filters, texts=texts, wait=wait)

    def keyword_table(self, keywords: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Each keyword's ``hits``, the ``only_hits`` that no other has, and precision so far."""
        return keyword_help.keyword_table(self._subjects(), keywords)

    def suggest_terms(
        self, keywords: str | Sequence[str] | None = None, n: int = 10
    ) -> pd.DataFrame:
        """Terms from relevant documents that the query misses, and terms near its keywords."""
        from docsieve.workflows.project.suggestions import suggestions  # slow to import

        return suggestions(self._subjects().only(), keywords, n)

    def explain(self, doc_ids: str | Sequence[str], *, wait: bool = True) -> pd.DataFrame:
        """Why the learner, as it is now, scores these documents as it does.

        Returns
        -------
        ``doc_id``; ``score``, the probability of being relevant; the ``passage`` that counts most
        for it, which is ``text[start:end]``; and the ``terms`` that count most for and against,
        each with what it adds to the log odds. ``wait`` is as in `next_batch`.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> texts = ["The council met on Monday. Then the river flooded the town.", "Wheat fell."]
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": texts}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "flood*", encoder="none")
        >>> project.explain("1")[["passage", "start", "end", "terms"]]
                                    passage  start  end            terms
        0  Then the river flooded the town.     27   59  flooded (+2.00)
        """
        from docsieve.workflows.project.explaining import explain  # slow to import

        return explain(self._subjects(), doc_ids, wait)
