"""What each step costs with 2 subjects and with 21, and how quickly the next document comes.

python -m benchmarks.speed.many_subjects [N ...]

The subjects are the topics of agendas/ in DOCSIEVE_DATA, and the coder is simulated. The learner
has the default encoder, whose vectors are made beforehand. The peer is the smallest project.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import docsieve as ds
from benchmarks import subjects, tasks
from benchmarks.speed.measuring import measure
from benchmarks.tasks import TOY, sized

N_BATCHES, N_AUDITED = sized((8, 400), (2, 30))
TOPICS = sized(subjects.AGENDAS, [TOY, f"{TOY}-farming"])


def steps(n_subjects: int) -> dict[str, float]:
    """Seconds for each step, or the median of a step that is repeated."""
    loaded = {name.partition(":")[2]: subjects.load(name) for name in TOPICS[:n_subjects]}
    loaded = {name.replace("-", "_"): subject for name, subject in loaded.items()}
    corpus = ds.Corpus.from_pandas(next(iter(loaded.values())).documents[["text", "group"]])
    truth = pd.DataFrame({name: own.documents["truth"].array for name, own in loaded.items()})
    truth.index = pd.Index(corpus.ids, name="doc_id")
    ds.Encoder().encode(corpus)
    seconds: dict[str, list[float]] = {}

    def timed(step: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        value = work(*arguments, **options)
        seconds.setdefault(step, []).append(time.perf_counter() - start)
        return value

    def answer(step: str, batch: pd.DataFrame) -> None:
        answers = truth.loc[batch["doc_id"]].set_axis(names, axis=1).reset_index()
        timed(step, project.add_labels, answers, "simulated")

    names = list(loaded) if n_subjects > 1 else ["label"]
    with TemporaryDirectory() as folder:
        keywords = {name: own.keywords for name, own in loaded.items()}
        project = timed("create", ds.Project.create, Path(folder, "p"), corpus, subjects=keywords)
        answer("store a batch", timed("first batch", project.next_batch, coder="simulated"))
        for _ in range(N_BATCHES):
            answer("store a batch", timed("further batch", project.next_batch, coder="simulated"))
        desk = project.desk(coder="simulated")
        desk.refill()
        shown = desk.view()
        for _ in range(sized(10, 2)):
            shown = timed("next document", label_one, desk, shown, truth)
        timed("retrieve", project.retrieve)
        answer("store the audit", timed("draw the audit", project.draw_audit, N_AUDITED))
        for _ in range(sized(3, 1)):
            answer("store a rereading", timed("rereading batch", reread, project, 25))
        while len(batch := reread(project, None)):
            answer("store the check", batch)
        timed("estimate", project.estimate)
        timed("next step", project.next_step)
        timed("report", ds.report, project, Path(folder, "report.html"), by="group")
        timed("export", project.export, Path(folder, "export.csv"))
    return {step: median(own) for step, own in seconds.items()}


def reread(project: ds.Project, n: int | None) -> pd.DataFrame:
    return project.audit().reread_batch(n, coder="simulated")


def label_one(desk: Any, shown: Any, truth: pd.DataFrame) -> Any:
    """From a coder's answer to the view of the next document."""
    answers = truth.loc[doc_id := shown.doc_id].map({True: "relevant", False: "irrelevant"})
    desk.answer(doc_id, doc_id, answers.to_dict() if len(answers) > 1 else answers.item())
    return desk.view()


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=sized([1, 2, 21], [1, 2]))
    sizes = parser.parse_args().sizes
    table = pd.DataFrame({n: measure(steps, n).value for n in sizes})
    table["ratio"] = table[sizes[-1]] / table[sizes[-2]]
    print(table.round(2).to_string())
