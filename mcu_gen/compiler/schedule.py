"""Streams the layers: how far each lags, what history it keeps, and where all that lies."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from mcu_gen.compiler.arena import ALIGNMENT, Buffer, Overlays, allocate, round_up
from mcu_gen.compiler.bit_packing import GROUP
from mcu_gen.compiler.output import Output, plan_output
from mcu_gen.compiler.quantize import Layer
from mcu_gen.graph import ops
from mcu_gen.graph.ops import Graph, Op
from mcu_gen.targets import Kernels

# The fields of `struct tts_state` but its ids and durations, and those that only some builds have.
# The C checks that these are enough.
_STATE_BYTES, _RESAMPLER_STATE_BYTES, _SCRIPT_STATE_BYTES = 142, 8, 24
_MOST_TOKENS_A_PASS = 8
# At a time, unless the fewest rows that a kernel takes are more. Passes of up to four frames are
# for the least RAM, and take half as many.
_UNPACKED_WEIGHTS = 1536
_IN_PLACE = ("norm", "table", "leaky")


@dataclass(frozen=True)
class Passes:
    """How many frames the frame stage and the wave stage take in one pass over their weights."""

    frames: int
    wave: int

    def columns(self, stage: str) -> int:
        """The same, for any stage."""
        tokens = min(self.frames, _MOST_TOKENS_A_PASS)
        return {"token": tokens, "wave": self.wave}.get(stage, self.frames)


@dataclass(frozen=True)
class Extras:
    """What a build asks of the engine, beyond running its graph."""

    rate: int | None = None  # of the samples, if not the graph's own
    script_bytes: int = 0  # the state of the reader of text and phrases; 0 if there is none
    script_work_bytes: int = 0  # what that reader needs only between utterances
    script_stack_bytes: int = 0  # how much deeper than the engine its stack goes


NO_EXTRAS = Extras()


@dataclass(eq=False, repr=False)  # its inputs nest as deep as the network
class Step:
    """A layer's place in time and in the arena."""

    layer: Layer
    stage: str
    stride: int
    inputs: list["Step"]
    rate: int = 1  # its columns for each column of the stage's input
    lag: int = 0  # how many of its columns it runs behind the stage's input
    # For each input: how many columns before that input's new ones it starts to read.
    behind: list[int] = field(default_factory=list)
    history: int = 0  # its columns that readers need from earlier passes
    runs: int = 1  # unbroken stretches of input that one output column depends on
    run_length: int = 0
    buffers: dict[str, Buffer] = field(default_factory=dict)  # output, history, sums and work
    lead: int = 0  # bytes of the output buffer before the new columns

    @property
    def upsample(self) -> int:
        """Output columns for each input column."""
        op = self.layer.convolution
        return op.upsample if isinstance(op, ops.Dense) else 1

    @property
    def run_stride(self) -> int:
        """Values from one run of input to the next."""
        op = self.layer.convolution
        return op.dilation * self.inputs[0].stride if op else 0

    @property
    def history_bytes(self) -> int:
        """The size of the history."""
        return 2 * self.history * self.stride

    @property
    def output(self) -> int:
        """The offset of its first new column."""
        return self.buffers["output"].offset + self.lead

    def input(self, index: int) -> int:
        """The offset of the first column that it reads of an input."""
        return self.inputs[index].buffers["output"].offset + self.input_start(index)

    def input_start(self, index: int) -> int:
        """The same, from the start of the input's buffer."""
        source = self.inputs[index]
        return source.lead - 2 * self.behind[index] * source.stride


