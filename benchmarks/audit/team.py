"""Each coder's sensitivity and specificity, and their alpha, from one audit with its check.

python -m benchmarks.audit.team [--audits 34] [NAME ...]

Five real coders read the populism sentences. Each document's first reading is one of theirs at
random, and the adjudicator answers as their majority. The truth is each figure over the whole
corpus; for alpha, over all that the audit drew, of which a fifth or a check is read twice.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.audit import trials
from benchmarks.audit.learners import trained
from benchmarks.subjects import REALLY_CODED, Subject, first_readings, load
from docsieve.stats.audit import checking
from docsieve.stats.audit.draws import Draws
from docsieve.stats.labelling.accuracy import against_standard
from docsieve.stats.labelling.agreement import krippendorff_alpha

OVERLAP = 0.2


def _with_readings(name: str) -> Subject:
    """The toy has one simulated coder, who is always right."""
    subject = load(name)
    if subject.readings is not None:
        return subject
    readings = first_readings(subject, 0, np.random.default_rng(0))
    return subject._replace(readings=readings.rename_axis("row").reset_index())


def _judged(figure: tuple[float, ...], truth: float) -> dict[str, float]:
    return trials.judged(dict(zip(["estimate", "low", "high"], figure, strict=True)), truth)


def team(name: str, seed: int, random: np.random.Generator) -> trials.Rows:
    subject, learner = _with_readings(name), trained(name, seed)
    truth, first = subject.documents["truth"].to_numpy(), first_readings(subject, 0, random)
    sample, _ = trials.audit(subject, learner, random, "adjudicator", first=first)
    draws = Draws.of(sample)
    coders = np.where(sample.known, learner.coder, first["coder"].astype(str))
    said = np.where(sample.known, learner.label, first["answer"]) == 1
    for coder, own in subject.readings.groupby("coder"):
        rows = np.flatnonzero(sample.read & (coders == str(coder)))
        is_relevant, answers = truth[own["row"]], own["answer"].to_numpy()
        true = {
            "sensitivity": answers[is_relevant].mean(),
            "specificity": 1 - answers[~is_relevant].mean(),
        }
        for measure, figure in zip(true, against_standard(draws, rows, said[rows]), strict=True):
            yield {"measure": measure, "coder": str(coder), **_judged(figure, true[measure])}

    drawn = subject.readings[sample.drawn[subject.readings["row"]]].sample(
        frac=1, random_state=random
    )
    is_first = drawn["coder"].astype(str) == coders[drawn["row"]]
    pairs = pd.concat([drawn[is_first], drawn[~is_first].drop_duplicates("row")])
    everyone, two = (pd.crosstab(own["row"], own["answer"]) for own in (drawn, pairs))
    true_alpha = krippendorff_alpha(everyone.to_numpy())["alpha"]
    unchecked = replace(sample, ruling=np.full(len(sample), np.nan))
    lottery, worth = random.random(len(sample)), checking.importance([unchecked], [sample.read])
    second_readings = {
        "overlap": np.where(lottery < OVERLAP, OVERLAP, np.nan),
        "check": checking.draw_check(
            worth, checking.check_size(trials.SIZE, 1, alone=False), lottery
        ),
    }
    for source, probability in second_readings.items():
        weights = 1 / probability[two.index]
        is_read = ~np.isnan(weights)
        found = krippendorff_alpha(two.to_numpy()[is_read], weights=weights[is_read])
        yield {
            "measure": f"alpha by {source}",
            "coder": "all",
            **_judged(tuple(found.values()), true_alpha),
        }


def main() -> None:
    names = [name for name in REALLY_CODED if name.startswith("populism")]
    options = trials.parser(__doc__, names, 34).parse_args()
    rows = trials.run(team, [{"name": name} for name in options.names], options)
    for measure, own in rows.groupby("measure", sort=False):
        trials.show(
            str(measure), own.groupby(["name", "coder"])[["coverage", "width", "error"]].mean()
        )


if __name__ == "__main__":
    main()
