"""The shell gives the library's findings."""

import json
import sys
import zipfile

import pandas as pd
import pytest

import docsieve as ds
from docsieve.cli import main


@pytest.fixture
def shell(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["docsieve", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = "".join(capsys.readouterr())
        assert stop.value.code == status, printed
        return printed

    return run


@pytest.fixture(scope="module")
def project(small, tmp_path_factory):
    news = small.to_pandas().head(500)
    truth = news.pop("label").set_axis(news["doc_id"])
    news = news.assign(w=1 + news.index % 3, date=[f"2002-0{1 + n % 3}-15" for n in news.index])
    folder, corpus = tmp_path_factory.mktemp("floods"), ds.Corpus.from_pandas(news)
    project = ds.Project.create(folder, corpus, subjects={"floods": "flood*"}, encoder="none")
    project.add_labels(truth[:120], "ab", answered_by="people")
    project.add_labels(truth[project.draw_audit(80)["doc_id"]], "ab")
    return project


def assert_written(path, expected, subject="floods"):
    written = pd.read_csv(path)
    assert set(written.get("subject", [None])) == {subject}
    numbers = expected.select_dtypes("number").astype(float)
    pd.testing.assert_frame_equal(written[numbers.columns].astype(float), numbers)


def test_an_adjudicator_is_named_with_the_draw_or_after_it(shell, small):
    project = ds.Project.create("p", small, "flood*", encoder="none")
    assert "docsieve audit --draw" in shell("audit", "p", "--adjudicator=ana", status=1)
    shell("audit", "p", "--draw=20", "--adjudicator=ana")
    assert project.audit().standard()["adjudicator"] == "ana"
    assert "judgement of the adjudicator, bo." in shell("audit", "p", "--adjudicator=bo")
    assert project.audit().counts()["n_drawn"] == 20


def test_shares_by_several_columns_with_weights(shell, project):
    flags = ["--by=outlet", "--by=date", "--period=month", "--weights=w", "--interval=design"]
    printed = shell("findings", project.folder, *flags, "--out=a.csv")
    assert all(words in printed for words in ("coast, 2002-02-01", "Nobody else checked"))
    audit = project.audit()
    expected = audit.prevalence(["outlet", "date"], "month", weights="w", interval="design")
    assert_written("a.csv", expected)
    shell("findings", project.folder, "--by=outlet", "--first=coast", "--weights=w", "--out=a.csv")
    assert_written("a.csv", audit.contrast("outlet", "coast", weights="w"))
    shell("findings", project.folder, "--out=a.csv")
    assert_written("a.csv", audit.prevalence())
    assert "one column" in shell("findings", project.folder, *flags, "--first=coast", status=1)


def test_bias_by_period(shell, project):
    printed = shell("audit", project.folder, "--by=date", "--by=w", "--period=month", "--out=e.csv")
    assert all(words in printed for words in ("2002-03-01", "Mean of the column"))
    assert_written("e.csv", project.estimate())


def test_a_regression_and_plausible_values(shell, project):
    flags = ["--model=linear", "--cluster=year", "--weights=w", "--out=fit.csv"]
    printed = shell("regression", project.folder, "relevant ~ outlet", *flags)
    assert "linear regression on 500 documents" in printed
    audit = project.audit()
    expected = audit.regression("relevant ~ outlet", "linear", cluster="year", weights="w")
    assert_written("fit.csv", expected)
    assert "FORMULA must use" in shell("regression", project.folder, "w ~ year", status=1)
    shell("plausible-values", project.folder, "values.csv", "--n=3", "--by=outlet,year")
    assert_written("values.csv", audit.plausible_values(3, ["outlet", "year"]))


def test_a_plan_before_a_project_and_with_one(shell, project):
    printed = shell("plan", "--n-documents=2000", "--share=0.1", "--difference=0.1", "--out=a.csv")
    assert "random coding" in printed
    assert_written("a.csv", ds.plan(2000, 0.1, 0.1), None)
    flags = ["--difference=0.2", "--by=outlet", "--first=coast", "--adjudicator", "--out=b.csv"]
    shell("plan", project.folder, *flags)
    expected = project.plan(0.2, {"by": "outlet", "first": "coast"}, adjudicator=True)
    assert pd.read_csv("b.csv")["readings"].tolist() == expected["readings"].tolist()
    assert "--n-documents and --share" in shell("plan", "--difference=0.1", status=1)
    assert "--share is for" in shell("plan", project.folder, *flags, "--share=0.1", status=1)


def test_an_archive_gets_every_flag_and_keeps_the_columns_that_they_use(shell, project):
    flags = ["--weights=w", "--interval=design", "--regression=relevant ~ year", "--cluster=date"]
    shell("archive", project.folder, "a.zip", "--no-texts", "--number=1", *flags)
    manifest = json.loads(zipfile.Path("a.zip", "manifest.json").read_text("utf-8"))
    assert set(manifest["kept"]["columns"]) == {"w", "year", "date"}
    assert (manifest["report"]["interval"], manifest["report"]["audit"]) == ("design", 1)
    with zipfile.Path("a.zip", "figures/regression.csv").open("rb") as archived:
        expected = project.audit().regression("relevant ~ year", cluster="date", weights="w")
        assert_written(archived, expected)
    assert "Add --regression" in shell("report", project.folder, "--model=logit", status=1)


def test_a_questions_findings(shell, small):
    news = small.to_pandas().head(400).assign(outlet=["coast", "hills"] * 200)
    corpus = ds.Corpus.from_pandas(news[["doc_id", "text", "outlet"]])
    project = ds.Project.create("p", corpus, subjects={"floods": "flood*"}, encoder="none")
    project.add_question("levee", ["no", "yes"], ordered=True)
    shell("audit", "p", "--draw=150", "--question=levee")
    news["levee"] = news["text"].str.contains("levee").where(news["label"])
    read = news[news["doc_id"].isin(project.audit_batch()["doc_id"])]
    project.add_labels(read[["doc_id", "label", "levee"]], "ab")
    audit, asked = project.audit(), ["--by=outlet", "--question=levee"]

    assert "Answered" in shell("findings", "p", *asked, "--out=a.csv")
    assert_written("a.csv", audit.answers("levee", "outlet"))
    shell("findings", "p", *asked, "--mean", "--out=a.csv")
    assert_written("a.csv", audit.answers("levee", "outlet", mean=True))
    contrast = [*asked, "--first=coast", "--answer=yes"]
    words = shell("findings", "p", *contrast, "--out=a.csv")
    assert "share of “yes” answers to “levee”" in " ".join(words.split())
    assert_written("a.csv", audit.contrast("outlet", "coast", question="levee", answer="yes"))
    assert "(outcome: levee)" in shell("regression", "p", "levee ~ 1")
    shell("plausible-values", "p", "v.csv", "--n=2", *asked)
    assert_written("v.csv", audit.plausible_values(2, "outlet", question="levee"))
    shell("archive", "p", "a.zip", "--retrieval=keywords-alone", *contrast)
    assert ",levee,yes," in zipfile.Path("a.zip", "figures/contrast.csv").read_text()

    assert "--first" in shell("findings", "p", *asked, "--answer=yes", status=1)
    assert "--question" in shell("findings", "p", "--mean", status=1)
    assert "findings --question" in shell("audit", "p", "--question=levee", status=1)
