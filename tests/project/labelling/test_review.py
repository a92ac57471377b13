"""Browse, review, and a codebook that changes."""

import numpy as np
import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import InputError


@pytest.fixture
def truth(small):
    return small.labels.set_axis(small.ids).astype(bool)


@pytest.fixture
def project(small, truth, tmp_path):
    made = ds.Project.create(tmp_path / "p", small, "flood*", description="Floods", encoder="none")
    for _ in range(4):
        made.add_labels(truth[made.next_batch(25)["doc_id"]], "ab")
    return made


def answer_audit(project, truth):
    while len(batch := project.audit().next_batch(500, coder="ab")):
        project.add_labels(truth[batch["doc_id"]], "ab")


def test_filters_agree_with_the_documents(project, small):
    documents = small.to_pandas().set_index("doc_id")
    everything = project.browse().set_index("doc_id")
    assert everything["score"].is_monotonic_decreasing
    assert everything["text"].to_dict() == documents["text"].to_dict()

    def ids(*query, **filters):
        return set(project.browse(*query, **filters)["doc_id"])

    flood, levee = (
        documents["text"].str.contains(w, case=False) for w in (r"\bflood", r"\blevee\b")
    )
    learner = project.retrieve(use_labels=False).set_index("doc_id")["relevant"]
    recent = documents["year"].astype(int) >= 2020
    assert ids("levee", where={"Year": "2020.."}) == set(documents.index[levee & recent])
    assert ids(where={"year": [2016, 2017.0]}) == ids(where={"year": "2016..2017"}) != set()
    assert ids(found_by="learner-only") == set(documents.index[learner & ~flood]) != set()
    assert ids(found_by="keywords-only") == set(documents.index[~learner & flood])
    assert ids(min_score=0.2, max_score=0.9) == set(everything.query("0.2 <= score <= 0.9").index)
    labels = project.labels().set_index("doc_id")["label"]
    assert ids(label="relevant", coder="AB") == set(labels.index[labels.astype(bool)])
    assert ids(label="none") == set(documents.index) - set(labels.index)


def test_dates_are_filtered_by_any_spelling(tmp_path):
    days = ["28 Feb 2002", "March 3, 2002", "2002-03-31", "1 April 2002", None]
    frame = pd.DataFrame({"text": list("abcde"), "date": days, "score": 1, "party": list("XxYYZ")})
    project = ds.Project.create(tmp_path, ds.Corpus.from_pandas(frame, text="text"), encoder="none")
    found = {
        wanted: "".join(project.browse(where={"date": wanted})["text"])
        for wanted in ("2002-03", "..2002-03-03", "3 March 2002..", "2002")
    }
    assert list(found.values()) == ["bc", "ab", "bcd", "abcd"]
    assert project.browse(where={"party": "x"})["score_original"].tolist() == [1, 1]
    for filters, words in [
        ({"where": {"party": "W"}}, "It has: X, Y, Z"),
        ({"where": {"outlet": "W"}}, "no column"),
        ({"min_score": 0.5}, "no scores until"),
        ({"max_score": 50}, "between 0 and 1"),
        ({"found_by": "keywords"}, "no keywords"),
    ]:
        with pytest.raises(InputError, match=words):
            project.browse(**filters)


def test_chosen_labels_never_count_as_a_sample(project, truth):
    drawn = project.draw_audit(100)["doc_id"]
    assert not project.browse()["doc_id"].isin(drawn).any()
    with pytest.raises(InputError, match="an audit has drawn"):
        project.correct({drawn[0]: True})
    answer_audit(project, truth)
    assert set(project.browse().query("audited")["doc_id"]) == set(drawn)
    assert not project.review(None)["doc_id"].isin(drawn).any()

    before = project.estimate()
    picked = project.browse(label="none")["doc_id"].head(30)
    project.next_batch(500, strategy="random")
    project.correct(dict.fromkeys(picked, True))
    pd.testing.assert_frame_equal(project.estimate(), before)
    assert project.labels().tail(30)["shown_by"].eq("chosen").all()


def test_the_queue_has_the_unsure_the_notes_and_then_the_slips(project, truth):
    labelled = project.labels()["doc_id"]
    scores = project.browse(doc_ids=labelled)["doc_id"]
    slips, unsure, noted = [scores.iloc[0], scores.iloc[-1]], scores.iloc[40], scores.iloc[41]
    project.add_labels(~truth[slips], "ab")
    project.add_labels({unsure: "unsure"}, "ab")
    project.add_labels(truth[[noted]], "ab", note="a metaphor?")
    queue = project.review(5)
    assert queue["doc_id"][:2].tolist() == [unsure, noted]
    assert queue["reason"].tolist() == ["unsure", "note", *["doubtful"] * 3]
    assert queue["note"][1] == "a metaphor?"
    assert set(slips) <= set(queue["doc_id"])
    assert project.review(reason="note")["doc_id"].tolist() == [noted]

    project.correct(truth[queue["doc_id"]], "cd")
    assert set(project.review(None)["doc_id"]) == set(labelled) - set(queue["doc_id"])
    assert project.browse(doc_ids=slips[:1])["label"].tolist() == ["relevant"]
    assert project.agreement()["n_documents"] == 0


