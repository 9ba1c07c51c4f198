"""Reads a voice from a GGUF and its config.json."""

from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from mcu_gen.errors import McuGenError
from mcu_gen.voices import catalogue
from mcu_gen.voices.config_types import Config
from mcu_gen.voices.configs import canonical_config, nano_config
from mcu_gen.voices.fields import Fields, parse_fields, read_fields
from mcu_gen.voices.files import file_sha256
from mcu_gen.voices.gguf_file import GgufFile
from mcu_gen.voices.vocos import vocoder_voice
from mcu_gen.voices.voice import Tensors, Voice

_VOCODER_STAGE = "vocoder/"


def read_gguf(path: Path) -> Voice:
    """The voice or vocoder in a GGUF."""
    file = GgufFile(path)
    _refuse_other_kinds(file)
    fields = _description(path, file)
    staged = any(name.startswith(_VOCODER_STAGE) for name in file.names)
    if staged or "backbone.embed.weight" in file.names:
        tensors = file.tensors(_VOCODER_STAGE if staged else "")
        voice = vocoder_voice(path, fields or _refuse_without_config(path), tensors)
        return (
            replace(voice, licence="Apache-2.0") if file.licence.lower() == "apache-2.0" else voice
        )
    if not any(name.startswith(("duration.", "acoustic.", "decoder.")) for name in file.names):
        raise McuGenError(
            "this GGUF holds another kind of model. mcu-gen runs sanoTTS voices and Vocos vocoders."
        )
    return _sanotts_voice(path, file, fields)


def _refuse_other_kinds(file: GgufFile) -> None:
    if file.has("kokopop.arch"):
        raise McuGenError(
            "it is kokopop's conversion, which has other tensor names and shapes. "
            f"Use the voice's GGUF from {catalogue.REPOSITORY}."
        )
    if any(name.startswith(("weights/", "weights.")) for name in file.names):
        _refuse_first_draft()


def _refuse_first_draft() -> NoReturn:
    raise McuGenError(
        "it is a first-draft sanoTTS GGUF, which holds raw regions in place of tensors. "
        f"Use the file that ends in -f32.gguf from {catalogue.REPOSITORY}."
    )


def _description(path: Path, file: GgufFile) -> Fields | None:
    # Beside the path as given: in a hub cache the GGUF is a link into a store of blobs.
    beside = path.with_name("config.json")
    if file.config is not None:
        fields = parse_fields(file.config, "the embedded config.json")
    elif beside.exists():
        fields = read_fields(beside)
    else:
        return None
    if fields.has("front_regions"):
        _refuse_first_draft()
    return fields


def _refuse_without_config(path: Path) -> NoReturn:
    raise McuGenError(
        f"it needs its config.json. Put the one published with it beside {path.name}."
    )


def _sanotts_voice(path: Path, file: GgufFile, fields: Fields | None) -> Voice:
    tensors, sha256 = file.tensors(), file_sha256(path)
    published = [
        name for name, pins in catalogue.PUBLISHED.items() if pins.weights.sha256 == sha256
    ]
    name = published[0] if published else path.stem.removesuffix("-f32")
    if fields is None:
        if "decoder.pre.weight" in tensors:
            _refuse_without_config(path)
        return catalogue.identified_voice(name, _derived_config(tensors), tensors, [sha256])
    fields.choice("architecture", ["sanotts"])
    fields.choice("graph", ["nano", "piperlite"], "nano")
    stated = fields.text("voice", name)
    if published and stated in catalogue.PUBLISHED:
        # Every voice's config has the same file name, and some fit another voice's shapes.
        fields.choice("voice", [name], name)
    marks = (sha256, fields.text("lineage", ""), fields.text("package", ""))
    config = canonical_config(fields)
    return catalogue.identified_voice(name if published else stated, config, tensors, marks)


def _derived_config(tensors: Tensors) -> Config:
    """A nano config from the shapes; what they do not show is as in the published voices."""

    def size(layer: str, axis: int) -> int:
        if f"{layer}.weight" not in tensors:
            raise McuGenError(f"it lacks the tensor '{layer}.weight'. Export the whole voice.")
        return (1, 1, 1, *tensors[f"{layer}.weight"].shape)[axis]

    def depth(stack: str) -> int:
        return len({name.split(".")[2] for name in tensors if name.startswith(f"{stack}.")})

    sizes = {
        **catalogue.NANO_CONSTANTS,
        "n_fft": size("decoder.head", -2) - 2,
        "mels": size("decoder.embed", -2),
        "vocab_size": size("duration.embedding", -2),
        "dim": size("decoder.head", -1),
        "blocks": depth("decoder.blocks"),
        "pw_hidden": size("decoder.blocks.0.pwconv1", -2),
        "noise_channels": size("decoder.noise_adapter", -2),
        "dw_kernel": size("decoder.blocks.0.dwconv", -1),
        "embed_kernel": size("decoder.embed", -1),
        "duration": {
            "hidden": size("duration.embedding", -1),
            "depth": depth("duration.blocks"),
            "kernel": size("duration.blocks.0.net.0", -1),
            **catalogue.NANO_DURATION_LIMITS,
        },
        "acoustic": {
            "hidden": size("acoustic.embedding", -1),
            "token_depth": depth("acoustic.token_blocks"),
            "depth": depth("acoustic.frame_blocks"),
            "kernel": size("acoustic.frame_blocks.0.net.0", -1),
        },
    }
    return nano_config(Fields(sizes, "the sizes of its tensors"))
