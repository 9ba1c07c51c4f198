"""The mel error: how far two renderings' levels differ, in each band of each audible frame."""

from functools import cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from mcu_gen.graph.ops import Floats
from mcu_gen.graph.reference import overlap_add, short_time_spectra
from mcu_gen.voices.config_types import VocosConfig
from mcu_gen.voices.vocos import analysis_tensors

_BANDS = 40
_FLOOR, _AUDIBLE = 1e-6, 1e-4  # of the loudest band's power, and of the loudest frame's


def mel_powers(samples: Floats, sample_rate: int, hop: int) -> Floats:
    """Return [frames, bands], for windows of four hops."""
    window, filters = _analysis(sample_rate, hop)
    spectra = short_time_spectra(samples, window, hop)
    powers: Floats = (spectra.real**2 + spectra.imag**2) @ filters
    return powers


def mel_errors(expected: Floats, actual: Floats) -> Floats:
    """Return the error in dB of each band of each audible frame, given the two sets of powers."""
    floor = _floor(expected)
    errors: Floats = 10 * np.log10(np.maximum(actual, floor) / np.maximum(expected, floor))
    return errors.compress(_audible(expected), axis=0)


def mel_probe(samples: Floats, sample_rate: int, hop: int, rng: np.random.Generator) -> Floats:
    """Return the gradient, at the samples, of a sum of their mel levels with random weights.

    For a small change of the samples, the mean of `(probe @ change) ** 2` is the squared mel error.
    """
    window, filters = _analysis(sample_rate, hop)
    powers = mel_powers(samples, sample_rate, hop)
    floor, audible = _floor(powers), _audible(powers)
    weights = rng.standard_normal(powers.shape) / np.sqrt(audible.sum() * _BANDS)
    at_powers = weights * audible[:, None] * (powers > floor) / np.maximum(powers, floor)
    at_spectra = short_time_spectra(samples, window, hop) * (at_powers @ filters.T)
    frames = np.fft.irfft(at_spectra * 10 / np.log(10), norm="forward") * window
    return overlap_add(frames, hop).ravel()


def _floor(powers: Floats) -> float:
    return max(float(powers.max()) * _FLOOR, 1e-30)


def _audible(powers: Floats) -> NDArray[np.bool_]:
    levels = powers.sum(axis=1)
    audible: NDArray[np.bool_] = levels >= levels.max() * _AUDIBLE
    return audible


@cache
def _analysis(sample_rate: int, hop: int) -> tuple[Floats, Floats]:
    config = cast(VocosConfig, {"sample_rate": sample_rate, "n_fft": 4 * hop, "mels": _BANDS})
    tensors = analysis_tensors(config)
    return tensors["analysis.window"].astype(float), tensors["analysis.filters"].astype(float)