@dataclass(frozen=True)
class Plan:
    """A schedule and its arena."""

    kernels: Kernels
    passes: Passes
    extras: Extras
    output: Output
    steps: list[Step]
    fixed: dict[str, Buffer]  # those of the runtime's own code, by their names in the C
    buffers: list[Buffer]
    arena_bytes: int  # 0 in a draft

    @cached_property
    def unpacked_weights(self) -> int:
        """How many packed weights are unpacked at a time; 0 if there are none."""
        depths = [step.runs * step.run_length for step in self.steps if step.layer.packed_bits]
        wanted = _UNPACKED_WEIGHTS if self.passes.frames > 4 else _UNPACKED_WEIGHTS // 2
        return max(wanted, self.kernels.channel_multiple * max(depths)) if depths else 0

    def columns(self, step: Step) -> int:
        """The columns that a step computes in a full pass, counted at its input."""
        return self.passes.columns(step.stage) * step.rate // step.upsample

    @property
    def keeping_columns(self) -> int:
        """The kernels' own figure, or 0 in a compressed build, where flash is dearer."""
        return 0 if self.unpacked_weights else self.kernels.keeping_columns

    def kept_bytes(self, step: Step) -> int:
        """The workspace in which a step's kernel keeps a tile of widened weights, if it does."""
        keeps = step.layer.kind == "dense" and not step.layer.wide
        keeps = keeps and 0 < self.keeping_columns <= self.columns(step)
        return keeps * 2 * self.kernels.tile_rows * step.runs * step.run_length


def make_plan(
    graph: Graph,
    stages: dict[str, list[Layer]],
    kernels: Kernels,
    passes: Passes,
    extras: Extras = NO_EXTRAS,
) -> Plan:
    """Schedule the layers and size their buffers. The plan is a draft until it is laid out."""
    by_op: dict[Op, Step] = {}
    for stage, layers in stages.items():
        for layer in layers:
            stride = round_up(layer.op.channels, kernels.channel_multiple)
            by_op[layer.op] = Step(layer, stage, stride, [by_op[op] for op in layer.inputs])
            _set_timing(by_op[layer.op], kernels)
    steps = list(by_op.values())

    # Steps are numbered from the duration stage, which is over before anything else begins.
    start, end = len(stages.get("duration", ())), len(steps)
    output = plan_output(graph, extras.rate)
    fixed = _fixed_buffers(graph, extras, output, start, end)
    plan = Plan(kernels, passes, extras, output, steps, fixed, [], 0)
    fixed |= _constant_buffers(plan)
    _add_buffers(plan, graph, start)

    buffers = list(
        dict.fromkeys([*fixed.values(), *(b for s in steps for b in s.buffers.values())])
    )
    return replace(plan, buffers=buffers)


def lay_out(plan: Plan) -> Plan:
    """Give a draft's buffers their offsets, the best of three ways."""
    buffers, start = plan.buffers, sum(step.stage == "duration" for step in plan.steps)
    # Those that last go at the bottom, and the state at offset 0.
    end, state = len(plan.steps), plan.fixed["state"]
    lasting = [b for b in buffers if b is not state and b.first <= start and b.last == end]
    lasting.sort(key=lambda b: b.alignment)
    passing = [b for b in buffers if b is not state and b not in lasting]
    overlays = _overlays(plan)
    # Sums in place tie a chain of buffers together, which can leave larger gaps than it saves.
    unchained = {buffer: at for buffer, at in overlays.items() if buffer.role == "workspace"}
    layouts = []
    # Largest first; or the inverse FFT, which meets few others, and then the longest in use.
    largest = sorted(passing, key=lambda b: -b.size)
    longest = sorted(largest, key=lambda b: (b.first < end, b.first - b.last))
    for order, allowed in ((largest, overlays), (longest, overlays), (longest, unchained)):
        allocate([state, *lasting, *order], allowed)
        size = max(*(b.end for b in buffers), *(_reach(plan, step) for step in plan.steps))
        layouts.append((size, [buffer.offset for buffer in buffers]))
    size, offsets = min(layouts)
    for buffer, offset in zip(buffers, offsets, strict=True):
        buffer.offset = offset
    return replace(plan, arena_bytes=size + ALIGNMENT - 1)


