import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

import docsieve as ds


@contextmanager
def explorer(*arguments, cwd=None):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "docsieve", "explore", *arguments, "--port", str(port)]
    with subprocess.Popen([*command, "--no-browser"], cwd=cwd) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_the_page_shows_every_method_and_downloads_the_scores(page, study):
    with explorer(str(study.folder)) as address:
        page.goto(address)
        chart = page.locator(".js-plotly-plot")
        for words in ("Keyword lists and expansion", "Topic rules", "svm-active", "held out"):
            expect(chart).to_contain_text(words)
        page.get_by_text("Recall", exact=True).first.click()
        expect(chart.locator(".ytitle")).to_have_text("Recall")
        with page.expect_download() as download:
            page.get_by_text("Download all scores").click()
        assert len(pd.read_csv(download.value.path())) == len(study.to_pandas())


def test_missing_and_damaged_studies_give_a_helpful_page(page, tmp_path):
    with explorer(cwd=tmp_path) as address:
        page.goto(address)
        expect(page.get_by_text("There is no study in this folder")).to_be_visible()
        (tmp_path / "study.sqlite").write_bytes(b"not a database" * 100)
        page.reload()
        expect(page.get_by_text("The file is damaged")).to_be_visible()


@pytest.mark.parametrize("method", ["keywords", "topics", "svm-active"])
def test_one_method_alone_is_drawn(small, tiny_settings, method):
    results = ds.compare(small, method, **tiny_settings)
    dots = [t for t in ds.figures.side_by_side(results).data if t.mode == "markers"]
    assert sorted(y for t in dots for y in t.y) == sorted(results.to_pandas()["f1"].fillna(0))
