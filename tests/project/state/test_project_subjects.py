import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsieve as ds
from docsieve.errors import InputError
from docsieve.stats.labelling.sharing import expected_gain, interleave

SUBJECTS = {"floods": "flood*, levee", "farming": ["harvest", "farm*"]}


@pytest.fixture(scope="module")
def truth(small):
    topics = small.to_pandas().set_index("doc_id")["topics"]
    return pd.DataFrame({name: topics == name for name in ("floods", "farming", "health")})


def read(project, batch, truth, coder="ab"):
    table = truth.loc[batch["doc_id"], project.subjects()]
    return project.add_labels(table.reset_index(), coder)


@pytest.fixture
def fresh(small, tmp_path):
    return ds.Project.create(tmp_path / "p", small, subjects=SUBJECTS, encoder="none")


@pytest.fixture(scope="module")
def trained(small, truth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    project = ds.Project.create(folder, small, subjects=SUBJECTS, encoder="none")
    for _ in range(3):
        read(project, project.next_batch(30), truth)
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return ds.Project.open(shutil.copytree(trained, tmp_path / "project"))


def stored(project):
    return project.labels()[["doc_id", "subject", "label"]].to_numpy().tolist()


EXPECTED = [["1", "floods", True], ["1", "farming", False]]
EXPECTED += [["2", "floods", False], ["2", "farming", False]]


@pytest.mark.parametrize(
    "labels",
    [
        {"1": ["floods"], "2": []},
        {1: "Floods", 2: "none", 3: None},
        {"1": {"floods": True, "farming": "no"}, "2": False},
        pd.DataFrame({"doc_id": [1, 2, 3], "FLOODS": [1, 0, None], "farming": [0, 0, None]}),
        pd.DataFrame(
            {"doc_id": [1, 2, 3], "floods": ["X", "", ""], "farming": "", "none": [*"-x-"]}
        ).replace("-", ""),
        pd.DataFrame(EXPECTED, columns=["doc_id", "subject", "label"]),
    ],
)
def test_every_form_of_answer_gives_the_same_labels(fresh, labels):
    assert fresh.add_labels(labels) == 4
    assert stored(fresh) == EXPECTED
    assert fresh.undo() == ["1", "2"]


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ({"1": ["floods"], "2": ["flood"]}, "unknown_subject"),
        ({"1": True}, "subject_needed"),
        (pd.DataFrame({"doc_id": [1], "floods": "x", "none": "x"}), "InputError"),
        (pd.DataFrame({"doc_id": [1], "fluds": "x"}), "InputError"),
    ],
)
def test_an_ambiguous_answer_stores_nothing(fresh, labels, kind):
    with pytest.raises(InputError) as refusal:
        fresh.add_labels(labels)
    assert refusal.value.kind == kind
    assert fresh.labels().empty


def test_an_empty_cell_is_no_answer_unless_the_table_is_a_tick_sheet(fresh, tmp_path):
    fresh.add_labels(pd.DataFrame({"doc_id": ["9"], "floods": [True], "farming": [None]}))
    assert stored(fresh) == [["9", "floods", True]]
    fresh.undo()
    path = fresh.write_sheet(fresh.documents().head(4), tmp_path / "batch.xlsx", coder="ab")
    book = openpyxl.load_workbook(path)
    assert [cell.value for cell in book.active[1]][2:5] == ["floods", "farming", "none"]
    book.active["C2"], book.active["E3"], book.active["D4"] = "x", "X", "?"
    book.active.insert_rows(1, 2)
    book.active["A1"] = "Batch 1"
    book.save(path)
    fresh.add_labels(path)
    assert stored(fresh) == [*EXPECTED, ["3", "floods", False], ["3", "farming", "unsure"]]


def test_a_sheet_for_one_subject_answers_no_other(fresh, tmp_path):
    path = fresh["farming"].write_sheet(fresh.documents().head(1), tmp_path / "batch.csv")
    pd.read_csv(path).assign(label="no").to_csv(path)
    fresh.add_labels(path)
    assert stored(fresh) == [["1", "farming", False]]


@pytest.mark.parametrize("name", ["Floods", "text", "yes", "a, b", "", "=1+1"])
def test_a_name_that_a_sheet_could_not_hold_is_refused(fresh, name):
    with pytest.raises(InputError):
        fresh.add_subject(name)
    assert fresh.subjects() == ["floods", "farming"]


