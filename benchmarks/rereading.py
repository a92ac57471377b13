"""Recall's intervals when a simulated coder slips, before and after rereading.

python benchmarks/rereading.py [--audits 300] [--coders 2% 5%] [NAME ...]

0%, 2%, 5%: that share of the audit's readings is reversed at random.
borderline: a reading is reversed with probability 0.005 + p(1 - p), for the learner's probability
p. repeating: the same, but every reading of a document gives the same answer.
training: 2% of the training labels are reversed as well as of the audit's readings.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from audited import Subject, judged, parser, show, simulate, train

from docsieve.stats.audit.intervals import score_retrieval
from docsieve.stats.audit.rereading import due, majority, slip_rate

SLIPS = {"0%": 0.0, "2%": 0.02, "5%": 0.05, "training": 0.02}
CODERS = ("0%", "2%", "5%", "borderline", "repeating", "training")


def trial(subject: Subject, coder: str, random: np.random.Generator) -> dict[str, float]:
    truth, size = subject.truth, len(subject.truth)
    slips = np.broadcast_to(SLIPS.get(coder, 0.005 + subject.chance * (1 - subject.chance)), size)
    if coder == "repeating":
        slips = 1.0 * (random.random(size) < slips)
    audit = subject.audit(subject.design(random))
    yes, no, lottery = np.zeros(size, int), np.zeros(size, int), random.random(size)
    asked, rounds = audit.drawn, []
    while asked.any():
        answers = truth[asked] ^ (random.random(asked.sum()) < slips[asked])
        yes[asked] += answers
        no[asked] += ~answers
        audit = replace(audit, labels=np.where(audit.drawn, majority(yes, no), subject.known))
        asked = due(audit, np.array([subject.learner, subject.keywords]), yes, no, lottery)
        rounds.append(audit)
    once = judged(score_retrieval(rounds[0], subject.learner, 500)["recall"], subject.recall)
    scores, rate = score_retrieval(audit, subject.learner), slip_rate(audit, yes, no)
    true_rate = slips[audit.drawn].mean()
    return {
        **{f"{name}, once": value for name, value in once.items()},
        **judged(scores["recall"], subject.recall),
        "added": (yes + no).sum() / audit.drawn.sum() - 1,
        "precision covered": judged(scores["precision"], truth[subject.learner].mean())["coverage"],
        "true slips": true_rate,
        "slips": rate.estimate,
        "slips covered": rate.low <= true_rate <= rate.high,
    }


if __name__ == "__main__":
    options = parser(__doc__, 300)
    options.add_argument("--coders", nargs="+", choices=CODERS, default=CODERS)
    asked = options.parse_args()
    careful = {name: train(name, asked.cache) for name in asked.names}
    for coder in asked.coders:
        rows = {}
        for name in asked.names:
            subject = (
                train(name, asked.cache, SLIPS[coder]) if coder == "training" else careful[name]
            )
            rows[name] = simulate(partial(trial, subject, coder), asked.audits)
        show(f"Coder: {coder}", rows)
