"""What the standard would answer to a follow-up question, for each document that is relevant.

A relevant document's answer follows a multinomial logit. For answer k, the linear predictor is

    a slope times the predictor's log probability of k
    + k's own intercept, slope in the learner's log odds, and effect of being a training label
    + k's own terms of a finding, and for an ordered question one more set along its scale

and a reading gives answer r for a true k by a second multinomial logit. The fit counts a document
by its probability of being relevant. Each draw of the relevant documents is then split by answer.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import log_softmax, softmax

from docsieve.stats.audit import posterior
from docsieve.stats.audit.draws import N_DRAWS, Draws
from docsieve.stats.audit.measures import Figure, ratio, totals
from docsieve.stats.audit.sample import Sample
from docsieve.stats.audit.terms import Term, columns, distinct, levels

UNRULED = -1

_N_BANDS = 3  # of the predictor's confidence in each answer
_BIN = 2.0  # of the learner's log odds
_MOST_COUNTS, _FEWEST_DRAWS = 1e8, 200
# The priors' standard deviations, in log odds.
_SD_INTERCEPT, _SD_PREDICTOR, _SD_SLOPE, _SD_KIND = 2.0, 0.6, 0.1, 0.4
_SD_CARE, _SD_CONFUSION = 2.0, 0.6
_SPREAD = 2.0  # groups differ this many times as much in what they say as in how often they speak
_WRONG = 0.05  # the share of readings that the prior takes to be wrong


class Answers(NamedTuple):
    """One question's readings. Its answers are numbered from 0.

    Attributes
    ----------
    given : documents by answers, the number of readings.
    ruling : the standard's answer for each document, or `UNRULED`.
    predicted : documents by answers, probabilities that leave the document's own readings out.
    scale : each answer's place in an ordered question, from 1. Any other has NaN.
    """

    given: np.ndarray
    ruling: np.ndarray
    predicted: np.ndarray
    scale: np.ndarray

    @property
    def answered(self) -> np.ndarray:
        """Whether anyone has answered for a document."""
        return self.given.any(axis=1) | (self.ruling != UNRULED)

    @property
    def named(self) -> np.ndarray:
        """Documents by answers: whether a reading or the ruling says so."""
        return (self.given > 0) | (self.ruling[:, None] == np.arange(len(self.scale)))


def by_answer(
    draws: Draws,
    answers: Answers,
    terms: Sequence[Term],
    apart: Sequence[np.ndarray] = (),
    *,
    centred: bool = False,
) -> list[Draws]:
    """For each answer, the draws of the relevant documents that have it. See `Draws.given`."""
    sample, random, n_answers = draws.sample, np.random.default_rng(5), len(answers.scale)
    if not draws.are_known:
        return [draws] * n_answers
    bands, log_predicted = _banded(answers.predicted, draws.expected)
    own_terms = [*_learner_terms(sample), *(term._replace(sd=_SPREAD * term.sd) for term in terms)]
    kinds, first = distinct([bands, *(term.codes for term in own_terms)], len(sample))
    relevant = draws.given(terms, [kinds, *apart], centred=centred)
    n_draws = int(np.clip(_MOST_COUNTS / n_answers / len(relevant.counts), _FEWEST_DRAWS, N_DRAWS))

    rows = np.flatnonzero(answers.answered & sample.read)
    model = _Model(own_terms, first, log_predicted[first], answers.scale)
    unread, read = model.fit(answers, rows, kinds[rows], relevant.expected[rows], n_draws, random)
    probabilities = np.concatenate([unread, read])  # kinds, then the documents with an answer
    kinds[rows] = len(unread) + np.arange(len(rows))
    typical = probabilities.mean(axis=2)[kinds]
    if (answers.named[rows].sum(axis=1) == 1).all():  # no error was found, so none is corrected for
        typical[rows] = answers.named[rows]

    kind_of_cell = np.zeros(len(relevant.counts), int)
    kind_of_cell[relevant.cells] = kinds
    cells, draw = np.nonzero(relevant.counts[:, :n_draws])
    counts = np.zeros((n_answers, len(relevant.counts), n_draws), np.int32)
    shares = probabilities[kind_of_cell[cells], :, draw]
    counts[:, cells, draw] = random.multinomial(relevant.counts[cells, draw], shares).T
    return [
        replace(relevant, counts=own, expected=relevant.expected * share)
        for own, share in zip(counts, typical.T, strict=True)
    ]


def means(
    each: Sequence[Draws],
    values: np.ndarray,
    groups: np.ndarray,
    n_groups: int,
    weights: np.ndarray | None = None,
) -> list[list[Figure]]:
    """For each group, and each row of ``values`` for the answers, the relevant documents' mean.

    An answer whose value is NaN is left out. A row of the identity matrix gives an answer's share.
    """
    counts = np.array([totals(own, groups, n_groups, weights) for own in each])
    sums = np.einsum("va,agd->gvd", np.nan_to_num(values), counts)
    sizes = np.einsum("va,agd->gvd", 1.0 * ~np.isnan(values), counts)
    return [list(map(ratio, *own)) for own in zip(sums, sizes, strict=True)]


def _banded(predicted: np.ndarray, relevance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's band, by likeliest answer and confidence, and its log probabilities."""
    confidence = predicted.max(axis=1)
    shares = np.arange(1, _N_BANDS) / _N_BANDS
    limits = np.quantile(confidence, shares, weights=relevance + 1e-9, method="inverted_cdf")
    bands = predicted.argmax(axis=1) * _N_BANDS + np.searchsorted(limits, confidence)
    weighted = pd.DataFrame(predicted * (relevance[:, None] + 1e-9))
    sums = weighted.groupby(bands).transform("sum").to_numpy()
    return bands, np.log(np.maximum(sums / sums.sum(axis=1, keepdims=True), 1e-3))


