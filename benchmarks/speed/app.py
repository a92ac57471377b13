"""How soon the app shows a page and the next document on Reuters, beside a bare Streamlit app.

python -m benchmarks.speed.app
"""

import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import sized

HERE = Path(__file__).parent
BARE = ["streamlit", "run", str(HERE / "bare_app.py"), "--server.address=127.0.0.1"]
BARE += ["--server.headless=1", "--browser.gatherUsageStats=0"]
N_LABELS, N_AUDIT, N_VISITS, N_STARTS = sized((150, 50, 5, 11), (2, 2, 1, 1))
EXPLORER = {"Keywords": 3, "Topics": 3, "Learning": 5, "Documents": 0, "Overview": 5}
WORKBENCH = dict.fromkeys(("Query", "Codebook", "Label", "Browse", "Audit", "Coders", "Export"), 0)
# True once the script has ended and the page has drawn all its figures.
DRAWN = """([path, n]) => location.pathname === path
  && document.querySelector('[data-test-script-state=notRunning]')
  && !document.querySelector('[data-stale=true]')
  && document.querySelector('[data-testid=stMain]').innerText !== window.before
  && document.querySelectorAll('.js-plotly-plot .cartesianlayer:has(.subplot)').length === n"""


@contextmanager
def serving(command: list[str], port_flag: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = [sys.executable, "-m", *command, f"{port_flag}={port}"]
    with subprocess.Popen(started, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout or [] if "URL" in line)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def visit(tab: Page, link: str, path: str, n_figures: int) -> float:
    """Seconds from a click in the menu until the page stands."""
    tab.evaluate("window.before = document.querySelector('[data-testid=stMain]').innerText")
    item = tab.get_by_test_id("stSidebar").get_by_text(link, exact=True)
    start = time.perf_counter()
    item.dispatch_event("click")
    tab.wait_for_function(DRAWN, arg=[path, n_figures], polling=20)
    return time.perf_counter() - start


def tour(tab: Page, pages: dict[str, int]) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)
    for name, n_figures in list(pages.items())[: sized(None, 1)] * N_VISITS:
        times[name].append(visit(tab, name, f"/{name.lower()}", n_figures))
    return times


def label(tab: Page, truth: pd.Series, n: int) -> list[float]:
    """Seconds from each key until the next document, which comes once the label is on disk."""
    desk, times = tab.locator(".desk:not([data-document=''])[data-document]"), []
    shown = desk.element_handle()
    for _ in range(n):
        doc_id = desk.get_attribute("data-document")
        tab.wait_for_timeout(500)
        start = time.perf_counter()
        tab.keyboard.press("y" if truth[doc_id] else "n")
        changed = "([desk, id]) => ![id, ''].includes(desk.dataset.document)"
        tab.wait_for_function(changed, arg=[shown, doc_id], polling=5)
        times.append(time.perf_counter() - start)
    return times


def new_tab(browser: Browser) -> Page:
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    tab.set_default_timeout(120_000)
    return tab


def exploring(study: Path) -> AbstractContextManager[str]:
    return serving(["docsieve", "explore", str(study), "--no-browser"], "--port")


def first_page(
    browser: Browser, server: AbstractContextManager[str], path: str, n_figures: int
) -> dict[str, float]:
    """Seconds until the page stands, with a new server and an empty browser cache."""
    with new_tab(browser) as tab:
        commanded = time.perf_counter()
        with server as url:
            listening = time.perf_counter()
            tab.goto(url + path)
            tab.wait_for_function(DRAWN, arg=[path, n_figures], polling=20)
            drawn = time.perf_counter()
    return {"from the address": drawn - listening, "from the command": drawn - commanded}


def first_pages(browser: Browser, study: Path) -> pd.DataFrame:
    """The medians of both apps, which are started in turn."""
    peer, own = [], []
    for _ in range(N_STARTS):
        peer.append(first_page(browser, serving(BARE, "--server.port"), "/figure", 1))
        own.append(first_page(browser, exploring(study), "/overview", EXPLORER["Overview"]))
    table = pd.DataFrame({"bare": pd.DataFrame(peer).median(), "own": pd.DataFrame(own).median()})
    return table.assign(times_bare=table["own"] / table["bare"])


def bare(tab: Page) -> tuple[float, float]:
    with serving(BARE, "--server.port") as url:
        tab.goto(url)
        clicks, pages = [], []
        for n in range(1, sized(20, 1) + 1):
            button = tab.get_by_role("button", name="Next").element_handle()
            start = time.perf_counter()
            button.dispatch_event("click")
            tab.wait_for_function(f"document.body.innerText.includes('Document {n}')", polling=5)
            clicks.append(time.perf_counter() - start)
        for _ in range(N_VISITS):
            pages.append(visit(tab, "figure", "/figure", 1))
            visit(tab, "counter", "/", 0)
    return median(clicks), median(pages)


def measure(
    tab: Page, study: Path, project: ds.Project, truth: pd.Series
) -> dict[str, list[float]]:
    with exploring(study) as url:
        tab.goto(url)
        tab.wait_for_function(DRAWN, arg=["/overview", EXPLORER["Overview"]])
        times = tour(tab, EXPLORER)
        address = partial("{}/{}?{}".format, url)
        tab.goto(address("label", urlencode({"study": project.folder, "coder": "ab"})))
        times["Next document"] = label(tab, truth, N_LABELS)
        project.draw_audit(sized(N_AUDIT + 1, 20))
        visit(tab, "Audit", "/audit", 0)
        times["Next document, audit"] = label(tab, truth, N_AUDIT)
        project.add_labels(truth[project.audit_batch()["doc_id"]])
        return times | tour(tab, WORKBENCH)


def main() -> None:
    corpus = tasks.load(tasks.REUTERS)
    truth = corpus.labels.set_axis(corpus.ids)
    hints = {"keywords": tasks.keywords(tasks.REUTERS)}
    small = {"n_lists": 3, "max_neighbours": 2, "dimensions": 5, "n_topics": [3, 4], "folds": 2}
    small |= {"max_iterations": 3, "first_labels": 50, "max_labels": 100}
    study = ds.compare(corpus, out=tasks.out() / "app", **hints, **sized({}, small)).folder
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print("The first page:", first_pages(browser, study).round(2), sep="\n")
        tab = new_tab(browser)
        click, page = bare(tab)
        times = measure(tab, study, ds.Project.create(folder, corpus, **hints), truth)
    print(f"Bare Streamlit: {click:.3f} s for a click, {page:.2f} s for a page with one figure")
    table = pd.DataFrame({"median_s": map(median, times.values())}, list(times))
    table["slowest_s"] = list(map(max, times.values()))
    peers = [click if "Next" in name else page for name in times]
    table["times_bare"] = table["median_s"] / peers
    print(table.round(2))


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    main()
