"""Shares, contrasts and coefficients, beside coding as many documents at random.

python -m benchmarks.audit.findings [--parts shares models blind people] [--audits 100] [NAME ...]

shares: each group's share, and the contrasts of each group with the next, for a flawless coder.
models: the logit's coefficient for the later half of the groups; and a null contrast, between two
    halves of the documents that have the same share.
blind: 60% of one group's unlabelled relevant documents get the scores of irrelevant ones. The
    subjects with a second theme or language have a real blind spot, and are left as they are.
people: shares as above, from real coders' single answers and an adjudicator. Random coding gets as
    many first readings and rulings, and corrects for errors by Tenenbein's double sampling.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import logit

from benchmarks import subjects, tasks
from benchmarks.audit import trials
from benchmarks.audit.learners import Trained, trained
from benchmarks.subjects import first_readings, load
from docsieve.project.audit.groups import Groups
from docsieve.stats.audit import measures, terms
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.regression import Cases, regress
from docsieve.stats.audit.sample import Sample

LEAST_SIZE = tasks.sized(100, 20)  # of a group that is judged
HIDDEN = 0.6
N_FITS = tasks.sized(100, 5)


@cache
class Grouped:
    """A subject's documents by group."""

    def __init__(self, name: str) -> None:
        self.subject = load(name)
        documents = self.subject.documents
        self.truth = documents["truth"].to_numpy()
        self.codes, names = pd.factorize(documents["group"], sort=True)
        are_periods = isinstance(names, pd.DatetimeIndex)
        groups = Groups(pd.Series(names), self.codes, None, are_periods)
        self.terms = groups.terms(len(documents))
        self.sizes = np.bincount(self.codes)
        self.true_shares = np.bincount(self.codes, self.truth) / self.sizes
        self.judged = np.flatnonzero(self.sizes >= LEAST_SIZE)

    def shares(self, sample: Sample) -> list[measures.Figure]:
        return measures.shares(Draws.of(sample).given(self.terms), self.codes, len(self.sizes))

    def at_random(self, n: int, random: np.random.Generator) -> np.ndarray:
        return random.permutation(len(self.truth)) < n

    def wilson(self, rows: np.ndarray) -> dict[str, float]:
        return trials.wilson(self.truth[rows].sum(), rows.sum())


def shares(name: str, seed: int, random: np.random.Generator) -> trials.Rows:
    groups = Grouped(name)
    sample, n_checks = trials.audit(groups.subject, trained(name, seed), random)
    read, ours = groups.at_random(sample.read.sum() + n_checks, random), groups.shares(sample)
    rival = {code: groups.wilson(read & (groups.codes == code)) for code in groups.judged}
    true = groups.true_shares
    for code in groups.judged:
        yield {"finding": "share"} | trials.beside(ours[code].interval(), rival[code], true[code])
    for one, other in zip(groups.judged, groups.judged[1:], strict=False):
        figures = (ours[one] - ours[other]).interval(), trials.newcombe(rival[one], rival[other])
        yield {"finding": "contrast"} | trials.beside(*figures, true[one] - true[other])


