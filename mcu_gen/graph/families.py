"""The graph of each model family. Nothing after this point knows one family from another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcu_gen.graph.layers import Layers, activate, add, affine, leaky, scale_rows, select_rows
from mcu_gen.graph.ops import (
    BINS,
    FFT_SIZE,
    Dense,
    Embed,
    Graph,
    Mel,
    Op,
    Repeat,
    Synthesis,
    Take,
    Timing,
)
from mcu_gen.voices.config_types import (
    NanoConfig,
    PiperliteConfig,
    PiperliteDecoder,
    SpeechConfig,
    VocosConfig,
    stage_branches,
)
from mcu_gen.voices.voice import Voice

_SCHWA = 59  # Piper's stand-in for an id that a network has no row for
_SILENT = -100.0  # a log-magnitude
# A window spreads each bin over its neighbours. This far away, that is 60 dB down.
_GUARD_BINS = 8
# Of the voice's rate. A resampler needs a gap between the highest tone and its first image.
_UPSAMPLED_BAND = 0.45
_BIN_MULTIPLE = 8  # fills whole tiles and vectors on every core
_PIPER_DILATIONS = ((1, 2), (2, 6), (3, 12))


def build_graph(voice: Voice, rate: int | None = None) -> Graph:
    """Return the float graph of `voice`, without the bins that audio at `rate` cannot hold.

    Its own sample rate is the voice's, or half of that where the result is no less than `rate`.
    """
    layers, config = Layers(voice), voice.config
    rate = rate or config["sample_rate"]
    if config["graph"] == "nano":
        return _nano(layers, config, rate)
    if config["graph"] == "vocos":
        return _vocos(layers, config, rate)
    return _piperlite(layers, config)


def _nano(layers: Layers, config: NanoConfig, rate: int) -> Graph:
    timing = _timing(config, config["vocab_size"], 1.0, config["local_features"])
    outputs, x = _front(layers, config, timing)
    stem = layers.folded("acoustic.output", "decoder.embed", x, noise="decoder.noise_adapter")
    # Folding takes it off the grid, and must not cost a voice that is on it any accuracy.
    x = _backbone(
        layers, replace(stem, always_wide=True), [None] * config["blocks"], config["activation"]
    )
    # The first and last bins are silent in this family.
    hann = (1 - np.cos(2 * np.pi * np.arange(FFT_SIZE) / FFT_SIZE)) / 2
    whole = Synthesis(hann, 100.0, dc_pole=0.9973, bins=BINS - 1)
    synthesis, sample_rate = _band_limited(whole, config["sample_rate"], rate)
    magnitude, phase = _head(layers, x, synthesis.bins)
    live = np.r_[0.0, np.ones(synthesis.bins - 1)]
    magnitude = scale_rows(magnitude, live)
    magnitude = replace(magnitude, bias=np.where(live > 0, magnitude.bias, _SILENT))
    outputs |= {"frame": (x,), "wave": (magnitude, scale_rows(phase, live))}
    return Graph(outputs, sample_rate, timing, synthesis)


def _vocos(layers: Layers, config: VocosConfig, rate: int) -> Graph:
    first, *lookaheads = config["lookaheads"]
    x: Op = layers.dense("decoder.embed", Mel("mel", (), config["mels"]), lookahead=first)
    x = _backbone(layers, x, lookaheads, "gelu")
    whole = Synthesis(layers.tensor("decoder.window"), config["max_magnitude"], dc_pole=None)
    synthesis, sample_rate = _band_limited(whole, config["sample_rate"], rate)
    outputs: dict[str, tuple[Op, ...]] = {"frame": (x,), "wave": _head(layers, x, synthesis.bins)}
    return Graph(outputs, sample_rate, None, synthesis)


def _band_limited(whole: Synthesis, sample_rate: int, rate: int) -> tuple[Synthesis, int]:
    """Return the synthesis of only what `rate` can hold, and the rate of its samples."""
    if rate == sample_rate:
        return whole, sample_rate
    bins = rate * FFT_SIZE // (2 * sample_rate) - _GUARD_BINS
    if rate > sample_rate:
        bins = int(_UPSAMPLED_BAND * FFT_SIZE)
    limited = replace(whole, bins=max(bins - bins % _BIN_MULTIPLE, _BIN_MULTIPLE))
    if 2 * rate > sample_rate or sample_rate % 2:
        return limited, sample_rate
    pole = whole.dc_pole and whole.dc_pole**2
    return replace(limited, window=whole.window[::2], dc_pole=pole), sample_rate // 2


def _piperlite(layers: Layers, config: PiperliteConfig) -> Graph:
    vocabulary = max(config["phoneme_id_map"].values()) + 1
    timing = _timing(config, vocabulary, config["duration_length_scale"], local=False)
    outputs, x = _front(layers, config, timing)
    if adapter := config["acoustic"]["adapter"]:
        x = _adapter(layers, layers.dense("acoustic.output", x), adapter["mode"])
        latent = layers.dense("decoder.pre", x)
    else:
        latent = layers.folded("acoustic.output", "decoder.pre", x)
    decoder = config["decoder"]
    x = Take("decoder.latent", (latent,), latent.channels)
    for stage, branches in enumerate(stage_branches(decoder)):
        x = layers.transposed(f"decoder.up{stage}", leaky(x, 0.1))
        x = _bank(layers, f"decoder.res{stage}.0", x, branches)
    x = activate("tanh", layers.dense("decoder.post", leaky(x, 0.01)))
    if decoder["post_filter_channels"]:
        x = _post_filter(layers, x, decoder)
    return Graph(outputs | {"frame": (latent,), "wave": (x,)}, config["sample_rate"], timing, None)


def _timing(config: SpeechConfig, vocabulary: int, length_scale: float, local: bool) -> Timing:
    limits = config["duration"]
    return Timing(vocabulary, limits["max_tokens"], limits["max_duration"], length_scale, local)


def _front(
    layers: Layers, config: SpeechConfig, timing: Timing
) -> tuple[dict[str, tuple[Op, ...]], Op]:
    """The duration and token stages, and the frame stage up to its hidden state."""

    def embed(network: str) -> Embed:
        table = layers.tensor(f"{network}.embedding.weight")
        stand_in = _SCHWA if len(table) > _SCHWA else 0
        ids = np.arange(timing.vocabulary)
        table = table[np.where(ids < len(table), ids, stand_in)]
        return Embed(f"{network}.embedding", (), table.shape[1] + 2, table)

    def project(name: str, x: Op, global_features: list[int]) -> Dense:
        layer = layers.dense(name, x)
        # A column beyond the input's channels meets a constant 1.
        weight, constant = np.split(layer.weight, [x.channels], axis=2)
        if timing.local:
            weight[:, :, global_features] = 0
        return replace(layer, weight=weight, bias=layer.bias + constant.sum(axis=(1, 2)))

    def blocks(name: str, x: Op, depth: int) -> Op:
        for block in (f"{name}.{index}" for index in range(depth)):
            y = layers.dense(f"{block}.net.2", activate("silu", layers.dense(f"{block}.net.0", x)))
            x = add(block, x, scale_rows(y, layers.tensor(f"{block}.scale")))
        return x

    x: Op = project("duration.input_proj", embed("duration"), [-2, -1])
    x = blocks("duration.blocks", x, config["duration"]["depth"])
    duration = layers.dense("duration.output", x)
    x = project("acoustic.token_input_proj", embed("acoustic"), [-2])
    token = blocks("acoustic.token_blocks", x, config["acoustic"]["token_depth"])
    x = Repeat("acoustic.frames", (token,), token.channels + 3)
    x = project("acoustic.frame_input_proj", x, [-3, -2])
    x = blocks("acoustic.frame_blocks", x, config["acoustic"]["depth"])
    return {"duration": (duration,), "token": (token,)}, x


def _backbone(layers: Layers, x: Op, lookaheads: Sequence[int | None], activation: str) -> Op:
    x = layers.norm("decoder.norm", x)
    for index, lookahead in enumerate(lookaheads):
        block = f"decoder.blocks.{index}"
        y = layers.norm(f"{block}.norm", layers.depthwise(f"{block}.dwconv", x, lookahead))
        y = activate(activation, layers.dense(f"{block}.pwconv1", y))
        y = scale_rows(layers.dense(f"{block}.pwconv2", y), layers.tensor(f"{block}.gamma"))
        x = add(block, x, y)
    return layers.norm("decoder.final_norm", x)


def _head(layers: Layers, x: Op, bins: int) -> tuple[Dense, Dense]:
    head = layers.dense("decoder.head", Take("decoder.features", (x,), x.channels))
    return (
        select_rows(head, "decoder.head.magnitude", slice(bins)),
        select_rows(head, "decoder.head.phase", slice(BINS, BINS + bins)),
    )


def _adapter(layers: Layers, x: Op, mode: str) -> Op:
    name = "acoustic.adapter"
    if "depthwise" in mode:
        x = layers.depthwise(f"{name}.depthwise", x)
    if "lowrank" in mode:
        y = activate("tanh", layers.dense(f"{name}.lowrank_down", x))
        x = add(f"{name}.lowrank", x, layers.dense(f"{name}.lowrank_up", y))
    return affine(name, x, layers.tensor(f"{name}.scale"), layers.tensor(f"{name}.bias"))


def _bank(layers: Layers, name: str, x: Op, branches: list[int]) -> Op:
    """The mean of the branches."""
    rectified = leaky(x, 0.1)
    mean = x
    for count, branch in enumerate(branches, 1):
        block = f"{name}.blocks.{branch}"
        first, second = _PIPER_DILATIONS[branch]
        y = add(f"{block}.half", x, layers.dense(f"{block}.conv1", rectified, first))
        y = add(block, y, layers.dense(f"{block}.conv2", leaky(y, 0.1), second))
        mean = y if count == 1 else add(f"{block}.mean", mean, y, (1 - 1 / count, 1 / count))
    return mean


def _post_filter(layers: Layers, audio: Op, decoder: PiperliteDecoder) -> Op:
    name = "decoder.post_filter"
    x: Op = layers.dense(f"{name}.in_conv", audio)
    for index in range(decoder["post_filter_layers"]):
        unit = f"{name}.units.{index}"
        y = layers.dense(f"{unit}.conv1", leaky(x, 0.1), dilation=1 + index)
        y = layers.dense(f"{unit}.conv2", leaky(y, 0.1))
        x = add(unit, x, scale_rows(y, layers.tensor(f"{unit}.scale")))
    correction = scale_rows(layers.dense(f"{name}.out_conv", x), decoder["post_filter_scale"])
    return activate("tanh", add(name, audio, correction))
