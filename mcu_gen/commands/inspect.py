"""`inspect`: a voice's graph, and which targets hold it."""

import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mcu_gen.blas import one_blas_thread
from mcu_gen.compiler.compression import SMALLEST_SHARE, Compressor, original_of
from mcu_gen.compiler.cost import choose_plan
from mcu_gen.compiler.model import Compiler, Model
from mcu_gen.compiler.schedule import Passes, make_plan
from mcu_gen.graph.ops import Dense
from mcu_gen.targets import TARGETS, Target
from mcu_gen.toolchains.libraries import cached_file
from mcu_gen.verification.host import check_sentences
from mcu_gen.voices import Voice, load_voice


@dataclass(frozen=True)
class LayerFacts:
    """A layer that has weights to multiply by."""

    name: str
    stage: str
    shape: tuple[int, ...]  # rows, taps and input channels
    on_grid: bool  # its weights are int8 already
    macs_per_second: int  # of audio


@dataclass(frozen=True)
class Fit:
    """Estimates for one target. Widening layers, which `build` may do, takes more flash."""

    target: str
    flash_bytes: int
    ram_bytes: int
    shortfall: str | None  # what the target lacks
    worth_compressing: bool  # it lacks only flash, and `build` will try fewer bits a weight
    instructions_per_second: int
    real_time_mhz: int | None  # the clock needed; None if the flash alone is too slow
    clock_mhz: int | None  # None for a bare core

    @property
    def real_time(self) -> bool | None:
        """Whether it speaks as fast as it plays. None if that depends on the chip's clock."""
        if self.shortfall or self.real_time_mhz is None:
            return False
        return self.real_time_mhz <= self.clock_mhz if self.clock_mhz else None


@dataclass(frozen=True)
class Inspection:
    """What a voice is, and what it needs."""

    name: str
    graph: str
    licence: str
    digest: str
    parameters: int
    sample_rate: int
    macs_per_second: int
    layers: list[LayerFacts]
    targets: list[Fit]
    smallest_flash: dict[str, int] | None  # see `smallest_flash`; None unless it was asked for


@one_blas_thread()
def inspect(voice: str | Path | Voice, *, smallest: bool = False) -> Inspection:
    """Describe a voice, given as for `build`. It is quick, unless `smallest` asks for a search."""
    voice = voice if isinstance(voice, Voice) else load_voice(voice)
    model = Compiler(voice).sketch()
    layers = _layers(model)
    learnt = (
        t for name, t in voice.tensors.items() if "window" not in name and "analysis" not in name
    )
    return Inspection(
        name=voice.name,
        graph=voice.config["graph"],
        licence=voice.licence,
        digest=voice.digest,
        parameters=sum(tensor.size for tensor in learnt),
        sample_rate=model.graph.sample_rate,
        macs_per_second=sum(layer.macs_per_second for layer in layers),
        layers=layers,
        targets=[_fit(model, target) for target in TARGETS.values() if target.core.machine],
        smallest_flash=smallest_flash(voice) if smallest else None,
    )


def smallest_flash(voice: Voice) -> dict[str, int]:
    """Return the least `--flash` at which the voice passes, by target. Empty if it never does.

    The search is slow, so its answer is cached until the voice or mcu-gen's code changes.
    """

    def make(out: Path) -> Path:
        out = out.with_suffix(".json")
        out.write_text(json.dumps(_search_smallest(voice)), "utf-8")
        return out

    code = sorted(Path(__file__).parents[1].rglob("*.py"))
    answer = cached_file(f"smallest flash of {voice.digest}", code, make)
    sizes: dict[str, int] = json.loads(answer.read_bytes())
    return sizes


@one_blas_thread()
def _search_smallest(voice: Voice) -> dict[str, int]:
    original = original_of(voice, None, check_sentences(voice.config, []))
    compressor = Compressor(Compiler(voice), original)

    def size_on(target: Target, model: Model) -> int:
        return choose_plan(model, target, None)[2].flash_bytes

    targets = (target for target in TARGETS.values() if target.core.machine)
    sizes = {each.name: compressor.smallest_size(partial(size_on, each)) for each in targets}
    return {name: size for name, size in sizes.items() if size}


def _layers(model: Model) -> list[LayerFacts]:
    # Only the layers' rates are wanted, and every plan has the same.
    plan = make_plan(model.graph, model.stages, TARGETS["host"].core.kernels, Passes(1, 1))
    facts = []
    for step in plan.steps:
        if op := step.layer.convolution:
            columns = model.columns_per_second(step.stage) * step.rate / step.upsample
            on_grid = isinstance(op, Dense) and op.grid is not None
            macs = round(columns * op.weight.size)
            facts.append(LayerFacts(op.name, step.stage, op.weight.shape, on_grid, macs))
    return facts


def _fit(model: Model, target: Target) -> Fit:
    _, _, cost = choose_plan(model, target, None)
    compressed = replace(cost, flash_bytes=round(SMALLEST_SHARE * cost.flash_bytes))
    worth_compressing = bool(cost.shortfall(target) and not compressed.shortfall(target))
    return Fit(
        target.name,
        cost.flash_bytes,
        cost.ram_bytes,
        cost.shortfall(target),
        worth_compressing,
        round(cost.instructions),
        cost.real_time_mhz(target),
        target.clock_mhz,
    )
