"""The code in the docs: Python and R run; shell commands run, or parse where they cannot.

On the real corpus, the manual's outputs are checked too. With `DOCSIEVE_REFRESH_DOCS=1` they are
written from the code instead.
"""

import hashlib
import io
import os
import re
import shlex
import subprocess
import sys
import textwrap
import warnings
from contextlib import redirect_stdout
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import docsieve as ds
from docsieve import cli
from docsieve.messages import worded
from docsieve.progress import Watcher, watched
from docsieve.rbridge.session import resolve_engine
from docsieve.workflows.comparison.settings import Settings
from docsieve.workflows.transfer.settings import TransferSettings

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
_LISTED = re.findall(r"^\d+\. \[.*\]\((.*)\)$", README.read_text("utf-8"), re.M)
MANUAL = [ROOT / path for path in _LISTED]  # its pages build on each other, in this order
OTHERS = [README, *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
PAGES = [*MANUAL, *OTHERS, *REFERENCE, ROOT / "CHANGELOG.md"]
VECTORS = ROOT / "tests/fixtures/manual-vectors.txt"
QUOTES_DOCUMENTS = re.compile(r"\.(missed|review|explain|suggest_terms|labels)\(")
SHELL = typer.main.get_command(cli.app).commands
# An example is Python, perhaps the same in R, and perhaps Python's output.
EXAMPLE = re.compile(
    r"^```python\n(?P<code>(?:(?!```).)*)```\n"
    r"(?:\n```r\n(?:(?!```).)*```\n)?"
    r"(?:\n```text\n(?P<output>.*?)```\n)?",
    re.M | re.S,
)
NUMBER = re.compile(r"(-?\d+(?:,\d{3})*(?:\.\d+)?)")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith("docsieve ")]


def agrees(shown, printed):
    """The same words and counts, however spaced. A decimal may be off by two in its last digit."""
    ours, theirs = (NUMBER.split(" ".join(text.split())) for text in (shown, printed))
    if ours[::2] != theirs[::2]:
        return False
    for numbers in zip(ours[1::2], theirs[1::2], strict=True):
        first, second = (float(number.replace(",", "")) for number in numbers)
        digits = max(len(number.partition(".")[2]) for number in numbers)
        if abs(first - second) > (2.5 * 10**-digits if digits else 0):
            return False
    return True


def resembles(shown, printed):
    """Nearly the same words, whatever the numbers."""
    ours, theirs = (NUMBER.sub("0", text).split() for text in (shown, printed))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= 0.85


def has_the_manuals_vectors():
    """Whether the encoder rounds here as it did where the manual's outputs were made.

    If not, the learner may ask about other documents, and every later figure then differs.
    """
    vectors = ds.Encoder().encode(ds.datasets.load("manifestos"))
    digest = hashlib.sha256(vectors.tobytes()).hexdigest()
    if os.environ.get("DOCSIEVE_REFRESH_DOCS"):
        VECTORS.write_text(f"{digest}\n", newline="\n")
    if VECTORS.read_text().strip() == digest:
        return True
    warnings.warn(
        "The sentence vectors are not the manual's: its numbers go unchecked.", stacklevel=1
    )
    return False


def outdated(page, printed, *, exactly=True):
    """The outputs on a page that differ from what its examples `printed`, by their code."""
    text, stale = page.read_text("utf-8"), []
    for example in reversed(list(EXAMPLE.finditer(text))):
        if example["output"] is None:
            continue
        lines = printed[example["code"]].splitlines()
        fresh = "".join(textwrap.fill(line, 100, break_on_hyphens=False) + "\n" for line in lines)
        text = text[: example.start("output")] + fresh + text[example.end("output") :]
        if not exactly and QUOTES_DOCUMENTS.search(example["code"]):
            holds = bool(lines)
        else:
            holds = (agrees if exactly else resembles)(example["output"], printed[example["code"]])
        if not holds:
            stale.append(f"{page.name} shows\n{example['output']}but its code prints\n{fresh}")
    if os.environ.get("DOCSIEVE_REFRESH_DOCS"):
        page.write_text(text, "utf-8", newline="\n")
        return []
    return stale


def check_outputs(printed):
    exactly = has_the_manuals_vectors()
    stale = [one for page in MANUAL for one in outdated(page, printed, exactly=exactly)]
    assert not stale, "\n".join([*stale, "docs/contributing.md says how to refresh them."])


def each(pages):
    names = [page.relative_to(ROOT).as_posix() for page in pages]
    return pytest.mark.parametrize("page", pages, ids=names)


