"""Two methods of a comparison, document by document."""

import numpy as np
import pandas as pd

from docsieve.methods.query import Query
from docsieve.methods.query.stored import usable_query
from docsieve.workflows.comparison.results import Results

GROUPS = ["only the first", "only the second", "both", "neither"]


def retrieved_by(results: Results, first: tuple[str, str], second: tuple[str, str]) -> pd.DataFrame:
    """The documents that both judged, and which of `GROUPS` each is ``retrieved_by``.

    Each of the two is a method and a variant.
    """
    one, other = (results.predictions(*chosen) for chosen in (first, second))
    judged = (one.notna() & other.notna()).to_numpy()
    one, other = one[judged].to_numpy(bool), other[judged].to_numpy(bool)
    groups = np.select([one & ~other, other & ~one, one & other], GROUPS[:3], GROUPS[3])
    return results.documents()[judged].assign(retrieved_by=groups)


def own_query(results: Results) -> Query | None:
    """The keywords that the user gave, if any."""
    given = (settings.get("keywords") for settings in results.settings().values())
    return next((usable_query(keywords) for keywords in given if keywords), None)
