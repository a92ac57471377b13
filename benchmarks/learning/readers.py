"""What real language models add, as readers, to the learner and to an audit's findings.

python -m benchmarks.learning.readers [--seeds 3] [--audits 100] [SUBJECT ...]

The comments and the models' answers are read from moral/ in DOCSIEVE_DATA. The coder is simulated,
and gives the true labels. Every learner gets 250 of them and then its audits of 400 documents.
F1 is over the whole corpus. As `retrieved`, a label overrules the learner. `Held out`, a labelled
document is judged as if its own label were unknown, which compares fairly with the reader alone.
The groups of the findings are thirds of the comments by length. With --toy, a query is the reader.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import subjects, tasks
from benchmarks.audit import trials
from benchmarks.audit.learners import Trained
from benchmarks.subjects import Subject
from benchmarks.tasks import TOY, sized
from docsieve.methods.hybrid.reader_hints import with_readers, worth_asking
from docsieve.project.audit.drawing import _hedged, sharpened
from docsieve.stats.audit import measures, terms
from docsieve.stats.audit.draws import Draws

FOUNDATIONS = ["care", "equality", "proportionality", "loyalty", "authority", "purity"]
N_LABELS, BATCH = sized(250, 50), 25
ASKED_AT, ASKED_SHARE = sized(50, 25), 0.2  # a partial reader comes after this many labels
NONE, PARTIAL = "none", "gpt-3.5-tuned"


def load(name: str) -> tuple[Subject, dict[str, np.ndarray]]:
    """The subject, and each reader's answers as 1 or 0."""
    if name == TOY:
        corpus = tasks.load(name)
        documents = pd.DataFrame({"text": corpus.texts, "truth": corpus.labels.to_numpy(bool)})
        said = ds.Keywords("river, rain").predict(corpus.texts).astype(float)
        return Subject(documents, tasks.keywords(name)), {PARTIAL: said}
    subject = subjects.load(f"moral:{name}")
    answers = pd.read_csv(Path(os.environ["DOCSIEVE_DATA"], "moral", "model_answers.csv.gz"))
    answers = answers.pivot(index="doc_id", columns="model", values=name)
    answers = answers.loc[subject.documents["doc_id"]]
    return subject, {model: answers[model].to_numpy(float) for model in answers}


class Trial:
    """One subject with its features, and learners that the true labels teach."""

    def __init__(self, name: str) -> None:
        self.subject, self.readers = load(name)
        self.texts = self.subject.documents["text"].tolist()
        self.truth = self.subject.documents["truth"].to_numpy()
        self.thirds = np.argsort(np.argsort(list(map(len, self.texts)))) * 3 // len(self.texts)
        self.hybrid = ds.Hybrid(self.subject.keywords, encoder=self.subject.encoder)
        self.matches = ds.Keywords(self.subject.keywords).predict(self.texts)
        self.features = self.hybrid.prepare(self.texts)

    def taught(self, said: np.ndarray | None, rows: list[int], n: int) -> ds.LearningLoop:
        """Go on from these labelled rows to ``n`` labels."""
        answers = [] if said is None else [pd.DataFrame({"relevant": said, "score": np.nan})]
        features = with_readers(self.features, answers)
        loop = ds.LearningLoop(self.hybrid, self.texts, features=features)
        loop.teach(rows, self.truth[rows])
        while (n_left := n - len(loop.labels)) > 0:
            batch = loop.next_batch(min(BATCH, n_left))
            loop.teach(batch, self.truth[batch])
        return loop

    def starts(self, seed: int) -> Iterator[tuple[str, np.ndarray | None, list[int]]]:
        """Each reader's name and answers, and the rows that are labelled when it comes."""
        # A few labels at random set the seeds' learners on different paths.
        first = np.random.default_rng(seed).choice(len(self.texts), 5, replace=False).tolist()
        yield NONE, None, first
        yield from ((name, said, first) for name, said in self.readers.items())
        loop, n = self.taught(None, first, ASKED_AT), int(ASKED_SHARE * len(self.texts))
        asked = np.isin(
            np.arange(len(self.texts)), worth_asking(loop.margins(), loop.labels, n, seed)[:n]
        )
        said = np.where(asked, self.readers[PARTIAL], np.nan)
        yield f"{PARTIAL}, on a fifth", said, list(loop.labels)

    def measure(self, seed: int, n_audits: int) -> Iterator[dict[str, object]]:
        """For each reader, a row of F1 and one for each finding of each audit."""
        for reader, said, first in self.starts(seed):
            loop = self.taught(said, first, N_LABELS)
            learner, rows = self.ready_for_audit(loop, said), sorted(loop.labels)
            held_out = learner.learner.copy()
            held_out[rows] = loop.learner.held_out_ > loop.learner.cutoff_
            found = {"retrieved": learner.learner, "held out": held_out}
            if reader in self.readers:
                found["reader alone"] = said == 1
            yield {"reader": reader} | {key: f1_score(self.truth, found[key]) for key in found}
            for audit in range(n_audits):
                findings = self.findings(learner, np.random.default_rng([seed, audit]))
                yield from ({"reader": reader} | finding for finding in findings)

    def ready_for_audit(self, loop: ds.LearningLoop, said: np.ndarray | None) -> Trained:
        """What `Project.draw_audit` would go by. A reader of everything is a retrieval too."""
        rows, label = sorted(loop.labels), np.full(len(self.texts), np.nan)
        label[rows] = self.truth[rows]
        retrieved = np.where(np.isnan(label), loop.margins() > 0, self.truth)
        others = [] if said is None else [said]
        probability = _hedged(sharpened(loop.scores(), 2 * retrieved, others), loop).copy()
        probability[rows] = loop.learner.held_out_
        is_retrieval = said is not None and not np.isnan(said).any()
        by_others = self.matches | (said == 1) if is_retrieval else self.matches
        return Trained(label, np.full(len(label), "one"), probability, retrieved, by_others)

    def findings(self, learner: Trained, random: np.random.Generator) -> trials.Rows:
        sample, _ = trials.audit(self.subject, learner, random)
        draws = Draws.of(sample)
        shares = measures.shares(draws.given([terms.groups(self.thirds)]), self.thirds, 3)
        true = np.bincount(self.thirds, self.truth) / np.bincount(self.thirds)
        recall = measures.scores(draws, learner.learner)["recall"]
        for finding, figure, truth in [
            ("recall", recall, learner.learner[self.truth].mean()),
            *(("share", shares[third], true[third]) for third in range(3)),
            ("contrast", shares[2] - shares[0], true[2] - true[0]),
        ]:
            yield {"finding": finding} | trials.judged(figure.interval(), truth)


def main() -> None:
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(FOUNDATIONS, [TOY]))
    parser.add_argument("--seeds", type=int, default=sized(3, 1))
    parser.add_argument("--audits", type=int, default=sized(100, 1), help="for a learner")
    options, rows = parser.parse_args(), []
    for name in options.names:
        trial = Trial(name)
        for seed in range(options.seeds):
            rows += [row | {"name": name} for row in trial.measure(seed, options.audits)]
    table = pd.DataFrame(rows)
    table.to_parquet(tasks.out() / "readers.parquet")
    for measure in ("reader alone", "held out", "retrieved"):
        trials.show(f"F1, {measure}", table.pivot_table(measure, "name", "reader", sort=False))
    for finding, own in table.groupby("finding", sort=False) if options.audits else []:
        for measure in ("coverage", "width"):
            by_reader = own.pivot_table(measure, "name", "reader", sort=False)
            trials.show(f"{finding}: {measure}", by_reader)


if __name__ == "__main__":
    main()
