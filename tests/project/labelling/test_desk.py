"""What the workbench asks of a project."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsieve as ds
from docsieve.methods.query import parse
from docsieve.methods.query.highlights import highlight
from docsieve.progress import Watcher, bar, say, watched


@pytest.fixture
def project(small, tmp_path):
    return ds.Project.create(tmp_path / "floods", small, "flood*", encoder="none")


def test_a_ticket_counts_once(project):
    desk = project.desk("train", "ab")
    desk.refill()
    first = desk.view().doc_id
    for _ in range(2):
        desk.answer("one", first, True)
    desk.answer("two", first, False)
    for _ in range(2):
        desk.undo("three", first)
    assert project.labels()["label"].tolist() == [True]


def test_the_desk_moves_on_when_the_name_is_typed_in_another_case(project):
    project.next_batch(1, coder="AB")
    desk = project.desk("train", "ab")
    desk.refill()
    first = desk.view().doc_id
    desk.answer("one", first, True)
    assert desk.view().doc_id != first
    assert desk.view().previous == {"doc_id": first, "label": "relevant", "note": ""}


def test_a_document_drawn_for_the_audit_leaves_the_training_batch(project):
    desk = project.desk("train", "")
    desk.refill()
    project.draw_audit(900)
    assert desk.view().doc_id is None


def test_a_training_batch_keeps_its_strategy_through_a_spell_at_the_audit(project):
    project.draw_audit(20)
    desk = project.desk("train", "ab")
    desk.reorder("most-likely")
    desk.refill()
    project.desk("audit", "ab").view()
    desk.answer("one", desk.view().doc_id, True)
    assert project.labels()["shown_by"].tolist() == ["most-likely"]


def test_undo_takes_back_what_the_desk_names_and_no_later_correction(project):
    desk = project.desk("train", "ab")
    desk.refill()
    desk.answer("one", doc_id := desk.view().doc_id, True)
    project.desk("review", "ab").answer("two", doc_id, False)
    assert desk.view().previous["label"] == "relevant"
    desk.undo("three", doc_id)
    assert project.labels()[["label", "kind"]].to_numpy().tolist() == [[False, "settle"]]


def test_the_audit_asks_only_the_subjects_that_a_document_was_drawn_for(small, tmp_path):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(12)[["doc_id", "text"]])
    project = ds.Project.create(tmp_path, corpus, "flood*", encoder="none")
    project.add_labels(dict.fromkeys(corpus.ids[:6], False), "ab")
    project.add_subject("votes", "election")
    project.draw_audit(20)
    desk, asked = project.desk("audit", "ab"), {}
    for ticket in range(12):
        view = desk.view()
        asked[view.doc_id] = view.form.subjects
        desk.answer(str(ticket), view.doc_id, dict.fromkeys(view.form.subjects, True))
    assert [asked[one] for one in corpus.ids] == [["votes"]] * 6 + [["main", "votes"]] * 6
    assert project["main"].labels()["label"].tolist() == [False] * 6 + [True] * 6


def test_review_brings_an_unsure_from_browse_at_once_and_its_own_last(project):
    first, second, browsed = project.documents()["doc_id"][:3]
    project.add_labels({first: False, second: False}, "ab")
    project.correct({browsed: "unsure"}, "ab")
    desk, shown = project.desk("review", "ab"), []
    assert (desk.n_left()["unsure"], desk.n_left()["doubtful"]) == (1, 2)
    for ticket, label in enumerate(["unsure", False, False, True]):
        desk.refill()
        shown.append(desk.view().doc_id)
        desk.answer(str(ticket), shown[-1], label)
    assert shown == [browsed, first, second, browsed]
    assert sum(desk.n_left().values()) == 0


def test_one_key_cannot_undo_an_import(project):
    ids = project.documents()["doc_id"][:3]
    project.add_labels(dict.fromkeys(ids, True))
    with pytest.raises(ds.errors.InputError, match="came in with 2 others"):
        project.undo(doc_id=ids[2])
    assert project.counts()["n_labelled"] == 3


def test_revised_keywords_steer_every_open_copy_like_a_new_project(project, small, tmp_path):
    before = project.next_batch(5)["doc_id"].tolist()
    ds.Project.open(project.folder).revise(["election"], instructions="Votes only.")
    fresh = ds.Project.create(tmp_path / "votes", small, ["election"], encoder="none")
    assert project.next_batch(5)["doc_id"].tolist() == fresh.next_batch(5)["doc_id"].tolist()
    assert project.next_batch(5)["doc_id"].tolist() != before
    with pytest.raises(ds.errors.QueryError):
        project.revise("(flood", instructions="Lost.")
    assert project.settings()["instructions"] == "Votes only."


def test_the_learner_is_behind_once_a_label_changes(project, small):
    assert not project.learner_is_behind()
    labels = dict(zip(small.ids[:200], small.labels[:200], strict=True))
    project.add_labels(labels)
    assert project.learner_is_behind()
    project.retrieve()
    project.add_labels(dict.fromkeys(project.draw_audit(20)["doc_id"], False))
    assert not project.learner_is_behind()
    project.add_labels({small.ids[0]: not labels[small.ids[0]]})
    assert project.learner_is_behind()


WORDS = st.sampled_from(["Oil", "oil's", "soil", "crude", "İ", "e\u0301", "石油", "🌊", "$", ","])


@given(st.lists(WORDS | st.sampled_from(" \n\u00a0") | st.text(max_size=2)).map("".join))
def test_highlights_keep_the_text_and_agree_with_the_query(text):
    query = 'oil OR "crude soil" OR é* OR 石油'
    pieces = highlight(text, parse(query))
    assert "".join(pieces) == text
    assert (len(pieces) > 1) == ds.Keywords(query).fit([text]).predict([text])[0]


def test_excluded_words_are_not_highlighted():
    assert highlight("Palm OIL", parse("oil NOT palm")) == ["Palm ", "OIL", ""]


def test_watched_work_reports_to_its_watcher_alone(capsys):
    with watched(watcher := Watcher()):
        say("a note")
        with bar("Embedding", total=4) as progress:
            progress.update(1)
            assert watcher.latest() == ("Embedding", 0.25)
    assert (watcher.notes, watcher.latest(), capsys.readouterr().err) == (["a note"], None, "")
