"""The final fine-tuning step, with a small real encoder."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import docsieve as ds
from docsieve.errors import InputError
from docsieve.methods import registry
from docsieve.methods.hybrid.shortlist import presumed_irrelevant, presumed_relevant
from docsieve.methods.neural.stacking import cutoff_for, weigh_evidence
from docsieve.progress import Watcher, watched


def test_the_evidence_agrees_with_scikit_learn_and_a_bootstrap():
    random = np.random.default_rng(0)
    relevant = random.random(200) < 0.3
    first = (relevant + random.normal(size=200)).round(1)
    second = first + relevant + random.normal(size=200)
    evidence = weigh_evidence(first, second, relevant)
    assert evidence.first == pytest.approx(roc_auc_score(relevant, first))
    assert evidence.second == pytest.approx(roc_auc_score(relevant, second))
    gaps = [
        roc_auc_score(relevant[rows], second[rows]) - roc_auc_score(relevant[rows], first[rows])
        for rows in random.integers(200, size=(200, 200))
    ]
    assert evidence.standard_error == pytest.approx(np.std(gaps), rel=0.2)
    assert evidence.helps
    assert not weigh_evidence(first, first, relevant).helps


def test_a_second_opinion_that_is_noise_is_seldom_taken():
    random, relevant = np.random.default_rng(0), np.arange(250) < 80
    firsts = 1.2 * relevant + random.normal(size=(200, 250))
    taken = [weigh_evidence(s, s + random.normal(size=250), relevant).helps for s in firsts]
    assert np.mean(taken) < 0.02


def test_the_cutoff_gives_the_number_asked_for():
    scores = np.random.default_rng(0).normal(size=9)
    assert [(scores > cutoff_for(scores, n)).sum() for n in range(10)] == list(range(10))


def test_nothing_is_presumed_of_labelled_or_shortlisted_documents():
    margins, labelled = np.arange(50.0, -950.0, -1), np.array([0, 60, 999])
    assert presumed_irrelevant(margins, labelled).tolist() == list(range(150, 999))
    assert presumed_relevant(margins, labelled).tolist() == list(range(1, 25))


@pytest.fixture
def project(small, tmp_path):
    project = ds.Project.create(tmp_path / "floods", small, ["flood", "levee"], encoder="none")
    truth = small.labels.set_axis(small.ids)
    for _ in range(3):
        project.add_labels(truth[project.next_batch(20)["doc_id"]])
    return project


@pytest.mark.torch
def test_in_a_project_it_is_used_only_where_it_helps(project, small, monkeypatch):
    from docsieve.methods.neural.committee import Committee

    # A simulated encoder, which at first says the same of every text.
    known, read = dict.fromkeys(small.texts, False), []

    def odds(self, texts):
        read.extend(texts)
        return np.array([8.0 * known[text] - 4 for text in texts])

    monkeypatch.setattr(Committee, "log_odds", odds)
    monkeypatch.setattr(Committee, "add", lambda self, texts, *given: odds(self, texts[given[2]]))
    hybrid = project.retrieve("hybrid", use_labels=False)
    with watched(watcher := Watcher()):
        kept = project.retrieve("finetuned", use_labels=False)
    assert "no clear gain, so Hybrid decides alone" in watcher.notes[-1]
    np.testing.assert_array_equal(kept["score"], hybrid["score"])

    known.update(zip(small.texts, small.labels, strict=True))
    weak = {"use_labels": False, "keywords": "the"}
    alone, both = (project.retrieve(name, **weak) for name in ("hybrid", "finetuned"))
    labels = small.labels.to_numpy(bool)
    assert both["score"][labels].min() > alone["score"][labels].min()
    assert roc_auc_score(labels, both["score"]) == 1
    assert both["relevant"].sum() == pytest.approx(alone["relevant"].sum(), abs=5)
    assert len(set(read)) < len(small) / 2
    about = project.retrievals().set_index("name").loc["finetuned"]
    assert about["auc_both"] > about["auc_hybrid"]
    assert "all-MiniLM-L6-v2 together with" in registry.phrase("finetuned", about)


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore:Fine-tuning collapsed")
def test_in_a_comparison_it_learns_once_from_hybrids_labels(small):
    learner = ds.FineTuned(
        "flood*", encoder="none", use="encoder", epochs=2, retries=0, max_tokens=24
    )
    options = {"keywords": "flood*", "encoder": "none", "max_labels": 50, "folds_scored": 1}
    scores = ds.compare(small, {"own": learner}, **options).to_pandas()
    own = ds.compare(small, "hybrid", **options).to_pandas()
    assert scores["n_labels"].tolist() == [50]
    assert scores["n_relevant_labels"].item() == own["n_relevant_labels"].iloc[-1]
    assert scores["f1"].item() > 0.3


@pytest.mark.torch
def test_with_too_few_labels_or_bad_settings_it_says_so(small, capsys):
    learner = ds.FineTuned(encoder="none").fit(small.texts[:20], np.arange(20) < 2)
    assert learner.used_ == "hybrid"
    assert "needs 3 labels of each kind" in capsys.readouterr().err
    with pytest.raises(InputError, match="one of auto, both, encoder"):
        ds.FineTuned(use="never").check()
    assert "MiniLM-L12" in ds.FineTuned.variant("finetuned", {"language": "de"}).model


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore:Fine-tuning collapsed")
def test_bert_in_a_project_also_gets_ordinary_documents(project, small_model, monkeypatch):
    from docsieve.methods.neural.classifier import Classifier

    trained = []
    monkeypatch.setattr(Classifier, "train", lambda self, inputs, y, *rest: trained.append(y))
    project.retrieve(ds.Bert(small_model, head=2, tail=0, retries=0))
    assert (len(trained[0]), trained[0].sum()) == (120, project.counts()["n_relevant"])
