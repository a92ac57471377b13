"""Pretrained models, from a folder or from the Hugging Face hub, and the torch that runs them."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from docsieve.errors import DownloadError, MissingDependencyError
from docsieve.messages import Message
from docsieve.progress import say

Loaded = TypeVar("Loaded")

_WEIGHTS = "model.safetensors"
_ONLY_DATA = "A model must have safetensors weights, and need no code of its own. "
# By the names of the hub's errors, whose modules differ between its versions.
_REMEDIES = {
    "GatedRepoError": "Accept its terms on huggingface.co, and log in with: hf auth login. ",
    "OfflineModeIsEnabled": "It is not on this machine, and HF_HUB_OFFLINE is set. Unset that, "
    "or name a folder that holds it. ",
}
_USUAL_REMEDY = (
    "Check its name and the connection to huggingface.co, or name a folder that holds it. "
)


def is_folder(model: str) -> bool:
    """Whether a model is named by its folder, and not by its name on the hub."""
    return Path(model).expanduser().is_dir()


def model_file(model: str, name: str, remedy: str) -> Path:
    """One file of a model. The hub is asked only for what is not on this machine yet."""
    if file := optional_file(model, name, remedy):
        return file
    if is_folder(model):
        raise DownloadError(f"The model folder {model} has no {name}.", remedy)
    raise DownloadError(f"The model {model} has no {name}.", remedy, kind="no_model", model=model)


def optional_file(model: str, name: str, remedy: str) -> Path | None:
    """`model_file`, or None if the model is known to lack it. Failing to find out is an error."""
    from huggingface_hub import (
        constants,
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    if is_folder(model):
        return file if (file := Path(model).expanduser() / name).is_file() else None
    with loading(model, remedy):
        if cached := try_to_load_from_cache(model, name):  # a path, or a mark that there is none
            return Path(cached) if isinstance(cached, str) else None
        pinned = revision(model)
        try:
            with suppress(EntryNotFoundError):  # it is the download that leaves that mark
                # Offline this fails at once, where the download would retry for half a minute.
                url = hf_hub_url(model, name, revision=pinned)
                get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
                say(f"Downloading {name} of {model}")
            return Path(hf_hub_download(model, name, revision=pinned))
        except HfHubHTTPError as error:
            # By status, since a mirror of the hub need not say what kind of thing it lacks.
            if pinned and getattr(error.response, "status_code", None) == HTTPStatus.NOT_FOUND:
                return None
            raise


def revision(model: str) -> str | None:
    """The commit of a hub model that this machine has, if any. All its files come from that one."""
    ref = _cache_folder(model) / "refs" / "main"
    return ref.read_text("utf-8").strip() if ref.is_file() and not is_folder(model) else None


def _cache_folder(model: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}")


@contextmanager
def loading(model: str, remedy: str) -> Iterator[None]:
    """Turn a failure to load a model into one message, in place of the hub's log of retries."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # the user may have imported it before docsieve
    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    except DownloadError:
        raise
    # The hub's HTTP client, and the readers of each file format, share no narrower base class.
    except Exception as error:
        raise DownloadError(
            f"Could not load the model {model} ({type(error).__name__}).",
            _REMEDIES.get(type(error).__name__, _USUAL_REMEDY) + remedy,
            kind="no_model",
            model=model,
        ) from error
    finally:
        log.setLevel(level)


def load(model: str, remedy: str, read: Callable[[], Loaded]) -> Loaded:
    """Call ``read`` within `loading`; and once more, if damaged files could be fetched again."""
    with loading(model, remedy):
        try:
            return read()
        except DownloadError:
            raise
        except Exception:
            if not _fetch_damaged(model):
                raise
        return read()


def _fetch_damaged(model: str) -> bool:
    """The hub's client never checks a file that it has cached, so a damaged one would stay."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    if not (pinned := revision(model)):
        return False
    snapshot, fetched = _cache_folder(model) / "snapshots" / pinned, False
    for file in [path for path in snapshot.rglob("*") if path.is_file()]:
        name = file.relative_to(snapshot).as_posix()
        if get_hf_file_metadata(hf_hub_url(model, name, revision=pinned)).etag not in _tags(file):
            say(f"The cached {name} of {model} is damaged, so it is downloaded again.")
            file.unlink()  # where it is a copy and no link, as on Windows, it would be kept
            hf_hub_download(model, name, revision=pinned, force_download=True)
            fetched = True
    return fetched


def _tags(file: Path) -> list[str]:
    """The hub knows a large file by its SHA-256 digest, and a small one by git's."""
    digests = [hashlib.sha256(), hashlib.sha1(b"blob %d\0" % file.stat().st_size)]
    with file.open("rb") as content:
        while block := content.read(2**20):
            for digest in digests:
                digest.update(block)
    return [digest.hexdigest() for digest in digests]


