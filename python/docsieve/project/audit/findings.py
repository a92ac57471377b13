"""What an audit says of the corpus itself: prevalence by group, contrasts and plausible values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.messages import Message
from docsieve.project.audit.groups import FIRST, SECOND, Breakdown, Sides
from docsieve.project.audit.sample import AuditSample
from docsieve.project.retrieval.retrievals import LEARNER
from docsieve.stats.audit import terms
from docsieve.stats.audit.design_limits import design_limits
from docsieve.stats.audit.draws import N_DRAWS, Draws
from docsieve.stats.audit.measures import shares

_INTERVALS = ("model", "design")


def _draws(sample: AuditSample, own: list[terms.Term], weights: np.ndarray | None) -> Draws:
    """Heavily weighted documents may be missed more often, so the weights are a term too."""
    own = own if weights is None else [*own, terms.trend(weights)]
    return sample.draws.given(own) if own else sample.draws


def prevalence_table(
    sample: AuditSample,
    groups: Breakdown,
    retrieval: str,
    weights: np.ndarray | None = None,
    interval: str = "model",
) -> pd.DataFrame:
    """A row per group, as `Audit.prevalence` describes it."""
    check_choice("interval", interval, _INTERVALS)
    n, n_groups = len(sample.ids), len(groups.names)
    codes, retrieved = groups.codes[:n], sample.retrieved(retrieval)
    weights = None if weights is None else weights[:n]

    def total(values: np.ndarray | None) -> pd.Series:
        return pd.Series(np.bincount(codes, values, n_groups))

    def estimated(weights: np.ndarray | None) -> pd.DataFrame:
        draws = _draws(sample, groups.terms(n), weights)
        figures = shares(draws, codes, n_groups, weights)
        table = pd.DataFrame([figure.summary() for figure in figures])
        if interval == "design" and draws.are_known:
            limits = zip(design_limits(draws, codes, n_groups, weights), figures, strict=True)
            table.update(pd.DataFrame([own.around(figure.estimate) for own, figure in limits]))
        return table

    sizes, found = total(None), estimated(weights)
    unweighted = found if weights is None else estimated(None)
    columns = {
        "n_documents": sizes,
        "n_audited": total(sample.sample.drawn & sample.sample.read).astype(int),
        "as_retrieved": total(retrieved if weights is None else retrieved * weights)
        / total(weights),
        **found,
        "n_retrieved": total(retrieved).astype(int),
        "n_relevant": unweighted["estimate"] * sizes,
        "n_low": unweighted["low"] * sizes,
        "n_high": unweighted["high"] * sizes,
    }
    return groups.beside(pd.DataFrame(columns))


def contrast_table(
    sample: AuditSample,
    sides: Sides,
    retrieval: str = LEARNER,
    weights: np.ndarray | None = None,
    interval: str = "model",
) -> pd.DataFrame:
    """One row, as `Audit.contrast` describes it."""
    check_choice("interval", interval, _INTERVALS)
    n = len(sample.ids)
    codes, weights = sides.codes[:n], None if weights is None else weights[:n]
    draws, sizes = _draws(sample, sides.terms(n), weights), np.bincount(codes, minlength=3)
    figures = shares(draws, codes, 3, weights)
    difference = figures[FIRST] - figures[SECOND]
    row: dict[str, Any] = {
        "first": sides.first,
        "second": sides.second,
        "n_first": sizes[FIRST],
        "n_second": sizes[SECOND],
        "as_retrieved": sides.difference(sample.retrieved(retrieval), weights),
        **difference.summary(),
        "p_value": difference.p_value(),
        "blind_spot": np.nan,
        "blind_spot_limit": np.nan,
    }
    if draws.are_known:
        limits = design_limits(draws, codes, 3, weights)
        lower = SECOND if difference.estimate > 0 else FIRST
        highest = limits[lower].around(figures[lower].estimate)["high"]
        row["blind_spot"] = abs(difference.estimate) * sizes[lower]
        row["blind_spot_limit"] = (highest - figures[lower].estimate) * sizes[lower]
        if interval == "design":
            by_design = limits[FIRST] - limits[SECOND]
            row |= by_design.around(difference.estimate)
            row["p_value"] = by_design.p_value(difference.estimate)
    table = pd.DataFrame([row])
    table.attrs["notes"] = [_on_blind_spot(row)] if row["p_value"] < 0.05 else []
    return table


def _on_blind_spot(row: dict[str, Any]) -> Message:
    needed, limit = round(row["blind_spot"]), round(row["blind_spot_limit"])
    side = row["second" if row["estimate"] > 0 else "first"]
    verdict = "which rules that out" if limit < needed else "so it cannot rule that out"
    return Message(
        f"To erase this difference, {needed:,} further relevant documents ({side}) would have to "
        f"have escaped the learner. The random sample alone leaves room for {limit:,}, {verdict}.",
        kind="blind_spot",
        blind_spot=needed,
        limit=limit,
    )


def plausible_values(
    sample: AuditSample, groups: Breakdown, n_values: int, documents: bool
) -> pd.DataFrame:
    """As `Audit.plausible_values` describes them."""
    check_n_values(n_values, N_DRAWS)
    sample.require_answers()
    n, n_groups = len(sample.ids), len(groups.names)
    draws, codes = sample.draws.given(groups.terms(n), centred=True), groups.codes[:n]
    if documents:
        tables = [
            pd.DataFrame({"doc_id": sample.ids, "relevant": draws.answers(draw)})
            for draw in range(int(n_values))
        ]
    else:
        sizes = pd.Series(np.bincount(codes, minlength=n_groups))
        tables = [
            groups.beside(
                pd.DataFrame({"n_documents": sizes, "n_relevant": own, "share": own / sizes}),
                named=True,
            )
            for own in draws.sums(codes, n_groups).T[: int(n_values)].round().astype(int)
        ]
    return stacked_draws(tables)


def check_n_values(n_values: int, most: int) -> None:
    """Refuse a number of plausible values that the draws cannot give."""
    if n_values not in range(1, most + 1):
        cause = f"must be a whole number from 1 to {most:,}; got {n_values!r}."
        raise InputError(cause, argument="n")


def stacked_draws(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The tables below one another, after a column ``draw`` that numbers them from 1."""
    stacked = pd.concat(dict(enumerate(tables, 1)), names=["draw", None])
    return stacked.reset_index("draw").reset_index(drop=True)
