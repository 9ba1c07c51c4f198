"""The player and the I2S output, as headers in a voice's `src/`."""

import math
from collections import defaultdict
from typing import NamedTuple

from mcu_gen.compiler.cost import manifest_load
from mcu_gen.compiler.resampling import Filter, design
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.emit.resampler import filter_files
from mcu_gen.graph.ops import FFT_SIZE, HOP
from mcu_gen.manifest import Manifest, Program
from mcu_gen.resources import FIRMWARE
from mcu_gen.targets import find_target

# The longest burst of computing comes before an utterance's first sample. It takes less time than
# this many frames do on average.
_BURST_FRAMES = 32
_SPARE_SECONDS = 0.04  # for the block being computed, the one being pulled, and a late loop
_LEAST_SAMPLES = 1024
_I2S_RATES = (16000, 32000, 44100, 48000)  # which amplifiers and codecs all take
_UNBOUNDED_LOAD = 1.0
_SPECTRA_FOR_FIRST_BLOCK = FFT_SIZE // 2 // HOP + 1  # windows are centred on their frames


def audio_files(manifest: Manifest) -> Files:
    """Return the headers of `firmware/audio/`, and those generated for them."""
    prefix = manifest.prefix
    config = render(
        "audio/tts_player_config.h",
        prefix,
        target=manifest.target,
        has_phrases=bool(manifest.phrases),
        samples=player_samples(manifest),
        ample_samples=player_samples(manifest, _UNBOUNDED_LOAD),
        later_burst_percent=later_burst_percent(manifest.program),
    )
    return (
        copy_sources(sorted((FIRMWARE / "audio").glob("*.h")), "src", prefix)
        | filter_files(i2s_filter(manifest.sample_rate), "i2s", "src", prefix)
        | {f"src/{prefix}_player_config.h": config}
    )


def player_samples(manifest: Manifest, load: float | None = None) -> int:
    """Return how many samples the player's buffer needs: `TTS_PLAYER_SAMPLES`.

    `load` is the share of the time that the voice takes. By default it is the target's estimate,
    or 1 for a core with no known clock.
    """
    load = load or manifest_load(find_target(manifest.target), manifest.estimates)
    burst = _BURST_FRAMES * HOP / manifest.voice_config["sample_rate"]
    seconds = min(burst * (load or _UNBOUNDED_LOAD) + _SPARE_SECONDS, burst)
    return max(math.ceil(seconds * manifest.sample_rate / 64 - 1e-6) * 64, _LEAST_SAMPLES)


def later_burst_percent(program: Program) -> int:
    """Estimate the longest work between two blocks, as a percentage of that before the first.

    They differ because of lag: at first a layer has fewer columns to compute, but a stage may need
    several passes to give any.
    """
    frame_pass, wave_pass = program["passes"]["frames"], program["passes"]["wave"]
    cost = defaultdict(int, program["estimated_instructions"])  # in proportion to one frame's
    token, frame, wave = (_stage(program, name) for name in ("token", "frame", "wave"))
    spectra = _SPECTRA_FOR_FIRST_BLOCK if cost["synthesis"] else 1
    frames_fed = max((frame.lag // frame_pass + 1) * frame_pass, frame.lag + wave.lag + spectra)
    wave_fed = max(min(wave_pass, frames_fed - frame.lag), wave.lag + spectra)
    tokens_ahead = (token.lag - token.mean_lag) * token.macs / frame.macs  # as a count of frames
    first = (
        cost["token"] * frames_fed
        + cost["frame"] * (frames_fed - frame.mean_lag + tokens_ahead)
        + cost["wave"] * (wave_fed - wave.mean_lag)
        + cost["synthesis"] * spectra
    )
    later = (
        (cost["token"] + cost["frame"]) * frame_pass + cost["wave"] * wave_pass + cost["synthesis"]
    )
    return math.ceil(100 * later / first)


class _Stage(NamedTuple):
    """A stage's work and lag, by the columns of its input."""

    macs: int
    lag: float
    mean_lag: float  # of its layers, weighted by their work


def _stage(program: Program, name: str) -> _Stage:
    layers = [layer for layer in program["layers"] if layer["stage"] == name]
    macs = sum(layer["macs"] * layer["rate"] for layer in layers)
    lag = max(layer["lag"] / layer["rate"] for layer in layers)
    return _Stage(macs, lag, sum(layer["macs"] * layer["lag"] for layer in layers) / macs)


def i2s_filter(rate: int) -> Filter:
    """Return the filter to the rate of I2S. It runs in an interrupt, so it is short."""
    usual = 2 if rate <= 24000 else 1
    factor = next((factor for factor in (1, 2, 4) if factor * rate in _I2S_RATES), usual)
    if factor == 1:
        return Filter.identity(rate)
    # From 22 kHz up, the images that a shorter filter leaves are at the edge of hearing.
    return design(rate, factor * rate, bandwidth=(0.3 if rate > 20000 else 0.4) * rate)
