"""The tensors that each family's config calls for. Every file format is held to these tables."""

import math
from collections.abc import Iterable

import numpy as np

from mcu_gen.errors import McuGenError
from mcu_gen.voices.config_types import (
    Acoustic,
    Adapter,
    Config,
    Duration,
    NanoConfig,
    PiperliteConfig,
    PiperliteDecoder,
    VocosConfig,
    stage_branches,
)
from mcu_gen.voices.configs import VOCOS_KERNEL
from mcu_gen.voices.files import DOWNLOAD_AGAIN
from mcu_gen.voices.voice import Tensors

Shapes = dict[str, tuple[int, ...]]

MAX_PARAMETERS = 50_000_000
# No trained weight comes near this; a damaged exponent does, and would overflow the reference.
MAX_WEIGHT = 1e6

_UP_KERNELS = (16, 16, 8)
_BRANCH_KERNELS = (3, 5, 7)
_SAME_VOICE = "Check that the weights and their config belong to the same voice."


def expected_shapes(config: Config) -> Shapes:
    """Name and PyTorch shape of every tensor of a canonical config."""
    if config["graph"] == "nano":
        shapes = _nano(config)
    else:
        shapes = _vocos(config) if config["graph"] == "vocos" else _piperlite(config)
    check_size(shapes.values())
    return shapes


def check_size(shapes: Iterable[Iterable[int]]) -> None:
    """Refuse tensors that claim too many values, before any memory is spent on them."""
    count = sum(math.prod(shape) for shape in shapes)
    if count > MAX_PARAMETERS:
        raise McuGenError(
            f"it claims {count:,} parameters, over the limit of {MAX_PARAMETERS:,}. "
            "Choose a smaller voice."
        )


def checked_tensors(config: Config, tensors: Tensors) -> Tensors:
    """`tensors` in the table's order, if they are exactly what `config` calls for."""
    shapes = expected_shapes(config)
    if missing := [name for name in shapes if name not in tensors]:
        raise McuGenError(f"it lacks {_some(missing)}. {_SAME_VOICE}")
    if extra := sorted(tensors.keys() - shapes.keys()):
        raise McuGenError(
            f"its {config['graph']} graph has no place for {_some(extra)}. {_SAME_VOICE}"
        )
    for name, shape in shapes.items():
        found = tensors[name].shape
        if _without_leading_ones(found) != _without_leading_ones(shape):
            raise McuGenError(
                f"the tensor {name!r} has shape {list(found)}, not {list(shape)}. {_SAME_VOICE}"
            )
        if not (np.abs(tensors[name]) <= MAX_WEIGHT).all():
            raise McuGenError(
                f"the tensor {name!r} holds NaN, infinity or a value beyond {MAX_WEIGHT:,.0f}, so "
                f"the file is damaged or its training diverged. {DOWNLOAD_AGAIN}"
            )
    return {name: tensors[name].reshape(shape) for name, shape in shapes.items()}


def _some(names: list[str]) -> str:
    others = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return f"the tensor {names[0][:80]!r}{others}"


def _without_leading_ones(shape: tuple[int, ...]) -> tuple[int, ...]:
    """GGUF writers may drop them."""
    return _without_leading_ones(shape[1:]) if shape[:1] == (1,) else shape


def _layer(name: str, *weight: int) -> Shapes:
    return {f"{name}.weight": weight, f"{name}.bias": weight[:1]}


def _residual_blocks(name: str, depth: int, width: int, kernel: int) -> Shapes:
    shapes: Shapes = {}
    for index in range(depth):
        shapes |= _layer(f"{name}.{index}.net.0", width, width, kernel)
        shapes |= _layer(f"{name}.{index}.net.2", width, width, kernel)
        shapes[f"{name}.{index}.scale"] = (1,)
    return shapes


def _duration(config: Duration, vocabulary: int) -> Shapes:
    width = config["hidden"]
    return {
        "duration.embedding.weight": (vocabulary, width),
        **_layer("duration.input_proj", width, width + 3, 1),
        **_residual_blocks("duration.blocks", config["depth"], width, config["kernel"]),
        **_layer("duration.output", 1, width, 1),
    }


def _acoustic(config: Acoustic, vocabulary: int, outputs: int) -> Shapes:
    width, kernel = config["hidden"], config["kernel"]
    return {
        "acoustic.embedding.weight": (vocabulary, width),
        **_layer("acoustic.token_input_proj", width, width + 2, 1),
        **_residual_blocks("acoustic.token_blocks", config["token_depth"], width, kernel),
        **_layer("acoustic.frame_input_proj", width, width + 3, 1),
        **_residual_blocks("acoustic.frame_blocks", config["depth"], width, kernel),
        **_layer("acoustic.output", outputs, width, 1),
    }


