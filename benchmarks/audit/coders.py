"""Recall, precision and the number relevant when coders err, and the selection for a chosen recall.

python -m benchmarks.audit.coders [--standards adjudicator majority panel] [--audits 67] [NAME ...]
python -m benchmarks.audit.coders --slips 0 0.02 0.05 [NAME ...]

The first has people's single answers for the training labels and the audit, and checks them with
an adjudicator who answers as all coders' majority, or with the majority of up to five. The truth
is all coders' majority, but for "panel" it is that of the five. The second has one simulated coder,
who reverses that share of all their readings at random.
"""

import numpy as np

from benchmarks import tasks
from benchmarks.audit import trials
from benchmarks.audit.learners import Trained, trained
from benchmarks.subjects import CHOOSING, REALLY_CODED, REPORTING, Subject, load
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.measures import number_relevant, scores
from docsieve.stats.audit.recall_curve import Shortfall, cutoff_for_recall, selected

TARGET = 0.8


def scoring(
    name: str, standard: str, slips: float, seed: int, random: np.random.Generator
) -> trials.Rows:
    subject, learner = load(name), trained(name, seed, slips)
    if standard == "panel":
        subject, standard = _as_five_judge(subject, learner, random), "majority"
    truth = subject.documents["truth"].to_numpy()
    sample, n_checks = trials.audit(subject, learner, random, standard, slips)
    draws = Draws.of(sample)
    figures = scores(draws, learner.learner) | {"relevant": number_relevant(draws)}
    true = {
        "recall": learner.learner[truth].mean(),
        "precision": truth[learner.learner].mean(),
        "relevant": truth.sum(),
    }
    row = {"checks": n_checks}
    for measure, value in true.items():
        scale = value if measure == "relevant" else 1
        figure = {end: own / scale for end, own in figures[measure].interval().items()}
        row |= {
            f"{measure} {key}": own for key, own in trials.judged(figure, value / scale).items()
        }
    cutoff = cutoff_for_recall(draws, learner.label, TARGET)
    row |= {"chosen": 0.0, "reached": np.nan}
    if not isinstance(cutoff, Shortfall):
        recall = selected(sample.score, learner.label, cutoff)[truth].mean()
        row |= {"chosen": 1.0, "reached": float(recall >= TARGET)}
    yield row


def _as_five_judge(subject: Subject, learner: Trained, random: np.random.Generator) -> Subject:
    """With five readings of each document, a training label among them, and their majority true."""
    readings = subject.readings.sample(frac=1, random_state=random)
    is_label = (
        readings["coder"] == np.where(np.isnan(learner.label), "", learner.coder)[readings["row"]]
    )
    five = readings.iloc[np.argsort(~is_label.to_numpy(), kind="stable")].groupby("row").head(5)
    truth = five.groupby("row")["answer"].mean() > 0.5
    return subject._replace(documents=subject.documents.assign(truth=truth), readings=five)


def main() -> None:
    parser = trials.parser(__doc__, [], 67)
    parser.add_argument("--slips", type=float, nargs="+", default=tasks.sized([], [0.02]))
    parser.add_argument("--standards", nargs="+", default=["adjudicator", "majority"])
    options = parser.parse_args()
    names = options.names or ([*CHOOSING, *REPORTING] if options.slips else REALLY_CODED)
    coders = [("coder", slips) for slips in options.slips]
    for standard, slips in coders or [(standard, 0.0) for standard in options.standards]:
        cells = [{"name": name, "standard": standard, "slips": slips} for name in names]
        rows = trials.run(scoring, cells, options).drop(columns=["standard", "slips", "seed"])
        who = (
            f"one simulated coder with {slips:.0%} slips" if coders else f"real coders, {standard}"
        )
        trials.show(who, rows.groupby("name", sort=False).mean())
        print(f"A recall of {TARGET} is reached by {rows['reached'].mean():.3f} of the selections.")


if __name__ == "__main__":
    main()
