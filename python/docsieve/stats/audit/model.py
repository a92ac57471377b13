"""The one model of an audit: what the standard would answer, and how the coders' readings err.

For a document with the learner's log odds x, the linear predictors are

    TRUTH = x + a smooth correction in x + the retrievals' flags + the terms of a finding,
        which have a further effect where the learner retrieves nothing
    HIDDEN = the sum of scale * z**4 over the corpus and the document's groups, if not retrieved
    MISS, FALSE_ALARM = the coders' care + a slope in x + an effect for each coder

HIDDEN stands for relevant documents that the learner cannot see. Each z is standard normal, so it
is usually next to nothing, and now and then large. Documents were drawn and checked by what is
recorded here, so the likelihood needs no weights. ``docs/methods.md`` has it all as formulas.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsieve.stats.audit import posterior
from docsieve.stats.audit.likelihood import (
    FALSE_ALARM,
    HIDDEN,
    MISS,
    PREDICTORS,
    TRUTH,
    UNSURE_IF_NOT,
    UNSURE_IF_RELEVANT,
    likelihood,
    odds_of_relevance,
)
from docsieve.stats.audit.sample import Sample
from docsieve.stats.audit.terms import Term, columns, distinct, levels

_BIN = 0.5  # documents whose log odds are this close are fitted and predicted together
_KNOTS = np.arange(-8, 5, 2)  # of the correction, which is a random walk between them
_CENTRE = -2  # of the log odds, where the correction is its intercept

# The priors' means: for each predictor, its intercept and its slope in x.
_MEANS = np.array([(0, 1), (0, 0), (-2.8, 0), (-3.0, 0.2), (-4, 0), (-5, 0)], float)
# One coder's misses are slips. People also differ in judgement, the more so where a relevant
# document does not look it.
_MISS_AMONG_PEOPLE, _SD_MISS_SLOPE_AMONG_PEOPLE = (-2.4, -0.08), 0.12
# Their standard deviations, in log odds.
_SD_INTERCEPT, _SD_SLOPE, _SD_STEP = 2.5, 0.5, 0.5
_SD_FLAG, _SD_COHORT = 1.0, 0.7
_SD_CARE, _SD_ERROR, _SD_KNOWN, _SD_CODER = 2.0, 0.6, 0.3, 0.7
_SD_MISS_SLOPE, _SD_FALSE_ALARM_SLOPE = 0.05, 0.25
_AMONG_MISSES = 1.5  # times a finding's own
# A blind spot's scale, as a multiple of the share of relevant documents.
_BLIND_CORPUS, _BLIND_GROUP = 0.03, 0.2


class _Part(NamedTuple):
    """A term, with the predictors that it enters."""

    term: Term
    predictors: tuple[int, ...]


class Model:
    """Draws of the parameters, for a sample and the terms of a finding.

    Parameters
    ----------
    expected : each document's rough probability, by which a blind spot's size is scaled.

    Attributes
    ----------
    cells : each document's cell. The documents of a cell have the same probability in every draw.
    """

    def __init__(
        self,
        sample: Sample,
        terms: Sequence[Term],
        expected: np.ndarray,
        n_draws: int,
        random: np.random.Generator,
    ) -> None:
        self._sample, self._x = sample, _binned(sample.log_odds)
        among_misses = [_among_misses(sample, term) for term in terms if term.pooled]
        self._parts = [
            *(_Part(term, (TRUTH,)) for term in _learner_terms(sample, self._x)),
            *(_Part(term, (TRUTH,)) for term in [*terms, *among_misses]),
            *(_Part(term, (HIDDEN,)) for term in _blind_spots(sample, terms, expected)),
            *_reading_parts(sample, self._x),
        ]
        self._means = _MEANS.copy()
        if sample.has_second_person:
            self._means[MISS] = _MISS_AMONG_PEOPLE
        self._n_predictors = len(PREDICTORS) if sample.unsure.any() else UNSURE_IF_RELEVANT
        before = [self._x, sample.known, *sample.retrieved, sample.cohort]
        readings = [sample.yes, sample.no, sample.unsure, sample.ruling, sample.coder * sample.read]
        facts = [*before, *(term.codes for term in terms), *readings]
        self.cells, self._first = distinct(facts, len(sample))
        self._coefficients = self._fit(n_draws, random)

    def probabilities(self, cells: np.ndarray) -> np.ndarray:
        """Cells by draws: the probability that the standard says relevant, given any readings."""
        rows = self._first[cells]
        read = self._sample.read[rows]

        def predicted(rows: np.ndarray, n_predictors: int) -> np.ndarray:
            return self._predictors(self._matrix(rows, n_predictors) @ self._coefficients, rows)

        found = np.empty((len(rows), self._coefficients.shape[1]))
        if not read.all():
            found[~read] = 1 - 1 / (1 + odds_of_relevance(predicted(rows[~read], MISS)))
        if read.any():
            predictors = predicted(rows[read], self._n_predictors)
            found[read] = likelihood(self._sample, rows[read], predictors).relevant
        return found

    def _matrix(self, rows: np.ndarray, n_predictors: int) -> sparse.csr_array:
        """For each of the first predictors in turn, these documents' rows of the design matrix."""
        blocks = []
        for term, predictors in self._parts:
            entered = np.array([one for one in predictors if one < n_predictors], int)
            own = term.basis[term.codes[rows]].tocoo()
            at = (entered[:, None] * len(rows) + own.row).ravel(), np.tile(own.col, len(entered))
            shape = n_predictors * len(rows), own.shape[1]
            blocks.append(sparse.coo_array((np.tile(own.data, len(entered)), at), shape))
        return sparse.hstack(blocks, format="csr")

    def _predictors(self, sums: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Predictors by documents by draws, from the `_matrix` times the coefficients."""
        predictors = sums.reshape(-1, len(rows), sums.shape[1])
        intercepts, slopes = self._means[: len(predictors)].T[..., None]
        predictors += (intercepts + slopes * self._x[rows])[..., None]
        return predictors

    def _fit(self, n_draws: int, random: np.random.Generator) -> np.ndarray:
        """Coefficients by draws."""
        cells = np.flatnonzero(self._sample.read[self._first])
        rows, sizes = self._first[cells], np.bincount(self.cells)[cells]

        def of_sums(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            found = likelihood(self._sample, rows, self._predictors(sums, rows))
            return sizes @ found.log, (found.gradient * sizes[:, None]).reshape(sums.shape)

        terms, matrix = [part.term for part in self._parts], self._matrix(rows, self._n_predictors)
        return posterior.coefficients(terms, matrix, of_sums, n_draws, random)


def _binned(log_odds: np.ndarray) -> np.ndarray:
    bins = np.round((log_odds - log_odds.min()) / _BIN).astype(int)
    return (np.bincount(bins, log_odds) / np.maximum(np.bincount(bins), 1))[bins]


def _learner_terms(sample: Sample, x: np.ndarray) -> list[Term]:
    """Labelled documents were chosen for being hard, so they have a line of their own."""
    codes, first = distinct([x, sample.known], len(x))
    x, known = x[first, None], sample.known[first, None]
    line = np.hstack([np.full_like(x, _SD_INTERCEPT), _SD_SLOPE * (x - _CENTRE)])
    steps = _SD_STEP * (np.clip((x - _KNOTS) / np.diff(_KNOTS)[0], 0, 1) - (_KNOTS < _CENTRE))
    basis = np.hstack([line * known, line * ~known, steps * ~known])
    flags = columns((sample.retrieved & ~sample.known).T, _SD_FLAG)
    cohorts = [levels(sample.cohort, _SD_COHORT)] if sample.cohort.any() else []
    return [Term(codes, sparse.csr_array(basis), 1.0), flags, *cohorts]


def _among_misses(sample: Sample, term: Term) -> Term:
    """The term once more, where the learner retrieves nothing. The many relevant documents that
    were read elsewhere would otherwise decide its effect there."""
    basis = sparse.vstack([term.basis, sparse.csr_array((1, term.basis.shape[1]))], format="csr")
    codes = np.where(sample.known | sample.retrieved[0], term.basis.shape[0], term.codes)
    return Term(codes, basis, _AMONG_MISSES * term.sd, pooled=True)


def _blind_spots(sample: Sample, terms: Sequence[Term], expected: np.ndarray) -> list[Term]:
    """One for each cohort and for each group, in proportion to its share or the corpus's.

    The groups' scale is pooled, or many groups would add up to misses that the sample rules out.
    """
    exposed = ~sample.known & ~sample.retrieved[0]

    def spots(codes: np.ndarray, scale: float, pooled: bool) -> Term:
        shares = np.bincount(codes, expected) / np.maximum(np.bincount(codes), 1)
        sizes = np.maximum(shares, max(expected.mean(), 1 / len(expected)))
        basis = sparse.diags_array(sizes, shape=(len(sizes) + 1, len(sizes)), format="csr")
        return Term(np.where(exposed, codes, len(sizes)), basis, scale, pooled, is_rate=True)

    groupings = [term.codes for term in terms if term.are_groups]
    own = [spots(codes, _BLIND_GROUP / len(groupings), True) for codes in groupings]
    return [spots(sample.cohort, _BLIND_CORPUS, False), *own]


def _reading_parts(sample: Sample, x: np.ndarray) -> list[_Part]:
    """A careless coder makes both kinds of error, and each kind has its own further terms."""
    everyone = np.zeros(len(sample), int)
    codes, first = distinct([x, sample.known], len(x))
    parts = [_Part(levels(everyone, _SD_CARE), (MISS, FALSE_ALARM))]
    sd_miss_slope = _SD_MISS_SLOPE_AMONG_PEOPLE if sample.has_second_person else _SD_MISS_SLOPE
    for error, sd_slope in ((MISS, sd_miss_slope), (FALSE_ALARM, _SD_FALSE_ALARM_SLOPE)):
        own = [np.full(len(first), _SD_ERROR), sd_slope * x[first], _SD_KNOWN * sample.known[first]]
        parts.append(_Part(Term(codes, sparse.csr_array(np.column_stack(own)), 1.0), (error,)))
        if sample.coder.any():
            parts.append(_Part(levels(sample.coder, _SD_CODER), (error,)))
    unsure = (UNSURE_IF_RELEVANT, UNSURE_IF_NOT) if sample.unsure.any() else ()
    return [*parts, *(_Part(levels(everyone, _SD_INTERCEPT), (one,)) for one in unsure)]
