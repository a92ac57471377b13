"""The controls that say which findings are wanted. Findings and Export show the same ones."""

from collections.abc import Sequence
from typing import Any

from docsieve.corpus.dates import DATE_ORDERS, PERIODS, holds_dates
from docsieve.project.audit.groups import groups_of
from docsieve.project.state.questions import MEAN, Question
from workbench.bench import Bench
from workbench.choices import Choices

_INTERVALS = {"model": "The one to report", "design": "Design limits"}


def columns_of(bench: Bench) -> list[str]:
    """The metadata's."""
    return bench.project.metadata().columns[1:].tolist()


def questions_of(bench: Bench) -> dict[str, Question]:
    """The follow-up questions, by name."""
    return bench.project._subjects().questions


def choose_question(bench: Bench, name: str = "about", **options: Any) -> Question | None:
    """A menu, if there are any. The one named ``about`` says what Export's findings are about."""
    questions = questions_of(bench)
    chosen = questions and Choices(bench).one(name, "Question", questions, width=180, **options)
    return questions[chosen] if chosen else None


def choose_mean(bench: Bench, question: Question) -> bool:
    """Whether an ordered question's mean is wanted, and not its shares."""
    return question.ordered and Choices(bench).switch(f"mean of {question.name}", "The mean")


def choose_answer(bench: Bench, question: Question) -> dict[str, Any]:
    """A contrast's ``question`` and ``answer``."""
    among = [*question.answers, *[MEAN] * question.ordered]
    answer = Choices(bench).one(f"answer of {question.name}", "Answer", among, width=180)
    return {"question": question.name, "answer": None if answer == MEAN else answer}


def choose_retrieval(bench: Bench, label: str = "Retrieval", name: str = "retrieval") -> str:
    """One of the frozen retrievals."""
    names = bench.project.retrievals()["name"].unique().tolist() or ["learner"]
    return Choices(bench).one(name, label, names, width=200)


def choose_dates(bench: Bench, by: Sequence[str], name: str) -> dict[str, Any]:
    """``period`` and ``date_order``, kept for these columns, since others may hold no dates."""
    if not by:
        return {"period": None, "date_order": None}
    metadata, choices = bench.project.metadata(), Choices(bench)
    dated = [column for column in by if holds_dates(metadata[column])] or by[-1:]
    optional: dict[str, Any] = {"placeholder": "Automatic", "width": 135}
    return {
        "period": choices.one(f"{name} period of {dated}", "Period", PERIODS, **optional),
        "date_order": choose_date_order(bench, dated),
    }


def choose_date_order(bench: Bench, columns: Sequence[str]) -> str | None:
    """How these columns write their dates."""
    name = f"order of {list(columns)}"
    return Choices(bench).one(name, "Date order", DATE_ORDERS, placeholder="Automatic", width=135)


def choose_groups(bench: Bench) -> dict[str, Any]:
    """``by``, ``period`` and ``date_order``."""
    options: dict[str, Any] = {"placeholder": "The whole corpus", "width": 280}
    by = Choices(bench).several("by", "By column", columns_of(bench), **options)
    return {"by": by, **choose_dates(bench, by, "shares")}


def choose_weights(bench: Bench) -> str | None:
    """A column of survey weights."""
    options: dict[str, Any] = {"placeholder": "None", "width": 150}
    return Choices(bench).one("weights", "Weights", columns_of(bench), **options)


def choose_interval(bench: Bench) -> str:
    """``model`` or ``design``."""
    about = "The design limits assume nothing of the learner, and are far wider."
    options: dict[str, Any] = {"format_func": _INTERVALS.get, "width": 190, "help": about}
    return Choices(bench).one("interval", "Interval", _INTERVALS, **options)


def choose_contrast(bench: Bench, groups: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments of `Audit.contrast` that name its sides, on one of the columns ``by``."""
    choices, columns = Choices(bench), groups["by"]
    by = (
        choices.one("contrasted", "Contrast within", columns, width=180)
        if columns[1:]
        else columns[0]
    )
    metadata = bench.project.metadata()
    dated = [column for column in columns if holds_dates(metadata[column])] or columns[-1:]
    period, order = (groups[name] if by in dated else None for name in ("period", "date_order"))
    found = groups_of(metadata[by], period, order)
    names = found.names.dropna().astype("string").tolist()
    if found.are_periods:
        at = choices.text(f"at of {by}", "From this date on", placeholder=names[-1], width=220)
        return {"by": by, "at": at, "date_order": order} if at else None
    first = choices.several(f"first of {by}", "First", names, width=260)
    second = choices.several(
        f"second of {by}", "Second", names, placeholder="All others", width=260
    )
    return {"by": by, "first": first, "second": second or None} if first else None


def in_formula(name: str) -> str:
    """A column or a question as a formula has it."""
    return name if name.isidentifier() else f"`{name}`"


def choose_regression(bench: Bench) -> dict[str, Any] | None:
    """The arguments of `Audit.regression`, but for the weights."""
    choices, columns = Choices(bench), columns_of(bench)
    example = " + ".join(map(in_formula, columns[:2]))
    formula = choices.text(
        "formula", "Formula", placeholder=f"relevant ~ {example or 1}", width=400
    )
    optional: dict[str, Any] = {"placeholder": "Automatic", "width": 135}
    model = choices.one("model", "Model", ["logit", "linear"], **optional)
    cluster = choices.one("cluster", "Cluster", columns, placeholder="None", width=150)
    metadata = bench.project.metadata()
    dated = [name for name in columns if name in formula and holds_dates(metadata[name])]
    order = (
        choices.one("formula order", "Order of its dates", DATE_ORDERS, **optional)
        if dated
        else None
    )
    asked = {"formula": formula, "model": model, "cluster": cluster, "date_order": order}
    return asked if formula else None


def choose_plausible_values(
    bench: Bench, groups: dict[str, Any], question: Question | None
) -> dict[str, Any] | None:
    """The arguments of `Audit.plausible_values`, once groups or documents are asked for."""
    choices = Choices(bench)
    n = choices.one("draws", "Plausible values", [20, 50, 100], width=135)
    documents = choices.switch("documents", "A row for each document")
    asked = {"n": n, **groups, "documents": documents, "question": question and question.name}
    return asked if groups["by"] or documents else None
