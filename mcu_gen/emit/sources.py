"""Writes `src/`: the handwritten runtime, and the data that it runs on."""

import math
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mcu_gen import __version__, options
from mcu_gen.compiler.arena import ALIGNMENT
from mcu_gen.compiler.bit_packing import BAND_ROWS
from mcu_gen.compiler.cost import has_narrow_records
from mcu_gen.compiler.formats import DURATION_OFFSET, LOG_ONE, MEL_ONE, NOISE_LIMIT
from mcu_gen.compiler.model import Model
from mcu_gen.compiler.packing import Constants
from mcu_gen.compiler.schedule import Plan, Step
from mcu_gen.compiler.tables import runtime_defines
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.emit.resampler import filter_files
from mcu_gen.graph import ops
from mcu_gen.resources import FIRMWARE

MIN_TOKENS = 2  # one frame alone gives no samples

_RUNTIME = FIRMWARE / "runtime"
_NUMBERS_A_LINE = 24
_LAYOUT = (
    "tile_rows",
    "tile_depth",
    "wide_tile_depth",
    "tile_columns",
    "block_rows",
    "block_columns",
    "channel_multiple",
    "depth_multiple",
    "weight_offset",
)


def source_files(model: Model, plan: Plan, constants: Constants, digest: str, prefix: str) -> Files:
    """Return the files of `src/` for the voice whose hash is `digest`."""
    graph, timing = model.graph, model.graph.timing
    core_files = _core_files(plan)
    context = {
        "version": __version__,
        "digest": digest,
        "options": options,
        "arena_bytes": plan.arena_bytes,
        "sample_rate": plan.output.rate,
        "frame_samples": plan.output.frame_samples,
        "index_type": "uint16_t" if has_narrow_records(plan, constants) else "int32_t",
        "vocoder": timing is None,
        "timing": timing,
        "min_tokens": MIN_TOKENS,
        "mels": plan.steps[0].layer.op.channels,
        "mel_one": MEL_ONE,
        "defines": _defines(model, plan),
        "stages": list(_stages(plan)),
        "layers": [(s.layer.name, s.layer.kind, _fields(s, constants)) for s in plan.steps],
        "weights": constants.arrays,
        "tables": model.tables,
        "numbers": _numbers,
        "core_header": plan.kernels.name if core_files else None,
    }
    folders = [
        "common",
        "speech" if timing else "vocoder",
        "spectral" if graph.synthesis else "wave",
        *(["packed"] if plan.unpacked_weights else []),
        *(["script"] if "script" in plan.fixed else []),
    ]
    handwritten = [path for folder in folders for path in sorted((_RUNTIME / folder).iterdir())]
    files = copy_sources(handwritten + core_files, "src", prefix)
    if plan.output.filter:
        files |= filter_files(plan.output.filter, "rate", "src", prefix)
    return files | {
        f"src/{prefix}{suffix}": render(f"src/tts{suffix}", prefix, **context)
        for suffix in (".h", "_model.h", "_layers.c", "_tables.c", "_weights.c")
    }


def _core_files(plan: Plan) -> list[Path]:
    """A core's files. Those that end in `_spectral.c` go with the inverse STFT."""
    names = (plan.kernels.name, *plan.kernels.needs)
    paths = (path for name in names for path in (_RUNTIME / "cores").glob(f"tts_core_{name}*"))
    return sorted(path for path in paths if "frame" in plan.fixed or "_spectral" not in path.name)


