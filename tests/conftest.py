import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

import docsieve as ds
from docsieve.rbridge.session import resolve_engine

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCSIEVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DOCSIEVE_DATA"):
        pytest.skip("needs outside data: set DOCSIEVE_DATA")
    return Path(os.environ["DOCSIEVE_DATA"])


@pytest.fixture(scope="session")
def stm_reference(data):
    folder = data.parent / "reference" / "stm_reuters"
    if not folder.is_dir():
        pytest.skip("needs outside data: reference/stm_reuters beside DOCSIEVE_DATA")
    return folder


@pytest.fixture(scope="session")
def _stm():
    if resolve_engine("auto", "stm") != "stm":
        pytest.skip('needs stm: install.packages("stm")')


@pytest.fixture(scope="session")
def reuters(data):
    return ds.datasets.load("reuters")


@pytest.fixture(scope="session")
def synthetic():
    return ds.datasets.load("synthetic")


@pytest.fixture(scope="session")
def small(synthetic):
    return ds.Corpus.from_pandas(synthetic.to_pandas().head(900), label="label", name="small")


@pytest.fixture(scope="session")
def tiny_settings():
    return {
        "n_lists": 3,
        "max_neighbours": 2,
        "dimensions": 20,
        "n_topics": [4, 8],
        "max_iterations": 10,
        "folds": 3,
        "first_labels": 100,
        "max_labels": 200,
    }


@pytest.fixture(scope="session")
def study(small, tiny_settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies") / "small"
    return ds.compare(small, keywords=["flood", "levee"], out=folder, **tiny_settings)


@pytest.fixture(scope="session")
def small_model():
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def page():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    path = os.environ.get("DOCSIEVE_BROWSER") or next(filter(None, found), None)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_page()
        browser.close()
