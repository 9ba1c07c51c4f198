"""What a plan costs, worked out without running it."""

import math
from dataclasses import dataclass

from mcu_gen.compiler.model import Model
from mcu_gen.compiler.packing import Constants, pack_constants
from mcu_gen.compiler.schedule import NO_EXTRAS, Extras, Passes, Plan, Step, lay_out, make_plan
from mcu_gen.errors import McuGenError
from mcu_gen.graph.ops import FFT_SIZE
from mcu_gen.manifest import Estimates
from mcu_gen.targets import Target

# Allowances for what only a compiler settles. The benchmark's tests hold every core to them.
STACK_BYTES = 768
_KEEPING_CODE_BYTES, _UNPACKING_CODE_BYTES = 1550, 1000
_RESAMPLER_CODE_BYTES, _SCRIPT_CODE_BYTES = 1300, 550
_NARROW_RECORD_BYTES, _WIDE_RECORD_BYTES = 44, 60  # sizeof(tts_layer_t)
# The code that runs for every frame, and for every pass, fitted to a model of the ESP32s' caches.
_SYNTHESIS_CODE_BYTES = 5 * 1024
_LAYER_CODE_BYTES = 5 * 1024
_PER_PACKED_WEIGHT = 1.2  # instructions to unpack it

_FRAMES_A_PASS = (32, 28, 24, 16, 12, 8, 6, 4, 2, 1)
_WAVE_FRAMES_A_PASS = (16, 14, 12, 8, 6, 4, 2, 1)
# An upsampling wave stage has hundreds of columns a frame, so it needs fewer frames.
_USUAL_WITH_SYNTHESIS = Passes(16, 4)
_USUAL_WITHOUT = Passes(16, 2)


@dataclass(frozen=True)
class Cost:
    """Memory in bytes, and estimates for each second of audio."""

    ram_bytes: int  # the arena and the stack
    stack_bytes: int
    weight_bytes: int
    flash_bytes: int
    instructions: float
    bytes_read: float  # of weights, from flash
    bytes_refetched: float  # of code and tables, that were pushed out of the flash cache

    def real_time_mhz(self, target: Target) -> int | None:
        """The clock that real time needs, or None if the flash alone is too slow."""
        waiting = _waiting(target, self.bytes_read + self.bytes_refetched)
        return math.ceil(_mhz(target, self.instructions) / (1 - waiting)) if waiting < 1 else None

    def estimates(self, target: Target) -> Estimates:
        """The figures that a manifest records. Speed is estimated only for microcontrollers."""
        estimates = Estimates(stack_bytes=self.stack_bytes, flash_bytes=self.flash_bytes)
        if target.core.machine:
            estimates["instructions_per_second"] = round(self.instructions)
            estimates["weight_bytes_per_second"] = round(self.bytes_read)
            estimates["flash_bytes_per_second"] = round(self.bytes_read + self.bytes_refetched)
            estimates["real_time_mhz"] = self.real_time_mhz(target)
        return estimates

    def shortfall(self, target: Target) -> str | None:
        """What the target lacks, if anything."""
        for memory, needed, room in (
            ("flash", self.flash_bytes, target.flash_bytes),
            ("RAM", self.ram_bytes, target.ram_bytes),
        ):
            if room is not None and needed > room:
                return (
                    f"{needed:,} bytes of {memory} at least, and {target.name} has {room:,} "
                    f"for it: {needed - room:,} short"
                )
        return None


def manifest_load(target: Target, estimates: Estimates) -> float | None:
    """The share of the time that speech spends computing or waiting for flash, if it is known."""
    instructions = estimates.get("instructions_per_second")
    traffic = estimates.get("flash_bytes_per_second", estimates.get("weight_bytes_per_second"))
    if not (instructions and traffic and target.clock_mhz):
        return None
    return _mhz(target, instructions) / target.clock_mhz + _waiting(target, traffic)


def _mhz(target: Target, instructions: float) -> float:
    """The clock that the instructions alone would need."""
    return instructions * target.core.cycles_per_instruction / 1e6


def _waiting(target: Target, flash_bytes: float) -> float:
    """The seconds that the bytes take to come from flash."""
    return flash_bytes / (target.flash_mb_per_s * 1e6) if target.flash_mb_per_s else 0.0


def choose_plan(
    model: Model, target: Target, ram: int | None, extras: Extras = NO_EXTRAS
) -> tuple[Plan, Constants, Cost]:
    """Return the fastest plan within `ram`, by default within the usual plan's RAM.

    If the target itself is too small, that is the smallest plan, and its cost has a shortfall.
    """
    drafts = [
        make_plan(model.graph, model.stages, target.core.kernels, Passes(frames, wave), extras)
        for frames in _FRAMES_A_PASS
        for wave in _WAVE_FRAMES_A_PASS
        if frames % wave == 0
    ]
    constants = pack_constants(drafts[0])

    def slowness(draft: Plan) -> float:
        cost = _cost(model, draft, constants, target)
        # A byte from flash takes about as long as four instructions.
        return cost.instructions + 4 * (cost.bytes_read + cost.bytes_refetched)

    usual = _USUAL_WITH_SYNTHESIS if model.graph.synthesis else _USUAL_WITHOUT
    room = _ram_bytes(lay_out(next(d for d in drafts if d.passes == usual))) if ram is None else ram
    # Laying out an arena is slow, so that is done only until one fits.
    too_large = []
    for plan in map(lay_out, sorted(drafts, key=slowness)):
        if _ram_bytes(plan) <= min(room, target.ram_bytes or room):
            break
        too_large.append(plan)
    else:
        plan = min(too_large, key=_ram_bytes)
        if (smallest := _ram_bytes(plan)) > room:
            raise McuGenError(
                f"This voice cannot run in {room:,} bytes of RAM on {target.name}: "
                f"{smallest - room:,} short. The smallest that works is --ram {smallest}."
            )
    return plan, constants, _cost(model, plan, constants, target)


