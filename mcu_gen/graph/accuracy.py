"""How close two renderings of an utterance are."""

import numpy as np

from mcu_gen.graph.ops import HOP, Floats

_AUDIBLE = 1e-3  # of the loudest frame's power: 30 dB
_LARGEST_DB = 150.0


def snr(expected: Floats, actual: Floats) -> float:
    """Return the signal-to-noise ratio of the whole, in dB."""
    return float(_decibels(np.sum(expected**2), np.sum((actual - expected) ** 2)))


def audible_frame_snrs(expected: Floats, actual: Floats, hop: int = HOP) -> Floats:
    """Return the SNR of each block of `hop` samples within 30 dB of the loudest."""
    power = np.sum(expected.reshape(-1, hop) ** 2, axis=1)
    error = np.sum((actual - expected).reshape(-1, hop) ** 2, axis=1)
    return np.extract(power >= power.max() * _AUDIBLE, _decibels(power, error))


def frame_snr(expected: Floats, actual: Floats, hop: int = HOP) -> float:
    """Return the median SNR of the audible frames, in dB."""
    return float(np.median(audible_frame_snrs(expected, actual, hop)))


def snr_probe(samples: Floats, hop: int, rng: np.random.Generator) -> Floats:
    """Return noise that is weaker where the samples are louder, and zero in inaudible frames.

    The mean of `(probe @ change) ** 2` is the audible frames' mean ratio of error to signal power.
    """
    power = np.maximum(np.sum(samples.reshape(-1, hop) ** 2, axis=1), 1e-30)
    audible = power >= power.max() * _AUDIBLE
    levels = audible / np.sqrt(power * audible.sum())
    probe: Floats = rng.standard_normal(len(samples)) * np.repeat(levels, hop)
    return probe


def _decibels(signal: Floats | float, noise: Floats | float) -> Floats:
    ratio = np.maximum(signal, 1e-30) / np.maximum(noise, 1e-45)
    decibels: Floats = np.clip(10 * np.log10(ratio), -_LARGEST_DB, _LARGEST_DB)
    return decibels
