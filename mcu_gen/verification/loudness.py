"""How loud a voice is, by ITU-R BS.1770-4, and the volume that brings it to a usual level."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mcu_gen.harness.engine import Engine, Samples
from mcu_gen.manifest import Loudness
from mcu_gen.options import MAX_VOLUME, Options

TARGET_LUFS = -16.0

# The standard gives its K-weighting as two biquads at this rate: numerator, then denominator.
_FILTER_RATE = 48000
_K_WEIGHTING = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1.0, -1.69065929318241, 0.73248077421585),
    ),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)
_OFFSET_DB = -0.691
_SILENCE_LUFS, _RELATIVE_GATE_DB = -70.0, -10.0
_TOLERANCE_DB = 0.1
_MOST_TRIES = 5


def integrated_lufs(samples: Samples, rate: int) -> float:
    """Return the gated loudness of mono samples. Silence gives -70."""
    hop = round(rate / 10)  # blocks are 400 ms long, and start every 100 ms
    hops = max(len(samples) // hop, 4)
    size = 1 << (len(samples) + 4 * hop).bit_length()
    spectrum = np.fft.rfft(samples / 32768, size)
    z = np.exp(2j * np.pi * np.fft.rfftfreq(size, 1 / rate) / _FILTER_RATE)
    for numerator, denominator in _K_WEIGHTING:
        spectrum *= np.polyval(numerator, z) / np.polyval(denominator, z)
    powers = (np.fft.irfft(spectrum)[: hops * hop] ** 2).reshape(hops, hop).mean(axis=1)
    blocks = sliding_window_view(powers, 4).mean(axis=1)
    blocks = blocks[blocks > 10 ** ((_SILENCE_LUFS - _OFFSET_DB) / 10)]
    if not blocks.size:
        return _SILENCE_LUFS
    blocks = blocks[blocks > blocks.mean() * 10 ** (_RELATIVE_GATE_DB / 10)]
    return _OFFSET_DB + 10 * math.log10(blocks.mean())


def measure_loudness(engine: Engine, utterances: Sequence[Sequence[int]]) -> Loudness:
    """Speak the utterances at a few volumes, since the limiter takes back part of each rise."""

    def lufs_at(volume: int) -> float:
        spoken = [engine.speak(ids, Options(volume=volume)) for ids in utterances]
        return integrated_lufs(np.concatenate(spoken), engine.build.manifest.sample_rate)

    return _search(lufs_at)


def _search(lufs_at: Callable[[int], float]) -> Loudness:
    volume = 100
    own = lufs = lufs_at(volume)
    for _ in range(_MOST_TRIES):
        wanted = min(round(volume * 10 ** ((TARGET_LUFS - lufs) / 20)), MAX_VOLUME)
        if wanted == volume or abs(TARGET_LUFS - lufs) <= _TOLERANCE_DB:
            break
        volume, lufs = wanted, lufs_at(wanted)
    return Loudness(lufs=round(own, 1), volume=volume, lufs_at_volume=round(lufs, 1))
