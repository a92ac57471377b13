"""A language model in a comparison: alone, and as a hint for `Hybrid`, with its cost in calls."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd

from docsieve.errors import InputError, counted
from docsieve.methods.llm.language_model import LanguageModel, failure_notes, usage_note
from docsieve.methods.llm.prompts import CODEBOOK, Prompt, about_keywords
from docsieve.methods.llm.replies import Answer, Usage
from docsieve.progress import say
from docsieve.stats.comparison.metrics import confusion
from docsieve.store.comparison import ComparisonStore, Outcome
from docsieve.workflows.comparison.results import WITH_HYBRID
from docsieve.workflows.comparison.task import AS_GIVEN, Task
from docsieve.workflows.units import Plan

ANSWERS = "reader_answers"

_ASKING = "texts "  # how the names of the units that make calls start
_PER_UNIT = 100  # texts

Planners = dict[str, Callable[[Task], Plan]]


def split_readers(methods: Any) -> tuple[Any, dict[str, LanguageModel]]:
    """The other methods as they were given, and the language models by name."""
    if isinstance(methods, LanguageModel):
        methods = [methods]
    if not isinstance(methods, Mapping | list | tuple):
        return methods, {}
    is_named = isinstance(methods, Mapping)
    pairs = dict(methods).items() if is_named else [(None, method) for method in methods]
    readers, others = dict[str, LanguageModel](), []
    for key, method in pairs:
        if not isinstance(method, LanguageModel):
            others.append((key, method))
        elif readers.setdefault(str(key or method.model), method) != method:
            cause = f'has two language models called "{key or method.model}".'
            raise InputError(cause, "Give each a name of its own.", argument="methods")
    return dict(others) if is_named else [method for _, method in others], readers


def reader_planners(
    readers: Mapping[str, LanguageModel], known: Planners, *, with_hybrid: bool
) -> Planners:
    """The entries that models make beside the ``known`` ones: each alone, then with `Hybrid`."""
    entries: Planners = {}
    for name, model in readers.items():
        if name in known:
            cause = f'has a language model whose name, "{name}", is taken.'
            raise InputError(cause, "Give it a name of its own.", argument="methods")
        entries[name] = partial(_plan, name, model)
        if with_hybrid:
            entries[WITH_HYBRID + name] = partial(_plan_together, name, model, known["hybrid"])
    return entries


def with_stored_answers(plans: Mapping[str, Plan], store: ComparisonStore) -> dict[str, Plan]:
    """The plans, in which units that need a reader's answers get them from the study."""

    def fed(plan: Plan) -> Plan:
        def answers() -> tuple[pd.DataFrame]:
            return (store.details(ANSWERS, plan.settings["reader"]).set_index("doc_id"),)

        def journal(unit: str) -> tuple[Path]:
            made_from = repr((store.study.corpus(), plan.settings, unit)).encode()
            return (store.study.folder / "cache" / f"{sha256(made_from).hexdigest()[:16]}.jsonl",)

        arguments: dict[str, Any] = {
            unit: partial(journal, unit) if unit.startswith(_ASKING) else answers
            for unit in plan.units
        }
        return replace(plan, arguments=arguments)

    return {name: fed(plan) if "reader" in plan.settings else plan for name, plan in plans.items()}


def _prompt(model: LanguageModel, task: Task) -> Prompt:
    if model.examples:
        raise InputError(
            "A comparison scores a language model on every document, so none can be an example.",
            "Write examples of your own into the {prompt=}.",
        )
    codebook = task.description or (about_keywords(task.keywords) if task.keywords else "")
    if CODEBOOK in model.prompt and not codebook:
        raise InputError(
            "The language model could not know what is relevant.",
            "Say that with {description=}.",
            kind="no_codebook",
        )
    return Prompt(model.instructions(codebook), [], model.context)


def _settings(name: str, model: LanguageModel, task: Task) -> dict[str, Any]:
    prompt = _prompt(model, task).instructions
    return {"reader": name, "model": model.model, "prompt": prompt, "options": model.options}


