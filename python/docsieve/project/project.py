"""`Project`: from an unlabelled corpus to a selection whose recall is known."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from docsieve.cluster import on_cluster
from docsieve.corpus.corpus import Corpus, check_corpus
from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.methods.llm.language_model import LanguageModel
from docsieve.project.audit import drawing, planning
from docsieve.project.audit.audit import Audit, audit_numbers, list_audits
from docsieve.project.audit.recall import retrieve_for_recall
from docsieve.project.export import export
from docsieve.project.export.archive import Columns, write_archive
from docsieve.project.export.reported import Asked, By
from docsieve.project.labelling import gold, sheets
from docsieve.project.labelling.agreement import agreement
from docsieve.project.labelling.answers import Answers
from docsieve.project.labelling.coders import coders
from docsieve.project.labelling.coding import IMPORTED, Coding, check_source
from docsieve.project.labelling.next_step import next_step
from docsieve.project.labelling.queue import Queue
from docsieve.project.labelling.review import review
from docsieve.project.labelling.stopping import StopSignal, stop_signal
from docsieve.project.retrieval import asking, keyword_help, readers, retrievals
from docsieve.project.retrieval.browsing import Filters, browse
from docsieve.project.state.metadata import set_metadata
from docsieve.project.state.settings import first_subjects, project_settings
from docsieve.project.state.subject import Subject, Subjects
from docsieve.project.state.workspace import Workspace, settings_of
from docsieve.scratch import clear_abandoned
from docsieve.store.project import ProjectStore
from docsieve.store.study import Study

if TYPE_CHECKING:
    from docsieve.methods.base import Retriever
    from docsieve.project.labelling.desk import Desk


class Project:
    """A corpus with its subjects, labels, frozen retrievals and audits, all kept in one folder.

    Get one from `Project.create` or `Project.open`. Every change is stored before its call
    returns, and several processes may work on a project at once. With several subjects, tables
    start with a column ``subject``, and ``project["oil"]`` is the project for that subject alone.

    Examples
    --------
    >>> import docsieve as ds, tempfile
    >>> subjects = {"floods": "flood*", "votes": "election"}
    >>> news = ds.datasets.load("synthetic")
    >>> project = ds.Project.create(tempfile.mkdtemp(), news, subjects=subjects, encoder="none")
    >>> project.add_labels({"1": ["floods"], "2": []})
    4
    >>> project["floods"].labels()["label"].tolist()
    [True, False]
    """

    __iter__ = None  # or Python would take it for a sequence

    def __init__(self, store: ProjectStore) -> None:
        self.folder = store.study.folder
        self._store, self._workspace = store, Workspace(store)
        self._only: int | None = None

    @classmethod
    def create(
        cls,
        folder: str | Path,
        corpus: Corpus,
        keywords: str | Sequence[str] | None = None,
        *,
        subjects: Mapping[str, Any] | None = None,
        description: str | None = None,
        examples: str | Sequence[str] | None = None,
        instructions: str = "",
        strategy: str = "uncertainty",
        overlap: float = 0.0,
        encoder: str | Path | None = "auto",
        passages: bool | str = "auto",
        omega: float = 1.0,
        language: str = "auto",
        seed: int = 0,
        import_labels: bool = False,
        answered_by: str | None = None,
    ) -> Self:
        """Start a project.

        Parameters
        ----------
        keywords, description, examples, encoder, passages, omega, language : as in `Hybrid`.
        subjects : in place of one set of keywords, those of each subject by its name; or for each
            a dict of the arguments of `add_subject`.
        instructions : shown to coders, and in the report.
        strategy : how batches are chosen, as in `LearningLoop`.
        overlap : the share of documents that a second coder labels too.
        import_labels, answered_by : give the corpus's own labels to `add_labels`.
        """
        check_corpus(corpus)
        check_source(answered_by)
        shared = {"strategy": strategy, "overlap": overlap, "encoder": encoder}
        shared = project_settings(
            shared | {"passages": passages, "language": language, "seed": seed}
        )
        own = {"keywords": keywords, "description": description, "examples": examples}
        named = first_subjects(subjects, own | {"instructions": instructions, "omega": omega})
        if import_labels and len(named) > 1:
            raise InputError(
                "One column of labels cannot answer for several subjects.",
                "Start the project without it, then give a column for each to {add_labels()}.",
            )
        store = ProjectStore(Study(folder, create=True))
        store.create(corpus, shared, named)
        project = cls(store)
        if import_labels:
            project.add_labels(corpus, IMPORTED, answered_by=answered_by)
        return project

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Open a project's folder; or a file made by `archive`, which can only be read."""
        clear_abandoned()
        return cls(ProjectStore(Study(folder)))

    def _subjects(self) -> Subjects:
        return self._workspace.subjects(self._only)

    def __len__(self) -> int:
        return self._store.n_documents()

    def __repr__(self) -> str:
        return f"<Project {self.folder}: {self.describe()}>"

    def __getitem__(self, subject: str) -> Self:
        view = copy(self)
        view._only = self._subjects().named(subject).number
        return view

    def subjects(self) -> list[str]:
        """The subjects' names. One that was given no name is called ``main``."""
        return list(self._subjects().names.values())

    def add_subject(
        self, name: str, keywords: str | Sequence[str] | None = None, **settings: Any
    ) -> None:
        """Add a subject. Documents read before are unanswered for it, and may be asked again.

        It takes ``description``, ``examples``, ``instructions`` and ``omega``, as `create` does.
        """
        self._workspace.add_subject(name, {"keywords": keywords, **settings})

    def add_question(
        self,
        name: str,
        answers: Sequence[str] | None = None,
        *,
        ordered: bool | None = None,
        description: str | None = None,
    ) -> None:
        """Ask a follow-up question of each relevant document, or word such a question anew.

        It starts a version of the codebook, and changes no label. Documents that were read as
        relevant before come in random order from `Audit.batch`, once the audit is finished.

        Parameters
        ----------
        name : str
            Heads its column in sheets, in `labels` and in what `add_labels` is given.
        answers : list of str
            Two or more. ``"cannot tell"`` is always allowed too. They stay once any is given.
        ordered : bool, optional
            Whether the answers run from low to high. By default they do not.
        description : str, optional
            The question as coders are shown it, with its rules.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Wheat fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> project.add_question("price", ["down", "flat", "up"], ordered=True)
        >>> project.add_labels(pd.DataFrame({"doc_id": [1], "label": [True], "price": ["Up"]}))
        1
        >>> project.labels()["price"].tolist()
        ['up']
        """
        given = {"answers": answers, "ordered": ordered, "description": description}
        self._workspace.add_question(self._subjects().only(), name, given)

    def describe(self) -> str:
        """Count documents and labels in one line."""
        return (
            "{n_documents:,} documents; {n_labelled:,} labelled, of which {n_relevant:,} relevant "
            "and {n_open:,} unsure or disputed"
        ).format(**self.counts())

    def counts(self) -> dict[str, int]:
        """``n_documents``; ``n_labelled``, of which ``n_relevant`` and ``n_open`` (unsure or
        disputed) for any subject; and the latest audit's ``n_drawn`` and ``n_unanswered``."""
        subjects, audit = self._subjects(), {"n_drawn": 0, "n_unanswered": 0}
        audit = self.audit().counts() if audit_numbers(subjects) else audit
        return {"n_documents": len(self)} | Coding(subjects).counts() | audit

    def next_step(self, recall_target: float = 0.95) -> Message:
        """What to do next, by all that the project holds and by its `stop_signal`.

        Parameters
        ----------
        recall_target : float
            As in `stop_signal`.

        Returns
        -------
        Message
            A sentence or two. Its ``kind`` is the name of the call that does it.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.datasets.load("synthetic")
        >>> ds.Project.create(tempfile.mkdtemp(), news, "flood*", encoder="none").next_step().kind
        'next_batch'
        """
        return next_step(self._subjects(), recall_target)

    def settings(self) -> dict[str, Any]:
        """The arguments of `create`, as given or as revised."""
        return settings_of(self._subjects())

    def revise(
        self,
        keywords: str | Sequence[str] | None = None,
        *,
        description: str | None = None,
        instructions: str | None = None,
        encoder: str | Path | None = None,
        name: str | None = None,
        examples: str | Sequence[str] | None = None,
        new_meaning: bool | None = None,
        passages: bool | str | None = None,
    ) -> None:
        """Change these settings, or the subject's ``name``. Labels and frozen retrievals stay.

        Parameters
        ----------
        description, instructions, examples : the `codebook`. A change starts a new version of it.
        new_meaning : whether this call's change alters what counts as relevant. Given alone, it
            answers the open question, or else corrects the last answer.
            If so, `review` offers the labels most likely affected, and earlier audits are marked.
        """
        codebook = {"description": description, "instructions": instructions, "examples": examples}
        others = {"keywords": keywords, "encoder": encoder, "passages": passages, "name": name}
        self._workspace.revise(self._subjects(), codebook | others | {"new_meaning": new_meaning})

    def codebook(self) -> pd.DataFrame:
        """Each ``version`` of the codebook, oldest first: its ``time``, the definition
        (``description``), the rules (``instructions``), ``examples`` on a line each, whether it
        brought a ``new_meaning``, and the ``n_labels`` given under it."""
        return self._subjects().stacked(Subject.codebook_history)

    def documents(self) -> pd.DataFrame:
        """``doc_id``, ``text`` and the metadata."""
        return self._subjects().first.documents.table()

    def metadata(self) -> pd.DataFrame:
        """``doc_id`` and the metadata, which leaves the texts on disk."""
        return self._store.metadata()

    def set_metadata(self, frame: pd.DataFrame | str | Path, *, id: str = "doc_id") -> None:
        """Add or correct columns of the metadata. Labels, retrievals and audits stay.

        Parameters
        ----------
        frame : a data frame or a file, with a row for some or all documents. Its cells replace
            theirs, empty ones too. An unknown or repeated id refuses them all.
        id : its column of ids.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Wheat fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> project.set_metadata(pd.DataFrame({"doc_id": [2, 1], "desk": ["farm", "energy"]}))
        >>> project.metadata()["desk"].tolist()
        ['energy', 'farm']
        """
        set_metadata(self._subjects().first.documents, frame, id)

    def embed(self, *, scheduler: str | None = None) -> None:
        """Make the learner's sentence vectors, here or on a Dask cluster. It can be resumed."""
        subject = self._subjects().first
        with on_cluster(scheduler):
            subject.documents.features.embed(subject.settings.encoder)

    def add_documents(self, corpus: Corpus) -> None:
        """Add documents with new ids. The next `draw_audit` extends the latest audit to them."""
        check_corpus(corpus)
        self._store.add_documents(corpus)

    # Labelling

    def next_batch(
        self, n: int = 25, *, coder: str = "", strategy: str | None = None, wait: bool = True
    ) -> pd.DataFrame:
        """The documents to label next: ``doc_id`` and ``text``.

        A named coder's batch is kept from other coders until that coder asks for another.
        The first batch comes from words. Later ones wait for the sentence vectors that they need;
        without ``wait``, they too go by words alone until `embed` has finished somewhere.
        """
        return Queue(self._subjects(), coder).for_training(n, strategy, wait)

    def desk(self, task: str = "train", coder: str = "") -> "Desk":
        """A desk that shows this coder one document at a time, as the app's pages do."""
        from docsieve.project.labelling.desk import Desk, ReviewDesk  # slow to import

        if task == "review":
            return ReviewDesk(self._subjects, coder)
        return Desk(self._subjects, task, coder)

    def write_sheet(self, batch: pd.DataFrame, path: str | Path, *, coder: str = "") -> Path:
        """Write a batch for a coder to answer elsewhere, and for `add_labels` to read back.

        Parameters
        ----------
        batch : as from `next_batch`, `audit_batch`, `Audit.reread_batch` or `practice_batch`.
        path : a new file. XLSX and CSV are sheets. HTML is a packet, which opens in any browser,
            offline, and saves a small file of answers. It hides a gold document among every 20.
        coder : whose it is; by default, whoever asked for the batch. A packet needs a name.
        """
        if sheets.is_packet(path):
            from docsieve.project.labelling.packets import write_packet  # slow to import

            return write_packet(self._subjects(), batch, path, coder)
        return sheets.write_sheet(batch, path, coder, **sheets.layout(self._subjects()))

    def _sheet_layout(self) -> dict[str, Any]:
        """For R, whose batches remember it."""
        whose = {"folder": str(self.folder.absolute()), "names": self.subjects()}
        return sheets.layout(self._subjects()) | whose

    def add_labels(
        self,
        labels: Answers,
        coder: str = "",
        *,
        note: str = "",
        id: str = "doc_id",
        label: str = "label",
        answered_by: str | None = None,
    ) -> int:
        """Store labels and return their number. A row that cannot be read refuses them all.

        Parameters
        ----------
        labels : True, False or ``"unsure"`` by id; or a labelled `Corpus`; or a data frame or a
            file with the ``id`` and ``label`` columns, and perhaps ``note`` and ``coder``. Rows
            with an empty label are passed over. Its ``key``, id and text must name the same
            document. A coder's later label replaces the earlier, with a note; a sheet that may be
            another person's is refused. A file from `export_labels` adds what the project lacks.
            For several subjects: by id, a list of those that apply, or answers by name; or a table
            with a column for each subject, or with the columns ``subject`` and ``label``.
            A question's answers go in a column of its name, beside a relevant label; for a
            document that is labelled relevant already, they need none. The file that a packet
            saves adds what is new in it. A named coder's answers to gold documents are practice.
        coder, note : for the rows that have none of their own.
        answered_by : ``people``, to vouch for labels that come in bulk. A ``model``'s answers are
            refused: they go to `add_predictions`.
        """
        return Coding(self._subjects()).add("label", labels, coder, note, id, label, answered_by)

    def settle(
        self,
        labels: Answers,
        coder: str = "",
        *,
        note: str = "",
        id: str = "doc_id",
        label: str = "label",
        answered_by: str | None = None,
    ) -> int:
        """Store final labels, which overrule the coders' own and leave `agreement` as it was."""
        return Coding(self._subjects()).add("settle", labels, coder, note, id, label, answered_by)

    def correct(
        self,
        labels: Answers,
        coder: str = "",
        *,
        note: str = "",
        id: str = "doc_id",
        label: str = "label",
        answered_by: str | None = None,
    ) -> int:
        """Store final labels for documents from `browse` or `review`, and return their number.

        They teach the learner, and never count as a random sample. Audit documents are refused.
        """
        return Coding(self._subjects()).correct(labels, coder, note, id, label, answered_by)

    def review(
        self, n: int | None = 25, *, reason: str | None = None, wait: bool = True
    ) -> pd.DataFrame:
        """The labels that deserve a second look. Each leaves the queue once given to `correct`.

        Parameters
        ----------
        reason : only those for this reason. In order, they are ``codebook`` (given before its
            meaning changed, the nearest to the change first), ``disputed``, ``unsure``, ``note``,
            and ``doubtful`` (all others, the most doubted first).

        Returns
        -------
        ``doc_id``, ``text``, ``reason``, ``label``, ``doubt``, ``labelled_by`` and ``note``. The
        doubt is the learner's probability of the other answer, had it not seen this label.
        """
        return review(self._subjects(), n, reason, wait)

    def undo(self, coder: str = "", *, doc_id: str | None = None) -> list[str]:
        """Withdraw what this coder last added or settled, and return those ids.

        ``doc_id`` picks an earlier label instead, if it was given on its own.
        """
        return Coding(self._subjects()).undo(coder, doc_id)

    def labels(self) -> pd.DataFrame:
        """The standing labels: ``doc_id``, ``label``, ``coder``, ``note``, ``kind`` (``label`` or
        ``settle``), the ``audit`` answered, the strategy that it was ``shown_by``, ``time``, the
        ``rereading`` that it belongs to (or 0), and the version of the ``codebook``."""
        return Coding(self._subjects()).labels()

    def disagreements(self) -> pd.DataFrame:
        """Unsettled documents that coders differ on: ``doc_id``, ``text``, and who says what."""
        return Coding(self._subjects()).disagreements()

    def agreement(self, by: str | None = None, *, question: str | None = None) -> Any:
        """Krippendorff's alpha between the coders. Unsure answers are left out.

        Parameters
        ----------
        by : {"pair", "round"}, optional
            A row for each pair of coders or each round, from all the documents that they share.
            Without it, the figure for a paper: from documents that chance chose for a second
            coder, in the audit or its check, and never from practice.
        question : str, optional
            For this follow-up question in place of relevance; ordinal if its answers are ordered.

        Returns
        -------
        dict or pandas.DataFrame
            ``alpha``, its 95% interval ``low`` to ``high``, and ``n_documents``. The paper's figure
            also names its ``documents`` in words. If none was chosen ``at_random``, they are all
            that several coders labelled. With ``by`` or several subjects, it is a table.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Wheat fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> [project.add_labels({"1": True, "2": False}, coder) for coder in ("ab", "cd")]
        [2, 2]
        >>> project.agreement()["documents"]
        '2 documents that several coders labelled, not chosen at random'
        """
        return agreement(self._subjects(), by, question)

    def set_gold(self, frame: Answers, *, id: str = "doc_id", label: str = "label") -> int:
        """Add or correct gold documents, whose answers are known, for practice and spot checks.

        They are no labels, and the learner does not ask for them. A change in the codebook's
        meaning ends them.

        Parameters
        ----------
        frame : as in `add_labels`, with a column ``reason`` that coders are shown in practice.
            The label ``"unsure"`` takes a document out of the gold.
        id, label : its columns of ids and of labels.

        Returns
        -------
        int
            The number of gold documents now.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Palm oil fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> project.set_gold(pd.DataFrame({"doc_id": [2], "label": False, "reason": "A food."}))
        1
        >>> project.practice_batch(coder="ab")["text"].tolist()
        ['Palm oil fell.']
        """
        return gold.set_gold(self._subjects(), frame, id, label)

    def practice_batch(self, n: int | None = None, *, coder: str) -> pd.DataFrame:
        """Gold documents for a coder to practise on. A packet of them shows each right answer.

        Their answers count towards no estimate, no learner and no paper's alpha.

        Parameters
        ----------
        n : int, optional
            By default half of the gold, which leaves the rest for spot checks.
        coder : str
            Who practises. They get no document twice.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``. `set_gold` has an example.
        """
        return gold.practice_batch(self._subjects(), n, coder)

    def hand_out(
        self,
        folder: str | Path,
        coders: Sequence[str] | str,
        n: int | None = None,
        *,
        practice: bool = False,
    ) -> pd.DataFrame:
        """Write a round of packets: for each coder, their share of what is due.

        That is the audit, then its check, then open questions; or else training. Whoever has a
        packet open gets the rest of it again. `add_labels` reads each file that comes back.

        Parameters
        ----------
        folder : str or Path
            Where the packets go.
        coders : list of str
            The team's names. Leave out one who has left, and the others get that share.
        n : int, optional
            The most for each. By default 50 in training, and else their whole share.
        practice : bool
            Give each a `practice_batch` instead.

        Returns
        -------
        pandas.DataFrame
            Each packet's ``coder``, ``task``, ``n_documents`` (less spot checks) and ``file``.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.datasets.load("synthetic")
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "flood*", encoder="none")
        >>> project.hand_out(tempfile.mkdtemp(), ["ab", "cd"], 20)["task"].tolist()
        ['training', 'training']
        """
        from docsieve.project.labelling.rounds import hand_out  # slow to import

        return hand_out(self._subjects(), folder, coders, n, practice)

    def coders(self) -> pd.DataFrame:
        """A row for each coder: how much they have read, how fast, and how often rightly.

        Returns
        -------
        pandas.DataFrame
            The ``coder``, ``n_readings`` and ``n_unsure``; the median ``seconds`` for a document;
            the ``n_owed`` documents and the packets that are ``owed``. Then these, each with a 95%
            interval from ``_low`` to ``_high``, and missing where they would rest on nothing:

            - ``sensitivity`` and ``specificity``: of all the corpus's documents that the audit's
              standard calls relevant, or not, the share that the coder would call so too. They
              need a share in the audit, and its check, which ruled on ``n_checked`` of their
              first readings.
            - ``gold_sensitivity`` and ``gold_specificity``: the same on ``n_gold`` gold documents.
            - ``drift``: the share wrong in the later half of their checked audit readings and spot
              checks, less that in the earlier half.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Oil fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> project.set_gold({"1": True, "2": True})
        2
        >>> _ = project.add_labels({"1": True, "2": False}, "ab")
        >>> project.coders()[["coder", "n_gold", "gold_sensitivity"]]
          coder  n_gold  gold_sensitivity
        0    ab       2               0.5
        """
        return coders(self._subjects())

    def stop_signal(self, recall_target: float = 0.95, *, wait: bool = True) -> StopSignal:
        """Whether to stop labelling. ``recall_target`` applies to reading most likely first."""
        return stop_signal(self._subjects(), recall_target, wait)

    # Searching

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
        where : by metadata column, a value, a range such as ``"2001..2005"``, a limit such as
            ``">2002-03-20"``, or a list of these. Any value or range will do, and all limits hold.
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
        from docsieve.project.retrieval.suggestions import suggestions  # slow to import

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
        from docsieve.project.retrieval.explaining import explain  # slow to import

        return explain(self._subjects(), doc_ids, wait)

    # Retrievals and readers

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
        ``n_tokens`` they send. After the work, also ``n_answered`` and ``n_failed``, and the
        ``input_tokens`` and ``output_tokens`` that the server counted.
        """
        return asking.ask(self._subjects().only(), model, n, name, preview=preview, retry=retry)

    def resume_reader(
        self,
        reader: str,
        url: str,
        key_variable: str | None = None,
        *,
        preview: bool = False,
        retry: bool = False,
    ) -> dict[str, Any]:
        """Go on with a reader's last request, of which the project keeps all but the server.

        Parameters
        ----------
        reader : its name.
        url, key_variable : as in `LanguageModel`.
        preview, retry : as in `ask`.

        Returns
        -------
        As from `ask`.

        Examples
        --------
        >>> project.resume_reader("llama3.2", "http://localhost:11434/v1")  # doctest: +SKIP
        """
        model, n = asking.request_of(self._subjects().only(), reader, url, key_variable)
        return self.ask(model, n, name=reader, preview=preview, retry=retry)

    def add_predictions(self, predictions: Any, name: str | None = None) -> int:
        """Store a machine's answers under a name, and return their number. They are never labels.

        They are hints for the learner and sharpen the next audit; once they cover every document,
        they are a retrieval too.

        Parameters
        ----------
        predictions : a dict by id; or a data frame or file with ``doc_id``, ``relevant``, and
            perhaps ``score`` and a column for each question.
        name : the reader's. Its earlier answers for these documents are replaced. By default it
            is the file's, with a number if that stands for other answers.
        """
        return readers.add_predictions(self._subjects().only(), predictions, name)

    def remove_reader(self, reader: str) -> None:
        """Delete a reader's answers for good, and its retrievals unless an audit rests on them.

        Parameters
        ----------
        reader : its name.

        Examples
        --------
        >>> import docsieve as ds, tempfile
        >>> news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Wheat fell."]}))
        >>> project = ds.Project.create(tempfile.mkdtemp(), news, "oil", encoder="none")
        >>> project.add_predictions({"1": True}, "a mistake")
        1
        >>> project.remove_reader("a mistake")
        >>> len(project.readers())
        0
        """
        readers.remove(self._subjects().only(), reader)

    def predictions(self) -> pd.DataFrame:
        """All readers' answers: ``reader``, ``doc_id``, ``relevant``, ``score``, ``codebook``."""
        return self._subjects().stacked(lambda subject: subject.predictions.table())

    def readers(self) -> pd.DataFrame:
        """Each ``reader``, with its ``model``, ``codebook`` and ``prompt``; ``n_answered``, of
        which ``n_yes``; ``n_failed``; ``n_labelled`` by coders, of which ``n_disagreed``; the
        ``n_left`` of its last request; and its ``n_calls``, ``input_tokens``, ``output_tokens``."""
        return self._subjects().stacked(readers.listed)

    def reader_disagreements(self, reader: str | None = None) -> pd.DataFrame:
        """Where a ``reader`` contradicts the coders' ``label``: ``doc_id``, its ``relevant`` and
        ``score``, and the ``text``. An audit's documents show once it is finished."""
        return self._subjects().stacked(lambda subject: readers.disagreements(subject, reader))

    def retrieve_by_reader(self, reader: str, name: str | None = None) -> pd.DataFrame:
        """Freeze a reader's answers. Where it has given none the learner decides, and the usual
        ``name`` is then the reader's with `` + learner``."""
        return readers.retrieve(self._subjects().only(), reader, name)

    # The audit

    def plan(
        self,
        difference: float,
        contrast: drawing.Contrast = None,
        *,
        seconds: float = 20,
        adjudicator: bool = False,
    ) -> pd.DataFrame:
        """The further reading that it takes to find a difference, with this project's learner.

        Parameters
        ----------
        difference, seconds, adjudicator
            As in `docsieve.plan`.
        contrast : dict, optional
            The arguments of `Audit.contrast`. Without it, the groups are two equal halves.

        Returns
        -------
        pandas.DataFrame
            As from `docsieve.plan`. Give its ``audit`` to `draw_audit`, with the same contrast.
        """
        return planning.plan_project(self._subjects(), difference, contrast, seconds, adjudicator)

    def audit_widths(self, sizes: int | Sequence[int] = (200, 400, 800)) -> pd.DataFrame:
        """For each ``size`` of audit, the ``recall_width`` and ``precision_width`` to expect."""
        return planning.audit_widths(self._subjects(), np.atleast_1d(sizes).tolist())

    def contrast_widths(
        self,
        contrast: Mapping[str, Any],
        sizes: int | Sequence[int] = (200, 400, 800),
        *,
        new: bool = False,
    ) -> pd.DataFrame:
        """For each ``size`` of draw, a contrast's ``usual_width``, and its ``planned_width`` if
        `draw_audit` is given that contrast."""
        return planning.contrast_widths(
            self._subjects(), contrast, np.atleast_1d(sizes).tolist(), new
        )

    def audit_advice(self, n: int | None = None) -> dict[str, Any]:
        """The ``size`` given or else the usual one, and any ``doubts`` about drawing it now."""
        return drawing.advice(self._subjects(), n)

    def draw_audit(
        self,
        n: int = 400,
        seed: int = 0,
        *,
        new: bool = False,
        contrast: drawing.Contrast = None,
        adjudicator: str | None = None,
        question: str | None = None,
    ) -> pd.DataFrame:
        """Draw ``n`` documents, or ``n`` more, and return those still to answer by `add_labels`.

        Before an audit starts, the learner and ``keywords-alone`` are frozen as they are now. An
        extension goes first to any documents that were added since.

        Parameters
        ----------
        n : int
            The number to draw. 0 only names an adjudicator for the latest audit.
        seed : int
            Decides the draw.
        new : bool
            Start another audit in place of extending the latest.
        contrast : dict, optional
            Such as ``{"by": "party", "first": "Lab"}``, to draw where it narrows that most.
        adjudicator : str, optional
            The coder whose answers count as true. Without one, those of the coders' majority do,
            or those of the only coder.
        question : str, optional
            A follow-up question, to draw mostly among the documents that are likely relevant.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``, in random order.
        """
        number = drawing.draw(self._subjects(), n, seed, new, contrast, adjudicator, question)
        return self.audit(number).unanswered()

    def audit(self, number: int | None = None) -> Audit:
        """The latest audit, or the one of this number, counted from 1.

        While the latest is unfinished, its results are those of the last finished one.
        """
        return Audit(self._subjects, number)

    def audits(self) -> pd.DataFrame:
        """Each ``audit``: when it was ``drawn``, ``n_drawn``, ``n_unanswered`` and ``finished``."""
        return list_audits(self._subjects())

    def audit_batch(self, n: int | None = None, *, coder: str = "") -> pd.DataFrame:
        """`Audit.batch` of the latest audit."""
        return self.audit().batch(n, coder=coder)

    def audit_summary(self) -> dict[str, Any] | None:
        """`Audit.summary` of the latest audit; None if there is none."""
        return self.audit().summary() if audit_numbers(self._subjects()) else None

    def estimate(self) -> pd.DataFrame:
        """`Audit.estimate` of the latest audit."""
        return self.audit().estimate()

    def differences(self) -> pd.DataFrame:
        """`Audit.differences` of the latest audit."""
        return self.audit().differences()

    def missed(self, retrieval: str = "learner") -> pd.DataFrame:
        """`Audit.missed` of the latest audit."""
        return self.audit().missed(retrieval)

    def selection_bias(self, by: str, retrieval: str = "learner") -> pd.DataFrame:
        """`Audit.selection_bias` of the latest audit."""
        return self.audit().selection_bias(by, retrieval)

    # Taking results away

    def to_pandas(self, retrieval: str = "learner", *, explain: bool = False) -> pd.DataFrame:
        """Every document with its prediction, label, inclusion probability and metadata.

        ``explain`` adds the columns of `explain`, for the learner as that retrieval froze it.
        """
        return export.export_table(self._subjects(), retrieval, explain=explain)

    def export(
        self,
        path: str | Path,
        retrieval: str = "learner",
        *,
        relevant_only: bool = False,
        explain: bool = False,
    ) -> Path:
        """Write `to_pandas` as CSV, XLSX, Parquet or Stata data, by the file's ending."""
        return export.export(self._subjects(), path, retrieval, relevant_only, explain)

    def export_labels(self, path: str | Path) -> Path:
        """Write the standing labels. This needs no model and no cache."""
        return export.write_beside(self._subjects(), Coding(self._subjects()).standing(), path)

    def archive(
        self,
        path: str | Path,
        by: By = (),
        retrieval: str = "learner",
        *,
        period: str | None = None,
        date_order: str | None = None,
        contrast: Mapping[str, Any] | None = None,
        weights: str | None = None,
        interval: str = "model",
        regression: str | Mapping[str, Any] | None = None,
        audit: int | None = None,
        texts: bool = True,
        columns: Columns = None,
    ) -> Path:
        """Write a zip file with the project, its report's figures and a script to `replicate` them.

        Parameters
        ----------
        by, retrieval, period, date_order, contrast, weights, interval, regression, audit : the
            figures, as `report` takes them.
        texts : False leaves out the texts, coders' notes, the codebook's examples and the models.
            Ids and coders' names become numbers, with a key in ``NAME-key.csv`` beside the archive.
        columns : without texts, the metadata to keep besides what the figures use. ``doc_id`` keeps
            the ids, and ``coder`` the coders' names.
        """
        asked = Asked.of(
            by, retrieval, period, date_order, contrast, weights, interval, regression, audit
        )
        return write_archive(self._subjects(), path, asked, texts, columns)
