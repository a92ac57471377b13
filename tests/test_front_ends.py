"""Python, R, the shell and the app share one policy and one registry."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driving import go, on_desk
from playwright.sync_api import Locator, expect

import docsieve as ds
from docsieve import cli
from docsieve.methods import registry

ROOT = Path(__file__).parents[1]
SUBJECTS = {"floods": "flood*, levee", "farming": "harvest, farm*"}


@pytest.fixture(scope="module")
def truth(small):
    topics = small.to_pandas().set_index("doc_id")["topics"]
    return pd.DataFrame({name: topics == name for name in SUBJECTS})


@pytest.fixture(scope="module")
def news(small, truth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    small.to_pandas()[["doc_id", "text"]].to_csv(folder / "news.csv", index=False)
    truth.replace({True: "TRUE", False: "FALSE"}).to_csv(folder / "truth.csv")
    return folder / "news.csv"


@pytest.fixture
def shell(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["docsieve", *map(str, arguments)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()

    return run


@pytest.fixture(scope="module")
def in_python(news, truth, tmp_path_factory):
    """The steps: a batch of labels, an audit with one slip in its first answer, and rereading."""
    corpus = ds.read_corpus(news)
    project = ds.Project.create(
        tmp_path_factory.mktemp("p"), corpus, subjects=SUBJECTS, encoder="none"
    )

    def read(batch):
        return truth.loc[batch["doc_id"]].reset_index()

    project.add_labels(read(project.next_batch(25, coder="ab")), "ab")
    answers = read(project.draw_audit(20))
    answers.loc[0, "floods"] ^= True
    project.add_labels(answers, "ab")
    while len(batch := project.audit().reread_batch(coder="ab")):
        project.add_labels(read(batch), "ab")
    assert project.labels()["rereading"].any()
    return project


def assert_same(folder, expected):
    def labels(project):
        table = project.labels()[["subject", "doc_id", "label", "coder", "audit", "rereading"]]
        table["rereading"] = table["rereading"] > 0
        return table.sort_values(["subject", "doc_id"], kind="stable").reset_index(drop=True)

    project = ds.Project.open(folder)
    assert project.settings() == expected.settings()
    for table in (labels, ds.Project.to_pandas, ds.Project.estimate):
        pd.testing.assert_frame_equal(table(project), table(expected))


def test_the_shell_gives_the_same_project(shell, news, truth, in_python, monkeypatch):
    def by_sheet(name, *options, slip=False):
        shell("label", "p", "--coder", "ab", "--sheet", name, *options)
        if not Path(name).exists():
            return False
        sheet = pd.read_csv(name, dtype=str)
        ticks = truth.loc[sheet["doc_id"]].reset_index(drop=True)
        ticks.loc[0, "floods"] ^= slip
        ticks["none"] = ~ticks.any(axis=1)
        sheet.assign(**ticks.replace({True: "x", False: ""})).to_csv(name, index=False)
        shell("label", "p", "--import", name)
        return True

    subjects = [f"--subject={name}={keywords}" for name, keywords in SUBJECTS.items()]
    shell("init", "p", news, *subjects, "--encoder", "none")
    asked = in_python.labels()["doc_id"].unique()[:25]
    typed = [",".join(str(n) for n in (1, 2) if truth.loc[i].iloc[n - 1]) or "n" for i in asked]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(["y", "3", *typed, "q"])))
    shell("label", "p", "--coder", "ab")
    shell("audit", "p", "--draw", 20)
    by_sheet("audit.csv", "--audit", slip=True)
    assert not all(by_sheet(f"again-{n}.csv", "--reread") for n in range(9))
    assert_same("p", in_python)
    for command in (["status"], ["subjects"], ["audit", "--curve", "--number", 1], ["report"]):
        shell(command[0], "p", *command[1:])


IN_R = """
pkgload::load_all(commandArgs(TRUE)[1], helpers = FALSE, quiet = TRUE)
truth <- read.csv("truth.csv")
read <- function(batch) truth[match(batch$doc_id, truth$doc_id), ]
subjects <- list(floods = "flood*, levee", farming = "harvest, farm*")
folder <- commandArgs(TRUE)[2]
project <- sieve_project(sieve_read("news.csv"), folder, subjects = subjects, encoder = "none")
sieve_add_labels(project, read(sieve_next_batch(project, 25, "ab")), "ab")
answers <- read(sieve_draw_audit(project, 20))
answers$floods[1] <- !answers$floods[1]
sieve_add_labels(project, answers, "ab")
while (nrow(batch <- sieve_reread_batch(project, coder = "ab"))) {
  sieve_add_labels(project, read(batch), "ab")
}
"""


@pytest.mark.r
def test_r_gives_the_same_project(news, in_python, tmp_path):
    (tmp_path / "steps.R").write_text(IN_R)
    command = ["Rscript", tmp_path / "steps.R", ROOT, tmp_path / "p"]
    env = os.environ | {"RETICULATE_PYTHON": sys.executable}
    subprocess.run(command, env=env, cwd=news.parent, check=True)
    assert_same(tmp_path / "p", in_python)


def tick(page, truth, slip=False):
    """Answer by number keys, and wait until that is stored."""
    doc_id = on_desk(page)
    applies = truth.loc[doc_id] ^ np.array([slip, False])
    turn = page.locator(".desk").get_attribute("data-turn")
    for key in [str(n) for n in (1, 2) if applies.iloc[n - 1]]:
        page.keyboard.press(key)
    page.keyboard.press("Enter" if applies.any() else "n")
    expect(page.locator(f".desk[data-document='{doc_id}'][data-turn='{turn}']")).to_have_count(0)


def test_the_app_gives_the_same_project_with_rereading_across_a_restart(
    exploring, page, news, truth, in_python, tmp_path
):
    folder, docsieve = tmp_path / "p", [sys.executable, "-m", "docsieve"]
    with exploring(docsieve, cwd=tmp_path) as app:
        page.goto(app("new-project"))
        page.locator("input[type=file]").set_input_files(news)
        page.get_by_text("Several subjects").click()
        lines = "\n".join(f"{name}: {keywords}" for name, keywords in SUBJECTS.items())
        page.get_by_label("A subject on each line").fill(lines)
        page.get_by_label("The project's folder").fill(str(folder))
        page.get_by_text("Words alone").click()
        page.get_by_role("button", name="Start the project").click()
        expect(page.locator(".title")).to_have_text("Query")
        page.goto(app("label", study=folder, coder="ab"))
        for _ in range(25):
            tick(page, truth)
        go(page, "Audit")
        page.get_by_label("Documents to draw").fill("20")
        page.get_by_role("button", name="Draw the audit").click()
        for place in range(20):
            tick(page, truth, slip=not place)
        expect(page.get_by_text("Due another reading")).to_be_visible()
        tick(page, truth)
        page.goto("about:blank")

    audit = ds.Project.open(folder).audit()
    assert not audit.is_finished()
    with exploring(docsieve, cwd=tmp_path) as app:
        page.goto(app("audit", study=folder, coder="ab"))
        page.add_locator_handler(page.get_by_role("button", name="Read it now"), Locator.click)
        while not audit.is_finished():
            assert page.locator(".desk mark").count() == 0
            tick(page, truth)
        expect(page.get_by_text("The audit is done.")).to_be_visible()
        go(page, "Estimates")
        expect(page.locator(".verdict")).to_contain_text("put slips at")
    assert_same(folder, in_python)


TOY = """
import numpy as np

