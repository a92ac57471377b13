import json
import os
import subprocess
import sys

# The launcher as it is, but with Streamlit's settings printed where its server would start.
LAUNCH = """
import json, sys
from streamlit import config
from streamlit.web import bootstrap
from docsieve import cli

names = sys.argv[1:]
bootstrap.run = lambda *_: print(json.dumps({name: config.get_option(name) for name in names}))
sys.argv = ["docsieve", "explore", "--no-browser"]
cli.main()
"""
PINNED = {
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.corsAllowedOrigins": ["http://127.0.0.1"],
    "browser.serverAddress": "127.0.0.1",
    "global.developmentMode": False,
}


def test_neither_a_config_file_nor_the_environment_lifts_the_protection(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        "global.developmentMode = true\nbrowser.serverAddress = 'other.invalid'\n[server]\n"
        "enableCORS = false\nenableXsrfProtection = false\n"
        "corsAllowedOrigins = ['http://other.invalid']\n"
    )
    lifted = ["STREAMLIT_SERVER_ENABLE_CORS", "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION"]
    printed = subprocess.check_output(
        [sys.executable, "-c", LAUNCH, *PINNED],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(lifted, "false"),
    )
    assert json.loads(printed.splitlines()[-1]) == PINNED
