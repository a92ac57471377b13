"""The correlated topic model as fitted by R's stm."""

import numpy as np
import pandas as pd
from scipy import sparse

from docsieve.methods.topics.em import Fit
from docsieve.progress import bar
from docsieve.rbridge import session


def fit_stm(
    counts: sparse.csr_array, n_topics: int, max_iterations: int, tolerance: float, seed: int
) -> Fit:
    """Fit a matrix that has no empty row or column."""
    cells = counts.tocoo()
    ids = [str(row) for row in range(counts.shape[0])]
    with bar(f"stm, K = {n_topics}") as progress:
        answer = session.call(
            "fit_ctm",
            lambda printed: progress.update(printed.count("Completing Iteration")),
            rows=cells.row + 1,
            columns=cells.col + 1,
            counts=cells.data,
            ids=ids,
            n_topics=n_topics,
            max_iterations=max_iterations,
            tolerance=tolerance,
            seed=seed % np.iinfo(np.int32).max,
        )
    theta = pd.DataFrame(answer["theta"].reshape(-1, n_topics), index=answer["ids"]).loc[ids]
    beta, sigma = answer["beta"].reshape(n_topics, -1), answer["sigma"].reshape(n_topics - 1, -1)
    return Fit(theta.to_numpy(), beta, answer["mu"], sigma, answer["bounds"])
