"""Where each tensor lies in the two blobs of a nano package, and the header that says so."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from mcu_gen.errors import McuGenError
from mcu_gen.voices import configs
from mcu_gen.voices.config_types import NanoConfig
from mcu_gen.voices.fields import Fields
from mcu_gen.voices.shapes import expected_shapes

# Header name, without NANO_ -> place in the config, and its limits.
_SIZES = {
    "VOCAB": ("vocab_size", configs.NANO_VOCABULARY),
    "DUR_HIDDEN": ("duration.hidden", configs.WIDTH),
    "DUR_DEPTH": ("duration.depth", configs.DEPTH),
    "DUR_KERNEL": ("duration.kernel", configs.KERNEL),
    "DUR_MAX_TOKENS": ("duration.max_tokens", configs.MAX_TOKENS),
    "DUR_MAX_DURATION": ("duration.max_duration", configs.MAX_DURATION),
    "AC_HIDDEN": ("acoustic.hidden", configs.WIDTH),
    "AC_TOKEN_DEPTH": ("acoustic.token_depth", configs.DEPTH),
    "AC_DEPTH": ("acoustic.depth", configs.DEPTH),
    "AC_KERNEL": ("acoustic.kernel", configs.KERNEL),
    "MELS": ("mels", configs.MELS),
    "DIM": ("dim", configs.WIDTH),
    "BLOCKS": ("blocks", configs.DEPTH),
    "PW_HIDDEN": ("pw_hidden", configs.WIDTH),
    "DW_KERNEL": ("dw_kernel", configs.KERNEL),
    "EMBED_KERNEL": ("embed_kernel", configs.KERNEL),
    "NOISE_CH": ("noise_channels", configs.NOISE_CHANNELS),
    "N_FFT": ("n_fft", range(configs.N_FFT, configs.N_FFT + 1)),
    "HOP": ("hop_length", range(configs.HOP, configs.HOP + 1)),
}
# Header name -> config key, and the meanings of 0 and 1. An absent flag is 0.
_FLAGS: dict[str, tuple[str, tuple[object, ...]]] = {
    "NANO_NORM_TYPE": ("norm", configs.NORMS),
    "NANO_ACT_TYPE": ("activation", configs.ACTIVATIONS),
    "NANO_LOCAL_FEATURES": ("local_features", (False, True)),
}
_WEIGHT_FORMAT = "NANO_WEIGHT_FORMAT"
# Headers define these, but the blobs do not hold them.
_UNUSED = {"NANO_MAGIC_FRONT", "NANO_MAGIC_DEC"}

# A tensor's name -> its region's. A dense layer's weight stands for the layer; its bias follows.
_DENSE = {
    r"duration\.input_proj": "DUR_PROJ",
    r"duration\.blocks\.(\d+)\.net\.0": r"DUR_B\1_C0",
    r"duration\.blocks\.(\d+)\.net\.2": r"DUR_B\1_C1",
    r"duration\.output": "DUR_OUT",
    r"acoustic\.token_input_proj": "AC_TPROJ",
    r"acoustic\.token_blocks\.(\d+)\.net\.0": r"AC_TB\1_C0",
    r"acoustic\.token_blocks\.(\d+)\.net\.2": r"AC_TB\1_C1",
    r"acoustic\.frame_input_proj": "AC_FPROJ",
    r"acoustic\.frame_blocks\.(\d+)\.net\.0": r"AC_FB\1_C0",
    r"acoustic\.frame_blocks\.(\d+)\.net\.2": r"AC_FB\1_C1",
    r"acoustic\.output": "AC_OUT",
    r"decoder\.embed": "EMBED",
    r"decoder\.noise_adapter": "NOISE",
    r"decoder\.blocks\.(\d+)\.pwconv1": r"B\1_PW0",
    r"decoder\.blocks\.(\d+)\.pwconv2": r"B\1_PW1",
    r"decoder\.head": "HEAD",
}
# The group after the norm or dwconv is the initial of weight, bias or alpha.
_PLAIN = {
    r"duration\.embedding\.weight": "DUR_EMB",
    r"duration\.blocks\.(\d+)\.scale": r"DUR_B\1_SCALE",
    r"acoustic\.embedding\.weight": "AC_EMB",
    r"acoustic\.token_blocks\.(\d+)\.scale": r"AC_TB\1_SCALE",
    r"acoustic\.frame_blocks\.(\d+)\.scale": r"AC_FB\1_SCALE",
    r"decoder\.norm\.(\w)\w+": r"NORM_\1",
    r"decoder\.blocks\.(\d+)\.dwconv\.(\w)\w+": r"B\1_DW_\2",
    r"decoder\.blocks\.(\d+)\.norm\.(\w)\w+": r"B\1_NORM_\2",
    r"decoder\.blocks\.(\d+)\.gamma": r"B\1_GAMMA",
    r"decoder\.final_norm\.(\w)\w+": r"FNORM_\1",
}


@dataclass(frozen=True)
class Placement:
    """Where one tensor lies. A dense weight has padded rows, and a scale for each."""

    blob: str  # "front" or "dec"
    offset: int
    shape: tuple[int, ...]
    row_length: int = 0  # 0 for plain float32
    scale_offset: int = 0


class Layout:
    """The regions that a config's sizes imply."""

    def __init__(self, config: NanoConfig, float_rows: bool) -> None:
        self.config = config
        self.float_rows = float_rows
        self.blob_bytes = {"front": 0, "dec": 0}
        self.tensors: dict[str, Placement] = {}
        self._regions: dict[str, int] = {}
        for name, shape in expected_shapes(config).items():
            self.tensors[name] = self._place(name, shape)

    def defines(self) -> dict[str, int]:
        """What a header for this layout defines."""
        config: dict[str, Any] = dict(self.config)
        n_fft = self.config["n_fft"]
        defines = {"NANO_FORMAT_VERSION": 1, _WEIGHT_FORMAT: int(self.float_rows)}
        for name, (place, _) in _SIZES.items():
            part, _, key = place.rpartition(".")
            defines[f"NANO_{name}"] = config.get(part, config)[key]
        defines |= {name: meanings.index(config[key]) for name, (key, meanings) in _FLAGS.items()}
        defines |= {"NANO_BINS": n_fft // 2 + 1, "NANO_HEAD_OUT": n_fft + 2, **self._regions}
        return defines | {f"NANO_{blob.upper()}_BYTES": n for blob, n in self.blob_bytes.items()}

    def _place(self, name: str, shape: tuple[int, ...]) -> Placement:
        blob = "dec" if name.startswith("decoder.") else "front"
        layer, _, kind = name.rpartition(".")
        dense = _region(layer, dense=True)
        if dense and kind == "weight":
            rows, length = shape[0], _round_up(math.prod(shape[1:]))
            self._regions[f"NANO_{dense}_N16"] = length
            offset = self._take(blob, f"{dense}_W8", rows * length * (4 if self.float_rows else 1))
            scale_offset = self._take(blob, f"{dense}_SCALE", 4 * rows)
            return Placement(blob, offset, shape, length, scale_offset)
        region = f"{dense}_BIAS" if dense else f"{_region(name, dense=False)}_F32"
        return Placement(blob, self._take(blob, region, 4 * math.prod(shape)), shape)

    def _take(self, blob: str, region: str, size: int) -> int:
        offset = self.blob_bytes[blob]
        self._regions[f"{'DOFF' if blob == 'dec' else 'NOFF'}_{region}"] = offset
        self.blob_bytes[blob] += _round_up(size)
        return offset


def header_layout(text: str, source: str, sample_rate: int) -> Layout:
    """The layout that a header describes. Any line that could mean another graph is refused."""
    lines = re.findall(
        r"^[ \t]*#[ \t]*define[ \t]+((?:NANO|NOFF|DOFF)_\w+)(.*)", text, re.MULTILINE
    )
    header = Fields({name: _number(value) for name, value in lines}, source)
    header.choice("NANO_FORMAT_VERSION", [1])
    values: dict[str, Any] = {"sample_rate": sample_rate, "duration": {}, "acoustic": {}}
    for name, (place, allowed) in _SIZES.items():
        part, _, key = place.rpartition(".")
        values.get(part, values)[key] = header.integer(f"NANO_{name}", allowed)
    for name, (key, meanings) in _FLAGS.items():
        values[key] = meanings[header.choice(name, [0, 1], 0)]
    float_rows = header.choice(_WEIGHT_FORMAT, [0, 1], 0) == 1
    layout = Layout(configs.nano_config(Fields(values, source)), float_rows)
    defines = layout.defines()
    if unknown := sorted(header.values.keys() - defines.keys() - _UNUSED):
        raise McuGenError(
            f"{source} defines {unknown[0][:80]}, which mcu-gen does not know, so the voice may "
            "have another graph. Choose another voice, or try a newer mcu-gen."
        )
    for name, value in defines.items():
        header.choice(name, [value], 0 if name in (*_FLAGS, _WEIGHT_FORMAT) else None)
    return layout


def _number(definition: str) -> int | str:
    match = re.fullmatch(r"\s+(\d{1,12})\s*(?://.*|/\*.*)?", definition, re.ASCII)
    return int(match[1]) if match else definition.strip()


@cache
def _region(name: str, dense: bool) -> str | None:
    for pattern, region in (_DENSE if dense else _PLAIN).items():
        if match := re.fullmatch(pattern, name):
            return match.expand(region).upper()
    return None


def _round_up(count: int) -> int:
    return -(-count // 16) * 16
