"""Finds the voice that a name or path means, and picks the reader for its format."""

import difflib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from mcu_gen.errors import McuGenError
from mcu_gen.voices import catalogue, stored
from mcu_gen.voices.config_types import Config
from mcu_gen.voices.configs import canonical_config
from mcu_gen.voices.fields import read_fields
from mcu_gen.voices.files import check_file, first_bytes
from mcu_gen.voices.nano_package import read_nano_package
from mcu_gen.voices.piperlite_package import read_piperlite_package
from mcu_gen.voices.safetensors_file import read_safetensors
from mcu_gen.voices.vocos import vocoder_voice
from mcu_gen.voices.voice import Voice

# The file that marks a folder -> the folder's reader.
_PACKAGES = {
    stored.DESCRIPTION: stored.read_stored,
    "meta.json": read_nano_package,
    "manifest.json": read_piperlite_package,
}
_WHAT_TO_GIVE = "Give a .gguf file, a package's folder or a vocoder's .safetensors file."


def load_voice(spec: str | Path) -> Voice:
    """Read and check a voice.

    `spec` is one of `NAMES`, or the path of a GGUF, a package folder or a vocoder's safetensors.
    A string that is a name always means that voice; a folder of the same name is "./name".
    A published voice is downloaded once and cached.
    """
    # A damaged file may hold any bit pattern, which the check of the tensors reports.
    with _loading(spec), np.errstate(all="ignore"):
        return _read(_locate(spec))


def voice_config(spec: str | Path) -> Config:
    """The config of `load_voice(spec)`, without downloading any weights."""
    if not isinstance(spec, str) or spec not in catalogue.PUBLISHED:
        return load_voice(spec).config
    if spec in catalogue.NAMED_LINEAGES:
        return catalogue.lineage_config(catalogue.NAMED_LINEAGES[spec])
    from mcu_gen.voices.hub import fetch_config

    with _loading(spec):
        return canonical_config(read_fields(fetch_config(spec)))


@contextmanager
def _loading(spec: str | Path) -> Iterator[None]:
    """Put the voice's name before a reader's complaint."""
    try:
        yield
    except (McuGenError, OSError) as error:
        _release_files(error)
        raise McuGenError(f"Cannot load the voice {spec}: {error}") from error


def _release_files(error: BaseException | None) -> None:
    """A traceback keeps a GGUF mapped, and Windows lets nobody replace a mapped file."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def _locate(spec: str | Path) -> Path:
    if spec == "starter":
        return catalogue.STARTER
    if isinstance(spec, str) and spec in catalogue.PUBLISHED:
        from mcu_gen.voices.hub import fetch_voice

        return fetch_voice(spec)
    path = Path(spec)
    if spec == "" or not path.exists():
        close = difflib.get_close_matches(str(spec).lower(), catalogue.NAMES, n=1, cutoff=0.7)
        hint = f"Did you mean {close[0]}?" if close else f"Names: {', '.join(catalogue.NAMES)}."
        raise McuGenError(f"there is no such file, folder or name. {hint}")
    return path


def _read(path: Path) -> Voice:
    if path.is_dir():
        return _read_folder(path)
    if path.name in _PACKAGES:
        return _PACKAGES[path.name](path.parent)
    if not path.is_file():
        raise McuGenError(f"it is not a regular file. {_WHAT_TO_GIVE}")
    if first_bytes(path).startswith(b"GGUF"):
        # Imported on use, like the hub's client, so that other formats do not wait for it.
        from mcu_gen.voices.gguf_voice import read_gguf

        return read_gguf(path)
    if path.suffix.lower() == ".safetensors":
        tensors = read_safetensors(path)
        return vocoder_voice(path, read_fields(path.with_name("config.json")), tensors)
    check_file(path, limit=path.stat().st_size)
    raise McuGenError(f"it does not start as a GGUF does. {_WHAT_TO_GIVE}")


def _read_folder(folder: Path) -> Voice:
    if (folder / "voice" / stored.DESCRIPTION).is_file():  # a build
        return stored.read_stored(folder / "voice")
    for marker in (*_PACKAGES, "vocoder.safetensors"):
        if (folder / marker).is_file():
            return _read(folder / marker)
    # macOS leaves a hidden ._NAME beside each file on a foreign disk.
    files = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".gguf", ".safetensors") and not path.name.startswith(".")
    )
    if len(files) > 1:
        raise McuGenError(f"the folder holds {len(files)} models. Name one, such as {files[0]}.")
    if not files:
        raise McuGenError(f"the folder has no GGUF, meta.json or manifest.json. {_WHAT_TO_GIVE}")
    return _read(files[0])
