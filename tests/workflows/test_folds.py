"""Copies, near copies and groups never lie on both sides of a split."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold
from typer.testing import CliRunner

import docsieve as ds
from docsieve.cli import app
from docsieve.errors import InputError, StudyError
from docsieve.features.text.copies import copy_groups
from docsieve.stats.comparison.splits import grouped_parts

WORDS = ["".join(w) for w in np.random.default_rng(0).choice(list("abcdefghiklmnop"), (3000, 6))]
VARIANTS = {
    "exact": lambda text, n: [text] * 3,
    "prefix": lambda text, n: [text, f"RT @user{n}: {text}", f"Update from desk {n}: {text}"],
    "link": lambda text, n: [f"{text} https://t.co/{n}x{k}" for k in range(3)],
}
STEPS = {"folds": 3, "first_labels": 500, "max_labels": 500, "progress": False}


def random_texts(n, length=12, seed=0):
    return [" ".join(words) for words in np.random.default_rng(seed).choice(WORDS, (n, length))]


def copied(kind="prefix"):
    """300 random texts with random labels, each there three times."""
    labels = np.random.default_rng(1).random(300) < 0.3
    rows = [
        (variant, labels[n], n)
        for n, text in enumerate(random_texts(300))
        for variant in VARIANTS[kind](text, n)
    ]
    return pd.DataFrame(rows, columns=["text", "label", "story"])


def by_author():
    """Each author has one label and a word of their own, and no text is like another."""
    frame = copied().assign(author=lambda frame: frame["story"] // 3)
    labels = frame.groupby("author")["label"].transform("first")
    own = [f"{WORDS[a]}x {t}" for a, t in zip(frame["author"], random_texts(900, 3), strict=True)]
    return frame.assign(text=own, label=labels)


def corpus_of(frame):
    return ds.Corpus.from_pandas(frame, label="label")


def f1(results):
    return results.summary()["f1"].item()


@pytest.mark.parametrize("kind", VARIANTS)
def test_random_labels_score_at_chance_despite_copies(kind):
    corpus = corpus_of(copied(kind))
    results = ds.compare(corpus, "svm-passive", **STEPS)
    assert f1(results) < 0.4
    assert "900 test documents are copies or near copies" in results.notes()[-1]
    assert f1(ds.compare(corpus, "svm-passive", group_copies=False, **STEPS)) > 0.8


def test_the_papers_folds_say_how_many_test_documents_have_a_copy_in_training(capsys):
    frame = copied()
    options = STEPS | {"progress": True, "svm_costs": 1, "dfm_engine": "native"}
    results = ds.compare(corpus_of(frame), "svm-passive", preset="paper", **options)
    folds = StratifiedKFold(3, shuffle=True, random_state=0).split(frame, frame["label"])
    n = sum(frame["story"][test].isin(frame["story"][pool]).sum() for pool, test in folds)
    assert f"{n} of 900 test documents have a copy" in results.notes()[-1]
    assert "900 of 900 documents are copies or near copies, in 300 sets" in capsys.readouterr().err


def test_copies_are_found_and_other_texts_are_left_apart():
    frame = copied()
    assert copy_groups(frame["text"].tolist()).tolist() == frame["story"].tolist()
    footer = " ".join(WORDS[:40])
    assert len(set(copy_groups([f"{text} {footer}" for text in random_texts(200)]))) == 200
    assert copy_groups(["", " ", "!!", "!!", "oil", "Oil."]).tolist() == [0, 1, 2, 2, 3, 3]
    assert copy_groups(["oil"]).tolist() == [0]


def test_a_chain_of_near_copies_is_cut_and_a_viral_text_is_not():
    chain = [" ".join(WORDS[start : start + 20]) for start in range(0, 2000, 2)]
    viral = [f"{WORDS[n]} says {' '.join(WORDS[-15:])}" for n in range(80)]
    groups = copy_groups(chain + viral)
    assert 3 <= np.bincount(groups[:1000]).max() <= 10
    assert len(set(groups[1000:])) == 1


@pytest.mark.parametrize("seed", range(5))
def test_parts_keep_groups_whole_and_classes_even(seed):
    random = np.random.default_rng(seed)
    groups, relevant = random.integers(400, size=2000), random.random(2000) < 0.05
    parts = grouped_parts(relevant, groups, [0.75, 0.1, 0.15], seed)
    assert pd.Series(parts).groupby(groups).nunique().max() == 1
    for rows in (relevant, ~relevant):
        assert np.bincount(parts[rows]) / rows.sum() == pytest.approx([0.75, 0.1, 0.15], abs=0.02)


def test_a_column_keeps_its_groups_in_one_fold(tmp_path):
    frame = by_author()
    assert f1(ds.compare(corpus_of(frame), "svm-passive", **STEPS)) > 0.8
    frame.to_csv(tmp_path / "posts.csv", index=False)
    arguments = ["compare", tmp_path / "posts.csv", "--methods=svm-passive", "--group=Author"]
    arguments += ["--set=first_labels=500", "--set=max_labels=500", "--out", tmp_path / "study"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    results = ds.Results.open(tmp_path / "study")
    assert f1(results) < 0.4
    folds = results.details("folds")
    authors = frame["author"].to_numpy()[folds["doc_id"].astype(int) - 1]
    assert folds.groupby(authors)["fold"].nunique().max() == 1


def test_shared_texts_do_not_link_all_the_authors():
    frame = by_author()
    frame.loc[::9, "text"] = "Good morning to you all"
    results = ds.compare(corpus_of(frame), "svm-passive", group="author", **STEPS)
    assert results.details("copies")["n_test"].between(250, 350).all()
    assert "100 of 900 test documents have a copy" in results.notes()[-1]


def test_groups_that_cannot_be_split_are_refused():
    corpus = corpus_of(by_author().assign(side=lambda frame: frame["author"] % 2))
    with pytest.raises(InputError, match="there are 2, counting copies and groups once"):
        ds.compare(corpus, "svm-passive", group="side", **STEPS)
    with pytest.raises(InputError, match=r'no column "thread".*group='):
        ds.compare(corpus, "svm-passive", group="thread", **STEPS)


def test_predictions_come_from_the_folds_that_were_scored():
    frame = copied()
    results = ds.compare(corpus_of(frame), "svm-passive", folds_scored=1, **STEPS)
    predicted = results.predictions("svm-passive").reset_index(drop=True)
    assert predicted.notna().groupby(frame["story"]).nunique().max() == 1
    row = results.to_pandas().iloc[-1]
    assert (predicted & frame["label"]).sum() == row["tp"]
    assert (~predicted & frame["label"]).sum() == row["fn"]


def as_released(folder):
    """Leave a study as a release without grouped folds did, when stopped before its last unit."""
    with closing(sqlite3.connect(folder / "study.sqlite", isolation_level=None)) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        for method, stored in connection.execute("SELECT method, settings FROM methods").fetchall():
            kept = {
                k: v for k, v in json.loads(stored).items() if not k.startswith(("group", "fold_"))
            }
            update = "UPDATE methods SET settings = ? WHERE method = ?"
            connection.execute(update, (json.dumps(kept), method))
        connection.execute("DELETE FROM details WHERE name IN ('folds', 'copies')")
        connection.execute("DELETE FROM units WHERE unit = (SELECT max(unit) FROM units)")


def test_an_older_comparison_keeps_its_folds(tmp_path):
    corpus, options = corpus_of(copied()), STEPS | {"out": tmp_path}
    whole = ds.compare(corpus, "svm-passive", group_copies=False, **options)
    scores, predicted = whole.to_pandas(), whole.predictions("svm-passive")
    as_released(tmp_path)
    assert ds.Results.open(tmp_path).predictions("svm-passive").isna().sum() == 300
    with pytest.raises(StudyError, match="group_copies is False, not True"):
        ds.compare(corpus, "svm-passive", group_copies=True, **options)
    resumed = ds.compare(corpus, "svm-passive", **options)
    pd.testing.assert_frame_equal(resumed.to_pandas(), scores)
    pd.testing.assert_series_equal(resumed.predictions("svm-passive"), predicted)
    assert "The folds take no account of copies" in resumed.notes()[-1]
    assert f1(ds.compare(corpus, "svm-passive", overwrite=True, **options)) < 0.4


def test_a_study_is_not_resumed_on_other_groups(tmp_path):
    frame, options = by_author(), STEPS | {"group": "author", "out": tmp_path}
    ds.compare(corpus_of(frame), "svm-passive", **options)
    added = ds.compare(corpus_of(frame), "nb-passive", **options | {"group": None}).settings()
    assert added["nb-passive"]["fold_digest"] == added["svm-passive"]["fold_digest"]
    with pytest.raises(StudyError, match="fold_digest"):
        ds.compare(corpus_of(frame.assign(author=frame["story"])), "svm-passive", **options)


@pytest.fixture
def abroad():
    texts = random_texts(60, seed=5) + [f"Reprinted from: {t}" for t in random_texts(7)]
    return {"abroad": corpus_of(pd.DataFrame({"text": texts, "label": np.arange(67) % 2}))}


@pytest.mark.parametrize(("frame", "group"), [(copied(), None), (by_author(), "author")])
def test_a_transfer_keeps_copies_and_groups_in_one_role(frame, group, abroad):
    options = {"group": group, "seeds": 1, "trials": 1, "progress": False}
    results = ds.transfer(corpus_of(frame), abroad, "svm", **options)
    roles = results.splits().query("context == 'same'")["role"].reset_index(drop=True)
    assert roles.groupby(frame[group or "story"]).nunique().max() == 1
    assert roles.value_counts()["test"] == pytest.approx(135, abs=10)
    assert results.summary()["same"].item() < 0.65


def test_a_transfer_warns_of_texts_in_both_contexts_and_an_older_one_resumes(
    abroad, tmp_path, capsys
):
    corpus, options = corpus_of(copied()), {"seeds": 2, "trials": 1, "out": tmp_path}
    whole = ds.transfer(corpus, abroad, "nb", group_copies=False, **options).predictions()
    assert "7 of the test texts in the context abroad are copies" in capsys.readouterr().err
    as_released(tmp_path)
    pd.testing.assert_frame_equal(ds.transfer(corpus, abroad, "nb", **options).predictions(), whole)
