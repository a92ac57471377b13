"""No writer goes over a file that it did not make."""

import shutil
import zipfile

import pandas as pd
import pytest
from typer.testing import CliRunner

import docsieve as ds
from docsieve.cli import app
from docsieve.corpus.replacing import replacing
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError

ENDINGS = ["csv", "xlsx", "parquet"]
NEWS = pd.DataFrame({"doc_id": ["a", "b", "c"], "text": ["A flood.", "A vote.", "Floods came."]})


def start(folder, corpus):
    project = ds.Project.create(folder, corpus, "flood*", encoder="none")
    project.add_labels({"a": True, "b": False}, "ab")
    project.retrieve("keywords", "learner-like")
    return project


def export(project, path):
    return project.export(path, "learner-like")


@pytest.fixture
def project(tmp_path):
    return start(tmp_path / "p", ds.Corpus.from_pandas(NEWS))


def refused(write, path):
    before = path.read_bytes()
    with pytest.raises(InputError) as caught:
        write(path)
    assert caught.value.kind == "file_in_the_way"
    assert path.read_bytes() == before
    assert not list(path.parent.glob(".draft*"))


def shell(*words):
    CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_users_table_is_refused_under_any_name(project, tmp_path, ending):
    own = write_table(NEWS, tmp_path / f"in.{ending}")
    (link := tmp_path / f"link.{ending}").symlink_to(own)
    (study := tmp_path / f"study.{ending}").symlink_to(project.folder / "study.sqlite")
    sheet = project.write_sheet(NEWS, tmp_path / f"sheet.{ending}")
    for path in (own, link, study, sheet):
        refused(project.export_labels, path)
        refused(lambda path: export(project, path), path)
    refused(lambda path: shell("results", "reuters", "--out", path), own)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_goes_over_an_earlier_one(project, tmp_path, ending):
    (path := tmp_path / f"out.{ending}").touch()
    export(project, path)
    project.add_subject("votes", "vote*")
    export(project, path)
    project.export_labels(path)
    project.export_labels(path)
    export(project, path)
    assert ds.read_corpus(path).ids == ["a", "b", "c"]


def test_an_export_that_was_read_in_is_an_input(project, tmp_path):
    documents, labels = export(project, tmp_path / "d.csv"), tmp_path / "l.csv"
    project.export_labels(labels)
    second = start(tmp_path / "q", ds.read_corpus(documents))
    second.add_labels(labels)
    for path in (documents, labels):
        refused(second.export_labels, path.rename(path.with_stem(path.stem + "-renamed")))
    export(second, export(second, tmp_path / "again.csv"))
    assert "inputs" not in second.settings()

    predictions = export(project, tmp_path / "predictions.csv")
    project.add_predictions(predictions, "elsewhere")
    refused(project.export_labels, predictions)

    third = ds.Project.create(tmp_path / "r", ds.Corpus.from_pandas(NEWS.assign(doc_id=[1, 2, 3])))
    third.add_documents(ds.read_corpus(predictions))
    refused(third.export_labels, predictions)


def test_results_go_over_other_results_and_not_over_an_export(project, tmp_path):
    path = tmp_path / "results.csv"
    for study, tables in {
        "reuters": ["summary", "provenance", "neighbours", "topics", "predictive_terms"],
        "mr-cr": ["summary", "scores", "significance", "provenance", "test_sets", "trials"],
    }.items():
        for table in tables:
            shell("results", study, "--table", table, "--out", path)
    shell("results", "reuters", "--out", path)
    assert "f1" in pd.read_csv(path)
    refused(lambda path: shell("results", "reuters", "--out", path), export(project, path))


def test_reports_and_archives_go_only_over_their_like(project, tmp_path):
    def report(path):
        return ds.report(project, path, retrieval="learner-like")

    def archive(path, project=project):
        return project.archive(path, retrieval="learner-like")

    (page := tmp_path / "article.html").write_text("<title>A flood</title>")
    with zipfile.ZipFile(corpus := tmp_path / "corpus.zip", "w") as packed:
        packed.write(page, page.name)
    refused(report, page)
    refused(archive, corpus)
    report(report(tmp_path / "report.html"))
    made = archive(archive(tmp_path / "a.zip"))
    refused(lambda path: archive(path, ds.Project.open(made)), made)

    shutil.unpack_archive(made, unzipped := tmp_path / "unzipped")
    refused(project.export_labels, unzipped / "data" / "labels.csv")
    refused(lambda path: ds.replicate(made, path.parent), unzipped / "figures" / "retrievals.csv")
    for _ in range(2):
        assert ds.replicate(made, tmp_path / "figures")["same"].all()


def test_a_write_that_fails_leaves_the_earlier_file(tmp_path):
    def write(text, then=lambda: None):
        with replacing(link, lambda _: True) as draft:
            draft.write_text(text)
            then()

    (file := tmp_path / "out.csv").write_text("earlier")
    file.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(file)
    with pytest.raises(ZeroDivisionError):
        write("half", lambda: 1 / 0)
    assert file.read_text() == "earlier"
    write("whole")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("whole", 0o600)
    assert sorted(tmp_path.iterdir()) == [link, file]
