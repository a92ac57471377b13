"""Readers' answers as hints, beside coders' labels, on an audit and in a comparison."""

import numpy as np
import pandas as pd
import pytest
from chat_server import completion, error, serving
from sklearn.metrics import f1_score
from typer.testing import CliRunner

import docsieve as ds
from docsieve.cli import app
from docsieve.errors import InputError, ServerError
from docsieve.methods.hybrid.reader_hints import worth_asking
from docsieve.project.audit.drawing import Frame
from docsieve.reports.project.reader_tables import side_by_side_table


@pytest.fixture
def truth(small):
    return small.labels.set_axis(small.ids).astype(bool)


@pytest.fixture
def project(small, truth, tmp_path):
    project = ds.Project.create(
        tmp_path / "p", small, "flood", description="Floods.", encoder="none"
    )
    for _ in range(2):
        project.add_labels(truth[project.next_batch(20)["doc_id"]], "ab")
    return project


def f1(project, truth):
    return f1_score(truth, project.retrieve()["relevant"])


def finish_audit(project, truth):
    while len(batch := project.audit().next_batch(500)):
        project.add_labels(truth[batch["doc_id"]], answered_by="people")


def test_the_learner_believes_a_good_reader_and_not_a_random_one(project, truth, small, tmp_path):
    alone, random = f1(project, truth), np.random.default_rng(0)
    source = tmp_path / "further.csv"
    small.to_pandas().head(50).to_csv(source, index=False)
    ds.apply(project, source, tmp_path / "before", workers=1)

    project.add_predictions(pd.Series(random.random(len(truth)) < 0.3, truth.index), "reader")
    assert project.learner_is_behind()
    assert f1(project, truth) > alone - 0.05
    project.add_predictions(truth, "reader")
    assert f1(project, truth) > max(0.95, alone + 0.05)
    assert not project.learner_is_behind()
    assert project.counts()["n_labelled"] == 40

    ds.apply(project, source, tmp_path / "after", workers=1)
    before, after = (pd.read_parquet(tmp_path / name)["score"] for name in ("before", "after"))
    assert after.tolist() == pytest.approx(before.tolist())


def test_a_reader_that_echoes_the_learner_does_not_take_the_audit_from_the_rest(project, truth):
    found = project.retrieve()["relevant"].to_numpy(bool)

    def expected_among_the_rest():
        frame = Frame.of(project._subjects())
        return frame.probability[0][frame.unknown[0] & ~found].sum()

    alone = expected_among_the_rest()
    project.add_predictions(pd.Series(found, truth.index), "echo")
    assert expected_among_the_rest() > 0.5 * alone


def test_labelled_documents_are_asked_about_first_then_the_least_sure():
    margins = np.array([-9, 5, -0.1, 0.5, -3, 8, -1, -7])
    assert worth_asking(margins, {0: False, 1: True}, 4, 0).tolist()[:4] == [1, 2, 3, 6]
    assert worth_asking(margins, {}, 2, 0).tolist()[:2] == [5, 1]


def test_examples_are_training_labels_and_stay_as_first_chosen(project, truth, small):
    trained = set(project.labels()["doc_id"])
    project.draw_audit(100)
    finish_audit(project, truth)
    with serving() as server:
        model = ds.LanguageModel("m", server.url, examples=4)
        project.ask(model, 5)
        project.add_labels(truth[project.next_batch(20)["doc_id"]], "ab")
        assert project.ask(model, 8)["n_documents"] == 3
    first, last = (server.requests[i][1]["messages"][1:-1] for i in (0, -1))
    assert first == last
    assert sum("true" in message["content"] for message in first[1::2]) == 2
    texts = pd.Series(small.texts, small.ids)[list(trained)]
    assert all(any(text[:60] in message["content"] for text in texts) for message in first[::2])