def _convnext(config: NanoConfig | VocosConfig, kernel: int) -> Shapes:
    """The decoder from its first norm on."""
    dim, hidden = config["dim"], config["pw_hidden"]

    def norm(name: str) -> Shapes:
        alpha = {f"{name}.alpha": (dim,)} if config.get("norm") == "dyt" else {}
        return {**_layer(name, dim), **alpha}

    shapes = norm("decoder.norm")
    for index in range(config["blocks"]):
        block = f"decoder.blocks.{index}"
        shapes |= _layer(f"{block}.dwconv", dim, 1, kernel)
        shapes |= norm(f"{block}.norm")
        shapes |= _layer(f"{block}.pwconv1", hidden, dim)
        shapes |= _layer(f"{block}.pwconv2", dim, hidden)
        shapes[f"{block}.gamma"] = (dim,)
    return shapes | norm("decoder.final_norm") | _layer("decoder.head", config["n_fft"] + 2, dim)


def _nano(config: NanoConfig) -> Shapes:
    """In the order of upstream's blobs, which is how a nano package is read."""
    dim, kernel = config["dim"], config["embed_kernel"]
    return {
        **_duration(config["duration"], config["vocab_size"]),
        **_acoustic(config["acoustic"], config["vocab_size"], config["mels"]),
        **_layer("decoder.embed", dim, config["mels"], kernel),
        **_layer("decoder.noise_adapter", dim, config["noise_channels"], kernel),
        **_convnext(config, config["dw_kernel"]),
    }


def _vocos(config: VocosConfig) -> Shapes:
    n_fft = config["n_fft"]
    return {
        **_layer("decoder.embed", config["dim"], config["mels"], VOCOS_KERNEL),
        **_convnext(config, VOCOS_KERNEL),
        "decoder.window": (n_fft,),
        "analysis.window": (n_fft,),
        "analysis.filters": (n_fft // 2 + 1, config["mels"]),
    }


def _piperlite(config: PiperliteConfig) -> Shapes:
    duration, acoustic, decoder = config["duration"], config["acoustic"], config["decoder"]
    latent, channels = acoustic["out_channels"], decoder["channels"]
    shapes = _duration(duration, duration["vocab_size"])
    shapes |= _acoustic(acoustic, acoustic["vocab_size"], latent)
    if acoustic["adapter"]:
        shapes |= _adapter(acoustic["adapter"], latent)
    shapes |= _layer("decoder.pre", channels[0], latent, 7)
    for stage, up_kernel in enumerate(_UP_KERNELS):
        width = channels[stage + 1]
        shapes[f"decoder.up{stage}.weight"] = (channels[stage], width, up_kernel)
        shapes[f"decoder.up{stage}.bias"] = (width,)
        for branch in stage_branches(decoder)[stage]:
            for conv in ("conv1", "conv2"):
                name = f"decoder.res{stage}.0.blocks.{branch}.{conv}"
                shapes |= _layer(name, width, width, _BRANCH_KERNELS[branch])
    shapes |= _layer("decoder.post", 1, channels[3], 7)
    return shapes | (_post_filter(decoder) if decoder["post_filter_channels"] else {})


def _adapter(config: Adapter, width: int) -> Shapes:
    shapes: Shapes = {}
    if "depthwise" in config["mode"]:
        shapes["acoustic.adapter.depthwise.weight"] = (width, 1, config["kernel"])
    if "lowrank" in config["mode"]:
        shapes |= _layer("acoustic.adapter.lowrank_down", config["rank"], width, 1)
        shapes |= _layer("acoustic.adapter.lowrank_up", width, config["rank"], 1)
    return shapes | {"acoustic.adapter.scale": (width,), "acoustic.adapter.bias": (width,)}


def _post_filter(config: PiperliteDecoder) -> Shapes:
    width, kernel = config["post_filter_channels"], config["post_filter_kernel"]
    shapes = _layer("decoder.post_filter.in_conv", width, 1, kernel)
    for index in range(config["post_filter_layers"]):
        unit = f"decoder.post_filter.units.{index}"
        shapes |= _layer(f"{unit}.conv1", width, width, 3)
        shapes |= _layer(f"{unit}.conv2", width, width, 3)
        shapes[f"{unit}.scale"] = (1,)
    return shapes | _layer("decoder.post_filter.out_conv", 1, width, kernel)
