"""The one next step, as a table of states."""

import shutil
import sys

import pandas as pd
import pytest

import docsieve as ds
from docsieve import cli
from docsieve.cli.syntax import ShellSyntax
from docsieve.features.vectors import hub
from docsieve.rhost.objects import next_step as step_in_r


class Study:
    """A project, and the things that its simulated coders do."""

    def __init__(self, folder, corpus):
        self.project, self.corpus = ds.Project.open(folder), corpus
        self.truth = corpus.labels.set_axis(corpus.ids).astype(bool)

    def label(self, n):
        self.project.add_labels(self.truth[self.project.next_batch(n)["doc_id"]], "ab")

    def label_until_stable(self):
        while not self.project.stop_signal().stop:
            self.label(25)

    def label_at_odds(self):
        ids = self.project.next_batch(100, strategy="random")["doc_id"]
        self.project.add_labels({doc_id: n % 2 == 0 for n, doc_id in enumerate(ids)}, "ab")

    def disagree(self):
        self.project.add_labels(~self.truth[self.project.labels()["doc_id"][:2]], "cd")

    def settle(self):
        self.project.settle(self.truth[self.project.disagreements()["doc_id"]], "ef")

    def review(self, n):
        ids = self.project.review(n, reason="codebook")["doc_id"]
        self.project.correct(self.truth[ids], "ab")

    def answer(self, coder, leaving=0):
        ids = self.project.audit_batch(coder=coder)["doc_id"][leaving:]
        self.project.add_labels(self.truth[ids], coder)

    def check(self, *coders):
        for coder in coders * 2:  # it takes two rounds at most
            while len(batch := self.project.audit().reread_batch(coder=coder)):
                self.project.add_labels(self.truth[batch["doc_id"]], coder)

    def add_documents(self):
        frame = pd.DataFrame({"doc_id": ["new 1", "new 2"], "text": ["A flood.", "A vote."]})
        self.project.add_documents(ds.Corpus.from_pandas(frame))


