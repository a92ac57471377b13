"""A real ``dask scheduler`` with ``dask worker`` processes on loopback."""

import json
import logging
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import docsieve as ds
from docsieve import cluster
from docsieve.corpus import streams
from docsieve.store.applied import Output


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, its two workers, its own process, and what starts a worker."""
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:

        def start(*words):
            common = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
            command = [sys.executable, "-m", "dask", *words, *common, "--scheduler-file=at"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        start_worker = partial(start, "worker", "--nthreads", "1", "--no-nanny")
        workers = [start_worker(), start_worker()]
        with Client(scheduler_file=folder / "at", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "at").read_text())["address"], workers, scheduler, start_worker


def test_a_comparison_gives_the_same_scores(dask, small, tiny_settings, study):
    methods = ["keywords", "topics", "svm-active", "hybrid"]
    there = ds.compare(
        small, methods, keywords=["flood", "levee"], scheduler=dask[0], **tiny_settings
    ).to_pandas()
    here = study.to_pandas()
    columns = ["method", "variant", "setting", "fold", "tp", "fp", "fn"]
    here = here[here["method"].isin(methods)]
    assert there[columns].to_csv(index=False) == here[columns].to_csv(index=False)


def test_a_transfer_study_gives_the_same_trials_and_scores(dask, synthetic):
    corpus = ds.Corpus.from_pandas(synthetic.to_pandas().head(900), label="label")
    options = {"models": ["nb", "svm"], "by": "outlet", "test_on": "coast", "trials": 3, "seeds": 2}
    here, there = ds.transfer(corpus, **options), ds.transfer(corpus, scheduler=dask[0], **options)
    pd.testing.assert_frame_equal(there.trials(), here.trials())
    pd.testing.assert_frame_equal(there.predictions(), here.predictions())


def test_workers_embed_into_the_callers_cache(dask, monkeypatch):
    texts = ["A text that only the cluster has seen.", "And another."]
    expected = ds.Encoder(cache=False).encode(texts)
    monkeypatch.setattr(ds.Encoder, "_embed", None)  # in this process only
    assert np.allclose(ds.Encoder().encode(texts, scheduler=dask[0]), expected, atol=1e-6)
    assert np.allclose(ds.Encoder().encode(texts), expected, atol=1e-6)


def test_a_project_of_several_subjects_embeds_and_applies_there(dask, small, tmp_path):
    frame = small.to_pandas().head(200)
    frame["text"] += " Seen on a cluster."
    subjects = {"floods": "flood*", "farming": "harvest"}
    project = ds.Project.create(tmp_path / "p", ds.Corpus.from_pandas(frame), subjects=subjects)
    project.embed(scheduler=dask[0])
    ids = project.metadata()["doc_id"][:60]
    project.add_labels({i: ["floods"] * bool(y) for i, y in zip(ids, small.labels, strict=False)})
    project["floods"].retrieve()
    frame[["text"]].to_parquet(tmp_path / "new.parquet")
    ds.apply(project["floods"], tmp_path / "new.parquet", tmp_path / "out", scheduler=dask[0])
    scores = pd.read_parquet(tmp_path / "out")["score"]
    np.testing.assert_allclose(scores, project["floods"].frozen()["score"], atol=1e-4)


def test_a_workers_error_keeps_its_kind_fields_and_remedy(dask):
    read = partial(ds.Corpus.from_pandas, pd.DataFrame({"body": ["a"]}))
    with cluster.on_cluster(dask[0]), pytest.raises(ds.errors.InputError) as caught:
        list(cluster.spread(read, ["txt"]))
    assert (caught.value.kind, caught.value.fields["column"]) == ("no_column", "txt")
    assert caught.value.message.remedy == "Name one with {text=}."


def test_workers_with_another_version_are_refused(dask, small, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.1")
    with pytest.raises(ds.errors.ClusterError, match="same environment"):
        ds.compare(small, "keywords", scheduler=dask[0])


def test_apply_gives_the_same_rows_though_a_worker_is_killed(dask, small, tmp_path, monkeypatch):
    address, workers, *_ = dask
    hybrid = ds.Hybrid("flood*", encoder="none").fit(small, small.labels)
    pd.DataFrame({"text": small.texts * 4}).to_parquet(tmp_path / "new.parquet")
    monkeypatch.setattr(streams, "MOST_ROWS", 200)
    ds.apply(hybrid, tmp_path / "new.parquet", tmp_path / "here", workers=1)
    write = Output.write

    def write_and_kill(self, number, *rest):
        write(self, number, *rest)
        if number == 4:
            workers[0].kill()

    monkeypatch.setattr(Output, "write", write_and_kill)
    ds.apply(hybrid, tmp_path / "new.parquet", tmp_path / "there", scheduler=address)
    assert workers[0].wait() != 0
    pd.testing.assert_frame_equal(*(pd.read_parquet(tmp_path / name) for name in ("here", "there")))


def test_work_waits_for_a_new_worker_and_says_so(dask, monkeypatch):
    address, workers, _, start_worker = dask
    said = []

    def join(message):
        said.append(message)
        workers.append(start_worker())

    monkeypatch.setattr(cluster, "say", join)
    with cluster.on_cluster(address):
        for worker in workers:
            worker.kill()
        assert sorted(cluster.spread(abs, [-1, -2, -3])) == [1, 2, 3]
    assert said == [f"Waiting for a worker to join {address}."]


def test_a_lost_scheduler_gives_one_message(dask, small, tmp_path, monkeypatch, caplog):
    address, _, scheduler, _ = dask
    pd.DataFrame({"text": small.texts * 4}).to_parquet(tmp_path / "new.parquet")
    monkeypatch.setattr(streams, "MOST_ROWS", 200)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 3)
    monkeypatch.setattr(Output, "write", lambda *_: scheduler.kill())
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    flood = ds.Keywords("flood*").fit(small, small.labels)
    with pytest.raises(ds.errors.ClusterError, match="was lost"):
        ds.apply(flood, tmp_path / "new.parquet", tmp_path / "out", scheduler=address)
    assert "Traceback" not in caplog.text


def test_an_address_where_nothing_listens_is_named(small, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ds.errors.ClusterError, match="No Dask scheduler answers"):
            ds.compare(small, "keywords", scheduler=address)


def test_a_tls_address_without_a_key_names_the_settings(small):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ds.errors.ClusterError, match="TLS__CLIENT__KEY"):
            ds.compare(small, "keywords", scheduler=address)
