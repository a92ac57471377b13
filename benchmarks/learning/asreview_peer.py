"""ASReview's default model, ELAS u4. It needs ``pip install asreview``."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

INSTALLED = find_spec("asreview") is not None


class Asreview:
    """The model, with the features of records that have a ``title`` and an ``abstract``."""

    def __init__(self, records: pd.DataFrame) -> None:
        from asreview import ActiveLearningCycle
        from asreview.models.models import get_ai_config

        self._cycle = ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
        self.features = self._cycle.transform(records)

    def chooser(
        self, features: Any, truth: np.ndarray, batch: int
    ) -> Callable[[list[int]], np.ndarray]:
        """A function from the rows read so far to the next batch."""

        def choose(rows: list[int]) -> np.ndarray:
            ranked = self._cycle.fit(features[rows], truth[rows].astype(int)).rank(features)
            return ranked[~np.isin(ranked, rows)][:batch]

        return choose
