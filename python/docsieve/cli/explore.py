"""``docsieve explore``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import docsieve as ds
from docsieve.cli.options import own_or_shipped


def explore(
    study: Annotated[
        Path | None,
        Argument(
            help="A study's folder, or the name of a shipped one.",
            show_default="the shipped results, with the studies below this folder in the menu",
        ),
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, show_default="8501, or the next free one")
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
) -> None:
    """Explore results, or label and audit, in a browser on this machine."""
    from streamlit import net_util
    from streamlit.web import cli

    named = [] if study is None else [own_or_shipped(study)]
    if named:
        check_folder(named[0])
    package = Path(ds.__file__).parent
    # A wheel holds the app inside the package; a checkout holds it at the top.
    app = next(p for p in (package / "app", package.parents[1] / "app") if (p / "main.py").exists())
    options = {
        "server.address": "127.0.0.1",
        # Flags outrank the user's own Streamlit settings, which could let other web pages in.
        "server.enableCORS": True,
        "server.corsAllowedOrigins": "http://127.0.0.1",
        "server.enableXsrfProtection": True,
        "server.xsrfCookieSameSite": "lax",
        "browser.serverAddress": "127.0.0.1",
        "global.developmentMode": False,
        "server.maxUploadSize": 1000,
        "server.headless": not (browser and sys.stdout.isatty()),
        "server.showEmailPrompt": False,
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": False,
        "client.toolbarMode": "viewer",
        "client.showErrorLinks": "false",
        "runner.magicEnabled": False,
        "runner.postScriptGC": False,  # Python's own collector is enough, and far cheaper
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2B8CC9",
        **({"server.port": port} if port else {}),
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    # The app reads local files, so a web page must not reach it under a name of its own.
    flags += [f"--server.allowedHosts={host}" for host in ("127.0.0.1", "localhost")]
    # Streamlit would ask an outside server for this machine's address, and trust pages from there.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None
    cli.main(["run", str(app / "main.py"), *flags, "--", *map(str, named)], prog_name="streamlit")


def check_folder(folder: str | Path) -> None:
    """Refuse a folder without studies, since that error is better read before a browser opens."""
    from docsieve.store.study import Study, find_studies

    if not find_studies(Path(folder)):
        Study(folder)
