import shutil

import numpy as np
import pandas as pd
import pytest
from auditing import check, notes

import docsieve as ds
from docsieve.errors import InputError


@pytest.fixture(scope="module")
def truth(synthetic):
    return pd.Series(synthetic.labels.to_numpy(bool), synthetic.ids)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, synthetic, truth):
    frame = synthetic.to_pandas().assign(text=lambda f: f["text"] + " <script>alert(1)</script>")
    frame["outlet"] = frame["outlet"].replace("city", "<img src=x onerror=alert(1)>")
    folder = tmp_path_factory.mktemp("trained")
    project = ds.Project.create(folder, ds.Corpus.from_pandas(frame), "flood, levee", encoder=None)
    for _ in range(4):
        project.add_labels(truth[project.next_batch()["doc_id"]])
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return ds.Project.open(shutil.copytree(trained, tmp_path / "project"))


def answer(project, truth, *arguments, **options):
    audit = project.draw_audit(*arguments, **options)
    project.add_labels(truth[audit["doc_id"]])
    return audit


def figures(project, name="learner"):
    return project.estimate().query("retrieval == @name").set_index("measure")


def test_auditing_everything_gives_the_truth(project, truth, synthetic):
    answer(project, truth, 5000)
    recalls = {}
    for name in ("learner", "keywords-alone"):
        found = project.frozen(name)["relevant"].to_numpy()
        tp = (found & truth).sum()
        recalls[name] = tp / truth.sum()
        expected = [
            recalls[name],
            tp / found.sum(),
            2 * tp / (found.sum() + truth.sum()),
            truth.sum(),
        ]
        own = figures(project, name)
        assert own["estimate"].tolist() == pytest.approx(expected)
        assert own.eval("low <= estimate <= high").all()  # the coder is unchecked
    assert project.differences()["estimate"][0] == pytest.approx(
        recalls["learner"] - recalls["keywords-alone"]
    )
    frame = synthetic.to_pandas().assign(found=found).query("label")
    coast = project.selection_bias("outlet", "keywords-alone").query("group == 'coast'")
    expected = [
        frame.query("outlet == 'coast'")["found"].mean(),
        (frame["outlet"] == "coast").mean(),
    ]
    assert coast["estimate"].tolist() == pytest.approx(expected)
    assert project.selection_bias("year")["estimate"][0] == pytest.approx(frame["year"].mean())


def test_the_audit_is_blind_shuffled_and_can_be_extended(project, truth):
    labelled = set(project.labels()["doc_id"])
    first = project.draw_audit(100)
    assert list(first) == ["doc_id", "text"]
    assert project.draw_audit(100).equals(first)
    strata = project.to_pandas().set_index("doc_id")["stratum"][first["doc_id"]]
    assert (strata.diff() != 0).sum() > 3 * strata.nunique()
    project.add_labels(truth[first["doc_id"]])
    before = figures(project).eval("high - low")["recall"]
    more = answer(project, truth, 900)
    assert len({*first["doc_id"], *more["doc_id"]} - labelled) == 1000
    assert figures(project).eval("high - low")["recall"] < before
    table = project.to_pandas()
    assert (1 / table.dropna(subset="audit_label")["inclusion_probability"]).sum() == pytest.approx(
        3000
    )


def test_unsure_and_unanswered_items_widen_the_interval(project, truth):
    ids = project.draw_audit(300)["doc_id"]
    project.add_labels(truth[ids[:280]])
    project.add_labels(dict.fromkeys(ids[280:290], "unsure"))
    assert project.audit_batch()["doc_id"].tolist() == ids[290:].tolist()
    assert project.audit_summary()["n_open"] == 20
    assert notes(project)["open_answers"].fields["n_open"] == 10
    project.add_labels(dict.fromkeys(ids[160:280], "unsure"))
    wide = figures(project).eval("high - low")
    project.add_labels(dict.fromkeys(ids[140:160], "unsure"))
    assert figures(project)[["estimate", "low", "high"]].isna().all(axis=None)
    assert "mostly_open" in notes(project)
    project.add_labels(truth[ids])
    assert (figures(project).eval("high - low") < wide).all()


def test_the_learner_never_sees_audit_answers(project, truth):
    before = project.retrieve()
    audit = answer(project, truth, 300)
    after = project.retrieve().set_index("doc_id")
    np.testing.assert_array_equal(after["score"], before["score"])
    assert after["relevant"][audit["doc_id"]].equals(truth[audit["doc_id"]])
    assert project.retrievals()["name"].tolist() == ["learner", "keywords-alone"]
    assert not set(project.next_batch(500)["doc_id"]) & set(audit["doc_id"])


def test_a_retrieval_trained_on_the_audit_waits_for_a_new_one(project, truth):
    answer(project, truth, 200)
    earlier = figures(project)
    project.retrieve(use_audit=True)
    assert figures(project)["estimate"].isna().tolist() == [True, True, True, False]
    assert "only a new audit" in notes(project)["used_audit"]
    assert figures(project, "learner-1")["low"].equals(earlier["low"])
    answer(project, truth, 200, new=True)
    assert figures(project)["estimate"].notna().all()


