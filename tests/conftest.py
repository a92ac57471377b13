import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from hypothesis import settings
from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect, sync_playwright

import docsieve as ds
from docsieve.rbridge.session import resolve_engine

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

_SLOW_FILES = {"test_docs.py", "test_benchmarks.py"}  # besides those that open a browser


def pytest_collection_modifyitems(items):
    """Slow files go first, so that workers end together on the quick ones. A browser on a busy
    machine can lose a race, so its tests get further tries, which the summary counts."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=2))
    slow = {
        item.path
        for item in items
        if item.path.name in _SLOW_FILES or "browser" in item.fixturenames
    }
    items.sort(key=lambda item: item.path not in slow)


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


@contextmanager
def _exploring(docsieve, **options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*docsieve, "explore", "--no-browser", "--port", str(port)]

    def address(page="", **parameters):
        return f"http://127.0.0.1:{port}/{page}?{urlencode(parameters)}"

    with subprocess.Popen(command, **options) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield address
        finally:
            server.kill()


@pytest.fixture(scope="session")
def exploring():
    """Runs a docsieve command's app within a block, and gives the address of a page."""
    return _exploring


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """Gives the address of a page of one running app, whose own folder starts empty."""
    with _exploring([sys.executable, "-m", "docsieve"], cwd=tmp_path_factory.mktemp("app")) as at:
        yield at


@pytest.fixture(scope="module")
def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    path = os.environ.get("DOCSIEVE_BROWSER") or next(filter(None, found), None)
    expect.set_options(timeout=180_000)
    with sync_playwright() as playwright:
        no_gpu = ["--disable-gpu", "--disable-software-rasterizer"]  # or the CPU emulates one
        browser = playwright.chromium.launch(executable_path=path, args=no_gpu)
        yield browser
        browser.close()


# Spinners and fades would be redrawn for as long as a test waits, which slows what it waits for.
_KEEP_STILL = """{
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after {animation: 0s !important; transition: 0s !important}");
  document.adoptedStyleSheets.push(still);
}"""


@pytest.fixture
def page(browser):
    """A tab in the browser of a coder called "me". It must end without a traceback, a script
    error or a request to another host."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(180_000)
        context.add_init_script(_KEEP_STILL)
        context.add_cookies([{"name": "docsieve-coder", "value": "me", "url": "http://127.0.0.1"}])
        tab, errors, hosts = context.new_page(), [], set()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield tab
        assert tab.get_by_test_id("stException").all_inner_texts() == []
        assert errors == []
        assert hosts <= {"127.0.0.1", None}


@pytest.fixture
def choose(page):
    """Pick from a menu. It is opened again if it closes, as it may while the page still moves."""

    def pick(menu, option):
        for _ in range(10):
            menu.click()
            with suppress(BrowserTimeoutError):
                return page.get_by_role("option", name=option).click(timeout=5000)
        pytest.fail(f"The menu never offered {option}.")

    return pick
