"""The shares of a follow-up question's answers by group, beside coding as many documents at random.

python -m benchmarks.audit.questions [--audits 34] [--extension 0] [NAME ...]

crowd:immigration has the stance, by party, from the crowd's single answers and an adjudicator who
answers as most of them do. The others join several topics and ask which, by year, of a flawless
coder. Random coding gets every reading right, and Wilson's interval. Where a method has no estimate
for a group, its width is 1, and it has no coverage or error; "given" is the share that have one.
"""

from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

import docsieve as ds
from benchmarks import subjects, tasks
from benchmarks.audit import trials
from benchmarks.audit.findings import Grouped
from benchmarks.audit.learners import trained
from benchmarks.subjects import first_readings
from docsieve.methods.multiclass import predicted_answers
from docsieve.project.state.workspace import subjects_of
from docsieve.stats.audit.answers import UNRULED, Answers, by_answer, means
from docsieve.stats.audit.draws import Draws


@cache
def _true_choices(name: str) -> np.ndarray:
    documents = subjects.load(name).documents
    if name == tasks.TOY:
        return np.where(documents["truth"], documents["text"].str.contains("levee"), -1)
    return documents["choice"].to_numpy()


@cache
def _training(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The answers that came with the training labels, and the predictions from those."""
    subject, learner, choices = subjects.load(name), trained(name, seed), _true_choices(name)
    if subject.readings is not None:
        own = subject.readings["coder"] == learner.coder[subject.readings["row"]]
        choices = subject.readings[own].sort_values("row")["choice"].to_numpy()
    given = np.where(learner.label == 1, choices, -1)
    corpus = ds.Corpus.from_pandas(subject.documents[["text"]].reset_index(drop=True))
    with TemporaryDirectory() as folder:
        project = ds.Project.create(folder, corpus, subject.keywords, encoder=subject.encoder)
        features = subjects_of(project.folder, project.subjects()).first.documents.features
        blocks = features.views(subject.encoder)[1]
        return given, predicted_answers(blocks, [], given, _true_choices(name).max() + 1)


def answers(name: str, extension: int, seed: int, random: np.random.Generator) -> trials.Rows:
    groups, true = Grouped(name), _true_choices(name)
    subject, (trained_choices, predicted) = groups.subject, _training(name, seed)
    by_people, each = subject.readings is not None, np.arange(predicted.shape[1])
    first = first_readings(subject, 0, random)
    standard = "adjudicator" if by_people else "coder"
    sample, n_checks = trials.audit(
        subject, trained(name, seed), random, standard, 0, first, extension
    )
    choices = np.where(sample.known, trained_choices, first["choice"] if by_people else true)
    given = (choices[:, None] == each) * sample.yes[:, None]
    ruling = np.where(sample.ruling == 1, true, UNRULED)
    read = Answers(given, ruling, predicted, each + 1.0 if by_people else each * np.nan)
    draws = Draws.of(sample)
    drawn = by_answer(draws, read, groups.terms, [groups.codes])
    ours = means(drawn, np.eye(len(each)), groups.codes, len(groups.sizes))

    at_random = groups.at_random(sample.read.sum() + n_checks, random)
    for code in groups.judged[groups.true_shares[groups.judged] > 0]:
        inside = groups.codes == code
        seen = true[at_random & inside & groups.truth]
        is_given = (read.answered & (draws.expected > 0.5) & inside).any()
        for answer in each:
            figure = ours[code][answer].interval() if is_given else trials.wilson(0, 0)
            rival = trials.wilson((seen == answer).sum(), len(seen))
            row = trials.beside(figure, rival, np.mean(true[inside & groups.truth] == answer))
            for prefix, has_estimate in (("", is_given), ("random ", len(seen) > 0)):
                row[f"{prefix}given"] = float(has_estimate)
                if not has_estimate:
                    row[f"{prefix}coverage"] = row[f"{prefix}error"] = np.nan
            yield row


def main() -> None:
    parser = trials.parser(__doc__, [subjects.REALLY_CODED[0], *subjects.JOINED], 34)
    parser.add_argument("--extension", type=int, default=0, help="more, drawn for the question")
    options = parser.parse_args()
    cells = [{"name": name, "extension": options.extension} for name in options.names]
    rows = trials.run(answers, cells, options).drop(columns="extension")
    trials.show("The answers' shares", trials.by_subject(rows))


if __name__ == "__main__":
    main()
