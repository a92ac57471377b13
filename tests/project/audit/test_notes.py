"""Every result comes with the one list of what it rests on."""

import shutil

import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched

RESULTS = {
    "estimate": lambda project: project.estimate(),
    "differences": lambda project: project.differences(),
    "missed": lambda project: project.missed(),
    "selection_bias": lambda project: project.selection_bias("outlet"),
    "prevalence": lambda project: project.audit().prevalence("outlet"),
    "contrast": lambda project: project.audit().contrast("year", at=2020),
    "side_by_side": lambda project: project.audit().side_by_side(),
    "recall_curve": lambda project: project.audit().recall_curve(),
    "to_pandas": lambda project: project.to_pandas(),
    "for_recall": lambda project: project.retrieve(recall=0.3),
}


@pytest.fixture(scope="module")
def unfinished(tmp_path_factory):
    news = ds.datasets.load("synthetic")
    corpus = ds.Corpus(news.to_pandas().head(600), "news")
    truth = corpus.labels.set_axis(corpus.ids)
    project = ds.Project.create(tmp_path_factory.mktemp("p"), corpus, "flood*", encoder="none")
    project.add_labels(truth[:200], "ab")
    project.add_labels(truth[project.draw_audit(150)["doc_id"][:-2]], "ab")
    return project.folder


@pytest.fixture
def project(unfinished, tmp_path):
    return ds.Project.open(shutil.copytree(unfinished, tmp_path / "project"))


def said(work):
    with watched(watcher := Watcher()):
        work()
    return watcher.notes


def flags(project):
    return [None if pd.isna(flag) else flag for flag in project.codebook()["new_meaning"]]


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_shows_the_list_and_keeps_it(project, name):
    project.revise(instructions="Storms count too.", new_meaning=True)
    with watched(watcher := Watcher()):
        table = RESULTS[name](project)
    listed = project.audit().notes()
    assert {"earlier_meaning", "open_answers"} <= {note.kind for note in listed}
    assert watcher.notes[: len(listed)] == table.attrs["notes"][: len(listed)] == listed


def test_the_sentence_the_export_and_the_report_name_an_earlier_meaning(project, tmp_path):
    assert "meaning" not in ds.sentence(project.audit().contrast("year", at=2020))
    project.revise(description="Floods and storms", new_meaning=True)
    project.correct({project.labels().query("label == False")["doc_id"].iloc[0]: True})
    project.retrieve()
    assert "earlier meaning" in ds.sentence(project.audit().contrast("year", at=2020))
    on_export = " ".join(said(lambda: project.export(tmp_path / "all.parquet")))
    assert "earlier meaning" in on_export
    assert "The audit is unfinished" in on_export
    with pytest.raises(InputError, match="audit of an earlier meaning cannot score it"):
        project.selection_bias("outlet")
    path, contrast = tmp_path / "report.html", {"by": "year", "at": 2020}
    notes = said(lambda: ds.report(project, path, "outlet", contrast=contrast))
    assert len(notes) == len(set(notes))
    page = path.read_text("utf-8")
    assert "Prevalence by outlet" in page
    assert (
        page.split("Methods paragraph")[1].split("</p>")[0].count("about the earlier meaning") == 1
    )


def test_an_audit_of_an_earlier_meaning_offers_no_work_that_it_would_not_take(project):
    project.revise(instructions="Storms count too.", new_meaning=True)
    remedies = {note.kind: note.remedy for note in project.audit().notes()}
    assert remedies["earlier_meaning"]
    assert remedies["open_answers"] == remedies["standard"] == ""


def test_a_subject_added_later_is_exported_with_its_labels(project):
    project.add_subject("crime", "police")
    doc_id = project.documents()["doc_id"][0]
    project["crime"].add_labels({doc_id: True}, "ab")
    table = project.to_pandas(explain=True).set_index("doc_id")
    assert table["relevant_crime"].dropna().to_dict() == {doc_id: True}
    assert table["prediction_crime"].isna().all()
    assert table.attrs["notes"][-1].startswith("crime: Nothing is frozen as learner")


def test_a_rival_copy_of_the_study_is_on_the_list(project):
    shutil.copy(project.folder / "study.sqlite", project.folder / "study 2.sqlite")
    assert project.estimate().attrs["notes"][-1].kind == "conflicted_copy"


def test_new_meaning_describes_its_own_call(project):
    project.revise(instructions="Storms count.", new_meaning=True)
    project.revise("flood*, storm*", new_meaning=False)
    assert flags(project) == [None, True]
    project.revise(instructions="Storms count too.", new_meaning=False)
    for _ in range(2):  # a script that is run again
        project.revise("flood*, drought*", new_meaning=True)
    assert flags(project) == [None, True, False, True]
    project.revise(instructions="Hail counts.")
    project.revise(instructions="Hail counts too.", new_meaning=False)
    project.revise("flood*", new_meaning=False)
    assert flags(project)[4:] == [None, False]
    project.revise(new_meaning=True)
    assert flags(project) == [None, True, False, True, True, False]
    notes = said(lambda: project.revise(instructions="Hail counts too.", new_meaning=True))
    assert [note.kind for note in notes] == ["meaning_unchanged"]
    project.revise(instructions="Snow counts.")
    project.revise(instructions="Snow counts.", new_meaning=True)
    assert flags(project)[5:] == [False, True]


def test_an_answer_for_one_subject_leaves_another_subjects_meaning(project):
    project.add_subject("crime", "police")
    project["crime"].revise(instructions="Fraud counts.", new_meaning=True)
    project["main"].revise(instructions="Flash floods count.")
    project.revise(new_meaning=False)
    with pytest.raises(InputError, match="about one subject"):
        project.revise(new_meaning=False)
    assert (flags(project["main"]), flags(project["crime"])) == ([None, False], [None, True])
    project["crime"].revise(new_meaning=False)
    assert flags(project["crime"]) == [None, False]
