"""Every cached file may be cut short or garbled, and the work goes on to the same result."""

import hashlib
import os
import runpy
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pooch
import pytest

import docsieve as ds
from docsieve.corpus.downloads import locate
from docsieve.features.vectors import hub
from docsieve.features.vectors.encoder import ENGLISH
from docsieve.features.vectors.vector_cache import VectorCache


def emptied(data):
    return b""


def cut_short(data):
    return data[: len(data) // 2]


def garbled(data):
    """Of the same length and with the same start, so that most readers notice nothing."""
    start = len(data) - min(len(data) // 2, 200)
    return data[:start] + bytes(255 - byte for byte in data[start:])


DAMAGE = [emptied, cut_short, garbled]


def damage(files, how):
    files = [file for file in files if file.is_file()]
    assert files
    for file in files:
        data, changed = file.read_bytes(), file.stat().st_mtime_ns
        file.unlink()  # it may be mapped
        file.write_bytes(how(data))
        os.utime(file, ns=(changed, changed + 10**9))


@pytest.fixture(autouse=True)
def _empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCSIEVE_CACHE", str(tmp_path / "cache"))


def test_a_projects_features_and_vectors(small, tmp_path):
    def scores():
        return ds.Project.open(tmp_path / "p").browse()["score"].tolist()

    corpus = ds.Corpus.from_pandas(small.to_pandas().head(12))
    ds.Project.create(tmp_path / "p", corpus).add_labels({"1": True, "2": False})
    expected = scores()
    (own := tmp_path / "p" / "cache" / "words-of-my-own").mkdir()
    for how in DAMAGE:
        for pattern in ("*.npy", "*"):
            damage([*tmp_path.glob(f"p/cache/*/{pattern}"), *tmp_path.rglob("vectors/*")], how)
            assert scores() == expected
    assert own.exists()


def test_no_garbled_vector_is_handed_out():
    vectors = {str(number): np.full(100, number, np.float32) for number in range(30)}
    cache, random = VectorCache("model", ""), np.random.default_rng(0)
    cache.put(vectors)
    whole = cache.file.read_bytes()
    for place in random.integers(len(whole), size=100):
        cache.file.write_bytes(whole[:place] + random.bytes(8) + whole[place + 8 :])
        for text, vector in cache.get(list(vectors)).items():
            np.testing.assert_array_equal(vector, vectors[text])
    shutil.rmtree(cache.file.parent)
    assert cache.get(["1"]) == {}


def test_downloads_with_a_known_digest(tmp_path):
    (tmp_path / "a.sgm").write_text("articles")
    with tarfile.open(tmp_path / "set.tgz", "w:gz") as archive:
        archive.add(tmp_path / "a.sgm", "b.sgm")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        urls = {
            f"http://127.0.0.1:{web.server_port}/{name}": pooch.file_hash(tmp_path / name)
            for name in ("a.sgm", "set.tgz")
        }
        locate("served", "*.sgm", urls)
        for how in DAMAGE:
            for pattern in ("a.sgm", "*"):
                damage((tmp_path / "cache").rglob(pattern), how)
                found = locate("served", "*.sgm", urls)
                assert [file.read_text() for file in found] == ["articles"] * 2
        web.shutdown()


def test_compiled_code(tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text(
        "from docsieve.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    )
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def hits():
        double = runpy.run_path(tmp_path / "doubling.py", run_name="__main__")["double"]
        assert double(4) == 8
        return sum(double.stats.cache_hits.values())

    assert [hits(), hits()] == [0, 1]
    for pattern in ("*.nbi", "*.nbc"):
        for how in (emptied, cut_short):
            damage(tmp_path.rglob(pattern), how)
            assert [hits(), hits()] == [0, 1]


class Hub(SimpleHTTPRequestHandler):
    """Serves a snapshot's files as the Hugging Face hub would."""

    def translate_path(self, path):
        return super().translate_path(path.partition(Path(self.directory).name)[2])

    def end_headers(self):
        content = Path(self.translate_path(self.path)).read_bytes()
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", Path(self.directory).name)
        super().end_headers()


def test_a_models_files(tmp_path, monkeypatch):
    from huggingface_hub import constants

    expected = ds.Encoder(cache=False).encode(["A flood."])
    snapshot = hub.model_file(ENGLISH, "tokenizer.json", "").parent
    copy = shutil.copytree(snapshot.parents[1], tmp_path / snapshot.parents[1].name)
    damage(copy.glob("snapshots/*/**/*"), cut_short)
    with HTTPServer(("127.0.0.1", 0), partial(Hub, directory=snapshot)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{web.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        np.testing.assert_array_equal(ds.Encoder(cache=False).encode(["A flood."]), expected)
        web.shutdown()
