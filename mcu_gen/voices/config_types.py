"""The shape of each family's config. It holds only what decides the sound."""

from typing import Literal, TypedDict


class Stack(TypedDict):
    """Residual blocks of two convolutions."""

    hidden: int
    depth: int
    kernel: int


class Duration(Stack):
    """The network that gives each id its length."""

    max_tokens: int
    max_duration: int  # frames


class Acoustic(Stack):
    """The network from ids to frames. `depth` counts its blocks at the rate of frames."""

    token_depth: int


class ConvNeXt(TypedDict):
    """A decoder that makes a spectrum."""

    sample_rate: int
    hop_length: int
    n_fft: int
    mels: int
    dim: int
    blocks: int
    pw_hidden: int


class NanoConfig(ConvNeXt):
    """heart-nano and its kin."""

    graph: Literal["nano"]
    vocab_size: int
    noise_channels: int
    dw_kernel: int
    embed_kernel: int
    duration: Duration
    acoustic: Acoustic
    norm: str
    activation: str
    local_features: bool


class VocosConfig(ConvNeXt):
    """A vocoder, which takes mel frames."""

    graph: Literal["vocos"]
    max_magnitude: float
    lookaheads: list[int]  # of the first convolution, then of each block


class Adapter(TypedDict):
    """Layers between piperlite's acoustic network and its decoder."""

    mode: str
    kernel: int
    rank: int


class PiperliteDuration(Duration):
    """With a vocabulary of its own."""

    vocab_size: int


class PiperliteAcoustic(Acoustic):
    """With a vocabulary of its own."""

    vocab_size: int
    out_channels: int
    adapter: Adapter | None


class PiperliteDecoder(TypedDict):
    """Three upsampling stages, and an optional filter on the waveform."""

    channels: list[int]
    stage0_branches: list[int]
    stage1_branches: list[int]
    stage2_branches: list[int]
    post_filter_channels: int
    post_filter_layers: int
    post_filter_kernel: int
    post_filter_scale: float


class PiperliteConfig(TypedDict):
    """A voice distilled from Piper, which makes the waveform itself."""

    graph: Literal["piperlite"]
    language: str
    espeak_voice: str
    sample_rate: int
    duration_length_scale: float
    duration: PiperliteDuration
    acoustic: PiperliteAcoustic
    decoder: PiperliteDecoder
    phoneme_id_map: dict[str, int]


SpeechConfig = NanoConfig | PiperliteConfig
Config = SpeechConfig | VocosConfig


def stage_branches(decoder: PiperliteDecoder) -> list[list[int]]:
    """Return the branches that each upsampling stage keeps."""
    return [decoder["stage0_branches"], decoder["stage1_branches"], decoder["stage2_branches"]]


def espeak_voice(config: Config) -> str:
    """Return eSpeak's name for the language that the voice speaks, such as "en-us"."""
    return config["espeak_voice"] if config["graph"] == "piperlite" else "en-us"
