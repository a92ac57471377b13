"""MkDocs hook: put the README and its neighbours in the site, and mend the links to and from them.

Links are written as they are in the repository, so that they work on a code host too.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

IN_SITE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "CITATION.cff": "CITATION.cff"}
IN_REPOSITORY = {uri: name for name, uri in IN_SITE.items()}
LINKED_PATH = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = Path(config.docs_dir).parent
    for name, uri in IN_SITE.items():
        files.append(File.generated(config, uri, abs_src_path=str(root / name)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    uri = page.file.src_uri
    folder = posixpath.dirname(IN_REPOSITORY.get(uri, f"docs/{uri}"))

    def in_site(link: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(folder, link[0]))
        target = IN_SITE.get(path) or posixpath.relpath(path, "docs")
        return posixpath.relpath(target, posixpath.dirname(uri) or ".")

    return LINKED_PATH.sub(in_site, markdown)