def _fixed_buffers(
    graph: Graph, extras: Extras, output: Output, start: int, end: int
) -> dict[str, Buffer]:
    tokens = graph.timing.max_tokens if graph.timing else 0
    first = -1 if extras.script_bytes else 0  # text is read before step 0
    state = _STATE_BYTES + 2 * tokens + (_RESAMPLER_STATE_BYTES if output.filter else 0)
    state += _SCRIPT_STATE_BYTES if extras.script_bytes else 0
    fixed = {
        "state": Buffer("state", "state", round_up(state, 8), first, end),
        "queue": Buffer("queue of samples", "state", 2 * output.queue_samples, first, end),
    }
    if extras.script_bytes:
        fixed["script"] = Buffer("reader", "state", extras.script_bytes, first, end)
        fixed["script_work"] = Buffer("reader", "workspace", extras.script_work_bytes, first, first)
    if output.filter:
        fixed["window"] = Buffer("resampler", "state", 2 * output.window_samples, first, end)
    if synthesis := graph.synthesis:
        pending = synthesis.fft_size - synthesis.hop
        fixed["pending"] = Buffer("pending samples", "synthesis", 4 * pending, start, end)
        fixed["frame"] = Buffer("inverse FFT", "synthesis", 4 * synthesis.fft_size, end, end)
    return fixed


def _constant_buffers(plan: Plan) -> dict[str, Buffer]:
    """Where constants that are stored short are expanded for the kernels."""
    buffers, kernels, last = {}, plan.kernels, len(plan.steps) - 1
    if plan.unpacked_weights:
        # They may begin and end within a group, and kernels read one load ahead.
        size = plan.unpacked_weights + 2 * GROUP + ALIGNMENT
        buffers["unpacked"] = Buffer("unpacked weights", "workspace", size, 0, last)
    rescaled = [step for step in plan.steps if step.layer.bias_shift is not None]
    # Widening the biases takes about 1% of the time, so it is only for where flash is short.
    if rescaled and (kernels.small_biases or plan.unpacked_weights):
        rows = (kernels.block_rows if s.layer.kind == "dense" else s.stride for s in rescaled)
        buffers["biases"] = Buffer("widened biases", "workspace", 4 * max(rows), 0, last)
    return buffers


