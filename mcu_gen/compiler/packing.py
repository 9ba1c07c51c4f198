"""Lays the layers' constants out in the order that a core's kernels read them."""

from dataclasses import dataclass, field

import numpy as np

from mcu_gen.compiler.arena import ALIGNMENT
from mcu_gen.compiler.bit_packing import pack_bits
from mcu_gen.compiler.quantize import Layer
from mcu_gen.compiler.schedule import Plan, Step
from mcu_gen.graph.reference import Ints
from mcu_gen.targets import Kernels

_TYPES: dict[str, type[np.integer]] = {
    "weights8": np.int8,
    "weights16": np.int16,
    "multipliers": np.int16,
}


@dataclass
class Constants:
    """The flat arrays of `tts_weights.c`, and where each layer's parts begin in them."""

    arrays: dict[str, np.typing.NDArray[np.integer]] = field(default_factory=dict)
    weights: dict[Layer, int] = field(default_factory=dict)
    rows: dict[Layer, int] = field(default_factory=dict)
    sizes: dict[Layer, int] = field(default_factory=dict)  # bytes


def pack_constants(plan: Plan) -> Constants:
    """Pad and order every layer's weights, multipliers and biases, for any passes."""
    constants = Constants()
    short_biases = "biases" in plan.fixed
    types: dict[str, type[np.integer]] = _TYPES | {"biases": np.int16 if short_biases else np.int32}
    types |= {"packed": np.uint32} if plan.unpacked_weights else {}
    parts: dict[str, list[Ints]] = {name: [] for name in types}
    tables: dict[bytes, int] = {}  # equal ones are stored once

    def append(step: Step, name: str, values: Ints, multiple: int = 1) -> int:
        offset = sum(map(len, parts[name]))
        parts[name].append(np.pad(values.ravel(), (0, -values.size % multiple)))
        constants.sizes[step.layer] += values.size * np.dtype(types[name]).itemsize
        return offset

    for step in plan.steps:
        layer, constants.sizes[step.layer] = step.layer, 0
        if layer.kind == "table":
            assert layer.weights is not None
            if (table := layer.weights.tobytes()) not in tables:
                tables[table] = append(step, "weights16", layer.weights, ALIGNMENT)
            constants.weights[layer] = tables[table]
        elif layer.packed_bits:
            words = pack_bits(
                _weights(step, plan.kernels), step.runs * step.run_length, layer.packed_bits
            )
            constants.weights[layer] = append(step, "packed", words)
        elif layer.weights is not None:
            name = "weights16" if layer.wide else "weights8"
            constants.weights[layer] = append(step, name, _weights(step, plan.kernels), ALIGNMENT)
        if layer.multipliers is not None and layer.biases is not None:
            constants.rows[layer] = append(step, "multipliers", _pad_rows(step, layer.multipliers))
            shift = (layer.bias_shift or 0) if short_biases else 0
            append(step, "biases", _pad_rows(step, layer.biases >> shift))
    for name, kind in types.items():
        # Kernels that load ahead may read one load past the end.
        tail = np.zeros(ALIGNMENT, np.int64)
        constants.arrays[name] = np.concatenate([*parts[name], tail]).astype(kind)
    return constants


def _tile(rows: Ints, kernels: Kernels, wide: bool) -> Ints:
    """Return a padded matrix of [rows, depth] in the kernels' order."""
    depth = kernels.wide_tile_depth if wide else kernels.tile_depth
    tiles = rows.reshape(len(rows) // kernels.tile_rows, kernels.tile_rows, -1, depth)
    return tiles.transpose(0, 2, 1, 3).ravel() + (kernels.weight_offset << 8 * wide)


def _weights(step: Step, kernels: Kernels) -> Ints:
    layer = step.layer
    assert layer.weights is not None
    if layer.kind == "depthwise":
        return _pad_rows(step, layer.weights)[:, :, 0].T
    if layer.kind != "dense":
        return layer.weights
    rows = _pad_last(_pad_rows(step, layer.weights), step.inputs[0].stride)
    runs = _pad_last(rows.reshape(len(rows), step.runs, -1), step.run_length)
    return _tile(runs.reshape(len(rows), -1), kernels, layer.wide)


def _pad_rows(step: Step, values: Ints) -> Ints:
    """Give each output column `stride` rows."""
    columns = values.reshape(step.upsample, step.layer.op.channels, -1)
    padded = _pad_last(columns.transpose(0, 2, 1), step.stride).transpose(0, 2, 1)
    return padded.reshape(-1, *values.shape[1:])


def _pad_last(values: Ints, length: int) -> Ints:
    """Add zeros, or cut them off."""
    return np.pad(values, [(0, 0), (0, 0), (0, length)])[:, :, :length]