def has_version(model: str) -> bool:
    """Whether this machine has any of a model's files, without which `folder_version` is blank."""
    return is_folder(model) or bool(revision(model))


def folder_version(model: str) -> str:
    """For a cache's key: which files a model's folder holds, here or in the hub's cache.

    A folder's files may be replaced, and its relative name used again.
    """
    if pinned := revision(model):
        return pinned
    folder = Path(model).expanduser().resolve()
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "".join(f"{path}{path.stat().st_mtime_ns}" for path in files)


def has_torch() -> bool:
    """Whether the ``bert`` extra is installed."""
    return bool(find_spec("torch") and find_spec("transformers"))


def require_torch(purpose: str, remedy: str = "") -> None:
    """Refuse to go on without the ``bert`` extra."""
    if not has_torch():
        raise MissingDependencyError(
            f"{purpose} needs torch and transformers.",
            'Run pip install torch "transformers>=5", or pip install ".[bert]" in a clone of '
            "docsieve. {otherwise}",
            kind="missing_extra",
            extra="bert",
            otherwise=Message("", remedy),
        )


def pretrained(auto_class: str, model: str, remedy: str = "", **options: Any) -> Any:
    """Load with one of transformers' ``Auto`` classes, without its report on unused weights.

    The name may come from a colleague's study, so it may bring neither code nor a pickle.
    """
    import transformers

    log = transformers.utils.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    folder = Path(model).expanduser()
    source = str(folder) if folder.is_dir() else model
    options["trust_remote_code"] = False  # left unset, transformers asks at the prompt
    remedy = _ONLY_DATA + remedy

    def read() -> Any:
        if auto_class != "AutoTokenizer":
            _fetch_weights(model, remedy)
            options.update(use_safetensors=True, local_files_only=True)
        return getattr(transformers, auto_class).from_pretrained(source, **options)

    try:
        model_file(model, "config.json", remedy)
        options["revision"] = revision(model) or "main"
        return load(model, remedy, read)
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()


def _fetch_weights(model: str, remedy: str) -> None:
    """Even with ``use_safetensors``, transformers reads a pickle that a config or an index names,
    and asks the hub to convert a model that has only pickles."""
    names = [_WEIGHTS]
    try:
        model_file(model, _WEIGHTS, remedy)
    except DownloadError as error:
        try:
            index = model_file(model, f"{_WEIGHTS}.index.json", remedy)
        except DownloadError:
            raise error from error.__cause__
        names = list(json.loads(index.read_bytes())["weight_map"].values())
    config = json.loads(model_file(model, "config.json", remedy).read_bytes())
    for name in {*names, config.get("transformers_weights") or names[0]}:
        if not name.endswith(".safetensors"):
            raise DownloadError(f"The model {model} keeps weights in {name}.", remedy, "no_model")
        model_file(model, name, remedy)


def n_bytes(module: Any) -> int:
    """The size of a torch module's weights."""
    return sum(weights.nbytes for weights in module.parameters())


def best_device() -> str:
    """``cuda`` or ``mps`` where torch finds one, else ``cpu``."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def special_tokens(
    encode: Callable[[list[str], bool], list[list[int]]],
) -> tuple[list[int], list[int]]:
    """What a tokenizer puts before and after a text. ``encode`` is told whether to add that."""
    plain, framed = encode(["a"], False)[0], encode(["a"], True)[0]
    start = framed.index(plain[0])
    return framed[:start], framed[start + len(plain) :]


def pad(sequences: list[list[int]], tokenizer: Any, device: Any) -> dict[str, Any]:
    """A model's input: token ids padded to the longest of them, and their mask."""
    batch = tokenizer.pad(
        {"input_ids": sequences}, padding_side="right", return_tensors="pt", verbose=False
    )
    return {name: batch[name].to(device) for name in ("input_ids", "attention_mask")}


def length_batches(sequences: Iterable[Sized], most_tokens: int) -> list[list[int]]:
    """Rows in batches of like length, each within ``most_tokens`` once padded."""
    lengths = [max(len(sequence), 1) for sequence in sequences]
    rows = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    batches, start = [], 0
    while start < len(rows):
        batches.append(rows[start : start + max(1, most_tokens // lengths[rows[start]])])
        start += len(batches[-1])
    return batches