def test_each_subject_learns_as_a_project_of_its_own_would(project, small, tmp_path):
    alone = ds.Project.create(tmp_path / "alone", small, SUBJECTS["farming"], encoder="none")
    alone.add_labels(project["farming"].labels(), answered_by="people")
    together = project.retrieve().query("subject == 'farming'").drop(columns="subject")
    pd.testing.assert_frame_equal(together.reset_index(drop=True), alone.retrieve())
    assert project["farming"].next_batch(9).equals(alone.next_batch(9, coder="ab"))
    assert len(list(project.folder.glob("cache/words-*"))) == 1


def test_one_queue_serves_every_subject(project):
    batch = set(project.next_batch(20)["doc_id"])
    for name in project.subjects():
        assert set(project[name].next_batch(4)["doc_id"]) <= batch


@given(st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_any_start_of_the_queue_keeps_the_shares(gains):
    order = interleave([np.arange(200) + 1000 * place for place in range(len(gains))], gains)
    turns = np.bincount(order[:100] // 1000, minlength=len(gains))
    assert turns.min() >= 50 / len(gains) - 2
    assert turns[np.argmax(gains)] >= turns.max() - 1


def test_a_subject_that_is_learnt_gains_less():
    labels = np.arange(100) < 40
    assert expected_gain(np.full(900, 0.001), labels) < expected_gain(np.full(900, 0.1), labels)
    assert expected_gain(np.full(900, 0.1), labels) < expected_gain(np.full(900, 0.1), labels[38:])


def test_a_later_subject_takes_no_reading_for_a_no(project, truth):
    read(project, project.draw_audit(40), truth)
    before = project.estimate()
    project.add_subject("health", "hospital")
    assert project["health"].labels().empty
    pd.testing.assert_frame_equal(project.estimate(), before)
    assert "subject_not_audited" in [note.kind for note in project.audit().notes()]
    assert project.to_pandas()["prediction_health"].isna().all()

    read(project, project.next_batch(30), truth)
    read(project, project.draw_audit(900, new=True), truth)
    counts = project.estimate().query("measure == 'relevant' and retrieval == 'learner'")
    assert counts.set_index("subject")["estimate"].to_dict() == truth.sum().to_dict()
    assert project.estimate().query("retrieval == 'learner'")["estimate"].notna().all()
    assert not project.learner_is_behind()


def test_results_carry_the_subject(project, truth, tmp_path):
    read(project, project.labels().drop_duplicates("doc_id"), truth.assign(floods=False), "cd")
    assert project.agreement().set_index("subject")["alpha"]["farming"] == 1
    assert set(project.disagreements()["subject"]) == {"floods"}
    project.settle(project.disagreements()[["subject", "doc_id"]].assign(label=True))
    read(project, project.draw_audit(100), truth)
    floods = project.estimate().query("subject == 'floods'").drop(columns="subject")
    pd.testing.assert_frame_equal(floods, project["floods"].estimate())

    table = pd.read_parquet(project.export(tmp_path / "some.parquet", relevant_only=True))
    assert (table["relevant_floods"] | table["relevant_farming"]).all()
    assert table["relevant_farming"].sum() == project["farming"].to_pandas()["relevant"].sum()
    page = ds.report(project, tmp_path / "report.html").read_text("utf-8")
    (paragraph,) = (part.split("</p>")[0] for part in page.split("Methods paragraph")[1:])
    assert all(name in paragraph for name in SUBJECTS)
    copy = ds.Project.create(tmp_path / "copy", ds.datasets.load("synthetic"), subjects=SUBJECTS)
    copy.add_labels(project.export_labels(tmp_path / "labels.csv"), answered_by="people")
    assert sorted(stored(copy)) == sorted(stored(project))


def test_work_on_one_subject_asks_which(project, small, tmp_path):
    project.retrieve()
    small.to_pandas()[["text"]].to_parquet(new := tmp_path / "new.parquet")
    for call in (
        lambda: project.revise("rain"),
        lambda: project.retrieve(ds.Keywords("rain")),
        lambda: ds.apply(project, new, tmp_path / "out"),
    ):
        with pytest.raises(InputError, match=r'Choose one with project\["NAME"\]'):
            call()
    ds.apply(project["farming"], new, tmp_path / "out", workers=1)
    scores = pd.read_parquet(tmp_path / "out")["score"]
    np.testing.assert_allclose(scores, project["farming"].frozen()["score"], atol=1e-5)


def test_a_renamed_subject_keeps_its_labels_and_each_label_its_codebook(fresh):
    fresh.add_labels({"1": ["floods"]})
    fresh["floods"].revise(instructions="Rivers only.", name="rivers")
    fresh.add_labels({"2": ["rivers"]})
    assert fresh["rivers"].labels()["codebook"].tolist() == [1, 2]
    assert fresh.settings()["subjects"]["farming"]["instructions"] == ""
