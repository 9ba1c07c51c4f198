"""What `manifest.json` records about a build."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from mcu_gen.targets.settings import DEFAULT_BAUD
from mcu_gen.voices.config_types import Config

FORMAT_VERSION = 2


class LayerRecord(TypedDict):
    """A layer, or a step of the inverse STFT, which has none of the optional keys."""

    name: str
    stage: str
    kind: str
    macs: int  # for each column
    weight_bytes: int
    block: int  # columns that one reading of its weights serves
    value: NotRequired[str]  # the float operator whose result it writes
    channels: NotRequired[int]
    stride: NotRequired[int]
    rate: NotRequired[int]  # its columns for each one of its stage's input
    lag: NotRequired[int]  # in its own columns
    scale: NotRequired[float | list[float]]  # a code stands for code * scale + offset
    offset: NotRequired[float | list[float]]
    wraps: NotRequired[bool]


class BufferRecord(TypedDict):
    """Bytes of the arena, in use from layer `first` to layer `last`."""

    name: str
    role: str
    size: int
    first: int
    last: int
    offset: int


class Program(TypedDict):
    """The emitted layers and their arena, so that tools need not read the C."""

    estimated_instructions: dict[str, int]  # for a second of audio, by stage
    kernels: str
    passes: dict[str, int]
    widened: list[str]
    adaptations: NotRequired[list[str]]  # what else was spent on accuracy
    layers: list[LayerRecord]
    buffers: list[BufferRecord]


class Estimates(TypedDict):
    """Bounds on memory and, for a microcontroller, rates for a second of audio."""

    stack_bytes: int
    flash_bytes: int
    instructions_per_second: NotRequired[int]
    weight_bytes_per_second: NotRequired[int]
    flash_bytes_per_second: NotRequired[int]  # the weights, and the code and tables they evict
    real_time_mhz: NotRequired[int | None]  # None if the flash alone is too slow


class Accuracy(TypedDict):
    """The figures that the pass marks apply to."""

    worst_frame_snr_db: float  # the median frame of the worst sentence
    median_snr_db: float  # of whole sentences
    worst_snr_db: float
    poor_frame_share: float
    worst_level_error: float
    tokens: int
    other_durations: int


class Loudness(TypedDict):
    """The loudness at volume 100, and the volume that comes nearest to -16 LUFS."""

    lufs: float
    volume: int
    lufs_at_volume: float


class Difference(TypedDict):
    """How far a compressed voice is from the original, given the same durations and noise."""

    mel_error_db: float  # RMS, over all sentences
    worst_mel_error_db: float  # in one sentence
    worst_frame_snr_db: float  # the median frame of the worst sentence
    duration_error_frames: float  # RMS, of the durations that each would choose, before rounding


class CompressionRecord(TypedDict):
    """What was done to fit the voice into too little flash."""

    limit_bytes: int
    bits_a_weight: float  # in the dense layers, on average
    difference: Difference


class CheckSentence(TypedDict):
    """A sentence that `verify` speaks. A vocoder gets the starter voice's rendering of the ids."""

    text: str
    ids: str  # in hexadecimal


class PhraseCheck(TypedDict):
    """A compiled phrase with sample values, and what the host reads it as."""

    phrase: str
    values: list[list[Any]]  # for each slot, the name of a constructor and then its arguments
    ids: list[str]  # of each utterance, in hexadecimal
    pauses_ms: list[int]  # before each utterance, and after the last


class TextCheck(TypedDict):
    """A text, and what the host reads it as with the build's tables."""

    text: str
    ids: list[str]  # these two are as in a PhraseCheck
    pauses_ms: list[int]


class TextRecord(TypedDict):
    """The reader of a build that has tts_say."""

    lexicon: str  # the name of its tables; "all" is the host's own
    flash_bytes: int  # of its code and tables, at most
    checks: list[TextCheck]


@dataclass(frozen=True)
class Manifest:
    """The facts that tools and project files need. It holds no dates and no paths."""

    generator: str  # mcu-gen's version
    build_id: str  # 16 hex digits, from src/ and firmware/
    target: str
    prefix: str
    voice_name: str
    voice_digest: str
    voice_licence: str
    voice_config: Config
    sample_rate: int
    max_tokens: int  # 0 for a vocoder
    arena_bytes: int
    weight_bytes: int
    program: Program
    estimates: Estimates
    settings: dict[str, str] = field(default_factory=dict)  # the board's pins and audio output
    phrases: list[str] = field(default_factory=list)  # names of the phrases compiled in
    phrase_words: dict[str, str] = field(default_factory=dict)  # as spoken, with sample values
    text: TextRecord | None = None
    ram: int | None = None  # the --ram option
    flash: int | None = None  # the --flash option
    compression: CompressionRecord | None = None  # None if the voice is exact
    g2p: str = "lexicon"
    pronunciations: dict[str, str] = field(default_factory=dict)
    accept_inaccurate: bool = False  # the option that builds a voice which misses pass marks
    check_sentences: list[CheckSentence] = field(default_factory=list)  # empty in format 1
    phrase_checks: list[PhraseCheck] = field(default_factory=list)
    accuracy: Accuracy | None = None  # None until it has been verified
    loudness: Loudness | None = None  # None for a vocoder, and in format 1
    layer_snrs: dict[str, float] = field(default_factory=dict)  # each layer's own error, in dB
    checksums: dict[str, str] = field(default_factory=dict)  # CRC-32 of samples, by that of input
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 of each file that build wrote
    format_version: int = FORMAT_VERSION

    @property
    def baud(self) -> int:
        """The rate of the firmware's UART."""
        return int(self.settings.get("baud", DEFAULT_BAUD))

    @property
    def is_vocoder(self) -> bool:
        """Whether the build takes mel frames, not phoneme ids."""
        return self.voice_config["graph"] == "vocos"

    @property
    def mels(self) -> int:
        """The values in one frame of a vocoder's input; 0 for a voice that takes ids."""
        return self.voice_config["mels"] if self.voice_config["graph"] == "vocos" else 0
