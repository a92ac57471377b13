"""``docsieve init``, ``add``, ``metadata``, ``status`` and ``export``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.options import (
    AnsweredBy,
    Category,
    Encoding,
    Folder,
    Id,
    Keywords,
    Passages,
    Positive,
    Retrieval,
    Subject,
    Text,
    Worksheet,
    ask_who_answered,
    assigned,
    given_keywords,
    open_project,
)
from docsieve.cli.printing import RETRIEVAL_COLUMNS, print_notes, print_table

_Files = Annotated[list[Path], Argument(help="The documents: files, a folder or a glob.")]


def init(
    folder: Annotated[Path, Argument(help="The new project's folder.")],
    files: _Files,
    text: Text = None,
    id: Id = None,
    label: Annotated[str | None, Option(help="A column of earlier labels to import.")] = None,
    positive: Positive = None,
    answered_by: AnsweredBy = None,
    encoding: Encoding = None,
    sheet: Worksheet = None,
    keywords: Keywords = None,
    category: Category = None,
    subject: Annotated[
        list[str] | None,
        Option(metavar="NAME=KEYWORDS", help="One of several subjects; repeat it for each."),
    ] = None,
    description: Annotated[str | None, Option(help="A sentence on what is relevant.")] = None,
    instructions: Annotated[str, Option(help="What coders are shown.")] = "",
    strategy: Annotated[str, Option(help="uncertainty, most-likely or random.")] = "uncertainty",
    overlap: Annotated[float, Option(help="The share that a second coder labels too.")] = 0.0,
    encoder: Annotated[str, Option(help="A sentence encoder, or none for words alone.")] = "auto",
    passages: Passages = None,
    omega: Annotated[float, Option(help="Recall counts this many times precision.")] = 1.0,
    language: Annotated[str, Option(help="Such as en or de.")] = "auto",
    seed: int = 0,
) -> None:
    """Start a project on a corpus that has no labels, or few."""
    query = given_keywords(keywords, category)
    named = assigned("--subject", subject)
    subjects = {name: given_keywords(own or None, None) for name, own in named.items()}
    corpus = ds.read_corpus(files, text, id, label, positive, encoding=encoding, sheet=sheet)
    project = ds.Project.create(
        folder,
        corpus,
        query,
        subjects=subjects or None,
        description=description,
        instructions=instructions,
        strategy=strategy,
        overlap=overlap,
        encoder=encoder,
        passages="auto" if passages is None else passages,
        omega=omega,
        language=language,
        seed=seed,
        import_labels=bool(label),
        answered_by=ask_who_answered(answered_by) if label else None,
    )
    typer.echo(project.describe())
    if keywords or any(subjects.values()):
        print_table(project.keyword_table().filter(["subject", "term", "hits", "only_hits"]))
    print_notes("Next:", project.next_step())


def add(
    folder: Folder,
    files: _Files,
    text: Text = None,
    id: Id = None,
    encoding: Encoding = None,
    sheet: Worksheet = None,
) -> None:
    """Add documents to a project."""
    project = ds.Project.open(folder)
    project.add_documents(ds.read_corpus(files, text, id, encoding=encoding, sheet=sheet))
    typer.echo(project.describe())


def metadata(
    folder: Folder,
    file: Annotated[Path, Argument(help="A table with ids, for some or all documents.")],
    id: Annotated[str, Option(help="Its column of ids.")] = "doc_id",
    encoding: Encoding = None,
    sheet: Worksheet = None,
) -> None:
    """Add or correct columns of the metadata. Labels and audits stay."""
    from docsieve.corpus.reading import read_table

    ds.Project.open(folder).set_metadata(read_table(file, [id], encoding, sheet=sheet), id=id)


def status(
    folder: Folder,
    subject: Subject = None,
    keywords: Keywords = None,
    category: Category = None,
    suggest: Annotated[bool, Option("--suggest", help="Suggest further terms.")] = False,
    recall_target: Annotated[float, Option(help="For reading most likely first.")] = 0.95,
) -> None:
    """Show progress, agreement, how its or other keywords do, and what to do next."""
    from docsieve.reports.tables import audits_table

    project, query = open_project(folder, subject), given_keywords(keywords, category)
    typer.echo(project.describe())
    subjects = {name: project[name] for name in project.subjects()}
    for name, own in subjects.items():
        if len(subjects) > 1:
            print_notes(f"{name}: {own.describe()}")
        if (agreement := own.agreement())["n_documents"]:
            typer.echo(
                "Krippendorff's alpha: {alpha:.2f} on {documents}. ".format(**agreement)
                + f"Disagreements to settle: {len(own.disagreements())}."
            )
    if query or any(own.settings()["keywords"] for own in subjects.values()):
        print_table(project.keyword_table(query))
    if suggest:
        print_table(project.suggest_terms(query))
    if len(retrievals := project.retrievals()):
        print_table(retrievals.filter([*RETRIEVAL_COLUMNS, "frozen"]))
    if len(audits := project.audits()):
        print_table(audits_table(audits))
    print_notes("Next:", project.next_step(recall_target))


def export(
    folder: Folder,
    file: Annotated[Path, Argument(help="A .csv, .xlsx, .parquet or .dta file to write.")],
    retrieval: Retrieval = "learner",
    subject: Subject = None,
    relevant_only: Annotated[bool, Option("--relevant-only", help="Leave out the rest.")] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add the deciding passage and terms.")
    ] = False,
    labels: Annotated[bool, Option("--labels", help="Write just the coders' labels.")] = False,
) -> None:
    """Write the documents with their predictions, labels and metadata."""
    project = open_project(folder, subject)
    if labels:
        project.export_labels(file)
    else:
        project.export(file, retrieval, relevant_only=relevant_only, explain=explain)
    typer.echo(f"Wrote {file}")
