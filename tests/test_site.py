"""The site's settings and hooks, on a few small pages. `make docs` builds the real ones."""

import re
import shutil
from pathlib import Path

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

ROOT = Path(__file__).parents[1]


@pytest.fixture
def built(tmp_path):
    """Builds a site of a README, a changelog and one page, and gives that page's HTML."""
    shutil.copytree(ROOT / "docs/hooks", tmp_path / "docs/hooks")
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    (tmp_path / "README.md").write_text("# Home\n\n## Install\n\n[On](docs/page.md)\n")
    (tmp_path / "CHANGELOG.md").write_text("# Changelog\n")
    (tmp_path / "CITATION.cff").touch()

    def build_with(markdown):
        (tmp_path / "docs/page.md").write_text(markdown)
        nav = ["index.md", "page.md", "changelog.md"]
        file = str(tmp_path / "mkdocs.yml")
        build(load_config(file, strict=True, nav=nav, watch=[], plugins=["search"]))
        return (tmp_path / "site/page.html").read_text("utf-8")

    return build_with


def test_a_page_gets_tabs_formulas_and_links_and_loads_nothing_from_elsewhere(built):
    html = built(
        "```python\nalone\n```\n\nText.\n\n```python\nfirst\n```\n\n```r\nfit$x + fit$y\n```\n\n"
        "If $p < 1$, then\n\n$$\n\\frac{a}{b}\n$$\n\n[Install](../README.md#install)\n"
    )
    assert re.findall(r'<label for="__tabbed[^>]*>(\w+)', html) == ["Python", "R"]
    assert re.findall(r'<math [^>]*display="(\w+)"', html) == ["inline", "block"]
    assert "<mo>&#x0003C;</mo>" in html
    assert "<mfrac>" in html
    assert '<a href="index.html#install">' in html
    assert not re.search(r'<(link|script|img)\b[^>]*"(https?:)?//', html)


@pytest.mark.parametrize("link", ["gone.md", "../README.md#gone", "#gone", "../Makefile"])
def test_a_broken_link_fails_the_build(built, link):
    with pytest.raises(Abort, match="1 warnings"):
        built(f"[See]({link})")
