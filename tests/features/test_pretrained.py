"""Which files of a pretrained model are used, how they are pooled, and what the hub is told."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_url

import docsieve as ds
from docsieve.errors import DownloadError
from docsieve.features.blocks import VectorFeatures
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder import ENGLISH
from docsieve.features.vectors.encoder_runtimes import ONNX_FILE
from docsieve.features.vectors.pooling import pool, pooling_modes
from docsieve.store import upgrading

POOLING = "1_Pooling/config.json"
OLD, NEW = "a" * 40, "b" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves the commits of any one model, as the Hugging Face hub would."""

    def do_HEAD(self):
        self.server.agents.append(self.headers["User-Agent"])
        asked, _, name = self.path.partition("/resolve/")[2].partition("/")
        commit = self.server.main if asked == "main" else asked
        content = self.server.commits[commit].get(name, b"")
        self.send_response(self.server.failure or (200 if content else 404))
        if not self.server.failure:
            self.send_header("X-Repo-Commit", commit)
            self.send_header("X-Error-Code", "" if content else "EntryNotFound")
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def served(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as web:
        web.main, web.commits, web.failure, web.agents = OLD, {OLD: {"config.json": b"{}"}}, 0, []
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{web.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        assert hf_hub_url("a/b", "c").startswith(address)
        yield web
        web.shutdown()


def ask_for(folder, config):
    (folder / POOLING).parent.mkdir(parents=True, exist_ok=True)
    (folder / POOLING).write_text(json.dumps(config))
    return str(folder)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, [4, 2]),
        ({"pooling_mode": "cls"}, [1, 5]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 5]),
        ({"pooling_mode": "mean", "pooling_mode_cls_token": True}, [4, 2]),
        ({"pooling_mode": ["lasttoken", "max"]}, [3, 1, 8, 5]),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, [8, 5, 4, 2]),
        ({"pooling_mode": "weightedmean"}, [26 / 6, 8 / 6]),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, [12 / 3**0.5, 6 / 3**0.5]),
    ],
)
def test_pooling_in_both_of_its_spellings(config, expected, tmp_path):
    modes = pooling_modes(ask_for(tmp_path, config), "")
    assert pool(np.array([[1.0, 5], [8, 0], [3, 1]]), modes) == pytest.approx(expected)


def test_an_unknown_pooling_is_refused(tmp_path):
    with pytest.raises(DownloadError, match="asks for the pooling median"):
        pooling_modes(ask_for(tmp_path, {"pooling_mode": "median"}), "")


def test_an_onnx_folder_is_pooled_as_it_asks(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in (ONNX_FILE, "tokenizer.json"):
        shutil.copy(hub.model_file(ENGLISH, name, ""), tmp_path / name)
    (both,) = ds.Encoder(ask_for(tmp_path, {"pooling_mode": ["cls", "mean"]})).encode(["A flood."])
    (usual,) = ds.Encoder().encode(["A flood."])
    np.testing.assert_allclose(both[384:] / np.linalg.norm(both[384:]), usual, atol=1e-6)


@pytest.mark.torch
def test_a_torch_model_is_pooled_as_it_asks(small_model, tmp_path):
    from transformers import pipeline

    texts = ["A flood.", "The river rose over its banks at night."]
    theirs = pipeline("feature-extraction", small_model, device="cpu")
    theirs.save_pretrained(tmp_path)
    expected = np.array([[*text[0][0], *text[0][-1]] for text in theirs(texts)])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    ours = ds.Encoder(ask_for(tmp_path, {"pooling_mode": ["cls", "lasttoken"]}))
    np.testing.assert_allclose(ours.encode(texts), expected, atol=1e-4)


def test_only_the_hubs_word_shows_that_there_is_no_pooling_file(served):
    hub.model_file("a/b", "config.json", "")
    served.failure = 403
    with pytest.raises(DownloadError, match="Could not load"):
        pooling_modes("a/b", "")
    served.failure = 404  # as a mirror says it
    assert pooling_modes("a/b", "") == ("mean",)
    served.failure = 0
    assert pooling_modes("a/b", "") == ("mean",)
    served.failure = 403
    assert pooling_modes("a/b", "") == ("mean",)


def test_offline_a_pooling_file_that_was_never_asked_for_is_an_error(served, monkeypatch):
    hub.model_file("a/b", "config.json", "")
    served.commits[OLD][POOLING] = b'{"pooling_mode": "cls"}'
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", "no address")
        with pytest.raises(DownloadError, match="Could not load"):
            pooling_modes("a/b", "")
    assert pooling_modes("a/b", "") == ["cls"]


def test_one_revision_gives_all_files_and_names_the_cache(served, tmp_path):
    served.commits = {OLD: {"config.json": b"{}", "w": b"old"}, NEW: {"config.json": b"{}"}}
    first = ds.Encoder("a/b").identity()
    served.main = NEW
    assert hub.model_file("a/b", "w", "").read_bytes() == b"old"
    assert ds.Encoder("a/b").identity() == first
    shutil.rmtree(tmp_path / "hub")
    assert ds.Encoder("a/b").identity() != first


def test_the_hub_is_told_nothing_of_the_machine(served, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)  # as if imported first
    hub.model_file("a/b", "config.json", "")
    told = {part.partition("/")[0] for agent in served.agents for part in agent.split("; ")}
    assert told == {"unknown", "hf_hub", "python"}


def test_a_saved_learner_refuses_another_pooling(small, tmp_path):
    shutil.copytree(hub.model_file(ENGLISH, ONNX_FILE, "").parents[1], tmp_path, dirs_exist_ok=True)
    few = small.to_pandas().groupby("label").head(10)
    learner = ds.Hybrid(encoder=ask_for(tmp_path, {"pooling_mode": "mean"}))
    learner.fit(few["text"].tolist(), few["label"].to_numpy(bool))
    saved, texts = learner.state(), ["A flood."]
    scores = ds.Hybrid.restored(saved).decision_function(texts)
    np.testing.assert_allclose(scores, learner.decision_function(texts))
    ask_for(tmp_path, {"pooling_mode": "cls"})
    with pytest.raises(ds.errors.InputError, match=r"pooling mean .* has the pooling cls"):
        ds.Hybrid.restored(saved).decision_function(texts)
    del saved["views"]["vectors"]["edition"]
    assert np.isfinite(ds.Hybrid.restored(upgrading.model(saved)).decision_function(texts)).all()


def test_saved_features_refuse_another_revision(served):
    saved = {"model": "a/b", "edition": ds.Encoder("a/b").edition(), "mean": np.zeros(2)}
    shutil.rmtree(constants.HF_HUB_CACHE)
    served.commits[NEW], served.main = served.commits[OLD], NEW
    with pytest.raises(ds.errors.InputError, match=f"{OLD}.*{NEW}"):
        VectorFeatures.restored(saved).transform(["A flood."])
