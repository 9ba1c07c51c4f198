"""Makes operators from a voice's tensors. Model families are written in these terms."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mcu_gen.graph import curves
from mcu_gen.graph.ops import Add, Curve, Dense, Depthwise, Extend, Floats, Leaky, Norm, Op
from mcu_gen.voices.voice import Voice

# float32 puts a weight on the grid up to 127 * 2**-23 steps off.
_GRID_TOLERANCE = 1e-3


class Layers:
    """The layers of one voice, by name."""

    def __init__(self, voice: Voice) -> None:
        self._tensors = voice.tensors

    def tensor(self, name: str) -> Floats:
        """A tensor in double precision."""
        return self._tensors[name].astype(np.float64)

    def dense(self, name: str, x: Op, dilation: int = 1, lookahead: int | None = None) -> Dense:
        """A convolution or a linear layer, centred unless `lookahead` is given."""
        weight = self._kernel(name)
        rows, taps, _ = weight.shape
        ahead = taps // 2 if lookahead is None else lookahead
        bias = self.tensor(f"{name}.bias")
        return Dense(name, (x,), rows, weight, bias, ahead, dilation, grid=_find_grid(weight))

    def transposed(self, name: str, x: Op) -> Dense:
        """A transposed convolution whose kernel is twice its stride."""
        weight = self.tensor(f"{name}.weight")
        inputs, channels, kernel = weight.shape
        stride = kernel // 2
        # The kernel's second half meets the previous input column, its first the current one.
        halves = weight.reshape(inputs, channels, 2, stride)[:, :, ::-1]
        rows = halves.transpose(3, 1, 2, 0).reshape(stride * channels, 2, inputs)
        bias = np.tile(self.tensor(f"{name}.bias"), stride)
        return Dense(name, (x,), channels, rows, bias, 0, upsample=stride, crop=stride // 2)

    def depthwise(self, name: str, x: Op, lookahead: int | None = None) -> Depthwise:
        """A depthwise convolution, with or without a bias."""
        weight = self._kernel(name)
        biased = f"{name}.bias" in self._tensors
        bias = self.tensor(f"{name}.bias") if biased else np.zeros(x.channels)
        ahead = weight.shape[1] // 2 if lookahead is None else lookahead
        return Depthwise(name, (x,), x.channels, weight, bias, ahead)

    def norm(self, name: str, x: Op) -> Op:
        """A layer norm or, where the layer has an alpha, a dynamic tanh."""
        gain, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        if f"{name}.alpha" not in self._tensors:
            return Norm(name, (x,), x.channels, gain, bias)
        x = affine(f"{name}.alpha", x, self.tensor(f"{name}.alpha"), np.zeros(x.channels))
        return affine(name, activate("tanh", x), gain, bias)

    def folded(self, first: str, second: str, x: Op, noise: str | None = None) -> Dense:
        """The linear layer `first`, then the convolution `second`, as one convolution.

        The bias of `first` rides on a channel of ones, which is zero in the padding as it should
        be. `noise` names a convolution of the noise, which is added.
        """
        linear = np.column_stack([self._kernel(first)[:, 0], self.tensor(f"{first}.bias")])
        weight, bias = self._kernel(second) @ linear, self.tensor(f"{second}.bias")
        if noise:
            weight = np.concatenate([weight, self._kernel(noise)], axis=2)
            bias = bias + self.tensor(f"{noise}.bias")
        rows, taps, channels = weight.shape
        extended = Extend(f"{second}.input", (x,), channels, channels - x.channels - 1)
        return Dense(second, (extended,), rows, weight, bias, taps // 2)

    def _kernel(self, name: str) -> Floats:
        return np.ascontiguousarray(np.atleast_3d(self.tensor(f"{name}.weight")).swapaxes(1, 2))


def activate(function: str, x: Op) -> Op:
    """Apply "gelu", "silu", "tanh" or "relu"."""
    if function == "relu":
        return leaky(x, 0.0)
    curve = getattr(curves, function)
    return Curve(f"{x.name}.{function}", (x,), x.channels, curve, rectifies=function != "tanh")


def leaky(x: Op, slope: float) -> Leaky:
    """A leaky ReLU."""
    return Leaky(f"{x.name}.relu", (x,), x.channels, slope)


def affine(name: str, x: Op, gain: Floats, bias: Floats) -> Depthwise:
    """A gain and a bias for each channel."""
    return Depthwise(name, (x,), x.channels, gain.reshape(-1, 1, 1), bias, 0)


def add(name: str, first: Op, second: Op, gains: tuple[float, float] = (1.0, 1.0)) -> Add:
    """The sum of two values."""
    return Add(name, (first, second), first.channels, gains)


def scale_rows(layer: Dense, gain: Floats | float) -> Dense:
    """The layer times a gain for each row, which keeps its weights on their grid."""
    gains = np.broadcast_to(gain, layer.bias.shape)
    return replace(
        layer,
        weight=layer.weight * gains[:, None, None],
        bias=layer.bias * gains,
        grid=None if layer.grid is None else layer.grid * np.abs(gains),
    )


def select_rows(layer: Dense, name: str, rows: slice | NDArray[np.bool_]) -> Dense:
    """Some of the layer's rows, as a layer."""
    bias = layer.bias[rows]
    grid = None if layer.grid is None else layer.grid[rows]
    return replace(
        layer, name=name, channels=len(bias), weight=layer.weight[rows], bias=bias, grid=grid
    )


def _find_grid(weight: Floats) -> Floats | None:
    steps: Floats = np.abs(weight).max(axis=(1, 2)) / 127
    levels = weight / np.where(steps > 0, steps, 1)[:, None, None]
    return steps if np.abs(levels - np.rint(levels)).max() < _GRID_TOLERANCE else None