def test_readers_stand_side_by_side_with_the_finding_under_each(project, truth, small):
    coast = project.metadata().set_index("doc_id")["outlet"] == "coast"
    blind = truth & ~coast
    project.add_predictions(blind, "blind")
    project.add_predictions(~truth[:100], "partial")
    drawn = project.draw_audit(200)["doc_id"]
    project.add_labels(truth[drawn[:50]])
    assert not project.reader_disagreements()["doc_id"].isin(drawn).any()
    finish_audit(project, truth)

    labelled = truth[project.labels()["doc_id"].unique()]
    wrong = project.reader_disagreements("blind")
    assert set(wrong["doc_id"]) == set(labelled.index[labelled & coast[labelled.index]])
    assert project.readers()["n_disagreed"][0] == len(wrong) > 0

    table = project.audit().side_by_side("outlet", "coast").set_index("retrieval")
    row = table.loc["blind"]
    assert row["as_retrieved"] == pytest.approx(-blind[~coast].mean())
    assert row["low"] < truth[coast].mean() - truth[~coast].mean() < row["high"]
    assert row["recall_low"] < blind[truth].mean() < row["recall_high"]
    filled = project.frozen().set_index("doc_id")["relevant"]
    filled[:100] = ~truth[:100]
    shares = project.audit().side_by_side().set_index("retrieval")
    assert shares.loc["partial", ["n_read", "as_retrieved"]].tolist() == [100, filled.mean()]

    outdated = [note for note in project.audit().notes() if note.kind == "outdated"]
    assert outdated == []

    frozen = project.retrieve_by_reader("partial")
    assert frozen["relevant"][:100].tolist() == (~truth[:100]).tolist()
    report = ds.report(project, project.folder / "r.html", retrieval="partial + learner")
    assert "with a learner for 800 documents" in report.read_text("utf-8")
    shown = CliRunner().invoke(
        app, ["readers", str(project.folder), "--by", "outlet", "--first", "coast"]
    )
    assert f"{-100 * blind[~coast].mean():.1f}" in shown.stdout


def test_answers_for_an_audits_documents_alone_cannot_flatter_the_learner(project, truth, capsys):
    drawn = project.draw_audit(200)["doc_id"]
    before = project.frozen()["score"].tolist()
    project.add_predictions(truth[drawn], "on the audit")
    assert "will not use it" in capsys.readouterr().err
    assert project.retrieve()["score"].tolist() == pytest.approx(before)
    with pytest.raises(InputError, match="chosen by an audit"):
        project.retrieve_by_reader("on the audit")
    project.add_predictions(truth[::2], "every other")
    assert "will not use it" not in capsys.readouterr().err


def test_a_file_of_predictions_as_people_save_it(project, tmp_path):
    file = tmp_path / "answers.csv"
    file.write_text(".id;Label;Score\n1;Yes;0,9\n2;no;12 %\n3;NA;\n4;unsure;0,5\n5;TRUE;NA\n")
    assert project.add_predictions(file, "sheet") == 3
    stored = project.predictions()
    assert stored["relevant"].tolist() == [True, False, True]
    assert stored["score"].tolist() == pytest.approx([0.9, 0.12, np.nan], nan_ok=True)
    with pytest.raises(InputError, match='row 1 \\("high"\\)'):
        project.add_predictions(pd.DataFrame({"doc_id": [1], "relevant": 1, "score": "high"}), "x")


def test_a_comparison_scores_a_reader_with_its_calls(small, tmp_path):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(250), label="label")
    texts, truth = pd.Series(corpus.texts), corpus.labels.to_numpy(bool)
    refused = (texts == texts[truth].iloc[0]).to_numpy()
    settings = {"description": "Floods.", "encoder": "none", "folds": 2, "max_labels": 25}
    with serving() as server:
        refusal = completion(None, refusal="No.")
        methods = ["hybrid", ds.LanguageModel("m", server.url, concurrency=1)]

        def out_of_credit_once(text, body):
            if len(server.requests) == 130:
                server.texts.pop()
                return error(402)
            return refusal if text in set(texts[refused]) else None

        server.fault = out_of_credit_once
        with pytest.raises(ServerError, match="no credit"):
            ds.compare(corpus, methods, out=tmp_path, **settings)
        for _ in range(2):
            results = ds.compare(corpus, methods, out=tmp_path, **settings)
    assert results.summary()["method"].tolist() == ["hybrid", "m", "hybrid + m"]
    row = results.to_pandas().query("method == 'm'").iloc[0]
    assert row["n_calls"] == len(server.texts) == texts.nunique()
    said = texts.str.contains("flood", case=False)
    assert row["f1"] == pytest.approx(f1_score(truth[~refused], said[~refused]))
    assert results.predictions("m").isna().tolist() == refused.tolist()


