"""How any method enters a comparison, and the protocol under which a learner asks for labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.base import clone

from docsieve.messages import Message
from docsieve.methods.base import Retriever
from docsieve.methods.query import show
from docsieve.progress import say
from docsieve.stats.comparison.metrics import confusion
from docsieve.store.comparison import Outcome
from docsieve.workflows.choosing import Source, arguments, as_learner, identity, seeded
from docsieve.workflows.comparison.simulation import Simulation
from docsieve.workflows.comparison.task import AS_GIVEN, Task
from docsieve.workflows.units import Plan

_SHARED = ("language", "dfm_engine", "encoder", "omega", "keywords", "description")


def planners(name: str, source: Source) -> dict[str, Callable[[Task], Plan]]:
    """The entries that a method makes in a comparison."""
    if not source.learns or source.starts_from_hints:
        return {name: partial(_plan, name, source, "")}
    return {f"{name}-{way}": partial(_plan, name, source, way) for way in ("passive", "active")}


def _plan(name: str, source: Source, way: str, task: Task) -> Plan:
    if isinstance(source, type):
        method, used = _configured(name, source, way, task)
    else:
        method, used = clone(source), identity(source)
    seeded(method, task.settings.seed).check()
    engine = used.get("dfm_engine") or method.engine()
    if not method.learns:
        unit = partial(_score, task, method, engine)
        return Plan(task.used("seed") | used, {"all documents": unit})
    if way:
        return _as_in_study(task, method, engine, used, way == "active")
    strategy, size = task.settings.hybrid_strategy, task.settings.hybrid_batch_size
    simulation = Simulation(task, as_learner(method), engine, strategy, strategy, size, size)
    return simulation.plan(used | task.used("hybrid_batch_size", "hybrid_strategy"))


def _configured(
    name: str, cls: type[Retriever], way: str, task: Task
) -> tuple[Retriever, dict[str, Any]]:
    """The method at the study's settings, and those settings as they are stored."""
    shared = [*_SHARED, "oversample"] if way == "passive" else _SHARED
    settings = arguments(cls, name, shared, cls.compare_settings)
    values = task.used(*settings.values())
    method = cls.variant(name, {key: values[s] for key, s in settings.items()}, task.language)
    used = {setting: getattr(method, key) for key, setting in settings.items()}
    if "keywords" in used:
        used["keywords"] = task.query and show(task.query)
    return method, used


def _score(task: Task, method: Retriever, engine: str) -> Outcome:
    """A method that uses no labels is scored on all the documents."""
    retrieved = method.fit(task.corpus).decision_function(task.corpus) > 0
    row = {"variant": AS_GIVEN, "setting": AS_GIVEN, "scoring": AS_GIVEN, "n_labels": 0}
    row |= confusion(task.relevant, retrieved)
    return Outcome([row], engine, {"retrieved": task.retrieved(row, retrieved)})


def _as_in_study(
    task: Task, method: Retriever, engine: str, used: dict[str, Any], active: bool
) -> Plan:
    """Start from random labels, then add uncertain batches, or random ones."""
    steps = task.used("first_labels", "batch_size", "shortlist")
    strategy = "uncertainty" if active else "random"
    simulation = Simulation(task, as_learner(method), engine, strategy, "random", **steps)
    if active and len(simulation.steps) == 1:
        cause = f"Active learning gets no turn: all its {simulation.steps[0]} labels are random."
        say(Message(cause, "Lower {first_labels=} to see it work.", kind="no_active_turn"))

    def forecast(n_folds: int) -> str:
        oversample = getattr(method, "oversample", 1)
        n_trained = sum(simulation.steps) * (1 + (oversample - 1) * task.relevant.mean())
        pool, test = simulation.splits[0]
        n_read = min(len(pool), simulation.shortlist or len(pool)) + len(test)
        n_scored = sum(simulation.steps) + len(simulation.steps) * n_read
        return method.forecast(task.texts, n_folds * n_trained, n_folds * n_scored)

    plan = simulation.plan(used | steps)
    return replace(plan, forecast=forecast) if hasattr(method, "forecast") else plan