@pytest.fixture
def _news(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    news = small.to_pandas().rename(columns={"text": "body", "topics": "topic"})
    news[["body", "topic", "outlet", "year"]].to_csv("news.csv", index=False)


@pytest.fixture
def _stand_in(small, tmp_path, monkeypatch):
    """A synthetic corpus in the form of the manual's, with one worker who never errs."""
    monkeypatch.chdir(tmp_path)
    party = pd.Series(np.resize(["BNP", "UKIP", "Con", "Lab", "LD"], len(small)))
    place, labels = party.groupby(party).cumcount() + 1, small.labels.to_numpy(bool)
    sentences = {
        "doc_id": party + "_2010_" + place.astype(str),
        "texts": [re.sub(r"[Ff]lood\w*", "immigration", text) for text in small.texts],
        "crowd_immigration_label": np.where(labels, "Immigration", "Not immigration"),
        "party": party,
        "year": 2010,
    }
    readings = {
        "manifestoid": party + " 2010",
        "sentenceid": place,
        "_worker_id": 1,
        "policy_area": np.where(labels, 4, 1),
        "immigr_scale": (place % 3 - 1).where(labels),
    }
    for file, columns in {
        "uk_manifestos/sentences": sentences,
        "coders/immigration": readings,
    }.items():
        Path(file).parent.mkdir()
        pd.DataFrame(columns).to_csv(f"{file}.csv", index=False)
    monkeypatch.setenv("DOCSIEVE_DATA", str(tmp_path))


def run_python(pages, names):
    """What each block prints, by its code. For one that prints nothing, docsieve's notes."""
    printed = {}
    for page in pages:
        for code in blocks(page, "python"):
            watcher = Watcher()
            with redirect_stdout(io.StringIO()) as output, watched(watcher):
                exec(compile(code, page.name, "exec"), names)
            printed[code] = output.getvalue() or "\n".join(map(worded, watcher.notes))
    return printed


def run_r(pages):
    """What each block prints, by its code."""
    left_out = ["remotes::"] + ([] if resolve_engine("auto", "stm") == "stm" else ["stm::"])
    has_dsl = subprocess.run(["Rscript", "-e", "library(dsl)"], capture_output=True).returncode == 0
    left_out += [] if has_dsl else ["dsl::"]
    code = [b for page in pages for b in blocks(page, "r") if not any(w in b for w in left_out)]
    Path("docs.R").write_text("".join(f"{block}cat('\\f')\n" for block in code), "utf-8")
    load = "pkgload::load_all(commandArgs(TRUE), helpers = FALSE, quiet = TRUE)"
    command = ["Rscript", "-e", load, "-e", "source('docs.R', print.eval = TRUE)", ROOT]
    env = os.environ | {"RETICULATE_PYTHON": sys.executable}
    printed = subprocess.check_output(command, env=env, text=True).split("\f")
    return dict(zip(code, printed[:-1], strict=True))


def run_commands(page, monkeypatch):
    assert commands(page)
    for words in commands(page):
        if "--draw" in words:  # no more than are answered below
            words[words.index("--draw") + 1] = "40"
        if words[1] != "explore":
            monkeypatch.setattr(sys, "argv", words)
            monkeypatch.setattr(sys, "stdin", io.StringIO("y\nn\n" * 20))
            with pytest.raises(SystemExit, match="0"):
                cli.main()


def test_the_readme_lists_the_whole_manual():
    assert sorted(MANUAL) == sorted(ROOT.glob("docs/manual/*.md"))


def test_the_manual_is_under_11000_words():
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) < 11_000


def test_every_output_in_the_manual_follows_its_code():
    for page in MANUAL:
        outputs = [example["output"] for example in EXAMPLE.finditer(page.read_text("utf-8"))]
        assert [output for output in outputs if output] == blocks(page, "text"), page.name


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("recall   0.84\nof 1,107", True),
        ("recall 0.86 of 1,107", True),
        ("recall 0.87 of 1,107", False),
        ("recall 0.8 of 1,107", False),
        ("recall -0.84 of 1,107", False),
        ("recall 0.84 of 1,108", False),
        ("precision 0.84 of 1,107", False),
        ("recall 0.84 of 1,107 3", False),
    ],
)
def test_outputs_may_differ_in_spacing_and_the_last_digit(printed, expected):
    assert agrees("recall 0.84 of 1,107", printed) is expected


def test_an_outdated_output_is_reported_or_refreshed(tmp_path, monkeypatch):
    form = "```python\nprint(6 * 7)\n```\n\n```r\n6 * 7\n```\n\n```text\n{}\n```\n\nSo.\n"
    page = tmp_path / "page.md"
    page.write_text(form.format(41))
    printed = run_python([page], {})
    monkeypatch.delenv("DOCSIEVE_REFRESH_DOCS", raising=False)
    assert outdated(page, printed) == ["page.md shows\n41\nbut its code prints\n42\n"]
    assert outdated(page, printed, exactly=False) == []
    assert outdated(page, dict.fromkeys(printed, "No answer."), exactly=False)
    monkeypatch.setenv("DOCSIEVE_REFRESH_DOCS", "1")
    outdated(page, printed)
    assert page.read_text() == form.format(42)


