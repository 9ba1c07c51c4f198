"""Each family's canonical config: checked against the limits, with the defaults filled in."""

from collections.abc import Callable

from mcu_gen.voices.config_types import (
    Acoustic,
    Adapter,
    Config,
    ConvNeXt,
    Duration,
    NanoConfig,
    PiperliteConfig,
    PiperliteDecoder,
    Stack,
    VocosConfig,
)
from mcu_gen.voices.fields import Fields

N_FFT = 1024
HOP = 256
VOCOS_KERNEL = 7

WIDTH = range(1, 4097)
DEPTH = range(1, 33)
KERNEL = range(1, 32, 2)
MELS = range(1, 513)
NOISE_CHANNELS = range(1, 17)
SAMPLE_RATE = range(8000, 48001)
LOOKAHEAD = range(VOCOS_KERNEL)
# The C API takes an id, and the runtime keeps a duration, in one byte.
ID = range(256)
VOCABULARY = range(1, 257)
NANO_VOCABULARY = range(62, 257)  # every nano voice has upstream's symbols
MAX_DURATION = range(1, 256)
MAX_TOKENS = range(3, 2048)

NORMS = ("layer", "dyt")
ACTIVATIONS = ("gelu", "relu")
ADAPTERS = ("affine", "depthwise", "lowrank", "depthwise_lowrank")


def canonical_config(fields: Fields) -> Config:
    """The config of whichever graph `fields` names."""
    readers: dict[str, Callable[[Fields], Config]] = {
        "nano": nano_config,
        "piperlite": piperlite_config,
        "vocos": vocos_config,
    }
    return readers[fields.choice("graph", list(readers), "nano")](fields)


def nano_config(fields: Fields) -> NanoConfig:
    """From the config.json of a nano GGUF."""
    return {
        "graph": "nano",
        **_convnext(fields),
        "vocab_size": fields.integer("vocab_size", NANO_VOCABULARY),
        "noise_channels": fields.integer("noise_channels", NOISE_CHANNELS),
        "dw_kernel": fields.integer("dw_kernel", KERNEL),
        "embed_kernel": fields.integer("embed_kernel", KERNEL),
        "duration": _duration(fields.child("duration")),
        "acoustic": _acoustic(fields.child("acoustic")),
        "norm": fields.choice("norm", NORMS, "layer"),
        "activation": fields.choice("activation", ACTIVATIONS, "gelu"),
        "local_features": fields.choice("local_features", (False, True), False),
    }


def piperlite_config(fields: Fields) -> PiperliteConfig:
    """From the config.json of a piperlite GGUF."""
    duration, acoustic = fields.child("duration"), fields.child("acoustic")
    fields.choice("hop_length", [HOP], HOP)
    duration.choice("architecture", ["duration_conv"], "duration_conv")
    acoustic.choice("architecture", ["token_context"], "token_context")
    return {
        "graph": "piperlite",
        "language": fields.text("language"),
        "espeak_voice": fields.text("espeak_voice"),
        "sample_rate": fields.integer("sample_rate", SAMPLE_RATE),
        "duration_length_scale": fields.number("duration_length_scale", 0.25, 4, 1),
        "duration": {
            "vocab_size": duration.integer("vocab_size", VOCABULARY),
            **_duration(duration),
        },
        "acoustic": {
            "vocab_size": acoustic.integer("vocab_size", VOCABULARY),
            **_acoustic(acoustic),
            "out_channels": acoustic.integer("out_channels", WIDTH),
            "adapter": _adapter(acoustic.child("adapter")) if acoustic.has("adapter") else None,
        },
        "decoder": _piperlite_decoder(fields.child("decoder")),
        "phoneme_id_map": _phoneme_ids(fields),
    }


def vocos_config(fields: Fields) -> VocosConfig:
    """From a vocoder's sizes."""
    config = _convnext(fields)
    lookaheads = fields.integers("lookaheads", LOOKAHEAD)
    if len(lookaheads) != config["blocks"] + 1:
        fields.refuse("lookaheads", "one number for the first convolution and one for each block")
    return {
        "graph": "vocos",
        **config,
        "max_magnitude": fields.number("max_magnitude", 1, 10_000, 100),
        "lookaheads": lookaheads,
    }