def _defines(model: Model, plan: Plan) -> dict[str, int]:
    timing = model.graph.timing
    norms = [step.layer for step in plan.steps if step.layer.kind == "norm"]
    defines = {
        "VOCODER": int(timing is None),
        "LAYER_COUNT": len(plan.steps),
        "ALIGNMENT": ALIGNMENT,
        "STATE_BYTES": plan.fixed["state"].size,
        "SCRIPT_BYTES": plan.extras.script_bytes,
        "SCRIPT_WORK_BYTES": plan.extras.script_work_bytes,
        "QUEUE_SAMPLES": plan.output.queue_samples,
        "RESAMPLES": int(plan.output.filter is not None),
        "WINDOW_SAMPLES": plan.output.window_samples,
        "BAND_ROWS": BAND_ROWS,
        "UNPACKED_WEIGHTS": plan.unpacked_weights,
        "KEEPING_COLUMNS": plan.keeping_columns * any(map(plan.kept_bytes, plan.steps)),
        "NORM_FACTORS": int(any(norm.weights is not None for norm in norms)),
    }
    defines |= {f"{name.upper()}_OFFSET": buffer.offset for name, buffer in plan.fixed.items()}
    defines |= {name.upper(): getattr(plan.kernels, name) for name in _LAYOUT}
    if timing:
        defines |= {
            "MAX_DURATION": timing.max_duration,
            "LEAST_LONGEST": timing.max_duration if timing.local else 1,
            "LIMITER_CHUNK": plan.output.limiter_chunk,
            "NOISE_LIMIT": NOISE_LIMIT,
            "DURATION_OFFSET": DURATION_OFFSET,
            # Twice the length scale, in percent.
            "LOG_DOUBLE_LENGTH": round(math.log(200 * timing.length_scale) * LOG_ONE),
        }
    return defines | runtime_defines(model.graph)


def _stages(plan: Plan) -> Iterator[dict[str, Any]]:
    for name, members in groupby(enumerate(plan.steps), lambda pair: pair[1].stage):
        indices = [index for index, _ in members]
        columns = plan.passes.columns(name)
        yield {"name": name, "first": indices[0], "last": indices[-1], "columns": columns}


def _fields(step: Step, constants: Constants) -> dict[str, int]:
    """The members of a `tts_layer_t`. The template leaves out those that are zero."""
    layer = step.layer
    fields = {
        "stride": step.stride,
        "rate": step.rate,
        "lag": step.lag,
        "output": step.output,
        "shift": layer.shift,
        "bias_shift": layer.bias_shift or 0,
        "weights": constants.weights.get(layer, 0),
        "rows": constants.rows.get(layer, 0),
        "history_bytes": step.history_bytes,
    } | {role: buffer.offset for role, buffer in step.buffers.items() if role != "output"}
    if step.inputs:
        fields |= {"input": step.input(0), "input_stride": step.inputs[0].stride}
    if len(step.inputs) > 1:
        fields["other"] = step.input(1)
    return fields | {f"as.{layer.kind}.{name}": value for name, value in _details(step).items()}


def _details(step: Step) -> dict[str, int]:
    """The members of `tts_details_t` for the layer's kind."""
    layer, op = step.layer, step.layer.op
    if isinstance(op, ops.Extend):
        return {"kept": op.inputs[0].channels, "drawn": op.noise, "one": layer.one}
    return {
        "input": {"channels": op.channels, "one": layer.one},
        "dense": {
            "runs": step.runs,
            "run_length": step.run_length,
            "run_stride": step.run_stride,
            "other_gain": layer.other_gain,
            "upsample": step.upsample,
            "packed": int(bool(layer.packed_bits)),
            "wide": int(layer.wide),
            "wraps": int(layer.format.wraps),
        },
        "depthwise": {"taps": step.runs},
        "norm": {"epsilon": layer.epsilon, "channels": op.channels, "exponent": layer.exponent},
        "table": {"spacing": layer.spacing},
        "leaky": {"slope": layer.slope},
        "add": {"input_gain": layer.input_gain, "other_gain": layer.other_gain},
    }[layer.kind]


def _numbers(array: np.typing.NDArray[np.integer]) -> Iterator[str]:
    for start in range(0, array.size, _NUMBERS_A_LINE):
        yield ",".join(map(str, array[start : start + _NUMBERS_A_LINE].tolist()))
