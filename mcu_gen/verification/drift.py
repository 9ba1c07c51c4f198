"""Finds the error that each layer adds by itself."""

import numpy as np

from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus
from mcu_gen.harness.engine import Samples
from mcu_gen.manifest import LayerRecord

# A layer this much worse than when it was built has drifted.
_DRIFT_DB = 3.0
# A layer with this SNR is not named as a cause of failure.
_BLAMELESS_DB = 55.0


def layer_snrs(
    graph: Graph, stimulus: Stimulus, layers: list[LayerRecord], codes: list[Samples]
) -> dict[str, float]:
    """Return each layer's SNR against the float layer, given the C's own inputs to both."""
    traced = {layer["value"]: (layer, values) for layer, values in zip(layers, codes, strict=False)}
    snrs: dict[str, float] = {}

    def watch(op: Op, _inputs: list[Floats], expected: Floats) -> Floats:
        if op.name not in traced:
            return expected
        layer, values = traced[op.name]
        values = values[:, : op.channels]  # a build of format 1 also computes silent bins
        if values.shape != expected.shape:
            snrs[layer["name"]] = 0.0
            return expected
        scale, offset = np.array(layer["scale"]), np.array(layer["offset"])
        actual: Floats = values * scale + offset
        if layer["wraps"]:
            compared = expected + (actual - expected + np.pi) % (2 * np.pi) - np.pi
        else:
            # Some layers saturate on purpose. Where that does harm, the samples' marks show it.
            expected = np.clip((expected - offset) / scale, -32768, 32767) * scale + offset
            compared = actual
        snrs[layer["name"]] = round(accuracy.snr(expected, compared), 1)
        return actual

    if graph.timing:
        reference.exact_durations(graph, stimulus.ids, watcher=watch)
    reference.synthesize(graph, stimulus, watch)
    return snrs


def first_drift(snrs: dict[str, float], built: dict[str, float]) -> str | None:
    """Name the first layer, if any, that falls short of its SNR when it was `built`."""
    for name, snr in snrs.items():
        if snr < built.get(name, snr) - _DRIFT_DB:
            return f"The first layer that drifts is {name}: {snr} dB, built at {built[name]} dB."
    return None


def least_accurate(snrs: dict[str, float]) -> str:
    """Name the layer that adds the most error, if any adds much."""
    worst = min(snrs, key=lambda name: snrs[name])
    if snrs[worst] > _BLAMELESS_DB:
        return "No layer drifts, and each is accurate by itself."
    return f"No layer drifts; the least accurate is {worst}, at {snrs[worst]} dB."
