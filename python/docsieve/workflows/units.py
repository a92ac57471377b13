"""Work in named units, each stored as it finishes, so that the same call resumes the rest."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from docsieve.cluster import is_clustered, spread
from docsieve.errors import StudyError
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.scratch import KeptFolder
from docsieve.store.comparison import ComparisonStore, Outcome
from docsieve.store.study import Study

Unit = tuple[str, str]  # a method and one of its units
Done = tuple[str, str, Outcome, float]  # a unit with its outcome and its seconds
_RESUME = {
    "compare": "To resume, run {compare()} again as before.",
    "transfer": "To resume, run {transfer()} again as before.",
}


@dataclass(frozen=True)
class Plan:
    """A method's work: the settings that its results depend on, and its named units.

    Making a plan checks the input and does no heavy work, so that every error comes first. A unit
    may run on another machine, so it must pickle, and must not open the study.

    Attributes
    ----------
    forecast : for work slow enough to warn of, how long so many units will take, in words.
    prepare : makes what all the units share, before they are sent to a cluster.
    stages : a unit starts once those of lower stages are stored. The default comes last.
    arguments : for a unit that needs earlier ones' results, reads them from the study.
    """

    settings: Mapping[str, Any]
    units: Mapping[str, Callable[..., Outcome]]
    forecast: Callable[[int], str] | None = None
    prepare: Callable[[], object] | None = None
    stages: Mapping[str, int] = field(default_factory=dict)
    arguments: Mapping[str, Callable[[], tuple[Any, ...]]] = field(default_factory=dict)


def study_in(out: str | Path | None) -> tuple[Study, object]:
    """The study in this folder; or a temporary one, with the object that keeps it alive."""
    scratch = KeptFolder() if out is None else None
    return Study(scratch.path if scratch else Path(out or ""), create=True), scratch


def discard_outdated(store: ComparisonStore, plans: Mapping[str, Plan], overwrite: bool) -> None:
    """Delete the methods that have other settings. Finished work goes only with ``overwrite``."""
    for method in set(_outdated(store, plans, overwrite)):
        store.discard(method)


def _outdated(store: ComparisonStore, plans: Mapping[str, Plan], overwrite: bool) -> Iterator[str]:
    for method, stored in store.methods().filter(plans, axis=0).iterrows():
        for name, asked in json.loads(json.dumps(plans[method].settings)).items():
            # A setting that the study does not record had no part in its results.
            if (had := stored["settings"].get(name, asked)) == asked:
                continue
            if stored["n_finished"] and not overwrite:
                raise StudyError(
                    f"{store.study.folder} holds {method} results where {name} is {had!r}, not "
                    f"{asked!r}.",
                    "Name another folder with {out=}, or replace them with {overwrite=True}.",
                    kind="other_settings",
                )
            yield method


def work(store: ComparisonStore, plans: Mapping[str, Plan], versions: Mapping[str, str]) -> None:
    """Do and store the units that the study does not hold yet."""
    finished = set(store.units()[["method", "unit"]].itertuples(index=False, name=None))
    units = [(method, name) for method, plan in plans.items() for name in plan.units]
    waiting = [unit for unit in units if unit not in finished]
    if done := len(units) - len(waiting):
        say(f"{done} of {len(units)} units are already stored in {store.study.folder}.")
    ahead: dict[str, float] = {}  # seconds of preparing, which count towards a method's first unit
    for method, n_units in Counter(method for method, _ in waiting).items():
        plan, start = plans[method], time.perf_counter()
        if plan.prepare and is_clustered():
            plan.prepare()
            ahead[method] = time.perf_counter() - start
        elif plan.forecast and not is_clustered():
            say(f"{method} will take {plan.forecast(n_units)}.")
    run = store.start_run(versions) if waiting else 0
    do = partial(_do, {method: plan.units for method, plan in plans.items()})
    for stage in _stages(plans, waiting):
        tasks = ((m, name, plans[m].arguments.get(name, tuple)()) for m, name in stage)
        for method, name, outcome, seconds in _in_order(stage, spread(do, tasks)):
            seconds, done = seconds + ahead.pop(method, 0), done + 1
            store.save(method, name, run, seconds, outcome)
            say(f"[{done}/{len(units)}] {method}, {name} ({outcome.engine}): {seconds:.1f} s")


def _stages(plans: Mapping[str, Plan], waiting: list[Unit]) -> list[list[Unit]]:
    """The sets of units that run at once. On one machine, kernels use the cores, so one each."""
    if not is_clustered():
        return [[unit] for unit in waiting]

    def stage(unit: Unit) -> float:
        return plans[unit[0]].stages.get(unit[1], float("inf"))

    return [list(units) for _, units in groupby(sorted(waiting, key=stage), stage)]


def _in_order(units: list[Unit], finished: Iterator[Done]) -> Iterator[Done]:
    """Each method's units in the order planned, so that a tie falls as it would on one machine."""
    due, early = list(units), dict[Unit, Done]()
    for done in finished:
        early[done[0], done[1]] = done
        for unit in [unit for unit in due if unit[0] == done[0]]:
            if unit not in early:
                break
            due.remove(unit)
            yield early.pop(unit)


def _do(
    units: Mapping[str, Mapping[str, Callable[..., Outcome]]],
    task: tuple[str, str, tuple[Any, ...]],
) -> Done:
    (method, name, arguments), start = task, time.perf_counter()
    outcome = units[method][name](*arguments)
    return method, name, outcome, time.perf_counter() - start


def pretrained_models(store: ComparisonStore) -> dict[str, str]:
    """For each method that trains a pretrained model, which one."""
    models, engines = {}, store.units().groupby("method")["engine"].first()
    for method, settings in store.methods()["settings"].items():
        named = [value for name, value in settings.items() if _is_model(name)]
        if named and named[0] != "auto":
            models[method] = named[0]
        elif named and method in engines:  # the engine is "MODEL on DEVICE"
            models[method] = engines[method].rpartition(" on ")[0]
    return models


def _is_model(setting: str) -> bool:
    return setting.endswith("_model") and setting != "topic_model"


def model_notes(models: Mapping[str, str]) -> list[str]:
    """A note on each of the `pretrained_models`, so that no result passes for a larger model's."""
    methods: dict[str, list[str]] = {}
    for method, model in models.items():
        methods.setdefault(model, []).append(method)
    return [f"The model {model} ran in: {', '.join(own)}." for model, own in methods.items()]


def unfinished(store: ComparisonStore) -> list[str]:
    """A note on the methods that still have units to do, if there are any."""
    methods = store.methods().query("n_finished < n_units")
    parts = [f"{m.Index} ({m.n_finished} of {m.n_units})" for m in methods.itertuples()]
    if not parts:
        return []
    job = "transfer" if store.study.kind() == "transfer" else "compare"
    cause = f"Unfinished: {', '.join(parts)}."
    return [Message(cause, _RESUME[job], kind="unfinished")]
