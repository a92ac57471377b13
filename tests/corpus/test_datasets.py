import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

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
