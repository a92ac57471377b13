from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import docsieve as ds
from docsieve.errors import InputError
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
