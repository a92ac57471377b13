"""The software behind a result."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from docsieve import __version__

_LIBRARIES = "gensim numba numpy onnxruntime optuna pystemmer scikit-learn scipy torch transformers"


def software_versions() -> dict[str, str]:
    """docsieve, Python, and those of the libraries that shape results which are installed."""
    versions = {"docsieve": __version__, "python": platform.python_version()}
    return versions | installed_versions(_LIBRARIES.split())


def installed_versions(names: Iterable[str]) -> dict[str, str]:
    """The versions of those of these packages that are installed."""
    versions = {}
    for name in names:
        with suppress(PackageNotFoundError, ValueError):
            versions[name] = __version__ if name == "docsieve" else version(name)
    return versions
