"""The app: which study is open, and which pages it has. Pages hold layout only."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

import docsieve as ds
from docsieve.store.study import Study
from widgets import jobs
from widgets.charts import unseen_chart
from widgets.text import guarded

# By what is open: each page's name, its icon, and the module whose `show` lays it out.
_PAGES = {
    "comparison": [
        ("Overview", "leaderboard", "explorer.overview"),
        ("Keywords", "manage_search", "explorer.keywords"),
        ("Topics", "category", "explorer.topics"),
        ("Learning", "trending_up", "explorer.learning"),
        ("Documents", "article", "explorer.documents"),
    ],
    "transfer": [("Transfer", "swap_horiz", "explorer.transfer")],
    "project": [
        ("Query", "manage_search", "workbench.query"),
        ("Codebook", "book_2", "workbench.codebook"),
        ("Label", "rule", "workbench.label"),
        ("Review", "rate_review", "workbench.review"),
        ("Browse", "article", "workbench.browse"),
        ("Readers", "smart_toy", "workbench.readers"),
        ("Audit", "visibility_off", "workbench.audit"),
        ("Estimates", "straighten", "workbench.estimates"),
        ("Findings", "monitoring", "workbench.findings"),
        ("Coders", "group", "workbench.coders"),
        ("Metadata", "table", "workbench.metadata"),
        ("Export", "download", "workbench.export"),
    ],
    "starting": [("Starting", "hourglass", "workbench.starting")],
    "unopened": [("Problem", "error", "explorer.unopened")],
}


def _open(folder: Path) -> tuple[str, Any]:
    """A key of `_PAGES`, and what those pages show."""
    if (job := jobs.find((folder, "create"))) and not job.succeeded:
        return "starting", job
    from widgets.studies import usable

    try:
        match Study(usable(folder)).kind():
            case "project":
                from workbench.bench import open_bench

                return "project", open_bench(folder)
            case "transfer":
                return "transfer", ds.TransferResults.open(folder)
        return "comparison", ds.Results.open(folder)
    except ds.DocsieveError as error:
        return "unopened", error


def _page(name: str, icon: str, module: str, shown: Any) -> Any:
    return st.Page(
        lambda: guarded(import_module(module).show)(shown),  # the learners are slow to import
        title=name,
        icon=f":material/{icon}:",
        url_path=name.lower().replace(" ", "-"),
    )


def main(named: str | None) -> None:
    """Lay out the page. It starts at the named folder's newest study, or else a shipped one."""
    root = Path(named or ".").expanduser().resolve()
    assets = Path(__file__).with_name("widgets")
    st.set_page_config(page_icon=assets / "icon.svg", layout="wide", initial_sidebar_state=235)
    st.html(assets / "page.css")
    head_start = st.empty()
    if "widgets.studies" not in sys.modules:
        with head_start:  # a new server loads its libraries meanwhile
            unseen_chart()
    from widgets import studies

    folders = studies.known(root)
    folder = studies.current(folders[0] if named else None)
    kind, opened = _open(folder)
    pages = {key: [_page(*page, opened) for page in own] for key, own in _PAGES.items()}
    general = [
        _page("Side by side", "compare_arrows", "explorer.several", folders),
        _page("Replication", "menu_book", "explorer.replication", None),
        _page("New project", "add", "workbench.start", root),
    ]
    # Every address exists whatever the study, and leads on if it is not one of this study's.
    every = [studies.home(), *general, *(page for own in pages.values() for page in own)]
    page = st.navigation(every, position="hidden")
    if kind == "project":
        from workbench.guide import follow_link, show_next_step

        follow_link()
    address = st.query_params.to_dict()
    if page not in pages[kind] + general:
        st.switch_page(pages[kind][0], query_params=address)

    with st.sidebar:
        st.html('<div class="brand">docsieve</div>')
        studies.chooser(folders, folder)
        for link in pages[kind]:
            st.page_link(link, query_params=address)
        guide = st.container()
        st.caption("Studies")
        for link in general:
            st.page_link(link, query_params=address)
        studies.opener()
    if kind == "project":
        with guide:
            show_next_step(opened, {link.title: link for link in pages[kind]}, address)
    page.run()
    head_start.empty()


main(next(iter(sys.argv[1:]), None))
