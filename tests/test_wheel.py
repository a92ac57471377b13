"""The built wheel, in an empty venv outside the checkout, with neither R nor torch."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

pytestmark = pytest.mark.wheel

ENCODE = """
import os, docsieve
assert docsieve.Encoder().encode(["A flood."]).shape == (1, 384)
assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"
"""


def test_the_wheel_compares_a_csv_and_shows_it_with_the_shipped_results(
    small, tmp_path, exploring, page, choose
):
    root, scripts = Path(__file__).parents[1], tmp_path / "venv" / "bin"
    subprocess.check_call([sys.executable, "-m", "build", "--outdir", tmp_path, root])
    venv.create(scripts.parent, symlinks=True, with_pip=True)
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "R_HOME")}
    bare = {"cwd": tmp_path, "env": env | {"PATH": str(scripts)}}
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.check_call([scripts / "pip", "install", "--quiet", "--no-compile", wheel], **bare)

    def docsieve(*arguments, typed=""):
        command = [scripts / "docsieve", *arguments]
        return subprocess.check_output(command, text=True, input=typed, **bare)

    found = docsieve("doctor")
    assert str(scripts.parent) in found.splitlines()[0]
    assert "MISSING  torch" in found
    assert "MISSING  rpy2" in found

    # pip's onnxruntime would leave a device id and a queue of events in a new user's home.
    (home := tmp_path / "home").mkdir()
    fresh = {k: v for k, v in bare["env"].items() if not k.startswith(("XDG_", "ORT_", "CI"))}
    fresh |= {"HOME": str(home), "HF_HOME": HF_HOME}
    subprocess.check_call([scripts / "python", "-c", ENCODE], cwd=tmp_path, env=fresh)
    assert not list(home.rglob("*"))

    small.to_pandas().to_csv(tmp_path / "news.csv", index=False)
    table = docsieve("compare", "news.csv", "--keywords", "flood*", "--set", "max_labels=300")
    assert all(name in table for name in ("expansion", "topics", "svm-active", "hybrid"))

    # pip's libraries are often newer than those of the other tests, so a project runs here too.
    docsieve("init", "floods", "news.csv", "--keywords", "flood*", "--encoder", "none")
    docsieve("label", "floods", typed="y\nn\nn\n" * 20)
    docsieve("audit", "floods", "--draw", "30")
    docsieve("label", "floods", "--audit", typed="y\nn\nn\n" * 10)
    assert "Recall" in docsieve("audit", "floods", "--by", "outlet")
    docsieve("report", "floods")
    assert "900" in docsieve("apply", "floods", "news.csv", "--out", "scores")

    with exploring([scripts / "docsieve"], **bare) as address:
        page.goto(address())
        expect(page.locator(".js-plotly-plot").first).to_contain_text("published 0.849")
        choose(page.get_by_test_id("stSidebar").get_by_role("combobox"), "news-study")
        expect(page.locator(".subtitle")).to_contain_text("news.csv: 900 documents")
        expect(page.locator(".js-plotly-plot")).to_have_count(5)
        page.goto("about:blank")
