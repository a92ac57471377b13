import gzip
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import docsieve as ds
from docsieve.corpus import streams
from docsieve.errors import InputError, StudyError
from docsieve.store.study import Study


@pytest.fixture(scope="module")
def project(small, tmp_path_factory):
    project = ds.Project.create(
        tmp_path_factory.mktemp("apply") / "floods", small, "flood*, levee", encoder="none"
    )
    project.add_labels(dict(zip(small.ids[:400], small.labels[:400], strict=True)))
    project.retrieve(use_labels=False)
    return project


@pytest.fixture
def frame(small):
    frame = small.to_pandas()[["doc_id", "text"]].assign(source="wire")
    frame.loc[3, "text"] += '\n"quoted"; and, so on'
    return frame.assign(doc_id="00" + frame["doc_id"])


@pytest.fixture
def _as_if_large(monkeypatch):
    monkeypatch.setattr(streams, "READ_WHOLE_UP_TO", 0)
    monkeypatch.setattr(streams, "MOST_ROWS", 200)


def applied(*arguments, **options):
    ds.apply(*arguments, **{"workers": 1} | options)
    return pd.read_parquet(arguments[2])


@pytest.mark.parametrize(
    "method",
    [
        "learner",
        "keywords",
        ds.ExpandedKeywords("flood", dimensions=10, glove_epochs=2),
        ds.Svm(10.0),
        ds.TopicRule(n_topics=4, max_iterations=3),
    ],
    ids=lambda method: method if isinstance(method, str) else type(method).__name__,
)
def test_a_saved_retrieval_scores_as_it_did_when_frozen(project, small, tmp_path, method):
    frozen = project.retrieve(method, "it", use_labels=False)
    small.to_pandas().to_parquet(tmp_path / "same.parquet")
    found = applied(project.folder, tmp_path / "same.parquet", tmp_path / "out", retrieval="it")
    assert found["doc_id"].tolist() == frozen["doc_id"].tolist()
    assert np.allclose(found["score"], frozen["score"], atol=1e-5)
    assert found["relevant"].tolist() == frozen["relevant"].tolist()


def test_a_fitted_classifier_with_sentence_vectors_is_applied(small, tmp_path):
    texts, labels = small.texts[:60], small.labels[:60]
    hybrid = ds.Hybrid("flood*", description="Rivers overflow").fit(texts, labels)
    (tmp_path / "new.txt").write_text("\n".join(new := ["The river burst its banks", "A vote"]))
    found = applied(hybrid, tmp_path / "new.txt", tmp_path / "out")
    assert np.allclose(found["score"], hybrid.predict_proba(new)[:, 1], atol=1e-5)