def _set_timing(step: Step, kernels: Kernels) -> None:
    if not step.inputs:
        return
    op, source = step.layer.convolution, step.inputs[0]
    taps = op.weight.shape[1] if op else 1
    ahead, span = (op.lookahead * op.dilation, (taps - 1) * op.dilation) if op else (0, 0)
    lag = max([source.lag + ahead, *(other.lag for other in step.inputs[1:])])
    step.behind = [lag - other.lag for other in step.inputs]
    step.behind[0] += span - ahead
    step.rate, step.lag = source.rate * step.upsample, lag * step.upsample
    for other, behind in zip(step.inputs, step.behind, strict=True):
        other.history = max(other.history, behind)
    step.runs = taps
    if isinstance(op, ops.Dense):
        step.lag += op.crop
        # Undilated taps lie end to end, and make one run.
        step.runs = 1 if op.dilation == 1 else taps
        length = (taps // step.runs - 1) * source.stride + source.layer.op.channels
        step.run_length = round_up(length, kernels.depth_multiple)


def _add_buffers(plan: Plan, graph: Graph, start: int) -> None:
    steps, end = plan.steps, len(plan.steps)
    readers = Counter(source for step in steps for source in step.inputs)
    outputs = {op for stage in graph.outputs.values() for op in stage}
    for now, step in enumerate(steps):
        name = step.layer.name
        # What outlives a pass lasts as long as its stage can run again.
        lasting = (0, start - 1) if step.stage == "duration" else (start, end)
        source = step.inputs[0] if step.layer.kind in _IN_PLACE else None
        if source and readers[source] == 1 and source.inputs:
            step.buffers["output"] = source.buffers["output"]
        else:
            step.buffers["output"] = Buffer(name, "activations", 0, now, now)
        output = step.buffers["output"]
        for other in step.inputs:
            other.buffers["output"].last = max(other.buffers["output"].last, now)
        if isinstance(step.layer.op, ops.Mel):
            output.first, output.last = lasting
        elif isinstance(step.layer.op, ops.Repeat):
            output.first = start  # the token stage runs while this fills
        elif step.layer.op in outputs:
            output.first, output.last = (output.first, end) if step.stage == "wave" else lasting
        if step.history:
            step.buffers["history"] = Buffer(name, "history", step.history_bytes, *lasting)
        for role, size in _scratch(plan, step).items():
            step.buffers[role] = Buffer(name, "workspace", size, now, now)

    # Steps that work in place share a buffer, and the longest history among them.
    leads: dict[Buffer, int] = {}
    for step in steps:
        output = step.buffers["output"]
        leads[output] = max(leads.get(output, 0), step.history_bytes)
    for step in steps:
        output = step.buffers["output"]
        step.lead = leads[output]
        output.size = step.lead + 2 * plan.columns(step) * step.upsample * step.stride


def _overlays(plan: Plan) -> Overlays:
    """The buffers that a step may write over an input that it is the last to read."""
    overlays, kernels = {}, plan.kernels
    for now, step in enumerate(plan.steps):
        if step.layer.kind not in ("dense", "add") or step.upsample > 1:
            continue
        sources = [source.buffers["output"] for source in step.inputs]
        spent = [source.last == now and sources.count(source) == 1 for source in sources]
        output = step.buffers["output"]
        # A sum lands on the very values that went into it.
        if len(sources) > 1 and spent[1] and output.first == now:
            overlays[output] = (sources[1], step.input_start(1) - step.lead)
        repacks = kernels.work_per_column and not kernels.work_only_if_dilated
        if repacks and spent[0] and "work" in step.buffers:
            work, start = step.buffers["work"], _repacking_start(plan, step)
            if start + work.size > 0:  # else they share nothing, and are freer apart
                overlays[work] = (sources[0], start)
    return overlays


def _repacking_start(plan: Plan, step: Step) -> int:
    """Where in its input's buffer `tts_prepare` may start to write.

    It goes a tile of columns at a time, and each tile must end before the input that it reads.
    """
    width = min(plan.kernels.tile_columns, _padded_columns(plan, step))
    read = 2 * width * step.inputs[0].stride
    written = plan.kernels.work_per_column * width * step.runs * step.run_length
    tiles = range(-(-_padded_columns(plan, step) // width))
    room = min(tile * read - (tile + 1) * written for tile in tiles)
    return step.input_start(0) + room - plan.kept_bytes(step)


def _padded_columns(plan: Plan, step: Step) -> int:
    """The most columns that one product of a dense layer writes."""
    kernels = plan.kernels
    return round_up(min(plan.columns(step), kernels.block_columns), kernels.column_multiple)


def _scratch(plan: Plan, step: Step) -> dict[str, int]:
    kernels = plan.kernels
    if step.layer.kind == "dense":
        columns = _padded_columns(plan, step)
        per_depth = kernels.work_per_depth + kernels.work_per_column * columns
        if kernels.work_only_if_dilated and step.runs == 1:
            per_depth = 0
        work = step.runs * step.run_length * max(per_depth, 2) + plan.kept_bytes(step)
        return {"sums": 4 * columns * kernels.block_rows, "work": work}
    return {} if step.layer.multipliers is None else {"sums": 4 * step.stride}


def _reach(plan: Plan, step: Step) -> int:
    """How far a dense layer may read. Kernels read whole tiles and runs, and one load ahead."""
    if step.layer.kind != "dense":
        return 0
    last_column = (plan.columns(step) + plan.kernels.tile_columns - 2) * step.inputs[0].stride
    values = last_column + (step.runs - 1) * step.run_stride + step.run_length
    return step.input(0) + 2 * values + ALIGNMENT
