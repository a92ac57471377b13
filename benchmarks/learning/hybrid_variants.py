"""What each part of `Hybrid` is worth: the choosing half of `breadth`, with one thing changed.

python -m benchmarks.learning.hybrid_variants [--runs 8] [VARIANT ...]
"""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks import tasks
from benchmarks.learning.breadth import HALVES, measure
from benchmarks.tasks import TOY, sized
from docsieve.methods import near_copies
from docsieve.methods.hybrid import cutoff, hints, hybrid, regression

# The learner's arguments, and values to put in place of those in its modules.
VARIANTS: dict[str, tuple[dict[str, Any], dict[Any, dict[str, Any]]]] = {
    "default": ({}, {}),
    "from nothing": ({"keywords": None}, {}),
    "words alone": ({"encoder": "none"}, {}),
    "no character n-grams": ({"characters": False}, {}),
    "five times the variance": ({}, {regression: {"_VARIANCE": 5 * regression._VARIANCE}}),
    "no weight for hints at first": ({}, {hints: {"_MATCH": 0.0, "_LIKENESS": 0.0}}),
    "not taken to be rare": ({}, {hints: {"_CONSTANT": 0.0}}),
    "cut at one half": ({}, {hybrid: {"best_cutoff": lambda *_: 0.0}}),
    "log odds believed in full": ({}, {cutoff: {"_BELIEVED": 1.0}}),
    "near copies asked too": ({}, {near_copies: {"_NEAR": 2.0}}),
}


def scores(names: list[str], n_runs: int, variant: str) -> pd.Series:
    """Each run's F1. A variant that is not listed is the name of an encoder."""
    settings, constants = VARIANTS.get(variant, ({"encoder": variant}, {}))
    with ExitStack() as stack:
        for module, values in constants.items():
            stack.enter_context(patch.dict(vars(module), values))
        runs = pd.concat(measure(name, range(n_runs), **settings) for name in names)
    return runs.set_index("subject", append=True)["f1"]


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("variants", nargs="*", help="by default all; any other name is an encoder")
    parser.add_argument("--subjects", nargs="+", default=sized(HALVES["choosing"], [TOY]))
    parser.add_argument("--runs", type=int, default=sized(8, 1))
    asked = parser.parse_args()
    default = scores(asked.subjects, asked.runs, "default")
    print(f"The default has F1 {default.mean():.3f}. The change, and its standard error:")
    for variant in asked.variants or list(VARIANTS)[1:]:
        change = scores(asked.subjects, asked.runs, variant) - default
        error = (change.groupby("subject").sem() ** 2).sum() ** 0.5 / len(asked.subjects)
        print(f"| {variant} | {change.mean():+.3f} | {error:.3f} |", flush=True)