WRITERS = {
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.csv": lambda frame, path: path.write_text(
        "Wire stories\n\n" + frame.to_csv(index=False, sep=";"), "utf-8-sig", newline="\r\n"
    ),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "a.jsonl.gz": lambda frame, path: path.write_bytes(
        gzip.compress("".join(json.dumps(r) + "\n" for r in frame.to_dict("records")).encode())
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_streamed_file_gives_the_rows_of_one_read_whole(project, frame, tmp_path, request, name):
    WRITERS[name](frame, tmp_path / name)
    keep = ["text", "Source"]
    whole = applied(project, tmp_path / name, tmp_path / "whole", keep=keep)
    request.getfixturevalue("_as_if_large")
    streamed = applied(project, tmp_path / name, tmp_path / "streamed", keep=keep)
    assert len(list((tmp_path / "streamed").glob("part-*"))) == 5
    pd.testing.assert_frame_equal(streamed, whole, atol=1e-5)
    assert streamed[["doc_id", *keep]].to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.usefixtures("_as_if_large")
def test_work_resumes_and_other_output_is_kept(project, frame, tmp_path, capsys):
    for name in ("a", "b"):
        frame[["text"]].to_parquet(tmp_path / f"{name}.parquet")
    call = (project, tmp_path / "*.parquet", tmp_path / "out")
    first = applied(*call, workers=2)
    assert first["doc_id"].tolist() == [str(n) for n in range(1, 1801)]
    parts = sorted((tmp_path / "out").glob("part-*"))
    parts[1].unlink()
    parts[2].write_bytes(b"")
    written = parts[0].stat().st_mtime_ns
    assert "scored before" not in capsys.readouterr().err
    counts = ds.apply(*call, workers=1)
    assert "1,400 documents had been scored before" in capsys.readouterr().err
    with pytest.raises(StudyError, match="output from other files"):
        ds.apply(project, tmp_path / "a.parquet", call[2])
    pd.testing.assert_frame_equal(pd.read_parquet(call[2]), first)
    assert parts[0].stat().st_mtime_ns == written
    assert counts["n_relevant"].tolist() == [first["relevant"].sum() / 2] * 2
    with pytest.raises(StudyError, match="differed in relevant_only="):
        ds.apply(*call, relevant_only=True)
    only = applied(*call, relevant_only=True, overwrite=True)
    assert only["doc_id"].tolist() == first.loc[first["relevant"], "doc_id"].tolist()
    with pytest.raises(InputError, match="lies among the files"):
        ds.apply(project, tmp_path, tmp_path / "within")
    with pytest.raises(StudyError, match="holds other files"):
        ds.apply(project, tmp_path / "a.parquet", project.folder, overwrite=True)


@pytest.mark.usefixtures("_as_if_large")
@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"id,text\n" + b"1,a flood\n" * 300 + b"2,one, two\n", "line 302: 3 cells"),
        ("a.csv", b'id,text\n1,"open\n2,"shut" here\n', "must be quoted"),
        ("a.csv", b"id,text\n1,Die \x81berflutung\n", "not text in UTF-8.*encoding="),
        ("a.jsonl", b'{"text": "a"}\n' * 202 + b"{\n", r"line 201 as 1\), line 3"),
        ("a.parquet", b"PAR1", "not readable Parquet"),
    ],
    ids=["ragged", "quote", "encoding", "json", "parquet"],
)
def test_a_bad_large_file_is_refused_with_its_place(project, tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        applied(project, tmp_path / name, tmp_path / "out")
    assert not (tmp_path / "out" / "_SUCCESS").exists()


@pytest.mark.parametrize("ids", [[1234567890123456789.0, 1.0], ["1.23E+18", "1"]])
def test_ids_that_have_lost_digits_are_refused(project, tmp_path, ids):
    pd.DataFrame({"doc_id": ids, "text": "a flood"}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="lose digits"):
        applied(project, tmp_path / "a.parquet", tmp_path / "out")


def test_what_has_no_model_is_refused(project, small, tmp_path):
    project.retrieve(dict.fromkeys(small.ids, True), "elsewhere")
    with pytest.raises(InputError, match="no saved model"):
        ds.apply(project, "unread.csv", tmp_path, retrieval="elsewhere")
    with pytest.raises(InputError, match="not fitted"):
        ds.apply(ds.Svm(), "unread.csv", tmp_path)


def test_a_replaced_retrieval_keeps_its_own_model(small, tmp_path):
    project = ds.Project.create(tmp_path / "p", small, encoder="none")
    project.retrieve(ds.Keywords("flood"), "query")
    project.draw_audit(20)
    project.retrieve(ds.Keywords("levee"), "query")
    (tmp_path / "new.txt").write_text("a flood\na levee\n")
    for name, expected in {"query-1": [True, False], "query": [False, True]}.items():
        found = applied(project, tmp_path / "new.txt", tmp_path / name, retrieval=name)
        assert found["relevant"].tolist() == expected
    with Study(project.folder).transaction() as connection:
        connection.execute("UPDATE retrievals SET model = x'00'")
    with pytest.raises(StudyError, match="damaged"):
        ds.apply(project, tmp_path / "new.txt", tmp_path / "out", retrieval="query")


def test_a_learner_that_is_behind_the_labels_is_applied_with_a_note(small, tmp_path, capsys):
    project = ds.Project.create(tmp_path / "p", small, encoder="none")
    truth = small.labels.set_axis(small.ids)
    project.add_labels(truth[:300], answered_by="people")
    project.retrieve()
    (new := tmp_path / "new.txt").write_text("a flood\na vote\n")
    before = applied(project, new, tmp_path / "before")
    assert "labels have changed" not in capsys.readouterr().err
    project.add_labels(truth[300:400], answered_by="people")
    pd.testing.assert_frame_equal(applied(project, new, tmp_path / "after"), before)
    assert "labels have changed" in capsys.readouterr().err


def test_the_command_writes_parquet(project, frame, tmp_path):
    frame.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["apply", project.folder, "new.csv", "--out", "scores", "--keep", "text,source"]
    subprocess.run([sys.executable, "-m", "docsieve", *arguments], cwd=tmp_path, check=True)
    found = pd.read_parquet(tmp_path / "scores")
    assert list(found) == ["doc_id", "score", "relevant", "file", "text", "source"]
    assert len(found) == len(frame)
