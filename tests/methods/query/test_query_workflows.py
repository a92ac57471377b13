"""Queries with the databases' operators in all that takes keywords, and in older studies."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import docsieve as ds
from docsieve.errors import QueryError
from docsieve.methods import registry
from docsieve.progress import Watcher, watched
from docsieve.store import upgrading
from docsieve.store.study import Study
from docsieve.store.subjects import SubjectStore

QUERY = "(eau OR crue!) w/s monte AND atleast1 ville"
TEXTS = [
    "L'eau monte dans la ville.",
    "Les crues de l'été: le fleuve monte en ville.",
    "L'eau est froide. Le prix monte en ville.",
    "Il pleut sur l'herbe et dans le jardin.",
]
FOUND = [True, True, False, False]


@pytest.fixture
def corpus():
    frame = pd.DataFrame({"text": [f"{text} {n}" for n in range(15) for text in TEXTS]})
    return ds.Corpus.from_pandas(frame.assign(label=FOUND * 15), label="label")


def test_a_project_explains_learns_from_and_applies_a_query(corpus, tmp_path):
    project = ds.Project.create(tmp_path / "p", corpus, f"{QUERY} NOT egout", encoder="none")
    with watched(watcher := Watcher()):
        table = project.keyword_table()
    notes = {note.kind: note for note in watcher.notes}
    understood = "((eau OR crue*) W/S monte) AND ATLEAST1(ville) AND NOT egout"
    assert notes["query_read"].fields["query"] == understood
    assert notes["unmatched_keywords"].fields["keywords"] == ["egout"]
    assert table.set_index("term")["hits"].to_dict() == {
        "eau": 30,
        "crue*": 15,
        "monte": 45,
        "ville": 45,
    }
    truth = corpus.labels.set_axis(corpus.ids)
    assert truth[project.next_batch(2, strategy="most-likely")["doc_id"]].all()

    project.add_labels(truth[:8].to_dict())
    corpus.to_pandas().to_parquet(tmp_path / "new.parquet")
    for name in ("keywords", "learner"):
        frozen = project.retrieve(name, use_labels=False)
        ds.apply(project, tmp_path / "new.parquet", tmp_path / name, retrieval=name, workers=1)
        applied = pd.read_parquet(tmp_path / name)
        assert applied["relevant"].tolist() == frozen["relevant"].tolist() == FOUND * 15
        assert applied["score"].tolist() == pytest.approx(frozen["score"].tolist(), abs=1e-5)


def test_expansion_widens_each_side_of_a_distance():
    from docsieve.features.vectors.word_vectors import keyed

    vectors = keyed(
        ["eau", "fleuve", "monte", "grimpe"], np.array([[9, 0], [9, 1], [0, 9], [1, 9]])
    )
    expanded = ds.ExpandedKeywords("eau w/2 monte", 1, vectors=vectors).fit(TEXTS)
    assert expanded.query_ == "(eau OR fleuve) W/2 (monte OR grimpe)"
    assert expanded.predict(TEXTS).tolist() == FOUND


@pytest.mark.parametrize(("preset", "n_found"), [("quick", 30), ("paper", 15)])
def test_the_paper_preset_keeps_quantedas_tokens(corpus, preset, n_found):
    settings = {"dfm_engine": "native", "n_lists": 2}
    results = ds.compare(corpus, ["keywords"], keywords=QUERY, preset=preset, **settings)
    own = results.to_pandas().query("scoring == 'as given'").iloc[0]
    assert (own["tp"], own["fp"]) == (n_found, 0)
    assert ("l'été" in set(results.details("predictive_terms")["term"])) == (preset == "paper")


def test_a_saved_query_without_a_tokenizer_finds_what_it_found():
    saved = upgrading.model({"kind": "query", "query": 'eau OR adj3 OR #1 OR "crue !"'})
    texts = ["l'eau", "eau", "adj3", "#1", "crue!", "crues"]
    expected = [False, True, True, True, True, False]
    assert registry.restored(saved).predict(texts).tolist() == expected
    assert registry.restored(registry.restored(saved).state()).predict(texts).tolist() == expected


def test_saved_models_without_a_tokenizer_keep_quantedas(corpus):
    def without_tokens(state):
        if not isinstance(state, dict):
            return state
        return {key: without_tokens(value) for key, value in state.items() if key != "tokens"}

    hybrid = ds.Hybrid("eau", encoder="none", characters=False)
    rule = ds.TopicRule(
        n_topics=2, topics=[1], max_iterations=10, dfm_engine="native", ctm_engine="native"
    )
    for method in (hybrid, rule):
        state = method.fit(corpus, corpus.labels).state()
        for saved, splits in ((state, True), (without_tokens(state), False)):
            # Snowball 3 takes l' off by itself, and leaves jusqu'.
            restored = registry.restored(upgrading.model(saved))
            elided, spaced = restored.judge(["jusqu'herbe", "jusqu ' herbe"])[0]
            assert (elided == pytest.approx(spaced)) == splits


def test_a_project_whose_query_is_refused_opens_and_says_how_to_revise_it(tmp_path):
    stored = Path(__file__).parents[2] / "fixtures" / "format-2"
    folder = shutil.copytree(stored / "project", tmp_path / "project")
    subjects = SubjectStore(Study(folder))
    subjects.revise(int(subjects.listed().iat[0, 0]), {"keywords": "flood[ti] OR levee"})

    with watched(watcher := Watcher()):
        project = ds.Project.open(folder)
    assert "position 6" in watcher.notes[0]
    assert "revise()" in watcher.notes[0]
    recorded = pd.read_parquet(stored / "export.parquet")
    assert project.to_pandas()["relevant"].tolist() == recorded["relevant"].tolist()
    assert project.estimate()["estimate"].notna().all()
    for needs_keywords in (project.next_batch, project.keyword_table):
        with pytest.raises(QueryError, match=r"revise\(\)"):
            needs_keywords()
    project.revise("flood[tiab] OR levee")
    assert len(project.next_batch(3)) == 3


@pytest.mark.parametrize(
    ("language", "text", "kept", "left_out"),
    [
        ("fr", "Il dit qu'il a vu l'inondation d'une ville et de l'usine.", "inondation", "d'une"),
        ("it", "Il livello dell'acqua e l'alluvione di una città.", "acqua", "dell'acqua"),
        ("tr", "Bu şey için bir sel oldu ve şu nehir çok taştı.", "nehir", "şey"),
        ("pl", "To jest powódź, która się zaczęła w nocy i nie ustaje.", "powódź", "się"),
        ("cs", "To je povodeň, která se stala v noci a ještě není pryč.", "povodeň", "která"),
        ("uk", "Це повінь, яка була вночі, і вона ще не минула для нас.", "повінь", "була"),
        ("ru", "Это наводнение было в городе, и он не знал, что с ним.", "наводнение", "было"),
        ("el", "Η πλημμύρα είναι στην πόλη και από το ποτάμι.", "πλημμύρα", "είναι"),
        ("ar", "كان الفيضان فِي المدينة من النهر إلى البحر", "الفيضان", "في"),
        ("id", "Banjir yang terjadi di kota itu dan di desa ini.", "banjir", "yang"),
        ("es", "La riada que llegó a la ciudad y a los pueblos del sur.", "riada", "los"),
        ("pt", "A cheia que chegou à cidade e não foi uma das piores.", "cheia", "uma"),
    ],
)
def test_stop_words_follow_the_language(language, text, kept, left_out):
    dfm = ds.build_dfm([text], stem=False, min_docs=1)
    assert dfm.language == language
    assert kept in dfm.terms
    assert left_out not in dfm.terms


def test_suggested_terms_hold_no_stop_words(tmp_path):
    texts = ["To jest ulewa, która się zaczęła", "Powódź w mieście", "Mecz w mieście"] * 10
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": texts}))
    project = ds.Project.create(tmp_path, corpus, "powódź", encoder="none")
    project.add_labels({"1": True, "4": True, "3": False})
    suggested = set(project.suggest_terms()["term"])
    assert "ulewa" in suggested
    assert not suggested & {"to", "jest", "która", "się", "w"}
