"""The constant tables of the runtime's own code, by their C names."""

import numpy as np

from mcu_gen.compiler.formats import LOG_ONE, OCTAVE, TURN
from mcu_gen.errors import McuGenError
from mcu_gen.graph.ops import Floats, Graph, Synthesis, Timing
from mcu_gen.options import MAX_SPEED

Table = np.typing.NDArray[np.int16] | np.typing.NDArray[np.uint16]

_LOUDEST = 100.0
_MOST_FRAMES = 2**17  # times a 15-bit unit, this must fit 32 bits


def runtime_tables(graph: Graph) -> dict[str, Table]:
    """Return the tables that this graph needs."""
    tables = _timing_tables(graph.timing) if graph.timing else {}
    return tables | (_spectral_tables(graph.synthesis) if graph.synthesis else {})


def runtime_defines(graph: Graph) -> dict[str, int]:
    """Return the constants of the inverse STFT that its C needs, without their prefix."""
    synthesis = graph.synthesis
    if not synthesis:
        return {}
    return {
        "HOP": synthesis.hop,
        "BINS": synthesis.bins,
        "OCTAVE": OCTAVE,
        "TURN": TURN,
        "WINDOW_STEP": -1 if len(_window_table(synthesis)) < synthesis.fft_size else 1,
        "DC_LEAK": round((1 - (synthesis.dc_pole or 1)) * 2**16),
    }


def _timing_tables(timing: Timing) -> dict[str, Table]:
    if timing.max_tokens * timing.max_duration >= _MOST_FRAMES:
        raise McuGenError(
            f"max_tokens times max_duration must be under {_MOST_FRAMES}. Lower one in the config."
        )
    count = max(timing.max_tokens + 2, 2 * timing.max_duration + 1, MAX_SPEED + 1)
    logarithms = np.log(np.maximum(np.arange(count), 1)) * LOG_ONE
    return {"logarithms": np.rint(logarithms).astype(np.uint16)}


def _spectral_tables(synthesis: Synthesis) -> dict[str, Table]:
    if synthesis.max_magnitude > _LOUDEST:
        raise McuGenError(f"A max_magnitude above {_LOUDEST:g} is not supported.")
    # One octave, in Q8. Each entry serves two neighbouring attenuations.
    magnitudes = synthesis.max_magnitude * 2 ** -(np.arange(0.5, OCTAVE, 2) / OCTAVE)
    points = synthesis.fft_size // 2
    spans = (points // 64, points // 16, points // 4)
    angles = np.vstack([np.outer(range(span), [1, 2, 3]) / (4 * span) for span in spans])
    # The radix-4 passes want the base-4 digits of a point's low six bits reversed, above its other
    # bits. The places of the upper half of the points follow from those of the lower.
    point = np.arange(points // 2 + 1)
    order = ((point & 3) << 4 | point & 12 | (point & 48) >> 4) * spans[0] + (point >> 6)
    return {
        "magnitudes": _fixed(magnitudes, 8),
        # Half a turn, and a quarter more for its cosines.
        "sine": _fixed(np.sin(2 * np.pi * np.arange(TURN * 3 // 4) / TURN), 15),
        "twiddles": _fixed(np.exp(2j * np.pi * angles).view(np.float64).ravel(), 15),
        "point_order": order.astype(np.uint16),
        "window": _window_table(synthesis),
    }


def _window_table(synthesis: Synthesis) -> Table:
    """The window over its overlapped square: only up to its middle, if it is symmetric."""
    quarters = synthesis.window.reshape(-1, synthesis.hop)
    squares = quarters**2
    whole = np.maximum(squares.sum(axis=0), 1e-8)
    gains = quarters / whole
    edge_gains = whole / np.maximum(whole - squares[0] - squares[-1], 1e-8)
    if np.abs(gains).max() > 1 or np.abs(gains).sum(axis=0).max() > 2.5 or edge_gains.max() > 2:
        raise McuGenError("This vocoder's window is too far from a Hann window for fixed point.")
    window = gains.ravel()
    symmetric = np.allclose(window[1:], window[:0:-1], rtol=0, atol=2**-16)
    return _fixed(window[: len(window) // 2 + 1] if symmetric else window, 15)


def _fixed(values: Floats, bits: int) -> Table:
    return np.array(np.clip(np.rint(values * 2**bits), -32767, 32767), np.int16)
