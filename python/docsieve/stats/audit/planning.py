"""What an audit would give, from trials: answers are made up, and the real model is fitted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, ndtri

from docsieve.stats.audit import terms
from docsieve.stats.audit.checking import check_size, draw_check, importance
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.measures import Figure, scores, shares
from docsieve.stats.audit.sample import Sample

# A difference is found four times in five if it is this many times the 95% interval's width.
DETECTABLE = (ndtri(0.975) + ndtri(0.8)) / (2 * ndtri(0.975))

_N_TRIALS = 4
_SEPARATION = 3.2  # of a typical learner's two classes, in standard deviations of its log odds


def typical_learner(share: float, n_documents: int) -> np.ndarray:
    """The probabilities of a calibrated learner whose F1 is about 0.75 at a share of 4%."""
    random = np.random.default_rng(0)
    relevant = np.arange(n_documents) < share * n_documents
    evidence = random.normal(np.where(relevant, 0.5, -0.5) * _SEPARATION**2, _SEPARATION)
    return random.permutation(expit(logit(share) + evidence))


def trials(sample: Sample, truth: np.ndarray) -> Iterator[Draws]:
    """Audits of this design, whose unread documents are relevant with the probabilities ``truth``.

    The coder makes no errors, and their check shows that.
    """
    random = np.random.default_rng(5)  # not the design's numbers, or the drawn would be relevant
    asked = sample.drawn & ~sample.read
    for _ in range(_N_TRIALS):
        answers = random.random(len(sample)) < truth
        read = replace(sample, yes=sample.yes + asked * answers, no=sample.no + asked * ~answers)
        n_checks = check_size(sample.drawn.sum(), 1, alone=True)
        worth = importance([read], [read.read & (read.yes + read.no == 1)])
        again = 1 + ~np.isnan(draw_check(worth, n_checks, random.random(len(sample))))
        yield Draws.of(replace(read, yes=read.yes * again, no=read.no * again))


def _mean_width(figures: Iterable[Figure]) -> float:
    """Of the 95% intervals in the trials that have one."""
    widths = np.array([one["high"] - one["low"] for one in map(Figure.interval, figures)])
    return float(np.nanmean(widths)) if np.isfinite(widths).any() else np.nan


def score_widths(sample: Sample, truth: np.ndarray) -> dict[str, float]:
    """For the ``recall`` and ``precision`` of the sample's first retrieval."""
    tried = [scores(draws, sample.retrieved[0]) for draws in trials(sample, truth)]
    return {name: _mean_width(one[name] for one in tried) for name in ("recall", "precision")}


def contrast_width(
    sample: Sample, truth: np.ndarray, sides: np.ndarray, own: list[terms.Term] | None = None
) -> float:
    """For the share on side 0 less that on side 1."""
    own = own or [terms.groups(sides)]
    tried = (shares(draws.given(own), sides, 3) for draws in trials(sample, truth))
    return _mean_width(first - second for first, second, _ in tried)


def random_readings(
    share: float, difference: float, sizes: tuple[int, int], n_documents: int
) -> int:
    """How many documents at random find a difference between two groups four times in five."""
    variance = share * (1 - share) * sum(n_documents / size for size in sizes)
    unlimited = variance * (2 * ndtri(0.975) * DETECTABLE / difference) ** 2
    return int(np.ceil(unlimited / (1 + unlimited / n_documents)))
