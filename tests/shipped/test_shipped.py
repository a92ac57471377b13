import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import InputError, StudyError
from docsieve.reports.comparison.replication import figures_table, findings_table, with_published
from docsieve.reports.tables import overview
from docsieve.reports.verdict import reading
from docsieve.shipped.replication import DIFFERENCES
from docsieve.shipped.studies import COMPARISONS, FOLDERS
from docsieve.store.cells import unpack
from docsieve.store.study import Study

BERT = "Active BERT (bert-base-uncased, reduced)"


def schema(file):
    with closing(sqlite3.connect(file)) as connection:
        tables = connection.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()
        return connection.execute("PRAGMA user_version").fetchone(), tables


def test_they_are_small_finished_and_need_no_migration(tmp_path):
    files = [file for folder in FOLDERS.values() for file in folder.iterdir()]
    assert sum(file.stat().st_size for file in files) < 5e6
    for file in files:
        stored = file.read_bytes()
        assert schema(file) == schema(Study(tmp_path, create=True).file)
        assert "Unfinished" not in " ".join(ds.shipped.load(file.parent.name).notes())
        assert file.read_bytes() == stored


@pytest.mark.parametrize("name", ds.shipped.names())
def test_they_hold_nothing_about_a_document(name):
    with closing(sqlite3.connect(FOLDERS[name] / "study.sqlite")) as connection:
        assert connection.execute("SELECT count(*) FROM documents").fetchone() == (0,)
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)
        cells = connection.execute("SELECT parquet FROM details UNION ALL SELECT * FROM splits")
        for table in (unpack(cell) for (cell,) in cells):
            assert table.empty or not {"doc_id", "text", "row"} & set(table)


def test_what_needs_documents_is_refused_with_the_remedy(small, tmp_path):
    reuters, reviews = ds.shipped.load("reuters"), ds.shipped.load("mr-cr")
    for ask in (
        reuters.documents,
        lambda: reuters.predictions("hybrid"),
        lambda: reuters.score_rule(30, [1]),
        reviews.errors,
        reviews.splits,
    ):
        with pytest.raises(StudyError, match="run the study on the data set yourself"):
            ask()
    with pytest.raises(InputError, match="There are: 5, 15, 30"):
        reuters.topics(12)
    copy = shutil.copytree(reuters.folder, tmp_path / "copy")
    with pytest.raises(StudyError, match="holds shipped results"):
        ds.compare(small, "keywords", out=copy, overwrite=True)


def test_stored_tables_answer_as_computed_ones_would():
    topics = ds.shipped.load("reuters").topics(30)
    assert topics["topic"].tolist() == list(range(1, 31))
    assert topics["relevant"].sum() == pytest.approx(1, abs=1e-3)
    reviews = ds.shipped.load("mr-cr")
    tests = reviews.significance("positive_f1", "cr", "other").set_index(["first", "second"])
    scores = reviews.summary("positive_f1").set_index("model")["other"]
    assert tests.loc[("nb", "svm"), "difference"] == pytest.approx(scores["nb"] - scores["svm"])


def test_published_figures_mark_only_shipped_results_on_the_studys_corpora(tmp_path):
    marked = with_published(ds.shipped.load("reuters")).set_index("name")["published"].dropna()
    assert marked.to_dict() == {
        "Keyword lists": 0.645,
        "Topic rules": 0.685,
        "Active SVM": 0.849,
        BERT: 0.908,
    }
    assert "published" not in with_published(ds.shipped.load("germeval"))
    own = ds.Results.open(shutil.copytree(FOLDERS["sbic"], tmp_path / "sbic"))
    assert "published" not in with_published(own)


def test_a_learner_with_fewer_folds_does_not_get_the_verdict():
    reuters = ds.shipped.load("reuters")
    shared = reuters.to_pandas().query("n_labels == 1000 and fold <= 2")
    bert, hybrid = shared.groupby("method")["f1"].mean()[["bert-active", "hybrid"]]
    verdict, *others = reading(reuters)
    assert verdict.startswith("Trust Hybrid most")
    there = f"There it has {bert:.2f}, and Hybrid has {hybrid:.2f}."
    assert f"{BERT} was scored on 2 folds only. {there}" in others
    points = ds.figures.across_studies({"reuters": reuters}).data
    starred = {p.name for p in points if p.text[0].endswith("*")}
    assert starred == {BERT, BERT.replace("Active", "Passive")}


def test_bert_is_the_studys_model_and_every_table_names_it_and_its_cuts():
    reuters, model = ds.shipped.load("reuters"), "google-bert/bert-base-uncased"
    assert reuters.models() == dict.fromkeys(["bert-passive", "bert-active"], model)
    assert overview(reuters)["Setting"].str.contains("bert-base-uncased").sum() == 2
    assert figures_table()["F1"].str.contains("bert-base-uncased, reduced").sum() == 2
    for cut in ("2 of 5 folds", "3 of 20 epochs", "62 of up to 510 tokens", "shortlist of 1,000"):
        assert cut in repr(reuters)
        assert cut in DIFFERENCES["BERT"]
    assert f"{model} ran in: bert-frozen-ffnn, bert-finetuned-ffnn" in repr(
        ds.shipped.load("mr-cr")
    )


def test_side_by_side_a_method_does_not_rise_by_missing_a_hard_study():
    figure = ds.figures.across_studies({name: ds.shipped.load(name) for name in COMPARISONS})
    assert figure.layout.yaxis.ticktext[0] == "Hybrid"


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("name", COMPARISONS)
def test_the_keywords_score_today_as_they_were_shipped(name):
    shipped, corpus = ds.shipped.load(name), ds.datasets.load(name)
    if shipped.corpus["n_documents"] != len(corpus):
        pytest.skip("needs outside data: SBIC without its training file")
    found = ds.Keywords(ds.datasets.keywords(name)).predict(corpus)
    row = shipped.to_pandas().query("variant == 'your keywords'").iloc[0]
    assert (row["tp"], row["tp"] + row["fp"]) == (corpus.labels[found].sum(), found.sum())


def test_the_docs_give_the_shipped_figures():
    page = (Path(__file__).parents[2] / "docs" / "replication.md").read_text("utf-8")
    for row in pd.concat([figures_table(), findings_table()]).itertuples(index=False):
        assert f"| {' | '.join(row[1:5])} |" in page
