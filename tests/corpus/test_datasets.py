import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

import docsieve as ds
from docsieve.corpus.downloads import locate
from docsieve.errors import DownloadError, InputError


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "size", "relevant"),
    [
        ("reuters", 10377, 566),
        ("sbic", 9357, 213),
        ("manifestos", 7322, 283),
        ("germeval", 8541, 976),
        ("mr", 10662, 5331),
        ("cr", 3771, 2405),
    ],
)
def test_published_counts(name, size, relevant):
    corpus = ds.datasets.load(name)
    assert (len(corpus), corpus.labels.sum()) == (size, relevant)


def test_the_crowds_readings_belong_to_the_manifestos_sentences(data):
    readings = ds.datasets.readings("manifestos")
    published = pd.read_csv(data / "uk_manifestos/sentences.csv.gz", index_col="doc_id")
    counts = published["crowd_immigration_n"].dropna()
    assert readings["doc_id"].value_counts().to_dict() == counts.to_dict()
    assert (readings.groupby("doc_id")["label"].mean() > 0.5).sum() == 254
    hostile = readings["stance"].dropna().eq("hostile").groupby(readings["doc_id"].str[:3]).mean()
    assert hostile["BNP"] > 0.5 > hostile["Gre"]


def test_the_publishers_jobs_become_readings(tmp_path, monkeypatch):
    heading = "_worker_id,_ip,immigr_scale,policy_area,manifestoid,sentenceid\n"
    waves = ["77,x,,1,Con 2010,111\n77,x,1,4,screener,5\n", "12,x,-1,4,Con 2010,91\n"]
    (tmp_path / "coders").mkdir()
    for wave, rows in enumerate(waves, 1):
        (tmp_path / f"coders/f{wave}_immigration{wave}.csv").write_text(heading + rows)
    monkeypatch.setenv("DOCSIEVE_DATA", str(tmp_path))
    assert ds.datasets.readings("manifestos").fillna("").to_numpy().tolist() == [
        ["Con_2010_2", "w1", False, ""],
        ["Con_2010_1", "w2", True, "favourable"],
    ]
    with pytest.raises(InputError, match="manifestos"):
        ds.datasets.readings("reuters")


def test_any_reuters_topic(reuters):
    listed = reuters.to_pandas()["topics"].str.split(",").map(lambda topics: "grain" in topics)
    assert ds.datasets.load("reuters", "Grain").labels.tolist() == listed.tolist()
    with pytest.raises(InputError, match=r'no topic "oil".*crude'):
        ds.datasets.load("reuters", "oil")


def test_synthetic_keywords_are_ambiguous_and_miss_one_outlet(synthetic):
    frame = synthetic.to_pandas()
    frame["found"] = ds.Keywords(ds.datasets.keywords("synthetic")).predict(synthetic)
    recall = frame[frame["label"]].groupby("outlet")["found"].mean()
    assert frame["label"].mean() < 0.06
    assert frame.loc[frame["found"], "label"].mean() < 0.7
    assert recall["coast"] < recall["valley"] / 2
    assert ds.datasets.load("synthetic").fingerprint() == synthetic.fingerprint()


def test_download_is_checked_unpacked_and_kept(tmp_path):
    (tmp_path / "a.sgm").write_text("articles")
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.sgm", "a.sgm")
    digest = hashlib.sha256((tmp_path / "set.tar.gz").read_bytes()).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/set.tar.gz"
        with pytest.raises(DownloadError, match="DOCSIEVE_DATA"):
            locate("tampered", "*.sgm", {url: "0" * 64})
        files = locate("served", "*.sgm", {url: digest})
        server.shutdown()
    assert [file.read_text() for file in files] == ["articles"]
    assert locate("served", "*.sgm", {url: digest}) == files
