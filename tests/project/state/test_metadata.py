import sys

import pandas as pd
import pytest

import docsieve as ds
from docsieve import cli
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched


@pytest.fixture
def project(tmp_path):
    frame = pd.DataFrame(
        {
            "doc_id": ["007", "7", "c"],
            "text": ["Oil rose.", "Wheat fell.", "It rained."],
            "day": pd.to_datetime(["2020-01-01", "1920-01-02", "2020-01-03"]),
            "wave": pd.Categorical(["pre", "post", "pre"], ["pre", "post"], ordered=True),
            "clause": ["3.1", "3.2", "3a"],
            "year": [2001, 2002, 2003],
        }
    )
    return ds.Project.create(
        tmp_path / "study", ds.Corpus.from_pandas(frame), "oil", encoder="none"
    )


def test_a_file_corrects_some_rows_and_each_column_keeps_its_type(project, tmp_path, monkeypatch):
    (file := tmp_path / "new.csv").write_text(
        "ID;Day;wave;clause;year;n\n7;2020-01-02;late;3.10;;5\n"
    )
    monkeypatch.setattr(
        sys, "argv", ["docsieve", "metadata", str(project.folder), str(file), "--id=id"]
    )
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    found = project.metadata()
    assert list(found) == ["doc_id", "day", "wave", "clause", "year", "n"]
    assert found["day"].tolist() == pd.date_range("2020-01-01", periods=3).tolist()
    assert found["wave"].tolist() == ["pre", "late", "pre"]
    assert found["wave"].dtype == pd.CategoricalDtype(["pre", "post", "late"], ordered=True)
    assert found["clause"].tolist() == ["3.1", "3.10", "3a"]
    assert found["year"].fillna(0).tolist() == [2001, 0, 2003]
    assert found["n"].astype("string").fillna("").tolist() == ["", "5", ""]


def test_the_documents_come_back_in_any_order_and_more_can_follow(project):
    with watched(watcher := Watcher()):
        project.set_metadata(project.documents().assign(year=[2001, 2002, 1999])[::-1])
    assert '"year" is changed for 1 document.' in watcher.notes[-1]
    more = pd.DataFrame({"doc_id": ["d"], "text": ["Snow."], "year": [2004]})
    project.add_documents(ds.Corpus.from_pandas(more))
    assert project.documents()["year"].tolist() == [2001, 2002, 1999, 2004]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"doc_id": ["7", "x"], "year": 1}, "lacks: x"),
        ({"doc_id": ["7", "7"], "year": 1}, "repeats"),
        ({"doc_id": ["7", None], "year": 1}, "empty"),
        ({"name": ["7"], "year": 1}, "no column"),
        ({"doc_id": ["7"]}, "no column to store"),
        ({"doc_id": ["7"], "text": "Oil rose.", "year": 1}, "other texts"),
        ({"doc_id": ["7"], "year": 1, "day": "1/2/20"}, "holds dates"),
        ({"doc_id": ["7"], "year": 1, "Year": 2}, "several columns"),
    ],
)
def test_a_refused_table_changes_nothing(project, columns, words):
    before = project.metadata()
    with pytest.raises(InputError, match=words):
        project.set_metadata(pd.DataFrame(columns))
    pd.testing.assert_frame_equal(project.metadata(), before)


def test_an_audit_gives_findings_by_a_column_that_another_process_added(small, tmp_path):
    news = small.to_pandas().head(200).set_index("doc_id")
    corpus = ds.Corpus.from_pandas(news.drop(columns="label").reset_index())
    project = ds.Project.create(tmp_path, corpus, "flood*", encoder="none")
    project.add_labels(news["label"][project.draw_audit(60)["doc_id"]].to_dict())
    audit = project.audit()
    expected = audit.prevalence("outlet", retrieval="keywords-alone")
    ds.Project.open(tmp_path).set_metadata(news[["outlet"]].set_axis(["paper"], axis=1)[::-1])
    pd.testing.assert_frame_equal(audit.prevalence("paper", retrieval="keywords-alone"), expected)


def test_ids_of_the_corpuss_own_put_no_group_on_another_document(tmp_path):
    texts = ["Oil rose again today.", "Wheat fell in the west.", "It rained all day long."]
    survey = pd.DataFrame({"respondent": [3, 1, 2], "body": texts})
    project = ds.Project.create(tmp_path, ds.Corpus.from_pandas(survey, "body"), encoder="none")
    survey["party"] = ["a", "b", "c"]
    renamed = survey.rename(columns={"respondent": "doc_id"})
    for table, id in ((survey.drop(columns="body"), "respondent"), (renamed, "doc_id")):
        with pytest.raises(InputError) as raised:
            project.set_metadata(table, id=id)
        assert raised.value.kind == "other_documents"
    assert "party" not in project.metadata()
    project.set_metadata(survey.assign(doc_id=[1, 2, 3]))
    project.set_metadata(pd.DataFrame({"doc_id": [2, 3], "before": texts[:2]}))
    assert project.metadata()["party"].tolist() == ["a", "b", "c"]