def step_instructions(model: Model, plan: Plan, step: Step) -> float:
    """Estimate one step's instructions for each second of audio."""
    kernels, columns, rows = plan.kernels, plan.columns(step), step.stride * step.upsample
    work = columns * rows * kernels.costs.per_value
    if step.layer.kind == "dense":
        each = kernels.column_cost(columns, keeps=plan.kept_bytes(step) > 0)
        each += _blocks(plan, step) * kernels.costs.per_weight
        each += _blocks(plan, step) * _PER_PACKED_WEIGHT if step.layer.packed_bits else 0
        work += each * rows * step.runs * step.run_length
    return work * _passes_per_second(model, plan, step)


def synthesis_instructions(model: Model, plan: Plan) -> float:
    """Estimate the inverse STFT's and the resampler's instructions for each second of audio."""
    synthesis, resampler, costs = model.graph.synthesis, plan.output.filter, plan.kernels.costs
    instructions = 0.0
    if synthesis:
        frames = model.graph.sample_rate / synthesis.hop
        instructions += frames * costs.per_spectrum * synthesis.fft_size / FFT_SIZE
    if resampler:
        # The resampler has tuned code only for the Arm cores with SMLAD.
        per_tap = 1.6 if plan.kernels.name in ("dsp", "helium") else 4
        filtered = resampler.rate * (1 - resampler.keeps_input / resampler.up)
        instructions += filtered * resampler.taps * per_tap + resampler.rate * 10
    return instructions


def has_narrow_records(plan: Plan, constants: Constants) -> bool:
    """Whether 16 bits hold every offset and lag in the table of layers."""
    lag = max(step.lag for step in plan.steps)
    return max(plan.arena_bytes, constants.arrays["multipliers"].size, lag) < 2**16


def _ram_bytes(plan: Plan) -> int:
    return plan.arena_bytes + STACK_BYTES + plan.extras.script_stack_bytes


def _code_bytes(plan: Plan) -> int:
    """The same for any passes, so that the RAM has no say in how far a voice is compressed."""
    return (
        plan.kernels.code_bytes
        + _KEEPING_CODE_BYTES * bool(plan.keeping_columns)
        + _UNPACKING_CODE_BYTES * bool(plan.unpacked_weights)
        + _RESAMPLER_CODE_BYTES * bool(plan.output.filter)
        + _SCRIPT_CODE_BYTES * bool(plan.extras.script_bytes)
    )


def _passes_per_second(model: Model, plan: Plan, step: Step) -> float:
    return model.columns_per_second(step.stage) / plan.passes.columns(step.stage)


def _blocks(plan: Plan, step: Step) -> int:
    """How often a pass reads the step's weights."""
    dense = step.layer.kind == "dense"
    return math.ceil(plan.columns(step) / plan.kernels.block_columns) if dense else 1


def _flash_reads(plan: Plan, step: Step, size: int, target: Target) -> int:
    """How often a pass fetches the step's weights. Those that fit the cache come only once."""
    cached = size + _LAYER_CODE_BYTES <= (target.flash_cache_bytes or 0)
    return 1 if cached else _blocks(plan, step)


def _refetched(model: Model, plan: Plan, target: Target) -> float:
    """The bytes of code and tables that come from flash again, for each second of audio."""
    cache = target.flash_cache_bytes
    if not cache or target.engine_in_ram:
        return 0.0
    # Each pass streams enough weights through the cache to push everything else out.
    frames = model.columns_per_second("frame")
    waves = frames / plan.passes.wave
    refetched = (waves + frames / plan.passes.frames) * _LAYER_CODE_BYTES
    if model.graph.synthesis:
        hot = _SYNTHESIS_CODE_BYTES + sum(table.nbytes for table in model.tables.values())
        # Between passes, these push each other out: none at half the cache, and all at its size.
        lost = min(max(2 * hot / cache - 1, 0), 1)
        refetched += hot * (waves + lost * (frames - waves))
    return refetched


def _cost(model: Model, plan: Plan, constants: Constants, target: Target) -> Cost:
    instructions, bytes_read = synthesis_instructions(model, plan), 0.0
    for step in plan.steps:
        size = constants.sizes[step.layer]
        reads = _passes_per_second(model, plan, step) * _flash_reads(plan, step, size, target)
        instructions += step_instructions(model, plan, step)
        bytes_read += reads * size
    arrays = [*constants.arrays.values(), *model.tables.values()]
    weight_bytes = sum(array.nbytes for array in arrays)
    weight_bytes += plan.output.filter.flash_bytes if plan.output.filter else 0
    record = _NARROW_RECORD_BYTES if has_narrow_records(plan, constants) else _WIDE_RECORD_BYTES
    return Cost(
        ram_bytes=_ram_bytes(plan),
        stack_bytes=_ram_bytes(plan) - plan.arena_bytes,
        weight_bytes=weight_bytes,
        flash_bytes=weight_bytes + _code_bytes(plan) + record * len(plan.steps),
        instructions=instructions,
        bytes_read=bytes_read,
        bytes_refetched=_refetched(model, plan, target),
    )