def test_a_change_of_wording_leaves_everything(project, truth, capsys):
    project.draw_audit(60)
    answer_audit(project, truth)
    before = project.estimate()
    project.revise(instructions="Flash floods count.")
    assert "Has the meaning changed" in capsys.readouterr().err
    assert project.next_step().kind == "codebook"
    assert "codebook" in [note.kind for note in project.audit().notes()]
    project.revise(new_meaning=False)
    pd.testing.assert_frame_equal(project.estimate(), before)
    assert project.review(reason="codebook").empty
    assert project.next_step().kind == "estimate"
    project.add_labels(truth[project.next_batch(3)["doc_id"]])
    history = project.codebook()
    assert history["instructions"].tolist() == ["", "Flash floods count."]
    assert history["n_labels"][1] == (project.labels()["codebook"] == 2).sum() == 3


def test_a_change_of_meaning_starts_the_truth_anew(project, small, truth, tmp_path):
    project.add_labels(truth[project.next_batch(60, strategy="random")["doc_id"]], "ab")
    project.draw_audit(100)
    answer_audit(project, truth)
    first = project.estimate().query("retrieval == 'learner'")
    wider = truth | np.array(["election" in text.lower() for text in small.texts])
    project.revise(description="Floods, or an election <b>", new_meaning=True)

    assert project.next_step().kind == "review"
    queue = project.review(None)
    affected = (wider != truth)[queue["doc_id"]].to_numpy()
    assert queue["reason"].eq("codebook").all()
    assert affected[: affected.sum()].mean() > 0.8 > 4 * affected.mean()
    project.correct(wider[queue["doc_id"][:5]])
    assert project.audits()["earlier_meaning"].tolist() == [True]
    with pytest.raises(InputError, match="cannot go on"):
        project.draw_audit(50)

    # All but the five corrected ones can be drawn, and those drawn need a new answer.
    assert len(project.draw_audit(len(small) - 5, new=True)) == len(small) - 5
    answer_audit(project, wider)
    retrieved = project.frozen()["relevant"].to_numpy(bool)
    second = project.estimate().query("retrieval == 'learner'").set_index("measure")["estimate"]
    assert second["relevant"] == wider.sum()
    assert second["recall"] == pytest.approx(retrieved[wider.to_numpy()].mean())
    assert project.disagreements().empty

    earlier = project.audit(1)
    assert earlier.notes()[0].kind == "earlier_meaning"
    assert earlier.estimate().query("retrieval == 'learner'")["low"][:3].isna().all()
    kept = earlier.estimate().query("retrieval == 'learner-1'")
    assert np.array_equal(kept["estimate"], first["estimate"])
    page = ds.report(project, tmp_path / "report.html").read_text("utf-8")
    assert "Floods, or an election &lt;b&gt;" in page
    assert '<td dir="auto">earlier meaning</td>' in page


def test_a_late_sheet_and_the_export_keep_the_meanings_apart(project, truth, tmp_path, capsys):
    path = project.write_sheet(project.next_batch(3), tmp_path / "late.csv", coder="cd")
    sheet = pd.read_csv(path, dtype=str).assign(label="no")
    project.revise(description="Floods and storms", new_meaning=True)
    project.add_labels(sheet, "ab")
    notes = capsys.readouterr().err
    assert "stored under the earlier meaning" in notes
    assert "column coder: cd" in notes
    assert project.labels()["codebook"].eq(1).all()

    queue = project.review(2)
    project.correct(queue, "ef")
    project.retrieve()
    exported = project.to_pandas().set_index("doc_id")
    assert set(exported["label"].dropna().index) == set(queue["doc_id"])
    assert project.undo("ef") == queue["doc_id"].tolist()


def test_a_misspelt_subject_is_refused(project):
    project.add_subject("arrest", "police")
    with pytest.raises(InputError, match='a column "Arrests"'):
        project.add_labels(pd.DataFrame({"doc_id": ["1"], "main": [1], "Arrests": [1]}))


def test_a_dispute_over_a_training_label_leaves_the_learner_scored(project, truth):
    project.retrieve(name="early")
    disputed = project.labels()["doc_id"][:40]
    project.add_labels(~truth[disputed], "cd")
    assert project.review(40)["reason"].eq("disputed").all()
    assert project.draw_audit(400)["doc_id"].isin(disputed).any()
    answer_audit(project, truth)
    assert project.estimate().query("retrieval == 'early'")["estimate"].notna().all()
