"""Downloads the published voices into the Hugging Face cache, pinned by revision and hash."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from mcu_gen.errors import McuGenError
from mcu_gen.voices.catalogue import PUBLISHED, REPOSITORY, REVISION, Pin
from mcu_gen.voices.files import file_sha256

TIMEOUT_SECONDS = 5.0
_LATEST = "main"

log = logging.getLogger(__name__)


class _NotFound(McuGenError):
    """The hub has no such revision or file."""


def fetch_voice(name: str) -> Path:
    """The cached GGUF of a published voice, with its config.json beside it."""
    pins = PUBLISHED[name]
    return _fetch(name, {"config.json": pins.config, f"{name}-f32.gguf": pins.weights})


def fetch_config(name: str) -> Path:
    """The cached config.json of a published voice."""
    return _fetch(name, {"config.json": PUBLISHED[name].config})


def _fetch(voice: str, pins: dict[str, Pin]) -> Path:
    """Get all the files from one revision, so that they lie together, and return the last."""
    folder = "gguf" if voice == "heart-nano" else f"gguf/{voice}"
    files = [(f"{folder}/{name}", pin) for name, pin in pins.items()]
    for revision in (REVISION, _LATEST):
        cached = [path for file in files if (path := _cached(revision, *file))]
        if len(cached) == len(files):
            return cached[-1]
    try:
        return [_cached(REVISION, *file) or _download(REVISION, *file) for file in files][-1]
    except _NotFound:
        # The hub's history can be rewritten. The hashes still say which bytes are meant.
        return [_download(_LATEST, *file) for file in files][-1]


def _cached(revision: str, filename: str, pin: Pin) -> Path | None:
    cached = hub.try_to_load_from_cache(REPOSITORY, filename, revision=revision)
    return Path(cached) if isinstance(cached, str) and _matches(Path(cached), pin) else None


def _download(revision: str, filename: str, pin: Pin) -> Path:
    url = hub.hf_hub_url(REPOSITORY, filename, revision=revision)
    try:
        with _plain_http():
            path = _transfer(url, revision, filename, pin)
    # The errors of the library's HTTP client share no base class across the library's versions.
    except Exception as error:
        is_gone = isinstance(error, HfHubHTTPError) and error.response.status_code == 404
        raise (_NotFound if is_gone else McuGenError)(_failure(url, _reason(error))) from error
    if path is None or not _matches(path, pin):
        reason = "the server's file does not have the pinned size and SHA-256"
        raise McuGenError(_failure(url, reason))
    return path


def _transfer(url: str, revision: str, filename: str, pin: Pin) -> Path | None:
    # One quick request first: hf_hub_download retries an unreachable hub for minutes.
    # No token is sent, because the hub answers 401 to a stale one even for a public file.
    size = hub.get_hf_file_metadata(url, token=False, timeout=TIMEOUT_SECONDS).size
    if size not in (None, pin.size):
        return None
    log.info("Downloading %s from %s (%s bytes)", filename, REPOSITORY, f"{pin.size:,}")
    stale = hub.try_to_load_from_cache(REPOSITORY, filename, revision=revision)
    if isinstance(stale, str):
        # Even a forced download leaves an existing link pointing at the old data.
        Path(stale).unlink(missing_ok=True)
    with warnings.catch_warnings():
        # Most Windows accounts cannot make links, which costs nothing with one revision.
        warnings.filterwarnings("ignore", ".*uses symlinks by default")
        # Forced, because the library would link a damaged copy from its cache without a check.
        path = hub.hf_hub_download(
            REPOSITORY, filename, revision=revision, token=False, force_download=True
        )
    return Path(path)


@contextmanager
def _plain_http() -> Iterator[None]:
    """Turn off Xet, the hub's own transfer protocol, which fails behind proxies and mirrors."""
    was_off, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = was_off


def _matches(path: Path, pin: Pin) -> bool:
    return path.stat().st_size == pin.size and file_sha256(path) == pin.sha256


def _reason(error: BaseException) -> str:
    if isinstance(error, HfHubHTTPError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    if isinstance(error, OfflineModeIsEnabled):
        return "it is not cached, and HF_HUB_OFFLINE is set"
    if isinstance(error, ValueError) and error.__cause__:
        return _reason(error.__cause__)
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"


def _failure(url: str, reason: str) -> str:
    return (
        f"the download of {url} failed ({reason}). Try again, use --voice starter, which needs no "
        "download, or fetch the GGUF and its config.json yourself and use --voice PATH."
    )
