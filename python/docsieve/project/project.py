"""`Project`: from an unlabelled corpus to a selection whose recall is known."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from docsieve.cluster import on_cluster
from docsieve.corpus.corpus import Corpus, check_corpus, without_texts
from docsieve.messages import Message
from docsieve.methods.llm.language_model import LanguageModel
from docsieve.project.audit import drawing, planning
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.audit.audits import list_audits
from docsieve.project.audit.recall import check_for_recall, retrieve_for_recall
from docsieve.project.export import export
from docsieve.project.export.archive import Columns, write_archive
from docsieve.project.export.reported import Asked, By
from docsieve.project.labelling import gold, sheets
from docsieve.project.labelling.agreement import agreement
from docsieve.project.labelling.answers import Answers
from docsieve.project.labelling.coders import coders
from docsieve.project.labelling.coding import IMPORTED, Coding, check_import
from docsieve.project.labelling.next_step import next_step
from docsieve.project.labelling.queue import Queue
from docsieve.project.labelling.review import review
from docsieve.project.labelling.stopping import StopSignal, stop_signal
from docsieve.project.retrieval import asking, keyword_help, readers, retrievals
from docsieve.project.retrieval.browsing import Filters, browse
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

    Get one from `Project.create` or `Project.open`. Every change is stored before its call returns,
    and several processes may work on a project at once. With several subjects, tables start with a
    column ``subject``, and ``project["oil"]`` is the project for that subject alone.

    Each method's example starts from the ``project`` made here, whose coder is simulated.

    Examples
    --------
    >>> import docsieve as ds, pandas as pd
    >>> news = ds.datasets.load("synthetic").to_pandas().head(600)
    >>> truth = news.set_index("doc_id")["label"]
    >>> corpus = ds.Corpus.from_pandas(news.drop(columns="label"))
    >>> project = ds.Project.create("floods", corpus, "flood*", encoder="none")
    >>> project.add_labels(truth.head(100), coder="ab")
    100
    >>> retrieved = project.retrieve()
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
        folder
            A new or empty folder, in which it is kept.
        corpus
            The documents.
        keywords, description, examples, encoder, passages, omega, language
            As in `Hybrid`.
        subjects
            In place of one set of keywords, those of each subject by its name; or for each a dict
            of the arguments of `add_subject`.
        instructions
            Shown to coders, and in the report.
        strategy
            How batches are chosen, as in `LearningLoop`.
        overlap
            The share of documents that a second coder labels too.
        seed
            Decides the batches, the overlap and the learner's random choices.
        import_labels, answered_by
            Give the corpus's own labels to `add_labels`.

        Returns
        -------
        Project
            The new project.

        Examples
        --------
        >>> news = ds.datasets.load("synthetic")
        >>> subjects = {"floods": "flood*", "votes": "election"}
        >>> ds.Project.create("news", news, subjects=subjects, encoder="none").subjects()
        ['floods', 'votes']
        """
        check_corpus(corpus)
        shared = {"strategy": strategy, "overlap": overlap, "encoder": encoder}
        shared = project_settings(
            shared | {"passages": passages, "language": language, "seed": seed}
        )
        own = {"keywords": keywords, "description": description, "examples": examples}
        named = first_subjects(subjects, own | {"instructions": instructions, "omega": omega})
        check_import(import_labels, len(named), answered_by)
        store = ProjectStore(Study(folder, create=True))
        store.create(corpus, shared, named)
        project = cls(store)
        if import_labels:
            labels = without_texts(corpus)[["doc_id", "label"]]
            project.add_labels(labels, IMPORTED, answered_by=answered_by)
        return project

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Open a stored project.

        Parameters
        ----------
        folder
            Its folder; or a file made by `archive`, which can only be read.

        Returns
        -------
        Project
            The project as it was left.

        Examples
        --------
        >>> len(ds.Project.open(project.folder))
        600
        """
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
        """The subjects' names.

        Returns
        -------
        list of str
            In the order added. One that was given no name is called ``main``.

        Examples
        --------
        >>> project.subjects()
        ['main']
        """
        return list(self._subjects().names.values())

    def add_subject(
        self, name: str, keywords: str | Sequence[str] | None = None, **settings: Any
    ) -> None:
        """Add a subject. Documents read before are unanswered for it, and may be asked again.

        Parameters
        ----------
        name
            Heads its column in sheets, and picks it in ``project[name]``.
        keywords
            A query or a list, as in `Keywords`.
        **settings
            ``description``, ``examples``, ``instructions`` and ``omega``, as in `create`.

        Examples
        --------
        >>> project.add_subject("votes", "election OR vote")
        >>> project.subjects()
        ['main', 'votes']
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
        >>> project.add_question("level", ["falls", "stays", "rises"], ordered=True)
        >>> project.add_labels(pd.DataFrame({"doc_id": [101], "label": True, "level": "Rises"}))
        1
        >>> project.labels()["level"].dropna().tolist()
        ['rises']
        """
        given = {"answers": answers, "ordered": ordered, "description": description}
        self._workspace.add_question(self._subjects().only(), name, given)

    def describe(self) -> str:
        """Count documents and labels.

        Returns
        -------
        str
            The `counts` in one line.

        Examples
        --------
        >>> project.describe()
        '600 documents; 100 labelled, of which 3 relevant and 0 unsure or disputed'
        """
        return (
            "{n_documents:,} documents; {n_labelled:,} labelled, of which {n_relevant:,} relevant "
            "and {n_open:,} unsure or disputed"
        ).format(**self.counts())

    def counts(self) -> dict[str, int]:
        """Count documents, labels and the latest audit's work.

        Returns
        -------
        dict
            ``n_documents``; ``n_labelled``, of which ``n_relevant`` and ``n_open`` (unsure or
            disputed) for any subject; and the audit's ``n_drawn`` and ``n_unanswered``.

        Examples
        --------
        >>> project.counts()["n_labelled"]
        100
        """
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
        >>> project.next_step().kind
        'next_batch'
        """
        return next_step(self._subjects(), recall_target)

    def settings(self) -> dict[str, Any]:
        """The settings, as given or as revised.

        Returns
        -------
        dict
            The arguments of `create`, by name.

        Examples
        --------
        >>> project.settings()["keywords"]
        'flood*'
        """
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
        """Change the settings that are given. Labels and frozen retrievals stay.

        Parameters
        ----------
        keywords, encoder, passages
            As in `create`.
        description, instructions, examples
            The `codebook`. A change starts a new version of it.
        name
            The subject's new name.
        new_meaning
            Whether this call's change alters what counts as relevant. Given alone, it answers the
            open question, or else corrects the last answer. If so, `review` offers the labels most
            likely affected, and earlier audits are marked.

        Examples
        --------
        >>> project.revise("flood* OR levee")
        >>> project.revise(instructions="Storm surges count.", new_meaning=False)
        """
        codebook = {"description": description, "instructions": instructions, "examples": examples}
        others = {"keywords": keywords, "encoder": encoder, "passages": passages, "name": name}
        self._workspace.revise(self._subjects(), codebook | others | {"new_meaning": new_meaning})

    def codebook(self) -> pd.DataFrame:
        """The codebook's history.

        Returns
        -------
        pandas.DataFrame
            Each ``version``, oldest first: its ``time``, the definition (``description``), the
            rules (``instructions``), ``examples`` on a line each, its ``questions`` if there are
            any, whether it brought a ``new_meaning``, and the ``n_labels`` given under it.

        Examples
        --------
        >>> project.codebook()[["version", "n_labels"]]
           version  n_labels
        0        1       100
        """
        return self._subjects().stacked(Subject.codebook_history)

    def documents(self) -> pd.DataFrame:
        """All the documents.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``text`` and the metadata.

        Examples
        --------
        >>> project.documents().columns.tolist()
        ['doc_id', 'text', 'topics', 'outlet', 'year']
        """
        return self._subjects().first.documents.table()

    def metadata(self) -> pd.DataFrame:
        """The documents without their texts, which stay on disk.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and the metadata.

        Examples
        --------
        >>> project.metadata().columns.tolist()
        ['doc_id', 'topics', 'outlet', 'year']
        """
        return self._store.metadata()

    def set_metadata(self, frame: pd.DataFrame | str | Path, *, id: str = "doc_id") -> None:
        """Add or correct columns of the metadata. Labels, retrievals and audits stay.

        Parameters
        ----------
        frame
            A data frame or a file, with a row for some or all documents. Its cells replace theirs,
            empty ones too. An unknown or repeated id refuses them all.
        id
            Its column of ids.

        Examples
        --------
        >>> project.set_metadata(pd.DataFrame({"doc_id": [2, 1], "desk": ["farm", "city"]}))
        >>> project.metadata()["desk"].head(2).tolist()
        ['city', 'farm']
        """
        self._workspace.set_metadata(frame, id)

    def embed(self, *, scheduler: str | None = None) -> None:
        """Make the learner's sentence vectors now, and not when first needed. It can be resumed.

        Parameters
        ----------
        scheduler
            The address of a Dask scheduler, whose workers then do the work.

        Examples
        --------
        >>> project.revise(encoder="auto")  # doctest: +SKIP
        >>> project.embed()  # doctest: +SKIP
        """
        subject = self._subjects().first
        with on_cluster(scheduler):
            subject.documents.features.embed(subject.settings.encoder)

    def add_documents(self, corpus: Corpus) -> None:
        """Add documents. The next `draw_audit` extends the latest audit to them.

        Parameters
        ----------
        corpus
            The documents, whose ids must be new.

        Examples
        --------
        >>> later = pd.DataFrame({"doc_id": ["a"], "text": ["The levee broke."]})
        >>> project.add_documents(ds.Corpus.from_pandas(later))
        >>> len(project)
        601
        """
        self._workspace.add_documents(corpus)

    # Labelling

    def next_batch(
        self, n: int = 25, *, coder: str = "", strategy: str | None = None, wait: bool = True
    ) -> pd.DataFrame:
        """The documents to label next: second opinions that are due, then the learner's choice.

        Parameters
        ----------
        n
            The most to give.
        coder
            Who reads. The batch is kept from other coders until this one asks for another.
        strategy
            As in `LearningLoop`; by default the project's.
        wait
            The first batch comes from words. Later ones wait for the sentence vectors that they
            need; without ``wait``, they too go by words alone until `embed` has finished somewhere.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``.

        Examples
        --------
        >>> project.next_batch(10, coder="ab").shape
        (10, 2)
        """
        return Queue(self._subjects(), coder).for_training(n, strategy, wait)

    def desk(self, task: str = "train", coder: str = "") -> "Desk":
        """A desk that shows a coder one document at a time, as the app's pages do.

        Parameters
        ----------
        task
            ``train``, ``audit`` or ``review``.
        coder
            Who reads.

        Returns
        -------
        Desk
            It holds the present document, and stores each answer.

        Examples
        --------
        >>> desk = project.desk(coder="ab")
        """
        from docsieve.project.labelling.desk import Desk, ReviewDesk  # slow to import

        if task == "review":
            return ReviewDesk(self._subjects, coder)
        return Desk(self._subjects, task, coder)

    def write_sheet(self, batch: pd.DataFrame, path: str | Path, *, coder: str = "") -> Path:
        """Write a batch for a coder to answer elsewhere, and for `add_labels` to read back.

        Parameters
        ----------
        batch
            As from `next_batch`, `audit_batch`, `Audit.reread_batch` or `practice_batch`.
        path
            A new file. XLSX and CSV are sheets. HTML is a packet, which opens in any browser,
            offline, and saves a small file of answers. It hides a gold document among every 20.
        coder
            Whose it is; by default, whoever asked for the batch. A packet needs a name.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> project.write_sheet(project.next_batch(coder="cd"), "cd.xlsx").name
        'cd.xlsx'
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
        """Store labels. A row that cannot be read refuses them all.

        Parameters
        ----------
        labels
            True, False or ``"unsure"`` by id; or a labelled `Corpus`; or a data frame or a file
            with the ``id`` and ``label`` columns, and perhaps ``note`` and ``coder``. Rows with an
            empty label are passed over. Its ``key``, id and text must name the same document. A
            coder's later label replaces the earlier, with a note; a sheet that may be another
            person's is refused. A file from `export_labels` adds what the project lacks. For
            several subjects: by id, a list of those that apply, or answers by name; or a table with
            a column for each subject, or with the columns ``subject`` and ``label``. A question's
            answers go in a column of its name, beside a relevant label; for a document that is
            labelled relevant already, they need none. The file that a packet saves adds what is new
            in it. A named coder's answers to gold documents are practice.
        coder, note
            For the rows that have none of their own.
        id, label
            A table's columns of ids and of labels.
        answered_by
            ``people``, to vouch for labels that come in bulk. A ``model``'s answers are refused:
            they go to `add_predictions`.

        Returns
        -------
        int
            The number stored.

        Examples
        --------
        >>> project.add_labels({"101": True, "102": "unsure"}, coder="ab")
        2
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
        """Store final labels, which overrule the coders' own and leave `agreement` as it was.

        Parameters
        ----------
        labels, coder, note, id, label, answered_by
            As in `add_labels`.

        Returns
        -------
        int
            The number stored.

        Examples
        --------
        >>> project.settle({"1": True}, coder="cd", note="Agreed at the meeting.")
        1
        """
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
        """Store final labels for documents from `browse` or `review`.

        They teach the learner, and never count as a random sample. Audit documents are refused.

        Parameters
        ----------
        labels, coder, note, id, label, answered_by
            As in `add_labels`.

        Returns
        -------
        int
            The number stored.

        Examples
        --------
        >>> project.correct({"1": True}, coder="ab")
        1
        """
        return Coding(self._subjects()).correct(labels, coder, note, id, label, answered_by)

    def review(
        self, n: int | None = 25, *, reason: str | None = None, wait: bool = True
    ) -> pd.DataFrame:
        """The labels that deserve a second look. Each leaves the queue once given to `correct`.

        Parameters
        ----------
        n
            The most to give; None for all.
        reason
            Only those for this reason. In order, they are ``codebook`` (given before its meaning
            changed, the nearest to the change first), ``disputed``, ``unsure``, ``note``, and
            ``doubtful`` (all others, the most doubted first).
        wait
            As in `next_batch`.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``text``, ``reason``, ``label``, ``doubt``, ``labelled_by`` and ``note``.
            The doubt is the learner's probability of the other answer, had it not seen this label.

        Examples
        --------
        >>> project.review(3)["reason"].tolist()
        ['doubtful', 'doubtful', 'doubtful']
        """
        return review(self._subjects(), n, reason, wait)

    def undo(self, coder: str = "", *, doc_id: str | None = None) -> list[str]:
        """Withdraw what a coder last added or settled.

        Parameters
        ----------
        coder
            Whose labels.
        doc_id
            Picks an earlier label instead, if it was given on its own.

        Returns
        -------
        list of str
            The ids whose labels were withdrawn.

        Examples
        --------
        >>> project.add_labels({"101": True}, coder="ab")
        1
        >>> project.undo("ab")
        ['101']
        """
        return Coding(self._subjects()).undo(coder, doc_id)

    def labels(self) -> pd.DataFrame:
        """The labels that stand, with who gave each and why it was shown.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``label``, ``coder``, ``note``, ``kind`` (``label`` or ``settle``), the
            ``audit`` answered, the strategy that it was ``shown_by``, ``time``, the ``rereading``
            that it belongs to (or 0), the version of the ``codebook``, and each question's answer.

        Examples
        --------
        >>> project.labels()[["doc_id", "label", "coder"]].head(2)
          doc_id  label coder
        0      1  False    ab
        1      2  False    ab
        """
        return Coding(self._subjects()).labels()

    def disagreements(self) -> pd.DataFrame:
        """The unsettled documents that coders differ on.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``text``, and who says what.

        Examples
        --------
        >>> _ = project.add_labels(~truth.head(1), coder="cd")
        >>> project.disagreements()["doc_id"].tolist()
        ['1']
        """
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
        >>> _ = project.add_labels(truth.head(100), coder="cd")
        >>> project.agreement()["alpha"]
        1.0
        """
        return agreement(self._subjects(), by, question)

    def set_gold(self, frame: Answers, *, id: str = "doc_id", label: str = "label") -> int:
        """Add or correct gold documents, whose answers are known, for practice and spot checks.

        They are no labels, and the learner does not ask for them. A change in the codebook's
        meaning ends them.

        Parameters
        ----------
        frame
            As in `add_labels`, with a column ``reason`` that coders are shown in practice. The
            label ``"unsure"`` takes a document out of the gold.
        id, label
            Its columns of ids and of labels.

        Returns
        -------
        int
            The number of gold documents now.

        Examples
        --------
        >>> project.set_gold(pd.DataFrame({"doc_id": [200], "label": False, "reason": "No flood."}))
        1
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
            ``doc_id`` and ``text``.

        Examples
        --------
        >>> _ = project.set_gold(truth.tail(10))
        >>> len(project.practice_batch(coder="cd"))
        5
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
        >>> project.hand_out("packets", ["ab", "cd"], 20)["task"].tolist()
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
        >>> project.coders()[["coder", "n_readings"]]
          coder  n_readings
        0    ab         100
        """
        return coders(self._subjects())

    def stop_signal(self, recall_target: float = 0.95, *, wait: bool = True) -> StopSignal:
        """Whether to stop labelling.

        Parameters
        ----------
        recall_target
            The recall to reach, for a project that reads the most likely documents first.
        wait
            As in `next_batch`.

        Returns
        -------
        StopSignal
            Whether to ``stop``, a ``message`` that says why, and the figures behind it.

        Examples
        --------
        >>> project.stop_signal().stop
        False
        """
        return stop_signal(self._subjects(), recall_target, wait)

    # Searching

    def search(self, keywords: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The documents that a query matches. Nothing is frozen.

        Parameters
        ----------
        keywords
            A query or a list, as in `Keywords`; by default the project's.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``.

        Examples
        --------
        >>> len(project.search("levee AND river"))
        2
        """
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
        query
            Keywords that the text must match, as in `search`.
        where
            By metadata column, a value, a range such as ``"2001..2005"``, a limit such as
            ``">2002-03-20"``, or a list of these. Any value or range will do, and all limits hold.
        min_score, max_score
            Limits on the learner's probability.
        label
            ``relevant``, ``irrelevant``, ``unsure`` or ``none``.
        coder
            Only those that this coder labelled.
        found_by
            ``learner``, ``keywords``, ``learner-only``, ``keywords-only``, ``both`` or ``neither``.
        doc_ids
            Only these documents.
        texts
            False leaves the texts on disk.
        wait
            As in `next_batch`.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``; ``text``, if ``texts``; the learner's ``score`` now; whether the ``learner``
            and the ``keywords`` retrieve it; its ``label`` and who it was ``labelled_by``; whether
            it was ``audited``; and the metadata. The documents of an unfinished audit are left out.

        Examples
        --------
        >>> len(project.browse("levee", where={"year": ">2019"}, label="none"))
        2
        """
        filters = Filters(query, where, min_score, max_score, label, coder, found_by, doc_ids)
        return browse(self._subjects(), filters, texts=texts, wait=wait)

    def keyword_table(self, keywords: str | Sequence[str] | None = None) -> pd.DataFrame:
        """What each keyword finds.

        Parameters
        ----------
        keywords
            As in `search`.

        Returns
        -------
        pandas.DataFrame
            Each ``term``, its ``hits``, the ``only_hits`` that no other has, and its precision on
            the labels so far.

        Examples
        --------
        >>> project.keyword_table(["flood*", "levee"])[["term", "hits", "only_hits"]]
             term  hits  only_hits
        0  flood*    21         20
        1   levee    11         10
        """
        return keyword_help.keyword_table(self._subjects(), keywords)

    def suggest_terms(
        self, keywords: str | Sequence[str] | None = None, n: int = 10
    ) -> pd.DataFrame:
        """Terms from relevant documents that the query misses, and terms near its keywords.

        Parameters
        ----------
        keywords
            As in `search`.
        n
            The most terms of each kind.

        Returns
        -------
        pandas.DataFrame
            A row for each ``term``, with where it comes from and what it would add.

        Examples
        --------
        >>> project.suggest_terms(n=3).columns.tolist()
        ['term', 'source', 'hits', 'only_hits', 'labelled', 'relevant', 'precision']
        """
        from docsieve.project.retrieval.suggestions import suggestions  # slow to import

        return suggestions(self._subjects().only(), keywords, n)

    def explain(self, doc_ids: str | Sequence[str], *, wait: bool = True) -> pd.DataFrame:
        """Why the learner, as it is now, scores these documents as it does.

        Parameters
        ----------
        doc_ids
            One id or several.
        wait
            As in `next_batch`.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``; ``score``, the probability of being relevant; the ``passage`` that counts
            most for it, which is ``text[start:end]``; and the ``terms`` that count most for and
            against, each with what it adds to the log odds.

        Examples
        --------
        >>> project.explain("101").columns.tolist()
        ['doc_id', 'score', 'passage', 'start', 'end', 'terms']
        """
        from docsieve.project.retrieval.explaining import explain  # slow to import

        return explain(self._subjects(), doc_ids, wait)

    # Retrievals and readers

    def method(self, name: str, **options: Any) -> "Retriever":
        """The method that `retrieve` makes of a name, with the project's settings.

        Parameters
        ----------
        name
            Such as ``keywords`` or ``svm``.
        **options
            The arguments of its class.

        Returns
        -------
        Retriever
            Not yet fitted.

        Examples
        --------
        >>> project.method("svm", C=10).C
        10
        """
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
        """Freeze a retrieval under a name, for an audit to score and for `export`.

        Parameters
        ----------
        method
            ``learner``; a method's name, such as ``keywords`` or ``svm``, with its ``options``; a
            docsieve or scikit-learn classifier; or predictions for every document, as in
            `add_predictions`.
        name
            By default the method's.
        use_labels
            Let a document's own label overrule the prediction.
        use_audit
            Learn from audit answers too. That audit then cannot score this retrieval.
        recall, confidence
            Take the learner's smallest selection that the latest audit shows to have this recall,
            with this confidence.
        **options
            The arguments of the method's class.

        Returns
        -------
        pandas.DataFrame
            For every document, its ``doc_id``, its ``score`` and whether it is ``relevant``.

        Examples
        --------
        >>> project.retrieve("keywords", use_labels=False)["relevant"].sum().item()
        21
        """
        subjects, uses = self._subjects(), {"use_labels": use_labels, "use_audit": use_audit}
        if recall is None:
            return retrievals.retrieve(subjects, method, name, options, **uses)
        check_for_recall(method, options, **uses)
        return retrieve_for_recall(subjects, name, recall, confidence)

    def frozen(self, retrieval: str = "learner") -> pd.DataFrame:
        """A retrieval exactly as it was frozen, which is what an audit scores.

        Parameters
        ----------
        retrieval
            Its name.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``score`` and ``relevant``.

        Examples
        --------
        >>> project.frozen().shape
        (600, 3)
        """
        return self._subjects().stacked(lambda subject: retrievals.frozen(subject, retrieval))

    def retrievals(self) -> pd.DataFrame:
        """The frozen retrievals.

        Returns
        -------
        pandas.DataFrame
            A row for each ``name``, with its size, settings and software versions.

        Examples
        --------
        >>> project.retrievals()["name"].tolist()
        ['learner']
        """
        return self._subjects().stacked(retrievals.listed)

    def learner_is_behind(self) -> bool:
        """Whether `retrieve` would bring the frozen learner up to date.

        Returns
        -------
        bool
            True if any subject's learner could be frozen, and has not been as it is now.

        Examples
        --------
        >>> project.learner_is_behind()
        False
        """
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
        model
            The model, its server and its prompt.
        n
            How many it is to have read in all, or ``"all"``.
        name
            The reader's. By default the model's, with a number for each further prompt.
        preview
            Send nothing, and give the ``prompt`` too.
        retry
            Ask again where it refused, or did not keep to the format.

        Returns
        -------
        dict
            The ``reader``, and this call's ``n_documents``, ``n_calls`` and about how many
            ``n_tokens`` they send. After the work, also ``n_answered`` and ``n_failed``, and the
            ``input_tokens`` and ``output_tokens`` that the server counted.

        Examples
        --------
        >>> model = ds.LanguageModel("llama3.2", url="http://localhost:11434/v1")
        >>> project.ask(model, 200)  # doctest: +SKIP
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

        It keeps the codebook that it began with, unless the meaning has changed, which ends it.

        Parameters
        ----------
        reader
            Its name.
        url, key_variable
            As in `LanguageModel`.
        preview, retry
            As in `ask`.

        Returns
        -------
        dict
            As from `ask`.

        Examples
        --------
        >>> project.resume_reader("llama3.2", "http://localhost:11434/v1")  # doctest: +SKIP
        """
        subject = self._subjects().only()
        model, n, codebook = asking.request_of(subject, reader, url, key_variable)
        return asking.ask(
            subject, model, n, reader, preview=preview, retry=retry, codebook=codebook
        )

    def add_predictions(self, predictions: Any, name: str | None = None) -> int:
        """Store a machine's answers under a name. They are never labels.

        They are hints for the learner and sharpen the next audit; once they cover every document,
        they are a retrieval too.

        Parameters
        ----------
        predictions
            A dict by id; or a data frame or file with ``doc_id``, ``relevant``, and perhaps
            ``score`` and a column for each question.
        name
            The reader's. Its earlier answers for these documents are replaced. By default it is the
            file's, with a number if that stands for other answers.

        Returns
        -------
        int
            The number stored.

        Examples
        --------
        >>> project.add_predictions({"101": True, "102": False}, "my model")
        2
        """
        return readers.add_predictions(self._subjects().only(), predictions, name)

    def remove_reader(self, reader: str) -> None:
        """Delete a reader's answers for good, and its retrievals unless an audit rests on them.

        Parameters
        ----------
        reader
            Its name.

        Examples
        --------
        >>> _ = project.add_predictions({"101": True}, "a mistake")
        >>> project.remove_reader("a mistake")
        >>> len(project.readers())
        0
        """
        readers.remove(self._subjects().only(), reader)

    def predictions(self) -> pd.DataFrame:
        """All readers' answers.

        Returns
        -------
        pandas.DataFrame
            ``reader``, ``doc_id``, ``relevant``, ``score``, and the version of the ``codebook``.

        Examples
        --------
        >>> _ = project.add_predictions({"101": True}, "my model")
        >>> project.predictions()[["reader", "doc_id", "relevant"]]
             reader doc_id  relevant
        0  my model    101      True
        """
        return self._subjects().stacked(lambda subject: subject.predictions.table())

    def readers(self) -> pd.DataFrame:
        """The models whose answers the project holds, and what each has read.

        Returns
        -------
        pandas.DataFrame
            Each ``reader``, with its ``model``, ``codebook`` and ``prompt``; ``n_answered``, of
            which ``n_yes``; ``n_failed``; ``n_labelled`` by coders, of which ``n_disagreed``; the
            ``n_left`` of its last request; and its ``n_calls``, ``input_tokens`` and
            ``output_tokens``.

        Examples
        --------
        >>> _ = project.add_predictions({"101": True}, "my model")
        >>> project.readers()[["reader", "n_answered", "n_yes"]]
             reader  n_answered  n_yes
        0  my model           1      1
        """
        return self._subjects().stacked(readers.listed)

    def reader_disagreements(self, reader: str | None = None) -> pd.DataFrame:
        """Where a reader contradicts the coders. An audit's documents show once it is finished.

        Parameters
        ----------
        reader
            Its name; by default all readers.

        Returns
        -------
        pandas.DataFrame
            The ``reader``, ``doc_id``, the coders' ``label``, the reader's ``relevant`` and
            ``score``, and the ``text``.

        Examples
        --------
        >>> _ = project.add_predictions({"1": not truth["1"]}, "my model")
        >>> project.reader_disagreements()["doc_id"].tolist()
        ['1']
        """
        return self._subjects().stacked(lambda subject: readers.disagreements(subject, reader))

    def retrieve_by_reader(self, reader: str, name: str | None = None) -> pd.DataFrame:
        """Freeze a reader's answers as a retrieval. Where it has given none, the learner decides.

        Parameters
        ----------
        reader
            Its name.
        name
            The retrieval's. By default it is the reader's, followed by ``+ learner`` if the learner
            decided any.

        Returns
        -------
        pandas.DataFrame
            As from `retrieve`.

        Examples
        --------
        >>> _ = project.add_predictions({"101": True}, "my model")
        >>> retrieved = project.retrieve_by_reader("my model")
        >>> project.retrievals()["name"].tolist()
        ['learner', 'my model + learner']
        """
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

        Examples
        --------
        >>> project.plan(0.05, {"by": "outlet", "first": "coast"})  # doctest: +SKIP
        """
        return planning.plan_project(self._subjects(), difference, contrast, seconds, adjudicator)

    def audit_widths(self, sizes: int | Sequence[int] = (200, 400, 800)) -> pd.DataFrame:
        """How wide the 95% intervals would be after audits of several sizes.

        Parameters
        ----------
        sizes
            The numbers of documents to draw.

        Returns
        -------
        pandas.DataFrame
            For each ``size``, the ``recall_width`` and ``precision_width`` to expect.

        Examples
        --------
        >>> project.audit_widths([100, 200])  # doctest: +SKIP
        """
        return planning.audit_widths(self._subjects(), np.atleast_1d(sizes).tolist())

    def contrast_widths(
        self,
        contrast: Mapping[str, Any],
        sizes: int | Sequence[int] = (200, 400, 800),
        *,
        new: bool = False,
    ) -> pd.DataFrame:
        """How wide a contrast's 95% interval would be after draws of several sizes.

        Parameters
        ----------
        contrast
            The arguments of `Audit.contrast`.
        sizes
            The numbers of documents to draw.
        new
            As in `draw_audit`.

        Returns
        -------
        pandas.DataFrame
            For each ``size``, the ``usual_width``, and the ``planned_width`` if `draw_audit` is
            given that contrast.

        Examples
        --------
        >>> project.contrast_widths({"by": "outlet", "first": "coast"})  # doctest: +SKIP
        """
        return planning.contrast_widths(
            self._subjects(), contrast, np.atleast_1d(sizes).tolist(), new
        )

    def audit_advice(self, n: int | None = None) -> dict[str, Any]:
        """What to know before drawing an audit.

        Parameters
        ----------
        n
            The size in mind.

        Returns
        -------
        dict
            That ``size``, or else the usual one, and a list of any ``doubts`` about drawing now.

        Examples
        --------
        >>> project.audit_advice()
        {'size': 250, 'doubts': []}
        """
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

        Examples
        --------
        >>> len(project.draw_audit(100, adjudicator="cd"))
        100
        """
        number = drawing.draw(self._subjects(), n, seed, new, contrast, adjudicator, question)
        return self.audit(number).unanswered()

    def audit(self, number: int | None = None) -> Audit:
        """One of the project's audits.

        Parameters
        ----------
        number
            Counted from 1. By default it is the latest; while that is unfinished, its results are
            those of the last finished one.

        Returns
        -------
        Audit
            Its batches, estimates and findings.

        Examples
        --------
        >>> _ = project.draw_audit(100)
        >>> project.audit()
        <Audit 1: 100 documents, 100 unanswered>
        """
        return Audit(self._subjects, number)

    def audits(self) -> pd.DataFrame:
        """All the audits.

        Returns
        -------
        pandas.DataFrame
            Each ``audit``: when it was ``drawn``, ``n_drawn``, ``n_unanswered``, whether it is
            ``finished``, and whether it is of an ``earlier_meaning``.

        Examples
        --------
        >>> _ = project.draw_audit(100)
        >>> project.audits()[["audit", "n_drawn", "finished"]]
           audit  n_drawn  finished
        0      1      100     False
        """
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
        """Every document with its prediction and label.

        Parameters
        ----------
        retrieval
            The frozen retrieval's name.
        explain
            Add the columns of `explain`, for the learner as that retrieval froze it.

        Returns
        -------
        pandas.DataFrame
            A row for each document, with its inclusion probability and its metadata too.

        Examples
        --------
        >>> len(project.to_pandas())
        600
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
        """Write the table of `to_pandas` to a file.

        Parameters
        ----------
        path
            Its ending chooses CSV, XLSX, Parquet or Stata data.
        retrieval, explain
            As in `to_pandas`.
        relevant_only
            Leave out the documents that are not relevant.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> project.export("floods.csv", relevant_only=True).name
        'floods.csv'
        """
        return export.export(self._subjects(), path, retrieval, relevant_only, explain)

    def export_labels(self, path: str | Path) -> Path:
        """Write the standing labels, for `add_labels` to read. This needs no model and no cache.

        Parameters
        ----------
        path
            As in `export`.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> project.export_labels("labels.csv").name
        'labels.csv'
        """
        labels = Coding(self._subjects()).standing(for_file=True)
        return export.write_beside(self._subjects(), labels, path)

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
        path
            A .zip file.
        by, retrieval, period, date_order, contrast, weights, interval, regression, audit
            The figures, as `report` takes them.
        texts
            False leaves out the texts, coders' notes, the codebook's examples and the models. Ids
            and coders' names become numbers, with a key in ``NAME-key.csv`` beside the archive.
        columns
            Without texts, the metadata to keep besides what the figures use. ``doc_id`` keeps the
            ids, and ``coder`` the coders' names.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> project.archive("floods.zip").name
        'floods.zip'
        """
        asked = Asked.of(
            by, retrieval, period, date_order, contrast, weights, interval, regression, audit
        )
        return write_archive(self._subjects(), path, asked, texts, columns)
