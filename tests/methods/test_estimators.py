"""One conformance test over every registered method."""

import json
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import docsieve as ds
from docsieve.errors import InputError
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.methods import registry
from docsieve.methods.query import matches
from docsieve.store.arrays import pack_arrays, unpack_arrays

DEFAULTS = {"keywords": "flood* OR levee", "encoder": "none", "random_state": 0}
QUICK = {
    "expansion": {"n_neighbours": 1, "dimensions": 20},
    "topics": {"n_topics": 10, "max_iterations": 10},
    "naivebayes": {"alpha": 0.1},
}
ON_TORCH = ("bert", "neural", "finetuned")  # each has a file of tests that trains it


@pytest.fixture(params=[*(n for n in registry.names() if n not in ON_TORCH), "estimator"])
def retriever(request):
    if request.param == "estimator":
        return registry.as_method(LogisticRegression(class_weight="balanced"))
    return registry.build(request.param, DEFAULTS, QUICK.get(request.param, {}))


@pytest.mark.parametrize("name", registry.names())
def test_a_class_says_all_that_the_jobs_ask(name):
    cls = registry.get(name)
    assert cls.name == name
    assert cls.title
    assert re.fullmatch("#[0-9a-fA-F]{6}", cls.colour)
    assert all(registry.variants()[variant] is cls for variant in cls.variants)
    method = registry.build(name, DEFAULTS, {})
    named = {*cls.compare_settings, *cls.transfer_settings, *cls.ignored_defaults, *method.space()}
    assert named <= set(cls.parameters()) == set(method.get_params())


def test_it_runs_in_a_project_and_is_described_and_restored(retriever, small):
    index = Index(Tokens.from_texts(small.texts))
    pool = SimpleNamespace(
        texts=small.texts,
        corpus=lambda: small,
        matches=lambda queries: {query: matches(query, index) for query in queries},
    )
    rows = np.random.default_rng(0).permutation(len(small))[:300]
    relevant = small.labels.to_numpy(bool)[rows]
    run = retriever.run(pool, rows, relevant)
    assert run.learnt == retriever.learns
    assert run.retrieved.tolist() == run.method.predict(small).tolist()
    about = json.loads(json.dumps(run.method.about())) | {"n_labels": 300}
    assert registry.phrase(retriever.name, about)
    if (state := run.method.state()) is not None:
        restored = registry.restored(unpack_arrays(pack_arrays(state)))
        np.testing.assert_allclose(restored.judge(small.texts)[0], run.scores, atol=1e-5)
    else:
        assert retriever.name in ("naivebayes", "logisticregression")
    if retriever.learns:
        with pytest.raises(InputError, match="there are 0 and 300"):
            retriever.run(pool, rows, np.zeros(300, bool))


def test_building_checks_the_name_and_the_options():
    assert registry.build("svm", DEFAULTS, {"random_state": 3}).random_state == 3
    assert registry.build("expansion", DEFAULTS, {}).encoder == "auto"
    with pytest.raises(InputError, match="one of keywords"):
        registry.get("forest")
    with pytest.raises(InputError, match="Did you mean n_topics="):
        registry.build("topics", DEFAULTS, {"n_topic": 5})
    with pytest.raises(InputError, match="no keywords"):
        registry.build("keywords", {"keywords": None}, {})


def test_asking_the_registry_loads_no_heavy_library():
    script = (
        "import sys, docsieve.cli; from docsieve.methods import registry; registry.names()\n"
        "assert 'sklearn' not in sys.modules; registry.variants()\n"
        "assert not {'gensim', 'torch', 'optuna'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_protocol(retriever, small):
    labels = small.labels.astype(int)
    before = retriever.get_params()
    assert is_classifier(retriever)
    assert retriever.fit(small.to_pandas()["text"], labels) is retriever
    assert retriever.get_params() == before
    texts = [*small.texts[:50], "", None, "unseen words"]
    scores = retriever.decision_function(texts)
    assert retriever.predict(texts).tolist() == (scores > 0).astype(int).tolist()
    assert retriever.predict([]).shape == (0,)
    again = clone(retriever).fit(small, labels)
    np.testing.assert_array_equal(again.decision_function(texts), scores)


def test_in_a_pipeline_it_beats_chance(retriever, small):
    pipeline = make_pipeline(
        FunctionTransformer(lambda texts: [t.upper() for t in texts]), retriever
    )
    scores = cross_val_score(pipeline, small.texts, small.labels.astype(int), cv=2, scoring="f1")
    assert scores.mean() > 0.2


def test_bad_input(retriever):
    with pytest.raises(InputError, match="True/False or 1/0"):
        retriever.fit(["a", "b"], ["oil", "grain"])
    with pytest.raises(InputError, match="2 texts and 1 labels"):
        retriever.fit(["a", "b"], [1])
    with pytest.raises(InputError, match="in a list"):
        retriever.fit("one text", [1])
    if not isinstance(retriever, ds.Keywords):
        with pytest.raises(NotFittedError):
            retriever.predict(["a"])
