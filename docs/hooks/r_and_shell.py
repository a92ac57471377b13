"""MkDocs hook: add R's help pages and the commands' help to their pages of the reference."""

import logging
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

log = logging.getLogger("mkdocs.hooks")


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, **_: object) -> str:
    if page.file.src_uri == "reference/r.md":
        return f"{markdown}\n{r_help(Path(config.docs_dir).parent / 'man')}"
    if page.file.src_uri == "reference/shell.md":
        return f"{markdown}\n{shell_help()}"
    return markdown


def r_help(man: Path) -> str:
    if not shutil.which("Rscript"):
        log.info("R is not installed, so the site is without its help pages.")
        return ""
    script = Path(__file__).with_name("help_pages.R")
    html = subprocess.check_output(["Rscript", script, man], encoding="utf-8")
    html = re.sub(r"<h3>(.*?)</h3>", r"<h4>\1</h4>", html)  # a page's parts are no search results
    html = re.sub(r'<a href="[\w.]+\.html#[^>]*>(.*?)</a>', r"\1", html)  # to other packages
    return re.sub(r"<pre><code[^>]*>(.*?)</code></pre>", _fenced, html, flags=re.S)


def _fenced(code: re.Match[str]) -> str:
    return f"\n```r\n{unescape(code[1]).strip()}\n```\n"


def shell_help() -> str:
    command = [sys.executable, "-X", "utf8", "-m", "typer", "docsieve.cli", "utils", "docs"]
    written = subprocess.check_output([*command, "--name", "docsieve"], encoding="utf-8")
    return written[written.index("\n## ") :]  # from the first command on
