"""The results of `bench`. A rate is always for one second of audio."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LayerCost:
    """One layer's part of an utterance."""

    name: str
    stage: str
    kind: str
    per_second: int
    macs_per_second: int
    weight_bytes_per_second: int


@dataclass(frozen=True)
class UtteranceCost:
    """One utterance, in the benchmark's unit. What the method cannot see is None or empty."""

    inputs: int  # ids, a vocoder's frames, or bytes of text
    samples: int
    checksum: int  # equal to the host's
    per_second: int
    first_sample: int | None = None  # from tts_begin to the end of the first tts_read
    longest_read: int | None = None  # of one frame, for a caller that never calls tts_step
    longest_call: int | None = None  # to tts_step or tts_read, for one that steps before each read
    stepped_per_second: int | None = None  # for that caller
    times_real_time: float | None = None
    per_mac: float | None = None
    weight_bytes_per_second: int | None = None
    stages: dict[str, int] = field(default_factory=dict)  # rates
    kinds: dict[str, int] = field(default_factory=dict)
    layers: list[LayerCost] = field(default_factory=list)


@dataclass(frozen=True)
class Memory:
    """The bytes that src/ takes, without the C library's and the compiler's own routines."""

    ram: int  # the next three together
    arena: int
    stack: int  # the deepest seen
    statics: int  # .data and .bss
    flash: int  # the next two, and .data
    code: int
    constants: int


@dataclass(frozen=True)
class Benchmark:
    """The cost of each utterance, and how it was found."""

    target: str
    voice: str
    method: str  # "measured", "emulated" or "emulated on an instruction model"
    unit: str  # "instructions", "cycles" or "nanoseconds"
    compiler: str | None  # with its version and level; None for a board's firmware
    kernels: str
    utterances: dict[str, UtteranceCost]
    memory: Memory | None = None
    functions: dict[str, int] = field(default_factory=dict)  # rates over all the utterances
