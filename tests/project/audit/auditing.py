"""Steps that the tests of audits share. All coders here are simulated."""

import numpy as np
import pandas as pd

import docsieve as ds
from docsieve.progress import Watcher, watched

ENDS = ["estimate", "low", "high"]


def answer(project, batch, labels, coder="ab"):
    project.add_labels(labels[batch["doc_id"]], coder)


def check(project, labels, *coders):
    """Have these coders answer the latest audit's check until nothing is left for any."""
    while True:
        batches = {coder: project.audit().reread_batch(coder=coder) for coder in coders or ["ab"]}
        due = {coder: batch for coder, batch in batches.items() if len(batch)}
        if not due:
            return
        for coder, batch in due.items():
            answer(project, batch, labels, coder)


def slipping(labels, rate, seed):
    return labels ^ (np.random.default_rng(seed).random(len(labels)) < rate)


def notes(project):
    return {note.kind: note for note in project.audit().notes()}


def said(work):
    with watched(watcher := Watcher()):
        work()
    return {note.kind: note for note in watcher.notes}


def figures(source, name="learner"):
    """A project's or an audit's estimates for one retrieval, by measure."""
    table = source.estimate()
    table.attrs = {}
    return table[table["retrieval"] == name].set_index("measure")[ENDS]


def same(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def census(folder, corpus):
    """A project whose audit has read every document, so that its shares are exact."""
    project = ds.Project.create(folder, corpus, "flood*", encoder="none")
    project.retrieve("keywords")
    batch = project.draw_audit(len(corpus))
    project.add_labels(batch.set_index("doc_id")["text"].str.contains("flood", case=False), "ab")
    return project