def _plan(name: str, model: LanguageModel, task: Task) -> Plan:
    model.check()
    prompt, texts = _prompt(model, task), list(dict.fromkeys(task.texts))
    units: dict[str, Callable[..., Outcome]] = {
        f"{_ASKING}from {start + 1}": partial(
            _ask, task, model, prompt, texts[start : start + _PER_UNIT]
        )
        for start in range(0, len(texts), _PER_UNIT)
    }
    stages = dict.fromkeys(units, 0)

    def forecast(n_units: int) -> str:
        waiting = texts[(len(stages) + 1 - n_units) * _PER_UNIT :]
        parts = [part for text in waiting for part in prompt.parts(text)]
        n_tokens = sum(map(prompt.n_tokens, parts))
        return (
            f"about {counted(len(parts), 'call')} to {model.url}, which send about {n_tokens:,} "
            f"tokens, and up to {model.max_tokens:,} for each reply"
        )

    units["scores"] = partial(_score, task, model)
    return Plan(_settings(name, model, task), units, forecast, stages=stages)


def _plan_together(
    name: str, model: LanguageModel, hybrid: Callable[[Task], Plan], task: Task
) -> Plan:
    plan = hybrid(task)
    return replace(plan, settings={**plan.settings, **_settings(name, model, task)})


def _read(model: LanguageModel, prompt: Prompt, texts: list[str], journal: Path) -> list[Answer]:
    """A unit is stored only when it is whole. Until then, the journal has what was paid for."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    with journal.open("a+", encoding="utf-8", buffering=1) as file:
        file.seek(0)
        said, writing = {}, Lock()
        for line in file:
            with suppress(ValueError):  # a line that a crash cut short
                row, relevant, score, failure, usage = json.loads(line)
                said[row] = Answer(relevant, score, failure=failure, usage=Usage(*usage))
        due = [row for row in range(len(texts)) if row not in said]

        def keep(place: int, one: Answer) -> None:
            if one.failure in ("", "refused"):  # the others may be why the run ends, to be mended
                entry = [due[place], one.relevant, one.score, one.failure, one.usage]
                with writing:
                    file.write(f"\n{json.dumps(entry)}")

        said |= zip(due, model.read(prompt, [texts[row] for row in due], keep), strict=True)
    journal.unlink(missing_ok=True)
    return [said[row] for row in range(len(texts))]


def _ask(
    task: Task, model: LanguageModel, prompt: Prompt, texts: list[str], journal: Path
) -> Outcome:
    """Identical documents share an answer, and its calls count for the first."""
    said = _read(model, prompt, texts, journal)
    answers = pd.DataFrame(said)[["relevant", "score", "failure"]].assign(text=texts)
    answers = answers.join(pd.DataFrame([answer.usage for answer in said]))
    documents = pd.DataFrame({"doc_id": pd.array(task.ids, "string"), "text": task.texts})
    table = documents.merge(answers.astype({"relevant": "boolean"}), on="text")
    table.loc[table.pop("text").duplicated(), list(Usage._fields)] = 0
    return Outcome([], model.model, {ANSWERS: table})


def _score(task: Task, model: LanguageModel, answers: pd.DataFrame) -> Outcome:
    """On the documents that it answered for, since a missing answer is not a no."""
    answers = answers.reindex(task.ids)
    answered, n_calls = answers["relevant"].notna().to_numpy(), int(answers["n_calls"].sum())
    retrieved = answers["relevant"].fillna(False).to_numpy(bool)
    for note in failure_notes(answers.loc[~answered, "failure"].value_counts().to_dict()):
        say(note)
    say(usage_note(Usage(*map(int, answers.reindex(columns=Usage._fields).sum()))))
    n_missing = int((~answered).sum())
    cost = counted(n_calls, "call") + (f", {n_missing:,} unanswered" if n_missing else "")
    row = {"variant": "reader", "setting": cost, "scoring": AS_GIVEN, "n_labels": 0}
    row |= confusion(task.relevant[answered], retrieved[answered])
    row |= {"n_calls": n_calls, "n_missing": n_missing}
    return Outcome([row], model.model, {"retrieved": task.retrieved(row, retrieved)})
