"""Where the files of a named data set are: in ``DOCSIEVE_DATA``, else at the publisher."""

import os
from collections.abc import Mapping
from pathlib import Path

import pooch
from platformdirs import user_cache_path

from docsieve.errors import DownloadError

_CONNECT_SECONDS = 4
_READ_SECONDS = 60
_UNPACK = {".tgz": pooch.Untar, ".tar.gz": pooch.Untar, ".zip": pooch.Unzip}


def cache_folder(name: str) -> Path:
    """A folder for downloads and computed vectors, which may be deleted at any time."""
    folder = Path(os.environ.get("DOCSIEVE_CACHE") or user_cache_path("docsieve")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def locate(folder: str, pattern: str, downloads: Mapping[str, str | None]) -> list[Path]:
    """The files that match ``pattern``, given download addresses and their SHA-256 digests."""
    root = os.environ.get("DOCSIEVE_DATA")
    if root and (files := sorted((Path(root) / folder).glob(pattern))):
        return files
    target = cache_folder("data") / folder
    for url, digest in downloads.items():
        try:
            download(url, digest, target)
        except (OSError, ValueError) as error:
            local = f"{root} has no {folder}/{pattern}" if root else "DOCSIEVE_DATA is not set"
            raise DownloadError(
                f"Could not download {url} ({type(error).__name__}), and {local}. Connect to the "
                f"internet, or set DOCSIEVE_DATA to a folder that holds {folder}/{pattern}."
            ) from error
    return sorted(target.rglob(pattern))


def download(url: str, digest: str | None, folder: Path) -> Path:
    """Fetch a file and unpack an archive, unless the folder holds it with that digest."""
    name = url.rpartition("/")[2]
    pooch.retrieve(
        url,
        digest,
        fname=name,
        path=folder,
        processor=next((unpack() for end, unpack in _UNPACK.items() if name.endswith(end)), None),
        downloader=pooch.HTTPDownloader(timeout=(_CONNECT_SECONDS, _READ_SECONDS)),
    )
    return folder / name