def _convnext(fields: Fields) -> ConvNeXt:
    return {
        "sample_rate": fields.integer("sample_rate", SAMPLE_RATE),
        "hop_length": fields.choice("hop_length", [HOP]),
        "n_fft": fields.choice("n_fft", [N_FFT]),
        "mels": fields.integer("mels", MELS),
        "dim": fields.integer("dim", WIDTH),
        "blocks": fields.integer("blocks", DEPTH),
        "pw_hidden": fields.integer("pw_hidden", WIDTH),
    }


def _stack(fields: Fields) -> Stack:
    # A piperlite package says kernel_size where a GGUF's config says kernel.
    kernel = "kernel_size" if fields.has("kernel_size") else "kernel"
    return {
        "hidden": fields.integer("hidden", WIDTH),
        "depth": fields.integer("depth", DEPTH),
        "kernel": fields.integer(kernel, KERNEL, 5),
    }


def _duration(fields: Fields) -> Duration:
    return {
        **_stack(fields),
        "max_tokens": fields.integer("max_tokens", MAX_TOKENS),
        "max_duration": fields.integer("max_duration", MAX_DURATION),
    }


def _acoustic(fields: Fields) -> Acoustic:
    return {**_stack(fields), "token_depth": fields.integer("token_depth", DEPTH)}


def _adapter(fields: Fields) -> Adapter:
    mode = fields.choice("mode", ADAPTERS)
    return {
        "mode": mode,
        "kernel": fields.integer("kernel", KERNEL) if "depthwise" in mode else 0,
        "rank": fields.integer("rank", WIDTH) if "lowrank" in mode else 0,
    }


def _piperlite_decoder(fields: Fields) -> PiperliteDecoder:
    fields.choice("variant", ["piperlite"], "piperlite")
    fields.choice("activation", ["leaky_relu"], "leaky_relu")
    fields.choice("res_layers", [1], 1)
    fields.choice("pre_tanh_repair_channels", [0], 0)
    widths = fields.integers("channels", WIDTH)[:4]
    if len(widths) < 4:
        fields.refuse("channels", "four widths")
    branches = [_branches(fields, f"stage{stage}_branches") for stage in range(3)]
    channels = fields.integer("post_filter_channels", range(WIDTH.stop), 0)
    # Voices without a post filter still carry settings for one, which must not tell them apart.
    post = fields if channels else Fields({}, fields.source)
    return {
        "channels": widths,
        "stage0_branches": branches[0],
        "stage1_branches": branches[1],
        "stage2_branches": branches[2],
        "post_filter_channels": channels,
        "post_filter_layers": post.integer("post_filter_layers", range(DEPTH.stop), 0),
        "post_filter_kernel": post.integer("post_filter_kernel", KERNEL, 9),
        "post_filter_scale": post.number("post_filter_scale", -4, 4, 0),
    }


def _branches(fields: Fields, key: str) -> list[int]:
    branches = sorted(fields.integers(key, range(3), [0, 1, 2]))
    if not branches or len(set(branches)) < len(branches):
        fields.refuse(key, "one to three different branches")
    if len(branches) < 3:
        # The other mode divides by three however many branches are left.
        fields.choice("res_bank_scale_mode", ["kept"], "kept")
    return branches


def _phoneme_ids(fields: Fields) -> dict[str, int]:
    symbols = fields.child("phoneme_id_map")
    if len(symbols.values) > 4096 or any(
        len(symbol) != 1 or "\ud800" <= symbol <= "\udfff" for symbol in symbols.values
    ):
        fields.refuse("phoneme_id_map", "at most 4096 symbols of one character each")
    for number, symbol in enumerate("_^$"):
        symbols.choice(symbol, [number])
    return {symbol: symbols.integer(symbol, ID) for symbol in sorted(symbols.values)}