def test_a_second_file_of_the_same_name_is_another_reader(project, tmp_path):
    def upload(rows):
        (tmp_path / "answers.csv").write_text("doc_id,relevant\n" + rows.replace(" ", "\n"))
        words = ["predictions", str(project.folder), str(tmp_path / "answers.csv")]
        assert CliRunner().invoke(app, words).exit_code == 0
        return project.predictions().groupby("reader")["relevant"].agg(list).to_dict()

    assert upload("1,1 2,0") == upload("1,1 2,0") == {"answers": [True, False]}
    assert upload("1,1 2,0 3,1") == {"answers": [True, False, True]}
    assert upload("1,0 2,0 3,1") == {
        "answers": [True, False, True],
        "answers-2": [False, False, True],
    }
    with pytest.raises(InputError, match="is needed"):
        project.add_predictions({"1": True})


def test_a_table_answers_questions_too(project, tmp_path):
    project.add_question("harm", ["none", "grave"])
    table = pd.DataFrame({"doc_id": [1, 2, 3], "relevant": [1, 1, 0], "Harm": ["Grave ", "?", ""]})
    for harm in ("Grave ", "none"):
        table.replace("Grave ", harm).to_csv(tmp_path / "gpt.csv", index=False)
        project.add_predictions(tmp_path / "gpt.csv")
    expected = [["gpt", "1", "grave"], ["gpt", "2", "cannot tell"]]
    expected += [["gpt-2", "1", "none"], ["gpt-2", "2", "cannot tell"]]
    assert project._subjects().only().predictions.answers("harm").to_numpy().tolist() == expected
    with pytest.raises(InputError, match='"mild"'):
        project.add_predictions(table.assign(Harm="mild"), "other")


def test_a_removed_reader_leaves_the_learner_as_it_was(project, truth, capsys):
    alone = project.retrieve()["score"].tolist()
    project.add_predictions(truth, "good")
    helped = project.retrieve()["score"].tolist()
    other = ds.Project.open(project.folder)
    assert (
        CliRunner().invoke(app, ["readers", str(other.folder), "--remove", "good"]).exit_code == 0
    )
    other.add_predictions(truth.set_axis(truth.index[::-1]), "good")
    assert project.learner_is_behind()
    assert project.retrieve()["score"].tolist() != pytest.approx(helped)
    project.remove_reader("good")
    assert project.retrieve()["score"].tolist() == pytest.approx(alone)
    assert (len(project.readers()), project.retrievals()["name"].tolist()) == (0, ["learner"])

    project.add_predictions(truth, "before")
    project.draw_audit(100)
    finish_audit(project, truth)
    estimates = project.estimate()
    project.add_predictions(truth, "after")
    project.remove_reader("before")
    project.remove_reader("after")
    assert "The retrieval before stays" in capsys.readouterr().err
    pd.testing.assert_frame_equal(ds.Project.open(project.folder).estimate(), estimates)


def test_a_frozen_reader_shares_its_name_with_the_learner_and_is_seen_to_go_stale(project, truth):
    def stale():
        notes = [note for note in project.audit().notes() if note.kind == "outdated"]
        return [note for note in notes if note.fields["retrieval"] == "m + learner"]

    project.add_predictions(truth[:20], "m")
    project.retrieve_by_reader("m")
    assert project.retrievals()["name"].tolist() == ["m + learner"]
    project.draw_audit(100)
    finish_audit(project, truth)
    assert not stale()
    project.add_predictions(~truth[20:400], "m")
    assert "retrieve_by_reader()" in stale()[0]
    shown = side_by_side_table(project.audit().side_by_side(), is_contrast=False)["Retrieval"]
    assert shown[shown.str.startswith("m")].tolist() == [
        "m + learner",
        "m + learner, as it stands now",
    ]
    project.retrieve_by_reader("m")
    assert not stale()
