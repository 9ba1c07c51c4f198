"""Turns Sopro's Vocos vocoder into a voice whose tensors have the nano decoder's names."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcu_gen.errors import McuGenError
from mcu_gen.voices import configs
from mcu_gen.voices.catalogue import identified_voice
from mcu_gen.voices.config_types import VocosConfig
from mcu_gen.voices.fields import Fields
from mcu_gen.voices.voice import Tensors, Voice

# The start of a tensor's name in the checkpoint -> in the voice.
RENAMED = {
    "backbone.embed.": "decoder.embed.",
    "backbone.norm.": "decoder.norm.",
    "backbone.convnext.": "decoder.blocks.",
    "backbone.final_layer_norm.": "decoder.final_norm.",
    "head.out.": "decoder.head.",
    "head.istft.window": "decoder.window",
    "feature_extractor.mel_spec.spectrogram.window": "analysis.window",
    "feature_extractor.mel_spec.mel_scale.fb": "analysis.filters",
}
_CENTRED = configs.VOCOS_KERNEL // 2


def vocoder_voice(path: Path, fields: Fields, checkpoint: Tensors) -> Voice:
    """The vocoder with Sopro's config.json and these tensors, named after their file."""
    if not any(name.startswith("backbone.") for name in checkpoint):
        raise McuGenError("it is not a Vocos vocoder. Sopro's is the file vocoder.safetensors.")
    config = _config(fields)
    tensors = analysis_tensors(config)
    tensors |= {_renamed(name): tensor for name, tensor in checkpoint.items()}
    return identified_voice(path.stem, config, tensors, ())


def analysis_tensors(config: VocosConfig) -> Tensors:
    """The window and filters of torchaudio's MelSpectrogram, which a checkpoint may leave out."""
    n_fft = config["n_fft"]
    hann = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(n_fft) / n_fft)
    filters = _mel_filters(config["sample_rate"], n_fft // 2 + 1, config["mels"])
    return {"analysis.window": hann.astype(np.float32), "analysis.filters": filters}


def _mel_filters(sample_rate: int, bins: int, mels: int) -> NDArray[np.float32]:
    """Triangles of height 1, evenly spaced on the HTK mel scale up to half the rate."""
    top = sample_rate // 2
    edges = 700 * np.expm1(np.linspace(0, np.log1p(top / 700), mels + 2))
    hertz = np.linspace(0, top, bins)
    triangles = [np.interp(hertz, edges[mel : mel + 3], [0, 1, 0]) for mel in range(mels)]
    return np.stack(triangles, axis=1).astype(np.float32)


def _renamed(name: str) -> str:
    for old, new in RENAMED.items():
        if name.startswith(old):
            return new + name.removeprefix(old)
    return name


def _config(root: Fields) -> VocosConfig:
    """The defaults are those of sopro 2.2."""
    fields = root.child("vocoder")
    if root.has("vocoder_streaming") or fields.get("band_limit_hz"):
        raise McuGenError(
            "it is the band-limited vocoder of Sopro before 2.2 (band_limit_hz, "
            "vocoder_streaming), which mcu-gen does not run. Use the current Sopro V2 Turbo."
        )
    blocks = fields.integer("num_layers", configs.DEPTH, 8)
    sizes = {
        "sample_rate": fields.get("sample_rate", 24000),
        "hop_length": fields.get("hop_length", configs.HOP),
        "n_fft": fields.get("n_fft", configs.N_FFT),
        "mels": fields.integer("n_mels", configs.MELS, 100),
        "dim": fields.get("dim", 512),
        "blocks": blocks,
        "pw_hidden": fields.integer("intermediate_dim", configs.WIDTH, 1536),
        "max_magnitude": fields.get("max_magnitude"),
        "lookaheads": _lookaheads(fields, blocks),
    }
    return configs.vocos_config(Fields(sizes, fields.source, fields.prefix))


def _lookaheads(fields: Fields, blocks: int) -> list[int]:
    if not fields.choice("causal", (False, True), True):
        return [_CENTRED] * (blocks + 1)
    first = fields.integer("lookahead_frames", configs.LOOKAHEAD, _CENTRED)
    # To sopro an absent list means centred blocks, but a null or empty one means no lookahead.
    if "block_lookaheads" not in fields.values:
        return [first] + [_CENTRED] * blocks
    lookaheads = fields.integers("block_lookaheads", configs.LOOKAHEAD, []) or [0] * blocks
    if len(lookaheads) < blocks:
        fields.refuse("block_lookaheads", f"a number for each of the {blocks} blocks")
    return [first, *lookaheads[:blocks]]
