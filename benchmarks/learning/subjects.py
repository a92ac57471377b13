"""One project for three subjects against a project for each, with a simulated coder who is right.

python -m benchmarks.learning.subjects [--seeds N]

Each separate project gets 200 labels, and the joint one 400. Every project then has an audit of
400, with its rereading. F1 is that of the frozen selection over the whole corpus, and again over
the documents that no project read.
"""

from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import sized

SUBJECTS = sized(
    {"police": ["KILL", "ARREST", "FORCE"], "reuters": ["crude", "grain", "ship"]},
    {"synthetic": ["toy", "toy-farming"]},
)
N_SEPARATE, N_JOINT, N_AUDITED = sized((200, 400, 400), (25, 50, 30))


def work(project: ds.Project, truth: pd.DataFrame, n_labels: int, seed: int) -> int:
    """Label and audit, and return the number of readings."""

    def read(batch: pd.DataFrame) -> int:
        answers = truth.loc[batch["doc_id"], project.subjects()].reset_index()
        project.add_labels(answers, "simulated")
        return len(batch)

    readings = sum(read(project.next_batch(25)) for _ in range(n_labels // 25))
    readings += read(project.draw_audit(N_AUDITED, seed))
    while len(batch := project.audit().reread_batch(coder="simulated")):
        readings += read(batch)
    return readings


def trial(dataset: str, seed: int) -> pd.DataFrame:
    names = SUBJECTS[dataset]
    corpora = {name: tasks.load(f"{dataset}:{name}") for name in names}
    corpus = corpora[names[0]]
    truth = pd.DataFrame({name: own.labels.astype(bool) for name, own in corpora.items()})
    truth = truth.set_axis(pd.Index(corpus.ids, name="doc_id"))
    plans = [("joint", names, N_JOINT), *(("separate", [name], N_SEPARATE) for name in names)]
    readings, selections, trained = dict.fromkeys(["separate", "joint"], 0), {}, set()
    for arm, own, n_labels in plans:
        with TemporaryDirectory() as folder:
            subjects = {name: tasks.keywords(f"{dataset}:{name}") for name in own}
            project = ds.Project.create(folder, corpus, subjects=subjects, seed=seed)
            readings[arm] += work(project, truth, n_labels, seed)
            trained |= set(project.labels().query("audit.isna()")["doc_id"])
            for name in own:
                selections[arm, name] = project[name].frozen()["relevant"].to_numpy(bool)
    unread = ~truth.index.isin(trained)
    return pd.DataFrame(
        {
            "corpus": dataset,
            "project": arm,
            "readings": readings[arm],
            "f1": f1_score(truth[name], selected),
            "f1_unread": f1_score(truth[name][unread], selected[unread]),
        }
        for (arm, name), selected in selections.items()
    )


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=sized(3, 1))
    seeds = range(parser.parse_args().seeds)
    for dataset in SUBJECTS:
        results = pd.concat(trial(dataset, seed) for seed in seeds)
        print(results.groupby(["corpus", "project"]).mean().round(3), flush=True)