def _learner_terms(sample: Sample) -> list[Term]:
    """Training labels were chosen for being hard, and what the learner misses may say otherwise."""
    missed = ~sample.known & ~sample.retrieved[0]
    return [
        levels(np.zeros(len(sample), int), _SD_INTERCEPT),
        columns(np.round(sample.log_odds / _BIN) * _BIN, _SD_SLOPE),
        columns(np.column_stack([sample.known, missed]), _SD_KIND),
    ]


class _Model:
    """The two logits. The first has a row for each kind of document and each answer, and the
    second for each true answer and each reading of it."""

    def __init__(
        self, terms: Sequence[Term], first: np.ndarray, log_predicted: np.ndarray, scale: np.ndarray
    ) -> None:
        self._log_predicted, n = log_predicted, len(scale)
        loadings = [(term, np.eye(n)) for term in terms]
        if not np.isnan(scale).all():
            along = np.nan_to_num((scale - np.nanmean(scale)) / np.nanstd(scale))[:, None]
            loadings += [(term, along) for term in terms if term.pooled]
        self._truth = [
            columns(log_predicted.ravel(), _SD_PREDICTOR),
            *(_for_answers(term, first, loading) for term, loading in loadings),
        ]
        right = np.eye(n).ravel()
        self._reading = [columns(right, _SD_CARE), levels(np.arange(n * n), _SD_CONFUSION)]
        self._usual_reading = np.eye(n) * np.log((n - 1) * (1 - _WRONG) / _WRONG)

    def fit(
        self,
        answers: Answers,
        rows: np.ndarray,
        kinds: np.ndarray,
        weights: np.ndarray,
        n_draws: int,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each answer's probability in each draw: for every kind, and for the answered ``rows``."""
        n = len(answers.scale)
        given, ruling = answers.given[rows], answers.ruling[rows, None]
        ruled_out = np.where((ruling == UNRULED) | (ruling == np.arange(n)), 0, -np.inf)[..., None]
        truth, reading = _matrix(self._truth), _matrix(self._reading)
        own_rows = (kinds[:, None] * n + np.arange(n)).ravel()
        matrix = sparse.block_diag([truth[own_rows], reading], format="csr")

        def joint(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """Log probabilities: of the true answer; of a reading; of that answer and readings."""
            of_truth, of_reading = np.split(sums.reshape(-1, n, sums.shape[1]), [len(rows)])
            of_truth = log_softmax(of_truth + self._log_predicted[kinds, :, None], axis=1)
            of_reading = log_softmax(of_reading + self._usual_reading[..., None], axis=1)
            return of_truth, of_reading, of_truth + np.tensordot(given, of_reading, (1, 1))

        def likelihood(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            of_truth, of_reading, both = joint(sums)
            possible = np.exp(both + ruled_out)
            total = possible.sum(axis=1)
            mass = possible * (weights[:, None] / total)[:, None]
            by_truth = mass - weights[:, None, None] * np.exp(of_truth)
            seen = np.tensordot(given, mass, (0, 0)).swapaxes(0, 1)
            by_reading = seen - seen.sum(axis=1, keepdims=True) * np.exp(of_reading)
            gradient = np.concatenate([by_truth, by_reading])
            return weights @ np.log(total), gradient.reshape(sums.shape)

        terms = [*self._truth, *self._reading]
        coefficients = posterior.coefficients(terms, matrix, likelihood, n_draws, random)
        sums = (truth @ coefficients[: truth.shape[1]]).reshape(-1, n, n_draws)
        unread = softmax(sums + self._log_predicted[..., None], axis=1)
        return unread, softmax(joint(matrix @ coefficients)[2] + ruled_out, axis=1)


def _for_answers(term: Term, first: np.ndarray, loading: np.ndarray) -> Term:
    """The term for the documents ``first`` and each answer, which has a row of the ``loading``."""
    codes = (term.codes[first, None] * len(loading) + np.arange(len(loading))).ravel()
    return term._replace(codes=codes, basis=sparse.kron(term.basis, loading, format="csr"))


def _matrix(terms: Sequence[Term]) -> sparse.csr_array:
    matrix = sparse.hstack([term.basis[term.codes] for term in terms], format="csr")
    matrix.eliminate_zeros()
    return matrix