def test_the_manuals_python_runs_and_on_the_real_corpus_prints_what_it_shows(
    request, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    is_real, names = bool(os.environ.get("DOCSIEVE_DATA")), {}
    if not is_real:
        request.getfixturevalue("_stand_in")
    printed = run_python(MANUAL, names)
    assert ds.replicate("replication.zip")["same"].all()
    if not is_real:
        return
    check_outputs(printed)

    # What the prose concludes, which must hold wherever rounding leads the learner.
    recalls = names["rows"].set_index("retrieval")["recall"]
    assert recalls["wide"] > recalls["learner"] > recalls["keywords-alone"]
    assert names["rows"]["low"].min() > 0
    assert names["fit"]["low"][1] > 0
    hostile = names["said"].query("answer == 'hostile'").set_index("group")
    assert hostile["low"]["BNP"] > 0.5 > hostile["estimate"]["Greens"]


@pytest.mark.r
@pytest.mark.usefixtures("data")
def test_the_manuals_r_gives_pythons_findings_on_the_real_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["start", "labels", "audit", "findings", "questions"]
    pages = [ROOT / f"docs/manual/{name}.md" for name in names]
    printed = "".join(run_r(pages).values())
    shown = "".join(output for page in pages for output in blocks(page, "text"))
    holds = agrees if has_the_manuals_vectors() else resembles

    sentence = re.compile(r"The share of documents about immigration.*?adjudicator", re.S)
    assert holds(sentence.search(shown)[0], sentence.search(printed)[0])
    hostile = re.findall(r"^\d+ +(\w+) +hostile +(\d\.\d+)", printed, re.M)
    rounded = " ".join(f"{party} {float(share):.2f}" for party, share in hostile)
    in_python = re.findall(r"^\d+ +(\w+) +\d+ +(\d\.\d\d) ", blocks(pages[-1], "text")[0], re.M)
    assert hostile
    assert holds(" ".join(map(" ".join, in_python)), rounded)


@pytest.mark.r
@pytest.mark.usefixtures("_stand_in")
def test_the_manuals_r_runs():
    printed = "".join(run_r(MANUAL).values())
    assert "95% interval for the difference" in printed
    assert "hostile" in printed
    assert "svm-active" in printed


@pytest.mark.usefixtures("_stand_in")
def test_the_manuals_commands_run(monkeypatch):
    exec(blocks(MANUAL[0], "python")[0], {})  # writes the CSV
    run_commands(ROOT / "docs/manual/app.md", monkeypatch)


@pytest.mark.usefixtures("_news")
@each([page for page in OTHERS if blocks(page, "python")])
def test_the_python_runs(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "ds" in names


@pytest.mark.r
@pytest.mark.usefixtures("_news")
def test_the_r_runs():
    printed = run_r(OTHERS)
    assert "no_column" in "".join(printed.values())


@pytest.mark.usefixtures("_news")
@each([README, ROOT / "docs/replication.md"])
def test_the_commands_run(page, monkeypatch):
    run_commands(page, monkeypatch)


def test_the_slurm_script_runs_over_tls(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = ds.Project.create("floods", small, "flood*", encoder="none")
    project.add_labels(small.labels.set_axis(small.ids).head(200), answered_by="people")
    project.retrieve()
    Path("tweets").mkdir()
    pd.DataFrame({"text": ["The flood rose.", "A match."]}).to_parquet("tweets/1.parquet")

    (script,) = blocks(ROOT / "docs/apply.md", "sh")
    one_machine = 'hostname() { echo 127.0.0.1; }; srun() { exec "$@" --host 127.0.0.1; }\n'
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = os.environ | {"HOME": str(tmp_path), "PATH": path}
    command = ["bash", "-c", one_machine + script]
    job = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)

    assert job.returncode == 0, job.stderr
    assert len(pd.read_parquet("flood-scores")) == 2
    assert set(re.findall(r"(\w+)://127", job.stderr)) - {"http"} == {"tls"}
    assert list(tmp_path.glob("dask-*")) == []  # the key is gone


@each([page for page in PAGES if commands(page)])
def test_every_command_parses(page):
    for _, name, *arguments in commands(page):
        given = SHELL[name].make_context(name, arguments).params
        known = TransferSettings if name == "transfer" else Settings
        assert {s.partition("=")[0] for s in given.get("settings") or ()} <= set(known.model_fields)


@pytest.mark.parametrize(
    ("settings", "pages"), [(Settings, ["protocol", "learners"]), (TransferSettings, ["transfer"])]
)
def test_every_setting_is_documented(settings, pages):
    text = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in pages)
    assert {name for name in settings.model_fields if f"`{name}`" not in text} <= {"seed"}


def test_the_reference_has_every_public_name():
    text = "".join(page.read_text("utf-8") for page in REFERENCE)
    assert set(re.findall(r"docsieve\.(\w+)", text)) == set(ds.__all__)


def test_the_r_page_names_every_function():
    exported = re.findall(r"export\((\w+)\)", (ROOT / "NAMESPACE").read_text("utf-8"))
    page = (ROOT / "docs" / "r.md").read_text("utf-8")
    assert [name for name in exported if f"{name}()" not in page] == []


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for file, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                anchors = [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
                assert heading in anchors, (page.name, file, heading)
