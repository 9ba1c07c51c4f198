"""Reads upstream's piperlite package: manifest.json, one blob and Piper's phoneme config."""

import hashlib
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcu_gen.voices.catalogue import identified_voice
from mcu_gen.voices.config_types import Config
from mcu_gen.voices.configs import ID, piperlite_config
from mcu_gen.voices.fields import Fields, read_fields
from mcu_gen.voices.files import MAX_WEIGHT_BYTES, check_sha256, member, read_file
from mcu_gen.voices.shapes import MAX_PARAMETERS, check_size
from mcu_gen.voices.voice import Tensors, Voice

_COMPONENTS = ("duration", "acoustic", "decoder")
_DTYPES = {"float16": "<f2", "float32": "<f4", "int32": "<i4", "int64": "<i8"}
_BYTES = range(MAX_WEIGHT_BYTES + 1)


def read_piperlite_package(folder: Path) -> Voice:
    """The voice that `folder`/manifest.json describes."""
    manifest = read_fields(folder / "manifest.json")
    manifest.choice("format", ["roota.raw-fp16.v1"])
    config = _config(folder, manifest)
    stated = manifest.has("weights_size_bytes")
    blob = read_file(
        member(folder, manifest.text("weights_file")),
        MAX_WEIGHT_BYTES,
        manifest.integer("weights_size_bytes", _BYTES) if stated else None,
        manifest.text("weights_sha256", ""),
    )
    name = manifest.text("package_name", folder.absolute().name)
    tensors = _tensors(manifest.child("components"), blob)
    return identified_voice(name, config, tensors, (name, hashlib.sha256(blob).hexdigest()))


def _config(folder: Path, manifest: Fields) -> Config:
    included = manifest.child("frontend", {}).text("included_config", "piper-phoneme-config.json")
    piper = read_fields(member(folder, included))
    piper.choice("phoneme_type", ["espeak"], "espeak")
    symbols = piper.child("phoneme_id_map")
    for symbol in symbols.values:
        if len(symbols.integers(symbol, ID)) != 1:
            symbols.refuse(symbol, "a list of one id")
    components = manifest.child("components")
    values = {
        "language": manifest.text("language").split("_")[0],
        "espeak_voice": piper.child("espeak").text("voice"),
        "sample_rate": manifest.get("sample_rate"),
        "hop_length": manifest.get("hop_length"),
        "duration_length_scale": manifest.child("inference", {}).get("duration_length_scale"),
        "phoneme_id_map": {symbol: ids[0] for symbol, ids in symbols.values.items()},
        **{name: components.child(name).child("config").values for name in _COMPONENTS},
    }
    return piperlite_config(Fields(values, f"{manifest.source} or {piper.source}"))


def _tensors(components: Fields, blob: bytes) -> Tensors:
    entries: dict[str, Fields] = {}
    for component in _COMPONENTS:
        for entry in components.child(component).children("tensors"):
            name = f"{component}.{entry.text('name')}"
            if name in entries:
                entry.refuse("name", "a name that no other tensor has")
            entries[name] = entry
    check_size(_shape(entry) for entry in entries.values())
    return {name: _tensor(name, entry, blob) for name, entry in entries.items()}


def _shape(entry: Fields) -> list[int]:
    shape = entry.integers("shape", range(1, MAX_PARAMETERS + 1))
    if len(shape) > 3:
        entry.refuse("shape", "at most three dimensions")
    return shape


def _tensor(name: str, entry: Fields, blob: bytes) -> NDArray[np.float32]:
    shape = _shape(entry)
    dtype = np.dtype(_DTYPES[entry.choice("dtype", list(_DTYPES))])
    size = entry.choice("nbytes", [math.prod(shape) * dtype.itemsize])
    offset = entry.integer("offset_bytes", _BYTES)
    if offset + size > len(blob):
        entry.refuse("offset_bytes", "a place inside the weights file, which may be cut off")
    data = blob[offset : offset + size]
    check_sha256(f"the tensor {name[:80]!r}", data, entry.text("sha256", ""))
    return np.frombuffer(data, dtype).astype(np.float32).reshape(shape)
