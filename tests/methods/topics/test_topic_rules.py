from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import f1_score

import docsieve as ds
from docsieve.errors import InputError, StudyError
from docsieve.methods.topics.search import score_rules

THRESHOLDS = (0.1, 0.3, 0.5, 0.7)


@given(st.integers(0, 1000), st.integers(4, 7), st.integers(1, 4))
def test_search_equals_brute_force(seed, n_topics, size):
    random = np.random.default_rng(seed)
    theta = random.dirichlet(np.ones(n_topics), 40).round(1)  # many sums fall on a threshold
    relevant = random.random(40) < 0.3
    rules = score_rules(theta, relevant, size, THRESHOLDS)
    for row, topics in enumerate(combinations(range(n_topics), size)):
        retrieved = sum(theta[:, topic] for topic in topics)[:, None] >= THRESHOLDS
        assert rules.tp[row].tolist() == retrieved[relevant].sum(axis=0).tolist()
        assert rules.fp[row].tolist() == retrieved[~relevant].sum(axis=0).tolist()
    assert rules.distribution()["n_rules"].sum() == rules.tp.size


def test_best_rule_in_stms_shares(stm_reference):
    table = pd.read_csv(stm_reference / "theta_k30.csv.gz")
    theta, relevant = table.filter(like="topic_").to_numpy(), table["crude"].to_numpy(bool)
    rules = pd.concat(score_rules(theta, relevant, n, THRESHOLDS).best(1) for n in (1, 2, 3))
    best = rules.iloc[rules["f1"].argmax()]
    assert (best.topics, best.threshold, best.tp + best.fp, best.tp) == ([1, 22, 24], 0.3, 642, 466)


def test_an_endless_search_is_refused():
    with pytest.raises(InputError, match="max_rule_size="):
        score_rules(np.ones((2, 110)), np.array([True, False]), 6, THRESHOLDS)


def test_a_user_picks_a_rule_from_the_terms(synthetic):
    rule = ds.TopicRule(n_topics=15, max_iterations=40).fit(synthetic)
    with pytest.raises(InputError, match="pick"):
        rule.predict(["flood"])
    with pytest.raises(InputError, match="from 1 to 15"):
        rule.pick([0])
    terms = rule.top_terms(10)
    topics = terms.loc[terms["frex"].isin(["rescuer", "seawal", "sandbag", "underpass"]), "topic"]
    retrieved = rule.pick(topics, 0.3).predict(synthetic)
    assert f1_score(synthetic.labels.to_numpy(bool), retrieved) > 0.7


@pytest.fixture(scope="module")
def own(small):
    """A matrix in another order than the corpus, with its first document empty, and its model."""
    frame = small.to_pandas().assign(text=["", *small.texts[1:]])
    dfm = ds.build_dfm(ds.Corpus.from_pandas(frame.iloc[::-1]))
    return dfm, ds.Ctm(8, max_iterations=10).fit(dfm)


def test_own_matrix_and_model_are_joined_by_id(small, own):
    dfm, model = own
    expected = model.theta_[::-1, 2] >= 0.2
    given = clone(ds.TopicRule([3], 0.2, topic_model=model)).fit(small)
    fitted = ds.TopicRule([3], 0.2, n_topics=8, max_iterations=10, dfm=dfm).fit(small)
    assert 0 < expected.sum() < len(small)
    assert given.predict(small).tolist() == fitted.predict(small).tolist() == expected.tolist()
    with pytest.raises(InputError, match="joined to documents by id"):
        given.predict(["a flood"])
    with pytest.raises(InputError, match="dfm= lacks 1 of the 900 documents: 1"):
        ds.TopicRule(dfm=dfm.select(small.ids[1:])).fit(small)


def test_a_comparison_and_a_project_take_own_work(small, own, tmp_path):
    dfm, model = own
    results = ds.compare(small, "topics", topic_model=model, out=tmp_path / "study")
    best = results.to_pandas().sort_values("f1").iloc[-1]
    rule = ds.TopicRule(topic_model=model).fit(small, small.labels)
    assert best.f1 == pytest.approx(f1_score(small.labels.to_numpy(bool), rule.predict(small)))
    refitted = ds.compare(small, "topics", dfm=dfm, n_topics=8, max_iterations=10)
    assert refitted.to_pandas()["tp"].equals(results.to_pandas()["tp"])
    for other in ({}, {"dfm": dfm}, {"topic_model": ds.Ctm(8, max_iterations=1).fit(dfm)}):
        with pytest.raises(StudyError, match="your model"):
            ds.compare(small, "topics", n_topics=8, out=tmp_path / "study", **other)

    project = ds.Project.create(tmp_path / "project", small, encoder="none")
    project.add_labels(small)
    frozen = project.retrieve(ds.TopicRule(topic_model=model), use_labels=False)
    assert frozen["relevant"].tolist() == rule.predict(small).tolist()
    assert project.retrievals()["settings"][0]["n_topics"] == "8"
