"""A compressed voice's float weights, which a build keeps so that its C can be checked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import safetensors.numpy

from mcu_gen.compiler.quantize import Layer
from mcu_gen.compiler.rewrites import Rewrite, Split
from mcu_gen.compiler.rounding import Rounded
from mcu_gen.graph.ops import Dense, Floats, Graph

FILE = "compressed/weights.safetensors"
_SIGNIFICANT_BITS = 16


def store_weights(stages: Mapping[str, list[Layer]], rewrites: Sequence[Rewrite]) -> bytes:
    """Return the dense layers' weights, for the graph as it was before the `rewrites`."""
    layers = {
        layer.name: _as_stored(layer.rounded)
        for stage in stages.values()
        for layer in stage
        if layer.rounded and layer.kind == "dense"
    }
    for rewrite in reversed(rewrites):
        if isinstance(rewrite, Split):
            rewrite.merge(layers)
    return safetensors.numpy.save(
        {
            f"{name}.{part}": np.ascontiguousarray(values, np.float32)
            for name, parts in layers.items()
            for part, values in zip(("weight", "bias"), parts, strict=True)
        }
    )


def with_stored_weights(graph: Graph, stored: bytes) -> Graph:
    """Return the compressed voice's graph, given the original's."""
    tensors = safetensors.numpy.load(stored)

    def replaced(op: Dense, part: str) -> Floats:
        # A build for a lower rate has only the first rows of a spectrum.
        first = tensors[f"{op.name}.{part}"]
        return np.concatenate([first, getattr(op, part)[len(first) :]])

    layers = (op for op in graph if isinstance(op, Dense))
    return graph.with_changes(
        {op: {part: replaced(op, part) for part in ("weight", "bias")} for op in layers}
    )


def _as_stored(rounded: Rounded) -> tuple[Floats, Floats]:
    """The weight and the bias, without the last bits of the fit, which depend on the BLAS."""

    def shortened(values: Floats) -> Floats:
        fractions, exponents = np.frexp(values)
        # Not quite a half, so that a value with few bits never lies on a boundary.
        whole = np.floor(np.ldexp(fractions, _SIGNIFICANT_BITS) + 0.49)
        result: Floats = np.ldexp(whole, exponents - _SIGNIFICANT_BITS)
        return result

    return replace(rounded, steps=shortened(rounded.steps)).weight, shortened(rounded.bias)
