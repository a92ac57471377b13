"""Agreement between coders."""

import numpy as np


def krippendorff_alpha(relevant: np.ndarray, irrelevant: np.ndarray) -> float:
    """Nominal alpha from each document's numbers of labels of either kind; NaN if undefined."""
    labels = relevant + irrelevant
    yes, no, labels = (count[labels > 1] for count in (relevant, irrelevant, labels))
    if not (yes.sum() and no.sum()):
        return np.nan
    return float(1 - (labels.sum() - 1) * (yes * no / (labels - 1)).sum() / (yes.sum() * no.sum()))