from docsieve.methods.base import Retriever


class Wet(Retriever):
    title = "Wet words"
    summary = "Texts that mention a flood"

    def __init__(self, word="flood"):
        self.word = word

    def _decide(self, texts):
        return np.array([text.lower().count(self.word) - 0.5 for text in texts])
"""
REGISTRY_LINE = {"wet": "wet:Wet"}


def test_a_new_method_is_one_file_and_one_line(
    shell, exploring, page, choose, small, news, tmp_path, monkeypatch
):
    (tmp_path / "wet.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "METHODS", registry.METHODS | REGISTRY_LINE)
    wet = pd.Series(small.texts).str.lower().str.contains("flood")

    results = ds.compare(small, "wet", out="study")
    assert results.summary()["recall"][0] == pytest.approx(wet[small.labels].mean())
    project = ds.Project.create("p", small, encoder="none")
    assert project.retrieve("wet", "in-python")["relevant"].equals(wet)
    assert "We used Wet words" in ds.report(project, "r.html", retrieval="in-python").read_text()
    ds.apply(project, news, "out", retrieval="in-python", workers=1)
    assert pd.read_parquet("out")["relevant"].equals(wet)
    shell("retrieve", "p", "--method", "wet", "--name", "in-shell", "--set", "word=levee")
    levees = ["levee" in text.lower() for text in small.texts]
    assert project.frozen("in-shell")["relevant"].tolist() == levees

    start = f"from docsieve.methods import registry; registry.METHODS |= {REGISTRY_LINE}"
    docsieve = [sys.executable, "-c", f"{start}; from docsieve.cli import main; main()"]
    with exploring(docsieve, cwd=tmp_path) as app:
        page.goto(app("overview", study="study"))
        expect(page.locator(".js-plotly-plot").first).to_contain_text("Wet words")
        page.goto(app("export", study="p"))
        page.get_by_role("button", name="Add another method").click()
        choose(page.get_by_role("combobox", name="Method"), "wet")
        expect(page.get_by_text("Texts that mention a flood")).to_be_visible()
        page.get_by_role("button", name="Retrieve with it").click()
        expect(page.locator("td").get_by_text("wet", exact=True)).to_be_visible()
    assert project.frozen("wet")["relevant"].equals(wet)
