"""What earlier releases stored, brought to today's form as it loads. No file is changed.

Other modules know today's form only. Changes to the tables themselves are steps in `schema`.
"""

from typing import Any

import numpy as np
import pandas as pd
import regex

from docsieve.stats.comparison.splits import split_folds

_BARE_KEYWORD = regex.compile(r'"[^"]*"(*SKIP)(*FAIL)|(?:AND|OR|NOT)\b(*SKIP)(*FAIL)|[^\s()"]+')
_FIRST_TOKENS = {"tokens": "quanteda"}


def project_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """A project that does not record ``passages`` reads its texts whole."""
    return {"passages": False} | stored


def method_settings(stored: dict[str, Any], kind: str | None) -> dict[str, Any]:
    """A learner that records no grouping had its documents split one by one."""
    if "folds" in stored or kind == "transfer":
        return {"group_copies": False, "group": None} | stored
    return stored


def tested(stored: dict[str, Any], relevant: np.ndarray, folds: set[int]) -> np.ndarray:
    """The rows in these folds of a learner that has no table of folds: its seed gives them."""
    splits = split_folds(relevant, stored["folds"], stored["seed"])
    return np.array([row for fold in folds for row in splits[fold - 1][1]], int)


def retrieval_about(stored: dict[str, Any], method: str) -> dict[str, Any]:
    """The facts about a frozen retrieval."""
    about = stored | {"after_audit": stored.get("after_audit", 0)}
    if method == "learner":
        about["settings"] = {"passages": "False"} | about.get("settings", {})
    return about


def audit_frame(stored: pd.DataFrame) -> pd.DataFrame:
    """An audit's design. One that records no waves covers the documents of its first draw."""
    frame = stored.rename(columns={"places": "ranks", "claims": "allocation"})
    return frame.assign(wave=frame.get("wave", 1))


def subject_frame(stored: pd.DataFrame) -> pd.DataFrame:
    """A subject's part of it. Without a score, no reader had sharpened the probabilities."""
    frame = stored.rename(columns={"chance": "probability"})
    return frame.assign(score=frame.get("score", frame["probability"]))


def model(state: dict[str, Any]) -> dict[str, Any]:
    """A saved method's state, which must keep giving the same scores."""
    match state["kind"]:
        case "query":
            return _query(state)
        case "topics":
            return _FIRST_TOKENS | state
        case "svm":
            return state | {"words": _words(state["words"])}
        case "hybrid":
            views = state["views"] | {"words": _words(state["views"]["words"])}
            if "vectors" in views:
                views["vectors"] = {"edition": None} | views["vectors"]
            parts = {"views": views, "hints": _query(state["hints"])}
            state = _unscaled({"tail_shift": 0.0, "passages": None} | state | parts)
            return state | {"passages": state["passages"] and _unscaled(state["passages"])}
    return state


def _unscaled(state: dict[str, Any]) -> dict[str, Any]:
    """Where hints have ``scales``, their weights are those of columns times these."""
    hints, weights = dict(state["hints"]), dict(state["weights"])
    if "scales" in hints and "hints" in weights:
        weights["hints"] = weights["hints"] * hints.pop("scales")
    return state | {"hints": hints, "weights": weights}


def _words(state: dict[str, Any]) -> dict[str, Any]:
    return state | {"options": _FIRST_TOKENS | state["options"]}


def _query(state: dict[str, Any]) -> dict[str, Any]:
    """A query that names no tokenizer knew only AND, OR and NOT, so all else in it is a keyword."""
    if "tokens" in state:
        return state
    quoted = state["query"] and _BARE_KEYWORD.sub(r'"\g<0>"', state["query"])
    return state | _FIRST_TOKENS | {"query": quoted}
