"""`apply`: a frozen retrieval over files of any size, one partition at a time."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import cpu_count
from joblib import hash as fingerprint
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from docsieve.cluster import on_cluster, spread
from docsieve.corpus.columns import find_column, find_optional_column
from docsieve.corpus.corpus import Corpus, Names, as_names, ids_as_text, text_columns
from docsieve.corpus.files import Paths, as_paths, on_disk
from docsieve.corpus.streams import list_files, stream_tables
from docsieve.errors import InputError, listing
from docsieve.methods import registry
from docsieve.methods.base import Retriever
from docsieve.methods.estimator import Estimator
from docsieve.progress import bar, say, shown
from docsieve.project.project import Project
from docsieve.project.retrieval.retrievals import saved_model
from docsieve.project.state.workspace import subjects_of
from docsieve.store.applied import Output
from docsieve.store.arrays import pack_arrays, unpack_arrays

RECIPE = 3  # raised whenever files would be cut into other partitions

_MOST_WORKERS = 8
_OWN_COLUMNS = ("doc_id", "score", "relevant", "file")


def apply(
    project: Any,
    source: Paths,
    out: str | Path,
    *,
    retrieval: str = "learner",
    text: Names | None = None,
    id: str | None = None,
    keep: Names | None = None,
    relevant_only: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Score every document of some files, and write the scores as a folder of Parquet files.

    Parameters
    ----------
    project
        A `Project` or its folder; or a fitted classifier, which may be a scikit-learn pipeline that
        takes texts.
    source, text, id, encoding
        As in `read_corpus`. Parquet, CSV and JSON Lines files may be larger than memory.
    out
        A new folder, which gets ``doc_id``, ``score``, ``relevant`` and ``file``. The same call
        resumes interrupted work.
    retrieval
        Which of the project's frozen retrievals to run.
    keep
        Further columns to copy, as text.
    relevant_only
        Leave out the documents that are not retrieved.
    overwrite
        Replace output that is from another retrieval, other files or other options.
    workers
        Processes on this machine; by default one per core, up to 8.
    scheduler
        The address of a Dask scheduler, whose workers then do the scoring.
    progress
        Show how far the work has come.

    Returns
    -------
    pandas.DataFrame
        A row per ``file``, with its ``n_documents`` and ``n_relevant``.

    Examples
    --------
    >>> ds.apply("floods", "archive/*.parquet", "scores", keep="date")  # doctest: +SKIP
    """
    if workers is not None and workers < 1:
        raise InputError(f"must be 1 or more; got {workers}.", argument="workers")
    with shown(progress), on_cluster(scheduler):
        method, digest = _method(project, retrieval)
        folder = Path(out).expanduser()
        files = on_disk(source)
        whole = folder.resolve()
        within = any(whole.is_relative_to(given.resolve()) for given in as_paths(source))
        if within or any(path.resolve().is_relative_to(whole) for path in files.values()):
            raise InputError(f"{out} lies among the files to read.", "Name another with {out=}.")
        columns = _Columns(as_names(text), id, as_names(keep))
        job = {
            "recipe": RECIPE,
            "retrieval": digest,
            "files": {name: [f.stat().st_size, f.stat().st_mtime_ns] for name, f in files.items()},
            **vars(columns),
            "relevant_only": relevant_only,
            "encoding": encoding,
        }
        output = Output(folder, job, overwrite)
        partitions = _partitions(list_files(source, encoding), columns, encoding)
        processes = int(workers or min(cpu_count(), _MOST_WORKERS))
        counts = _work(method, partitions, output, relevant_only, processes)
        output.finish()
        say(
            f"{counts['n_relevant'].sum():,} of {counts['n_documents'].sum():,} documents are "
            f"retrieved. The scores are Parquet files in the folder {folder}."
        )
        return counts


def _method(project: Any, retrieval: str) -> tuple[Retriever, str]:
    """What scores the texts, and a digest by which the output knows it again."""
    method = registry.as_method(project)
    state: dict[str, Any] | None
    if method is None:
        state = _frozen(project, retrieval)
    else:
        try:
            check_is_fitted(method.as_fitted() if isinstance(method, Estimator) else method)
        except NotFittedError as error:
            raise InputError(
                f"This {type(project).__name__} is not fitted.", "Fit it first."
            ) from error
        state = method.state()
        if state is None or method.name not in registry.names():
            return method, fingerprint(method)
    packed = pack_arrays(state)
    return registry.restored(unpack_arrays(packed)), hashlib.sha256(packed).hexdigest()


