"""What makes a build a library for Arduino, PlatformIO, ESP-IDF, Zephyr, CMake and ESPHome."""

import re
from typing import Any

from mcu_gen import options
from mcu_gen.compiler.corpus import sentence_ids
from mcu_gen.compiler.resampling import RATES, Filter, design
from mcu_gen.emit.app import app_files
from mcu_gen.emit.audio import audio_files
from mcu_gen.emit.phrases import Slots
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.emit.resampler import filter_header
from mcu_gen.emit.sources import MIN_TOKENS
from mcu_gen.graph.ops import Timing
from mcu_gen.manifest import Manifest
from mcu_gen.resources import FIRMWARE
from mcu_gen.targets import Target, boards_by_macro, find_target
from mcu_gen.targets.settings import pin_number, resolve_settings

_LIBRARY = FIRMWARE / "library"
_DESCRIPTIONS = (
    "CMakeLists.txt",
    "LICENSE",
    "idf_component.yml",
    "library.json",
    "library.properties",
    "zephyr/Kconfig",
    "zephyr/module.yml",
)
_KNOWN_LICENCES = ("MIT", "Apache-2.0", "GPL-3.0")
_HELLO = {"en": ["Hello, I can speak."], "id": ["Halo, saya bisa bicara."], "vi": ["Xin chào bạn."]}
# ESPHome's speakers take 16 kHz by default, and most are set to one of the others.
_SPEAKER_RATES = (16000, 44100, 48000)


def library_files(
    manifest: Manifest, sources: Files, timing: Timing | None, phrases: Slots
) -> Files:
    """Return the files that describe the `src/` among `sources` to each ecosystem.

    A voice, which has a `timing`, also gets the player, classes, sketches and an ESPHome component.
    """
    prefix = manifest.prefix
    licence = manifest.voice_licence if manifest.voice_licence in _KNOWN_LICENCES else None
    name = " ".join(manifest.voice_name.split())[:64]
    kind = "voice" if timing else "vocoder"
    context = {
        "manifest": manifest,
        "sources": sorted(path for path in sources if re.fullmatch(r"src/.*\.c", path)),
        "header": f"{prefix}_voice.hpp" if timing else f"{prefix}.h",
        "summary": f"The {kind} {name} as integer C, tuned for {manifest.target}.",
        "terms": f"Licence of the code: MIT. Licence of the weights: {licence or 'unknown'}.",
        "weights_licence": licence,
        "spdx": "MIT" if licence == "MIT" else f"MIT AND {licence or 'LicenseRef-unknown'}",
    }
    files = {path: render(f"library/{path}", prefix, **context) for path in _DESCRIPTIONS}
    if timing is None:
        return files
    return (
        files
        | audio_files(manifest)
        | _classes(manifest)
        | _examples(manifest, phrases)
        | _esphome(manifest, phrases, timing)
    )


def _classes(manifest: Manifest) -> Files:
    prefix = manifest.prefix
    pins = {macro: _i2s_pins(board, manifest) for macro, board in boards_by_macro().items()}
    header = render("library/src/tts_pins.h", prefix, manifest=manifest, pins=pins)
    classes = copy_sources(sorted((_LIBRARY / "src").iterdir()), "src", prefix)
    return classes | {f"src/{prefix}_pins.h": header}


def _i2s_pins(target: Target, manifest: Manifest) -> dict[str, int]:
    """The build's own pins if it is for a board wired like this one, or else the usual ones."""
    settings = manifest.settings
    if find_target(manifest.target).wiring is not target.wiring or settings["audio"] != "i2s":
        settings = resolve_settings(target, None, sample_rate=48000)  # the pins suit any rate
    signals = ("bclk", "ws", "data", "mclk")
    return {name: pin_number(settings[name]) if name in settings else -1 for name in signals}


def _examples(manifest: Manifest, phrases: Slots) -> Files:
    [(text, ids)] = sentence_ids(manifest.voice_config, _HELLO).items()
    context: dict[str, Any] = {
        "hello_text": text,
        "hello_ids": ids,
        "has_text": bool(manifest.text),
        "phrases": phrases,
        "baud": manifest.baud,
    }
    names = ["Hello", "Samples", "SerialVoice", *["Phrases"] * bool(phrases)]
    return app_files(manifest, "examples/SerialVoice") | {
        f"examples/{name}/{name}.ino": render(
            f"library/examples/{name}.ino", manifest.prefix, **context
        )
        for name in names
    }


def _esphome(manifest: Manifest, phrases: Slots, timing: Timing) -> Files:
    folder = f"esphome/components/{manifest.prefix}_voice"
    filters = _speaker_filters(manifest.sample_rate)
    context = {
        "manifest": manifest,
        "phrases": phrases,
        "options": options,
        "min_tokens": MIN_TOKENS,
        "vocabulary": timing.vocabulary,
        "rates": sorted(filters),
    }
    modules = {
        f"{folder}/{name}": render(f"library/esphome/{name}", manifest.prefix, **context)
        for name in ("__init__.py", "saying.py")
    }
    handwritten = copy_sources(sorted((_LIBRARY / "esphome").iterdir()), folder, manifest.prefix)
    headers = {
        f"{folder}/filters/{rate}.h": filter_header(filter, "speaker", manifest.prefix)
        for rate, filter in filters.items()
    }
    return handwritten | headers | modules


def _speaker_filters(own: int) -> dict[int, Filter]:
    """The filter to each rate that an ESPHome speaker can be given."""
    others = (rate for rate in _SPEAKER_RATES if rate != own and own in RATES)
    filters = {rate: design(own, rate, bandwidth=0.45 * own) for rate in others}
    return filters | {own: Filter.identity(own)}
