"""Projects that are ready for an audit, as arrays. They are kept in ``benchmarks/out``."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import docsieve as ds
from benchmarks import tasks
from benchmarks.subjects import Subject, first_readings, load
from docsieve.project.state.workspace import subjects_of

_KEPT = Path(__file__).parents[1] / "out" / "learners"


class Trained(NamedTuple):
    """For each document: the ``label`` given, or NaN, and by which ``coder``; the learner's
    ``probability``, without the document's own label; and what each retrieval says."""

    label: np.ndarray
    coder: np.ndarray
    probability: np.ndarray
    learner: np.ndarray
    keywords: np.ndarray


@cache
def trained(name: str, seed: int = 0, slips: float = 0.0) -> Trained:
    """The subject's project after 300 labels."""
    if name == tasks.TOY:
        return _train(load(name), seed, slips, n_labels=50)
    file = _KEPT / f"{name.replace(':', '-')}-{seed}-{slips:g}.npz"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, **_train(load(name), seed, slips, n_labels=300)._asdict())
    return Trained(**np.load(file))


def _train(subject: Subject, seed: int, slips: float, n_labels: int) -> Trained:
    random = np.random.default_rng(seed)
    readings = first_readings(subject, slips, random)
    corpus = ds.Corpus.from_pandas(subject.documents[["text"]].reset_index(drop=True))
    answers = readings["answer"].set_axis(corpus.ids)
    with TemporaryDirectory() as folder:
        project = ds.Project.create(
            folder, corpus, subject.keywords, encoder=subject.encoder, seed=seed
        )
        # A few labels at random set the seeds' learners on different paths.
        project.add_labels(answers.sample(5, random_state=random))
        while (n_left := n_labels - len(project.labels())) > 0:
            project.add_labels(answers[project.next_batch(min(25, n_left))["doc_id"]])
        learner, keywords = project.retrieve(), project.retrieve("keywords", use_labels=False)
        own = subjects_of(project.folder, project.subjects()).first
        label, probability = own.known(with_audit=False), learner["score"].to_numpy(float).copy()
        loop = own.loop(own.firm_labels(with_audit=False))
        probability[sorted(loop.labels)] = loop.learner.held_out_
    retrieved = (table["relevant"].to_numpy(bool) for table in (learner, keywords))
    return Trained(label, readings["coder"].to_numpy(str), probability, *retrieved)