def _frozen(project: Any, retrieval: str) -> dict[str, Any]:
    folder = getattr(project, "folder", project)
    if not isinstance(folder, str | Path):
        raise InputError(
            f"Expected a project, its folder or a classifier; got a {type(project).__name__}."
        )
    opened = project if isinstance(project, Project) else Project.open(folder)
    state = saved_model(subjects_of(opened.folder, opened.subjects()), retrieval)
    if state is None:
        raise InputError(
            "That retrieval has no saved model: a study keeps only those that are plain data.",
            "Retrieve it again if it is an old one, or give {apply()} the fitted classifier.",
            kind="no_saved_model",
        )
    return state


def _score(method: Retriever, task: tuple[int, list[str]]) -> tuple[int, np.ndarray, np.ndarray]:
    number, texts = task
    return number, *method.judge(texts)


@dataclass
class _Columns:
    text: list[str]
    id: str | None
    keep: list[str]


class _Partition(NamedTuple):
    file: str
    texts: list[str]
    rows: pd.DataFrame  # what is copied to the output


def _partitions(
    files: dict[str, Paths], columns: _Columns, encoding: str | None
) -> Iterator[_Partition]:
    """The first partition decides which columns are the text and the id, unless they are named."""
    text: Sequence[Any] = columns.text
    id, n_before = columns.id, 0
    for name, path in files.items():
        for table in stream_tables(path, [*text, *([id] if id else [])], encoding):
            if not n_before:
                text = text_columns(table, name, text, taken=[id])
                id = id or find_optional_column(table, "doc_id")
                ids_from = find_column(table, name, "id", id) if id else "running numbers"
                say(f"Scoring {listing(text)}, with {ids_from} as the ids.")
            numbers = np.arange(n_before, n_before := n_before + len(table)) + 1
            ids = table[find_column(table, name, "id", id)] if id else pd.Series(numbers)
            rows = {"doc_id": ids_as_text(ids, f'Column "{id}" of {name}', placed=False).array}
            for wanted in columns.keep:
                kept = table[find_column(table, name, "keep", wanted)].astype("string").array
                rows[f"{wanted}_original" if wanted in _OWN_COLUMNS else wanted] = kept
            texts = table[[find_column(table, name, "text", column) for column in text]]
            corpus = Corpus.from_pandas(texts, list(texts.columns), name=name)
            yield _Partition(name, corpus.texts, pd.DataFrame(rows))


def _work(
    method: Retriever,
    partitions: Iterator[_Partition],
    output: Output,
    relevant_only: bool,
    processes: int,
) -> pd.DataFrame:
    """Score and store the partitions that the output lacks, and count them all."""
    counts: dict[int, tuple[str, int, int]] = {}
    waiting: dict[int, tuple[str, pd.DataFrame]] = {}
    reused: list[int] = []
    with bar("Scoring", unit=" documents") as progress:

        def tasks() -> Iterator[tuple[int, list[str]]]:
            for number, (file, texts, rows) in enumerate(partitions):
                if stored := output.counts(number):
                    counts[number] = (file, stored[0], stored[1])
                    reused.append(number)
                    progress.update(len(texts))
                else:
                    waiting[number] = file, rows
                    yield number, texts

        for number, scores, relevant in spread(partial(_score, method), tasks(), processes):
            file, rows = waiting.pop(number)
            own = {
                "score": scores,
                "relevant": relevant,
                "file": pd.array([file] * len(rows), "string"),
            }
            rows = pd.concat([rows.iloc[:, :1].assign(**own), rows.iloc[:, 1:]], axis=1)
            found = [len(rows), int(relevant.sum())]
            output.write(number, rows[relevant] if relevant_only else rows, found)
            counts[number] = (file, found[0], found[1])
            progress.update(len(rows))
    if earlier := sum(counts[number][1] for number in reused):
        say(f"{earlier:,} documents had been scored before, and were not scored again.")
    if not counts:
        raise InputError("The files hold no documents. They need a row for each text.")
    ordered = [counts[number] for number in sorted(counts)]
    table = pd.DataFrame(ordered, columns=["file", "n_documents", "n_relevant"])
    return table.groupby("file", sort=False, as_index=False).sum()
