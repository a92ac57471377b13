"""A user's own classes and scikit-learn estimators, in each job."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import ComplementNB, GaussianNB
from sklearn.pipeline import make_pipeline
from typer.testing import CliRunner

import docsieve as ds
from docsieve.cli import app
from docsieve.errors import InputError, StudyError
from docsieve.methods import registry
from docsieve.reports.comparison.contenders import contenders
from docsieve.reports.transfer.tables import overview
from docsieve.store.arrays import pack_arrays, unpack_arrays

FEW = {"folds": 2, "first_labels": 100, "max_labels": 150, "progress": False}
ONCE = {"by": "outlet", "test_on": "coast", "seeds": 1, "trials": 2, "progress": False}


class Centroid(ds.Learner):
    def learn(self, features, rows, relevant):
        signs = np.where(relevant, 1 / max(relevant.sum(), 1), -1 / max((~relevant).sum(), 1))
        self.weights_ = signs @ features[rows]

    def margins(self, features):
        return features @ self.weights_


class Wet(ds.Retriever):
    def _decide(self, texts):
        return np.array([text.lower().count("flood") - 0.5 for text in texts])


class Longer(ds.Retriever):
    learns = True

    def _fit(self, texts, relevant):
        self.usual_ = np.mean([len(text) for text in np.array(texts)[relevant]])

    def _decide(self, texts):
        return np.array([len(text) - self.usual_ for text in texts])


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setattr(registry, "METHODS", dict(registry.METHODS))
    for cls in (Centroid, Wet, Longer):
        ds.register(cls)


def logit(cost=1.0):
    return make_pipeline(TfidfVectorizer(), LogisticRegression(C=cost, class_weight="balanced"))


def test_registered_classes_are_compared_and_drawn(small):
    results = ds.compare(small, "wet, centroid-active, longer-passive", **FEW)
    table = contenders(results).set_index("name")
    assert set(table.index) == {"Wet", "Active Centroid", "Passive Longer"}
    assert table.loc["Active Centroid", "f1"] > table.loc["Passive Longer", "f1"]
    assert results.predictions("wet").tolist() == ["flood" in t.lower() for t in small.texts]
    assert "Wet" in ds.figures.ranking(results).to_json()
    for command, name in {"compare": "centroid-active", "transfer": "wet"}.items():
        assert name in CliRunner().invoke(app, [command, "--list"]).output.split()


def test_estimators_are_compared_by_name_and_a_change_is_noticed(small, tmp_path):
    results = ds.compare(small, ["nb-active", ComplementNB()], **FEW)
    assert list(results.settings()) == ["nb-active", "complementnb-passive", "complementnb-active"]
    first = ds.compare(small, {"mine": logit()}, out=tmp_path, **FEW).provenance()
    assert first.equals(ds.compare(small, {"mine": logit()}, out=tmp_path, **FEW).provenance())
    with pytest.raises(StudyError, match="mine-passive"):
        ds.compare(small, {"mine": logit(2.0)}, out=tmp_path, **FEW)


def test_all_of_them_transfer(small):
    results = ds.transfer(small, models=["centroid", "wet", "longer", logit()], **ONCE)
    models = ["centroid", "wet", "longer", "logisticregression"]
    assert results.summary()["model"].tolist() == models
    assert len(overview(results)) == 4
    splits, texts = results.splits(), small.to_pandas().set_index("doc_id")
    train = texts.loc[splits.query("role == 'train'")["doc_id"]]
    predicted = results.predictions().query("model == 'logisticregression'")
    direct = logit().fit(train["text"], train["label"].astype(int))
    expected = direct.decision_function(texts.loc[predicted["doc_id"], "text"])
    np.testing.assert_allclose(predicted["score"], expected, atol=1e-6)


@pytest.mark.parametrize("cls", [Centroid, Wet, Longer])
def test_plain_attributes_are_saved_without_more_code(cls, small):
    method = cls().fit(small, small.labels.to_numpy(bool))
    state = unpack_arrays(pack_arrays(method.state()))
    np.testing.assert_array_equal(registry.restored(state).judge(small), method.judge(small))
    del registry.METHODS[cls.name]
    with pytest.raises(InputError, match="not known here"):
        registry.restored(state)


def test_a_fitted_pipeline_is_applied_at_its_own_threshold(small, tmp_path):
    model = FixedThresholdClassifier(logit(), threshold=0.3, response_method="predict_proba")
    model.fit(small.texts, small.labels.astype(int))
    small.to_pandas()[["doc_id", "text"]].to_csv(tmp_path / "new.csv", index=False)
    for _ in range(2):  # the second call resumes
        ds.apply(model, tmp_path / "new.csv", tmp_path / "out", workers=1, progress=False)
    found = pd.read_parquet(tmp_path / "out")["relevant"]
    assert found.tolist() == (model.predict(small.texts) == 1).tolist()


def test_what_cannot_work_is_refused(small, tmp_path):
    for methods, words in [
        ([LinearRegression()], "no classifier"),
        ([GaussianNB()], "sparse tf-idf"),
        ([logit(), logit(2.0)], "is taken"),
        ({"svm": logit()}, "is taken"),
        ([], "must be one of"),
    ]:
        with pytest.raises(InputError, match=words):
            ds.compare(small, methods, **FEW)
    with pytest.raises(InputError, match="not fitted"):
        ds.apply(logit(), "unread.csv", tmp_path)
    with pytest.raises(InputError, match="not fitted to texts"):
        ds.apply(LogisticRegression().fit([[0], [1]], [0, 1]), "unread.csv", tmp_path)
    with pytest.raises(InputError, match="cannot be called"):
        ds.register(type("Nb", (Wet,), {}))
