"""Whether more labels are likely to be worth giving."""

from collections.abc import Callable
from itertools import pairwise, takewhile
from threading import Lock
from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import DownloadError, InputError
from docsieve.features.vectors import hub
from docsieve.project.state.labels import for_training
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.labelling.stopping import dice, missed_target_p

_STEP = 25
_N_STEPS = 3
_LEAST_OF_A_KIND = 20
_STABLE = 0.95
_LEVEL = 0.05

_judging = Lock()  # a learner is refitted in place, and several pages may ask at once


class StopSignal(NamedTuple):
    """``stop``, why in words, and the figure behind it: ``stability`` or ``p_value``."""

    stop: bool
    message: str
    stability: float = np.nan
    p_value: float = np.nan


def stop_signal(subjects: Subjects, recall_target: float, wait: bool) -> StopSignal:
    """Stop once every subject can. The figure is that of the one furthest from it."""
    check_recall_target(recall_target)
    signals = {one.name: _signal(one, recall_target, lambda: wait) for one in subjects}
    if not subjects.several:
        return signals[subjects.first.name]
    stops, _, stabilities, p_values = zip(*signals.values(), strict=True)
    message = "\n".join(f"{name}: {signal.message}" for name, signal in signals.items())
    return StopSignal(all(stops), message, float(np.min(stabilities)), float(np.max(p_values)))


def signal_without_download(subject: Subject, recall_target: float) -> StopSignal:
    """One subject's signal, which goes by words alone if its encoder is not on this machine."""

    def has_encoder() -> bool:
        encoder = subject.documents.features.model(subject.settings.encoder)
        return encoder is None or hub.has_version(encoder.model)

    try:
        return _signal(subject, recall_target, has_encoder)
    except DownloadError:  # it is here only in part
        return _signal(subject, recall_target, lambda: False)


def check_recall_target(recall_target: float) -> None:
    """Refuse what is no share."""
    if not 0 < recall_target < 1:
        cause = f"must lie between 0 and 1; got {recall_target}."
        raise InputError(cause, argument="recall_target")


def _signal(subject: Subject, recall_target: float, may_wait: Callable[[], bool]) -> StopSignal:
    """The recall test after reading most likely first, else the stability of the selection."""
    if subject.documents.ids.difference(subject.standing()["doc_id"], sort=False).empty:
        return StopSignal(True, "Every document has been read.")
    readings = for_training(subject.standing()).sort_values("first_place")
    shown_by = readings.drop_duplicates("doc_id").set_index("doc_id")["first_shown_by"]
    labels = subject.firm_labels(with_audit=False).reindex(shown_by.index).dropna().astype(bool)
    latest_first = shown_by.loc[labels.index[::-1]]
    n_ranked = len(list(takewhile(lambda strategy: strategy == "most-likely", latest_first)))
    if n_ranked or (labels.empty and subject.settings.strategy == "most-likely"):
        p = missed_target_p(labels.to_numpy(), len(subject.documents.ids), recall_target, n_ranked)
        advice = (
            "You can stop: the test shows" if p < _LEVEL else "Keep reading: it is not yet clear"
        )
        found = f"that you have found {recall_target:.0%} of the relevant documents"
        message = f"{advice} {found} (p = {p:.3f}; stop below {_LEVEL})."
        return StopSignal(p < _LEVEL, message, p_value=p)

    # Only whole steps count, so that it costs one fit for each, however often it is asked.
    last = len(labels) // _STEP
    steps = range(last - _N_STEPS, last + 1)
    # A learner that has seen few relevant documents retrieves next to nothing, and does so stably.
    if steps[0] < 1 or min(labels.sum(), (~labels).sum()) < _LEAST_OF_A_KIND:
        needed = f"{(_N_STEPS + 1) * _STEP} labels, with {_LEAST_OF_A_KIND} of each kind"
        return StopSignal(False, f"Keep labelling: the stop signal needs at least {needed}.")
    with _judging:
        wait = may_wait()
        selections = [_selection(subject, labels.iloc[: step * _STEP], wait) for step in steps]
    stability = float(np.mean([dice(a, b) for a, b in pairwise(selections)]))
    change = f"lately, {_STEP} more labels have changed {1 - stability:.1%} of the selection"
    if stability >= _STABLE:
        message = f"You can stop: {change}. Only an audit can say how much it misses."
        return StopSignal(True, message, stability)
    return StopSignal(
        False, f"Keep labelling: {change}; aim for under {1 - _STABLE:.0%}.", stability
    )


def _selection(subject: Subject, labels: pd.Series, wait: bool) -> np.ndarray:
    """What these labels would retrieve. The last few are cached, so a batch costs one new fit."""

    def select() -> np.ndarray:
        margins = subject.asking_loop(labels, wait=wait).margins()
        return subject.documents.overruled(margins > 0, labels)

    kind = f"selection-{subject.number}-{len(labels) // _STEP % (_N_STEPS + 1)}"
    made_from = subject.learner_version(), labels.to_json()
    encoder = subject.available_encoder(wait)
    return subject.documents.features.derived(kind, encoder, made_from, select)
