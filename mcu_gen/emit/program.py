"""Describes the emitted program for the manifest, so that tools need not read the C."""

from dataclasses import asdict
from typing import cast

from mcu_gen.compiler.cost import step_instructions, synthesis_instructions
from mcu_gen.compiler.formats import channel_units
from mcu_gen.compiler.model import Model
from mcu_gen.compiler.packing import Constants
from mcu_gen.compiler.schedule import Plan, Step
from mcu_gen.manifest import BufferRecord, LayerRecord, Program

# The trace points of `tts_synthesis.c`, which follow the layers.
_SYNTHESIS_STEPS = ("spectrum", "transform", "overlap", "finish")


def describe_program(model: Model, plan: Plan, constants: Constants) -> Program:
    """Return the passes, each layer in the order of `tts_trace`, and the arena's buffers."""
    layers = [_layer(plan, step, constants) for step in plan.steps]
    stages = dict.fromkeys(model.stages, 0.0)
    for step in plan.steps:
        stages[step.stage] += step_instructions(model, plan, step)
    if model.graph.synthesis:
        stages["synthesis"] = synthesis_instructions(model, plan)
        for kind in _SYNTHESIS_STEPS:
            name = f"synthesis.{kind}"
            layers.append(
                LayerRecord(
                    name=name, stage="synthesis", kind=kind, macs=0, weight_bytes=0, block=0
                )
            )
    return {
        "estimated_instructions": {stage: round(count) for stage, count in stages.items()},
        "kernels": plan.kernels.name,
        "passes": asdict(plan.passes),
        "widened": model.widened,
        "adaptations": model.adaptations,
        "layers": layers,
        "buffers": [cast(BufferRecord, asdict(buffer)) for buffer in plan.buffers],
    }


def _layer(plan: Plan, step: Step, constants: Constants) -> LayerRecord:
    layer = step.layer
    units = channel_units(layer.op, layer.format).tolist()
    return {
        "name": layer.name,
        "stage": step.stage,
        "kind": layer.kind,
        "macs": layer.convolution.weight.size // step.upsample if layer.convolution else 0,
        "weight_bytes": constants.sizes[layer],
        "block": plan.kernels.block_columns * step.upsample if layer.kind == "dense" else 0,
        "value": layer.op.name,
        "channels": layer.op.channels,
        "stride": step.stride,
        "rate": step.rate,
        "lag": step.lag,
        "scale": units[0] if len(set(units)) == 1 else units,
        "offset": layer.format.offset,
        "wraps": layer.format.wraps,
    }