def models(name: str, seed: int, random: np.random.Generator) -> trials.Rows:
    groups = Grouped(name)
    sample, n_checks = trials.audit(groups.subject, trained(name, seed), random)
    read, draws = groups.at_random(sample.read.sum() + n_checks, random), Draws.of(sample)

    halves = np.zeros(len(sample), int)
    halves[np.lexsort((random.random(len(sample)), groups.truth))[::2]] = 1
    first, second = measures.shares(draws.given([terms.groups(halves)]), halves, 2)
    rival = trials.newcombe(*(groups.wilson(read & (halves == half)) for half in (0, 1)))
    yield {"finding": "null"} | trials.beside((first - second).interval(), rival, 0)

    later = 1 * (groups.codes >= groups.judged[len(groups.judged) // 2])
    x, y = np.tile([[1.0, 0], [1, 1]], (2, 1, 1)), np.array([[0.0, 0], [1, 1]])
    cases = Cases(x, y, np.ones(2), None)
    relevant = measures.totals(draws.given([terms.groups(later)]), later, 2)[:, : N_FITS + 1]
    counts = np.array([np.bincount(later)[:, None] - relevant, relevant])
    ours = {key: own[1] for key, own in regress(cases, counts, "logit").summary().items()}
    true = np.diff(logit(np.bincount(later, groups.truth) / np.bincount(later)))[0]
    yield {"finding": "coefficient"} | trials.beside(
        ours, _log_odds_ratio(later[read], groups.truth[read]), true
    )


def _log_odds_ratio(later: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """What ``glm`` gives, but with half a case added to each cell, so that it stays finite."""
    cells = np.bincount(2 * later + truth, minlength=4) + 0.5
    estimate, reach = np.log(cells) @ [1, -1, -1, 1], trials.Z * np.sqrt((1 / cells).sum())
    return {"estimate": estimate, "low": estimate - reach, "high": estimate + reach}


def blind(name: str, seed: int, random: np.random.Generator) -> trials.Rows:
    groups, learner = Grouped(name), trained(name, seed)
    if "is_blind" in groups.subject.documents:
        code = groups.codes[groups.subject.documents["is_blind"].to_numpy().argmax()]
    else:
        code = random.choice(groups.judged[groups.true_shares[groups.judged] > 0])
        learner = _blinded(learner, groups.truth, groups.codes == code, random)
    sample, n_checks = trials.audit(groups.subject, learner, random)
    read = groups.at_random(sample.read.sum() + n_checks, random) & (groups.codes == code)
    ours = groups.shares(sample)[code].interval()
    yield {"finding": "share"} | trials.beside(ours, groups.wilson(read), groups.true_shares[code])


def _blinded(
    learner: Trained, truth: np.ndarray, inside: np.ndarray, random: np.random.Generator
) -> Trained:
    unlabelled, rows = np.isnan(learner.label), np.arange(len(truth))
    hidden = unlabelled & truth & inside & (random.random(len(truth)) < HIDDEN)
    rows[hidden] = random.choice(np.flatnonzero(unlabelled & ~truth), hidden.sum())
    return Trained(*(values[rows] for values in learner))


def people(name: str, seed: int, random: np.random.Generator) -> trials.Rows:
    groups = Grouped(name)
    sample, n_rulings = trials.audit(groups.subject, trained(name, seed), random, "adjudicator")
    ours, read = groups.shares(sample), groups.at_random(sample.read.sum(), random)
    flagged = first_readings(groups.subject, 0, random)["answer"].to_numpy()
    lottery = random.random(len(read)) + ~flagged + 2 * ~read  # every "relevant" is ruled on
    ruled = lottery.argsort().argsort() < n_rulings
    for code in groups.judged:
        rival = _double_sampled(groups.truth, flagged, read & (groups.codes == code), ruled)
        yield {"finding": "share"} | trials.beside(
            ours[code].interval(), rival, groups.true_shares[code]
        )


def _double_sampled(
    truth: np.ndarray, flagged: np.ndarray, read: np.ndarray, ruled: np.ndarray
) -> dict[str, float]:
    """Wilson's interval, as if the rate of misses, which all groups share, were known exactly."""
    missed = truth[ruled & ~flagged].mean() * (read & ~ruled).sum()
    return trials.wilson((truth & read & ruled).sum() + missed, read.sum())


def main() -> None:
    halves = [*subjects.CHOOSING, *subjects.REPORTING]
    usual = {
        shares: halves,
        models: halves,
        blind: [*halves, subjects.SECOND_THEME, subjects.SECOND_LANGUAGE],
        people: subjects.REALLY_CODED[:1],
    }
    parser = trials.parser(__doc__, [], 100)
    parser.add_argument("--parts", nargs="+", default=[trial.__name__ for trial in usual])
    options = parser.parse_args()
    for trial in (one for one in usual if one.__name__ in options.parts):
        rows = trials.run(
            trial, [{"name": name} for name in options.names or usual[trial]], options
        )
        for finding, own in rows.groupby("finding", sort=False):
            table = trials.by_subject(own.drop(columns="finding"))
            half = table.index.map(lambda name: subjects.HALVES.get(name, "other"))
            for title, part in table.groupby(half):
                trials.show(f"{trial.__name__}: {finding}, {title} subjects", part)


if __name__ == "__main__":
    main()
