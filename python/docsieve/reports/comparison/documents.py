"""Two methods of a comparison, document by document."""

import numpy as np
import pandas as pd

from docsieve.methods.query import Query
from docsieve.methods.query.stored import usable_query
from docsieve.reports.comparison.contenders import contenders
from docsieve.workflows.comparison.results import Results


def groups(first: str, second: str) -> list[str]:
    """The ways in which two methods of these names can retrieve a document."""
    return [f"Only {first}", f"Only {second}", "Both", "Neither"]


def retrieved_by(results: Results, first: str, second: str) -> pd.DataFrame:
    """The documents that two `contenders` both judged, and which of their `groups` each is
    ``retrieved_by``. A column under each one's name says whether it retrieves the document."""
    methods = contenders(results).set_index("name")[["method", "variant"]]
    one, other = (results.predictions(*methods.loc[name]) for name in (first, second))
    judged = (one.notna() & other.notna()).to_numpy()
    one, other = one[judged].to_numpy(bool), other[judged].to_numpy(bool)
    *some, neither = groups(first, second)
    group = np.select([one & ~other, other & ~one, one & other], some, neither)
    return results.documents()[judged].assign(retrieved_by=group, **{first: one, second: other})


def own_query(results: Results) -> Query | None:
    """The keywords that the user gave, if any."""
    given = (settings.get("keywords") for settings in results.settings().values())
    return next((usable_query(keywords) for keywords in given if keywords), None)