def test_later_labels_and_documents_leave_frozen_scores_alone(project, truth):
    answer(project, truth, 200)
    before = project.estimate()
    project.add_labels(truth[project.next_batch()["doc_id"]])
    project.add_documents(ds.Corpus.from_pandas(pd.DataFrame({"doc_id": ["x"], "text": ["flood"]})))
    pd.testing.assert_frame_equal(project.estimate(), before)
    assert pd.isna(project.to_pandas()["prediction"].iloc[-1])


def test_every_kind_of_method_freezes_and_labels_overrule_it(project, truth, tmp_path):
    pd.DataFrame({"doc_id": truth.index, "relevant": "yes"}).to_csv(tmp_path / "llm.csv")
    methods = {
        "query": ds.Keywords("rescuers"),
        "expansion": ds.ExpandedKeywords("flood", dimensions=20),
        "topics": ds.TopicRule(n_topics=5, max_iterations=5),
        "svm": ds.Svm(),
        "llm": tmp_path / "llm.csv",
    }
    labelled = project.labels()["doc_id"]
    for name, method in methods.items():
        found = project.retrieve(method, name).set_index("doc_id")["relevant"]
        assert found[labelled].equals(truth[labelled])
    assert project.retrieve(tmp_path / "llm.csv", "raw", use_labels=False)["relevant"].all()
    answer(project, truth, 100)
    assert figures(project, "raw")["low"]["recall"] == 1
    for name, words in zip(
        methods, ["rescuers", "expanded", "5 topics", "support", "elsewhere"], strict=True
    ):
        assert (
            words
            in ds.report(project, tmp_path / "r.html", retrieval=name)
            .read_text()
            .split("Methods paragraph")[1][:400]
        )
    with pytest.raises(InputError, match="No prediction"):
        project.retrieve({"1": True})


def test_the_bare_query_is_frozen_and_group_recalls_bracket_the_whole(project, truth, synthetic):
    answer(project, truth, 300)
    bare = ds.Keywords("flood, levee").predict(synthetic)
    np.testing.assert_array_equal(project.frozen("keywords-alone")["relevant"], bare)
    by_year = project.selection_bias("year").query("measure == 'recall'")["estimate"]
    assert by_year.min() <= figures(project)["estimate"]["recall"] <= by_year.max()


def test_coders_share_an_audit(project, tmp_path):
    project.draw_audit(100)
    first, second = (project.audit_batch(50, coder=coder) for coder in ("ab", "cd"))
    assert len({*first["doc_id"], *second["doc_id"]}) == 100
    assert set(pd.read_csv(project.write_sheet(second, tmp_path / "cd.csv"))["coder"]) == {"cd"}


def test_there_is_no_estimate_without_an_audit(project):
    with pytest.raises(InputError, match="no audit yet"):
        project.estimate()


def test_the_stop_signals(project, truth):
    assert not project.stop_signal().stop
    for _ in range(60):
        project.add_labels(truth[project.next_batch(50, strategy="most-likely")["doc_id"]])
        if project.stop_signal(0.8).stop:
            break
    assert project.labels()["label"].sum() >= 0.8 * truth.sum()
    assert len(project.labels()) < 1500
    project.add_labels(truth[project.next_batch(1)["doc_id"]])
    assert project.stop_signal().stability > 0.95


def test_in_a_browser_the_report_keeps_html_as_text_and_needs_no_network(
    page, project, truth, tmp_path
):
    answer(project, truth, 600)
    check(project, truth, "")  # until then the report shows no miss
    path = ds.report(project, tmp_path / "report.html", ["outlet", "year"], "keywords-alone")
    events = []
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    assert page.locator(".js-plotly-plot").count() == 5
    for figure in ("#bias-0", "#share-0"):
        assert "<img src=x onerror=alert(1)>" in page.locator(figure).text_content()
    assert page.locator("p.text").first.text_content().endswith("<script>alert(1)</script>")
    assert events == [path.as_uri()]


def test_selection_bias_goes_by_the_period_of_the_trend(small, tmp_path):
    days = pd.date_range("2002-03-04", periods=28).strftime("%Y-%m-%d")
    frame = small.to_pandas().head(280).assign(date=np.repeat(days, 10))
    corpus = ds.Corpus.from_pandas(frame, label="label")
    project = ds.Project.create(tmp_path / "dated", corpus, "flood", encoder="none")
    truth = corpus.labels.set_axis(corpus.ids)
    project.add_labels(truth[project.next_batch(40)["doc_id"]])
    project.draw_audit(40)
    project.add_labels(truth[project.audit_batch()["doc_id"]])
    groups = project.audit().selection_bias("date", period="week")["group"].unique().tolist()
    assert groups == ["2002-03-04", "2002-03-11", "2002-03-18", "2002-03-25"]
