import numpy as np
import openpyxl
import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import InputError, StudyError

IDS = ["007", "1234567890123456789", "=id", "d"]
TEXTS = ["=1+1", "{=SUM(A1)}", "<b>Öl</b>\nhttp://x.org \x03", "oil " * 10_000]


@pytest.fixture
def project(tmp_path):
    frame = pd.DataFrame({"doc_id": IDS, "text": TEXTS, "=when": [1, "two", None, 4]})
    return ds.Project.create(tmp_path / "p", ds.Corpus.from_pandas(frame), "oil", encoder=None)


@pytest.fixture
def floods(tmp_path, small):
    return ds.Project.create(tmp_path / "f", small, "flood, levee", encoder=None, overlap=0.5)


def standing(project):
    return project.labels()[["doc_id", "label", "coder"]].to_numpy().tolist()


def test_labels_replace_undo_and_persist(project):
    project.add_labels({"007": True, "d": "unsure"}, coder="ab", note="first")
    project.add_labels({"007": False}, coder="ab")
    project.add_labels({"007": True}, coder="cd")
    assert standing(project) == [["d", "unsure", "ab"], ["007", False, "ab"], ["007", True, "cd"]]
    assert project.undo("ab") == ["007"]
    reopened = ds.Project.open(project.folder)
    assert standing(reopened) == [["007", True, "ab"], ["d", "unsure", "ab"], ["007", True, "cd"]]
    assert reopened.labels()["note"].tolist() == ["first", "first", ""]
    with pytest.raises(InputError, match="nothing to undo"):
        project.undo("ef")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"d": True, "x": True, "y": False}, r'row 2 \("x"\), 3 \("y"\)'),
        ({"d": True, "007": "perhaps"}, r'row 2 \("perhaps"\)'),
        (pd.DataFrame({"doc_id": ["d", "d"], "label": [1, 0]}), "rows 1, 2"),
        ([True], "Expected a dict"),
    ],
)
def test_one_bad_row_refuses_the_whole_batch(project, labels, message):
    with pytest.raises(InputError, match=message):
        project.add_labels(labels)
    assert project.labels().empty


def test_disagreements_are_left_out_until_settled(project):
    project.add_labels({"007": True, "d": True}, "ab")
    project.add_labels({"007": False, "d": True}, "cd")
    assert project.disagreements().to_numpy().tolist() == [["007", "=1+1", "ab", "cd"]]
    assert not project.retrieve("keywords")["relevant"][0]
    before = project.agreement()
    project.settle({"007": True}, "ab")
    assert project.disagreements().empty
    assert project.retrieve("keywords")["relevant"][0]
    assert project.agreement() == before
    copy = ds.Project.create(project.folder / "copy", ds.Corpus.from_pandas(project.documents()))
    copy.add_labels(project.export_labels(project.folder / "labels.csv"))
    assert copy.disagreements().empty
    assert standing(copy) == standing(project)


def test_an_xlsx_sheet_keeps_text_as_text_and_comes_back(project, tmp_path):
    sheet = project.write_sheet(project.documents(), tmp_path / "batch.xlsx", coder="ab")
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.rows
    column = {cell.value: place for place, cell in enumerate(header)}
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    assert rows[3][column["text"]].value + rows[3][column["text_2"]].value == TEXTS[3]
    for row, answer in zip(rows, [1, "Nein ", "?", None], strict=True):
        row[column["label"]].value = answer
    book.active.insert_rows(1, 2)
    book.active["A1"] = "Batch 1"
    book.save(sheet)
    assert project.add_labels(sheet) == 3
    assert standing(project) == [
        [IDS[0], True, "ab"],
        [IDS[1], False, "ab"],
        [IDS[2], "unsure", "ab"],
    ]
    with pytest.raises(InputError, match="may hold labels"):
        project.write_sheet(project.documents(), sheet)


def test_a_csv_sheet_survives_a_spreadsheet_that_mangles_ids(project, tmp_path):
    path = project.write_sheet(project.documents(), tmp_path / "batch.csv")
    sheet = pd.read_csv(path, dtype=str)
    assert sheet["text"][0] == "'=1+1"
    saved = sheet.assign(doc_id=["7", "1,23E+18", "'=id", "d"], label="WAHR")[::-1]
    saved.to_csv(path, sep=";", encoding="cp1252", index=False)
    project.add_labels(path)
    assert project.labels()["doc_id"].tolist() == IDS[::-1]