# By name: the state before, what is done, and then the step's kind, words, and the call also open.
STATES = {
    "new": (None, lambda s: None, "revise", "Give keywords", None),
    "keywords": ("new", lambda s: s.project.revise("flood*"), "next_batch", "each kind", None),
    "4 labels": ("keywords", lambda s: s.label(4), "next_batch", "abel", None),
    "50 labels": ("4 labels", lambda s: s.label(46), "next_batch", "Keep labelling", None),
    "unstable": ("keywords", Study.label_at_odds, "next_batch", "aim for under", "draw_audit"),
    "stable": ("50 labels", Study.label_until_stable, "draw_audit", "You can stop", "review"),
    "disputed": ("50 labels", Study.disagree, "settle", "disagree on 2 documents", None),
    "settled": ("disputed", Study.settle, "next_batch", "Keep labelling", None),
    "revised": (
        "50 labels",
        lambda s: s.project.revise(instructions="Storms too."),
        "codebook",
        "Has the meaning changed",
        None,
    ),
    "reworded": (
        "revised", lambda s: s.project.revise(new_meaning=False), "next_batch", "Keep", None
    ),
    "new meaning": (
        "revised", lambda s: s.project.revise(new_meaning=True), "review", "50 labels", "draw_audit"
    ),
    "labelled on": ("new meaning", lambda s: s.label(1), "review", "50 labels", "draw_audit"),
    "one reviewed": ("labelled on", lambda s: s.review(1), "review", "49 labels", "draw_audit"),
    "all reviewed": ("one reviewed", lambda s: s.review(None), "next_batch", "Keep", None),
    "review cut short": (
        "one reviewed", lambda s: s.project.draw_audit(40), "audit_batch", "40 documents", None
    ),
    "drawn": ("50 labels", lambda s: s.project.draw_audit(40), "audit_batch", "40 documents", None),
    "one to go": ("drawn", lambda s: s.answer("ab", 1), "audit_batch", "1 document to", None),
    "answered": ("one to go", lambda s: s.answer("ab"), "reread_batch", "A second person", None),
    "checked alone": (
        "answered", lambda s: s.check("ab"), "estimate", "A second person can", "reread_batch"
    ),
    "two checked": ("checked alone", lambda s: s.check("cd", "ab"), "estimate", "finished.", None),
    "adjudicator": (
        "answered",
        lambda s: s.project.draw_audit(0, adjudicator="ana"),
        "reread_batch",
        "for the adjudicator, ana",
        None,
    ),
    "adjudicated": ("adjudicator", lambda s: s.check("ana"), "estimate", "finished.", None),
    "question added": (
        "adjudicated",
        lambda s: s.project.add_question("damage", ["slight", "severe"]),
        "audit_batch",
        "Answer damage for",
        "answers",
    ),
    "corpus grown": ("adjudicated", Study.add_documents, "draw_audit", "2 documents", "estimate"),
    "subject added": (
        "adjudicated",
        lambda s: s.project.add_subject("votes", "election"),
        "next_batch",
        "votes: Label documents",
        None,
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def in_state(small, tmp_path_factory):
    root = tmp_path_factory.mktemp("states")

    def reach(name):
        folder, (before, act, *_) = root / name, STATES[name]
        if not folder.exists():
            if before:
                shutil.copytree(reach(before).folder, folder)
            else:
                ds.Project.create(folder, small, encoder="none")
            act(Study(folder, small))
        return ds.Project.open(folder)

    return reach


@pytest.mark.parametrize("state", STATES)
def test_each_state_has_its_step_in_every_front_end(state, in_state, monkeypatch, capsys):
    project, (*_, kind, words, also) = in_state(state), STATES[state]
    step = project.next_step()
    assert (step.kind, step.fields.get("also")) == (kind, also)
    assert words in step.cause
    assert step_in_r(project).startswith(step.cause)

    capsys.readouterr()
    monkeypatch.setattr(sys, "argv", ["docsieve", "status", str(project.folder)])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    before, _, after = capsys.readouterr().out.partition("Next:\n")
    assert after.startswith(step.cause)
    assert "{" not in after
    assert "()" not in after
    assert "labelling" not in before  # no second piece of advice


def test_the_step_names_the_subject_that_waits(small, tmp_path):
    subjects = {"floods": "flood*", "the vote": "election"}
    project = ds.Project.create(tmp_path, small, subjects=subjects, encoder="none")
    project.add_labels({small.ids[0]: ["the vote"]}, "ab")
    project.add_labels({small.ids[0]: []}, "cd")
    step = project.next_step()  # although the first subject lacks labels
    assert (step.kind, step.fields["subject"]) == ("settle", "the vote")
    assert step.endswith('project["the vote"].')
    assert step.worded(ShellSyntax()).endswith("--subject 'the vote'.")


def test_the_step_follows_the_recall_target(small, tmp_path):
    project = ds.Project.create(tmp_path, small, "flood*", encoder="none", strategy="most-likely")
    truth = small.labels.set_axis(small.ids).astype(bool)
    for _ in range(4):
        project.add_labels(truth[project.next_batch(50)["doc_id"]], "ab")
    assert [project.next_step(one).kind for one in (0.5, 0.99)] == ["draw_audit", "next_batch"]


def test_the_step_downloads_nothing(in_state, small, tmp_path, monkeypatch):
    project = ds.Project.open(shutil.copytree(in_state("stable").folder, tmp_path / "p"))
    project.revise(encoder="auto")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(hub, "optional_file", lambda *_: pytest.fail("It asked for the encoder."))
    assert project.next_step() == in_state("stable").next_step()


def test_a_label_within_a_step_costs_no_fit(in_state, small, tmp_path, monkeypatch):
    study = Study(shutil.copytree(in_state("stable").folder, tmp_path / "p"), small)
    before = study.project.next_step()
    study.label(1)
    monkeypatch.setattr(ds.Hybrid, "learn", lambda *_: pytest.fail("It fitted the learner."))
    assert study.project.next_step() == before
