"""A verification as one self-contained web page."""

import base64
import io
import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from mcu_gen.emit.render import render
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.graph.ops import Floats
from mcu_gen.storage import replacing, writing_to
from mcu_gen.verification import marks
from mcu_gen.verification.result import HostCheck, Sentence, Verification

log = logging.getLogger(__name__)

_WINDOW = 512
_MOST_COLUMNS = 480
_RANGE_DB = 100
_COLOURS = np.array([(8, 8, 20), (60, 24, 110), (180, 55, 100), (248, 145, 50), (252, 245, 180)])


def write_page(build: Build, report: HostCheck, path: str | Path) -> None:
    """Write players, spectrograms, the error by layer, and maps of the memory and the cost."""
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise McuGenError(f"{path} is no name for a report. Give one that ends in .html.")
    manifest = build.manifest
    page = render(
        "report/page.html",
        "tts",
        manifest=manifest,
        on_host=build.target.core.machine is None,
        report=report,
        board=report.board if isinstance(report, Verification) else None,
        marks=marks,
        range_db=_RANGE_DB,
        worst=min(report.sentences, key=lambda sentence: sentence.frame_snr).text,
        media=[_media(sentence, manifest.sample_rate) for sentence in report.sentences],
        flash=_flash_map(build),
    )
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(page)
    log.info("Wrote %s", path)


def _flash_map(build: Build) -> dict[str, int]:
    manifest = build.manifest
    sizes: Counter[str] = Counter()
    for layer in manifest.program["layers"]:
        # The layers of one block go together: decoder.blocks.0, decoder.head and so on.
        parts = layer["name"].split(".")
        name = ".".join(parts[:3] if parts[2:3] and parts[2].isdigit() else parts[:2])
        sizes[name] += layer["weight_bytes"]
    sizes["tables and padding"] = manifest.weight_bytes - sizes.total()
    sizes["code, at most"] = manifest.estimates["flash_bytes"] - manifest.weight_bytes
    return dict(+sizes)


def _media(sentence: Sentence, sample_rate: int) -> dict[str, Any]:
    expected, actual = sentence.expected, sentence.samples / 32768
    common = min(len(expected), len(actual))
    signals = {"float": expected, "int8": actual, "difference": actual[:common] - expected[:common]}
    levels = {name: _spectrogram(signal) for name, signal in signals.items()}
    return {
        "sounds": {name: _wav(signals[name], sample_rate) for name in ("float", "int8")},
        "pictures": {name: _png(level - levels["float"].max()) for name, level in levels.items()},
    }


def _spectrogram(signal: Floats) -> Floats:
    """Levels in dB, highest frequency first."""
    step = max(_WINDOW // 4, len(signal) // _MOST_COLUMNS)
    frames = sliding_window_view(np.pad(signal, _WINDOW // 2), _WINDOW)[::step]
    levels: Floats = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(_WINDOW))) + 1e-9)
    return levels.T[::-1]


def _png(decibels: Floats) -> str:
    shades = 64
    indices = np.clip((1 + decibels / _RANGE_DB) * (shades - 1), 0, shades - 1).astype(np.uint8)
    places = np.linspace(0, len(_COLOURS) - 1, shades)
    palette = np.column_stack([np.interp(places, range(len(_COLOURS)), c) for c in _COLOURS.T])
    image, file = Image.fromarray(indices), io.BytesIO()
    image.putpalette(palette.astype(np.uint8).tobytes())
    image.save(file, "PNG")
    return _data_url("image/png", file)


def _wav(signal: Floats, sample_rate: int) -> str:
    file = io.BytesIO()
    samples = np.clip(np.rint(signal * 32768), -32768, 32767).astype(np.int16)
    soundfile.write(file, samples, sample_rate, format="WAV")
    return _data_url("audio/wav", file)


def _data_url(kind: str, file: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