def test_exports_hold_everything_and_no_formula(project, tmp_path):
    project.retrieve("keywords")
    exact = pd.read_parquet(project.export(tmp_path / "a.parquet", "keywords"))
    assert (exact["doc_id"].tolist(), exact["text"].tolist()) == (IDS, TEXTS)
    assert exact["=when"].tolist() == ["1", "two", pd.NA, "4"]
    assert "'=when" in pd.read_csv(project.export(tmp_path / "a.csv", "keywords"))
    book = openpyxl.load_workbook(project.export(tmp_path / "a.xlsx", "keywords"))
    assert "f" not in {cell.data_type for row in book.active.rows for cell in row}


def test_labels_export_without_the_model(tmp_path, small):
    project = ds.Project.create(tmp_path / "p", small, encoder=tmp_path / "no-such-model")
    assert project.labels().empty
    assert project.add_labels(small) == len(small)
    labels = pd.read_csv(project.export_labels(tmp_path / "labels.csv"))
    assert (labels["label"] == "relevant").tolist() == small.labels.tolist()


def test_coders_get_separate_batches_and_then_the_overlap(floods):
    first, second = (set(floods.next_batch(60, coder=c)["doc_id"]) for c in ("ab", "cd"))
    assert not first & second
    floods.add_labels(dict.fromkeys(first, False), "ab")
    again = set(floods.next_batch(60, coder="cd")["doc_id"]) & first
    assert 20 <= len(again) <= 40
    floods.add_labels(dict.fromkeys(again, False), "cd")
    assert not first & set(floods.next_batch(60, coder="ef")["doc_id"])


def test_a_name_in_another_case_gives_no_second_opinion(floods):
    floods.next_batch(60, coder="Öz")
    first = set(floods.next_batch(60, coder="öz")["doc_id"])
    floods.add_labels(dict.fromkeys(first, False), "ÖZ ")
    assert not first & set(floods.next_batch(60, coder="öz")["doc_id"])
    audited = floods.draw_audit(40)["doc_id"]
    floods.add_labels(dict.fromkeys(audited, False), "öz")
    assert floods.audit_batch(coder="ÖZ").empty
    assert set(floods.labels()["coder"]) == {"Öz"}
    assert set(floods.undo("öZ")) == set(audited)


def test_a_sheet_may_spell_one_name_two_ways(project):
    sheet = pd.DataFrame({"doc_id": ["d", "007"], "label": [1, 0], "coder": ["AB", "ab"]})
    with pytest.raises(InputError, match="more than one label"):
        project.add_labels(sheet.assign(doc_id="d"))
    project.add_labels(sheet)
    assert standing(project) == [["d", True, "AB"], ["007", False, "AB"]]


def test_added_documents_are_asked_about(project):
    other = ds.Project.open(project.folder)
    more = ds.Corpus.from_pandas(pd.DataFrame({"doc_id": ["e"], "text": ["more oil"], "year": [1]}))
    project.add_documents(more)
    assert "e" in other.next_batch(5)["doc_id"].tolist()
    with pytest.raises(InputError, match="already has the ids e"):
        project.add_documents(more)


def test_a_project_is_never_overwritten(project, small):
    project.add_labels({"d": True})
    with pytest.raises(StudyError, match="already holds"):
        ds.Project.create(project.folder, small)
    with pytest.raises(StudyError, match="holds a project"):
        ds.compare(small, "keywords", out=project.folder, overwrite=True)
    assert len(project.labels()) == 1


def test_keyword_help(floods, small):
    floods.add_labels(small)
    truth = small.labels.to_numpy(bool)
    flood, levee = (ds.Keywords(word).predict(small) for word in ("flood", "levee"))
    row = floods.keyword_table().set_index("term").loc["flood"]
    assert (row["hits"], row["only_hits"]) == (flood.sum(), (flood & ~levee).sum())
    assert row["precision"] == pytest.approx(truth[flood].mean())
    suggested = floods.suggest_terms(n=5)
    assert set(suggested["source"]) == {"missed documents", "vectors"}
    assert suggested.query("source == 'missed documents'")["precision"].min() > 5 * np.mean(truth)
