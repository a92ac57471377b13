"""What an audit scores: people's answers, the retrievals that the user has, a chosen recall."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from auditing import answer, check, notes

import docsieve as ds
from docsieve.errors import InputError


@pytest.fixture(scope="module")
def truth(synthetic):
    return pd.Series(synthetic.labels.to_numpy(bool), synthetic.ids)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, synthetic, truth):
    project = ds.Project.create(tmp_path_factory.mktemp("p"), synthetic, "flood", encoder=None)
    for _ in range(4):
        project.add_labels(truth[project.next_batch(40)["doc_id"]])
    return project.folder


@pytest.fixture
def project(trained, tmp_path):
    return ds.Project.open(shutil.copytree(trained, tmp_path / "project"))


def recall(audit, name="learner"):
    return audit.estimate().query("retrieval == @name and measure == 'recall'").iloc[0]


def test_a_models_answers_are_scored_and_never_the_truth(project, truth, synthetic, capsys):
    model = pd.Series(ds.Keywords("flood*").predict(synthetic), truth.index)
    with pytest.raises(InputError, match="add_predictions"):
        project.add_labels(model, answered_by="model")
    assert project.add_predictions(model[:1000], "model") == 1000
    assert project.retrievals().empty
    project.add_predictions(model[1000:], "model")
    assert project.counts()["n_labelled"] == 160

    drawn = project.draw_audit(3000)
    project.add_labels(model[drawn["doc_id"]])
    assert "Who answered?" in capsys.readouterr().err
    assert notes(project)["unattested_labels"].fields["n_documents"] == len(drawn)
    project.undo()
    project.add_labels(truth[drawn["doc_id"]], answered_by="people")
    assert "unattested_labels" not in notes(project)
    assert recall(project, "model")["estimate"] == pytest.approx(model[truth].mean())


def test_a_new_audit_scores_the_revised_query_and_the_first_is_kept(project, truth, tmp_path):
    answer(project, project.draw_audit(100), truth)
    first = recall(project, "keywords-alone")
    project.revise("flood*, levee, seawall")
    assert notes(project)["outdated"].fields["change"] == "keywords"
    assert project.learner_is_behind()
    answer(project, project.draw_audit(100, new=True), truth)
    hits = project.frozen("keywords-alone").query("relevant")["doc_id"]
    assert hits.tolist() == project.search()["doc_id"].tolist()
    assert not project.learner_is_behind()
    assert "outdated" not in notes(project)
    assert recall(project.audit(1), "keywords-alone-1")[2:].equals(first[2:])
    assert "frozen_later" not in notes(project)
    later = {n.fields["retrieval"]: n for n in project.audit(1).notes() if n.kind == "frozen_later"}
    assert "drawn for is now keywords-alone-1" in later["keywords-alone"]
    assert project.audits()["audit"].tolist() == [1, 2]
    assert "What audit 1 shows" in ds.report(project, tmp_path / "r.html").read_text("utf-8")
    with pytest.raises(InputError, match="There are: 1, 2"):
        project.audit(3)


def test_only_what_took_the_projects_keywords_is_outdated_by_new_ones(project, truth):
    project.retrieve("keywords", "inherited", use_labels=False)
    project.retrieve("keywords", "own", use_labels=False, keywords="flood")
    project.revise("flood*, levee")
    project.add_predictions(truth, "reader")
    answer(project, project.draw_audit(50), truth)
    project.retrieve()  # the same selection again
    about = [(n.kind, n.fields["retrieval"]) for n in project.audit().notes() if "frozen" in n]
    assert about == [("outdated", "inherited")]


def test_a_chosen_recall_is_withdrawn_once_the_answers_no_longer_show_it(
    project, truth, tmp_path, capsys
):
    drawn = project.draw_audit(300)
    with pytest.raises(InputError, match="have no answer"):
        project.retrieve(recall=0.95)
    answer(project, drawn, truth)
    answer(project, project.next_batch(5), truth)
    chosen = project.retrieve(name="wide", recall=0.6).set_index("doc_id")["relevant"]
    assert "as it was when the audit was drawn" in capsys.readouterr().err
    assert "chosen_on_audit" in notes(project)
    with pytest.raises(InputError, match="holds for no others"):
        ds.apply(project, tmp_path / "new.txt", tmp_path / "out", retrieval="wide")

    overlooked = drawn["doc_id"][~chosen[drawn["doc_id"]].to_numpy()][:40]
    project.add_labels(dict.fromkeys(overlooked, True), "ab")
    assert "chosen_on_audit" not in notes(project)
    assert notes(project)["recall_not_shown"].fields["retrieval"] == "wide"
    page = ds.report(project, tmp_path / "r.html", retrieval="wide").read_text("utf-8")
    assert "no longer show that recall" in page


def test_a_new_audit_takes_in_added_documents_and_later_labels(project, truth):
    project.retrieve()
    answer(project, project.next_batch(5), truth)
    project.add_documents(ds.Corpus.from_pandas(pd.DataFrame({"doc_id": ["x"], "text": ["flood"]})))
    project.draw_audit(20)
    assert project.frozen("keywords-alone").iloc[-1][["doc_id", "relevant"]].tolist() == ["x", True]
    labels_used = project.retrievals().set_index("name")["n_labels"]
    assert (labels_used["learner"], labels_used["learner-1"]) == (165, 160)


def test_coders_who_extend_at_once_leave_one_valid_design(project, truth):
    answer(project, project.draw_audit(100), truth)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: ds.Project.open(project.folder).draw_audit(n), [30, 40, 50]))
    assert project.counts()["n_drawn"] == 220
    answer(project, project.audit_batch(), truth)
    audited = project.to_pandas().dropna(subset="audit_label")
    assert (1 / audited["inclusion_probability"]).sum() == pytest.approx(3000)


def test_a_selection_for_a_recall_reaches_it_or_says_why_not(project, truth, tmp_path):
    answer(project, project.draw_audit(20), truth)
    with pytest.raises(InputError, match="unfinished"):
        project.retrieve(recall=0.9)
    check(project, truth)
    with pytest.raises(InputError, match="too small to tell") as refusal:
        project.retrieve(recall=0.9)
    assert refusal.value.fields["more_readings"] > 20
    answer(project, project.draw_audit(1200), truth)
    check(project, truth)
    wide = project.retrieve(name="wide", recall=0.9)["relevant"].to_numpy()
    assert wide[truth].mean() >= 0.9
    assert project.retrieve(recall=0.6)["relevant"].sum() < wide.sum() < 1500
    assert notes(project)["chosen_on_audit"]
    page = ds.report(project, tmp_path / "r.html", retrieval="wide").read_text("utf-8")
    assert "recall of at least 0.9 with 95% confidence" in page
    assert project.audit().recall_curve()["n_retrieved"].is_monotonic_increasing

    project.add_documents(ds.Corpus.from_pandas(pd.DataFrame({"doc_id": ["x"], "text": ["flood"]})))
    with pytest.raises(InputError, match="added after it was drawn"):
        project.retrieve(recall=0.9)
