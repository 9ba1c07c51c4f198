#!/usr/bin/env python3
"""Holds mcu-gen's log-mel and float vocoder against the `sopro` package's.

    pip install sopro==2.2.0 .      # in an environment of its own: sopro brings PyTorch
    python scripts/compare_sopro.py [FOLDER]

It compares generated vocoders, or the one in FOLDER (vocoder.safetensors and config.json).
Both sides read the same files. The exit status is 1 if they disagree.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from sopro.config import VocoderConfig
from sopro.vocoder import Vocoder

from mcu_gen.graph.families import build_graph
from mcu_gen.graph.reference import vocode
from mcu_gen.mel import log_mel
from mcu_gen.voices import Voice, load_voice

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import synthetic

Floats = NDArray[np.floating]

# Sopro's analysis runs in float32, and its decoder here in float64.
MAX_MEL_ERROR = 1e-3
MAX_FILTER_ERROR = 1e-4
# The reference interpolates its GELU from a table, to about 1e-8.
MIN_SNR_DB = 120
# The first is long because sopro 2.2.0 fails when its first decoded piece is a single frame.
PIECE_FRAMES = (60, 1, 0, 7, 2, 30)


def generated() -> Iterator[tuple[str, Voice]]:
    yield "uneven", synthetic.vocos_voice(1)
    yield "no lookahead", synthetic.vocos_voice(2, lookaheads=[0, 0, 0, 0])
    yield "all lookahead", synthetic.vocos_voice(3, lookaheads=[6, 6, 6, 6])
    yield "80 mels, 16 kHz", synthetic.vocos_voice(4, mels=80, sample_rate=16000, max_magnitude=3)
    hamming = synthetic.vocos_voice(5)
    hamming.tensors["decoder.window"] = np.hamming(1024).astype(np.float32)
    yield "Hamming window", hamming
    yield "uneven, 512 wide", synthetic.vocos_voice(6, dim=512, pw_hidden=1536, blocks=8)
    yield "starter's decoder", synthetic.starter_as_vocoder()


def vowel(sample_rate: int) -> Floats:
    """Two seconds of a gliding buzz over noise, in syllables."""
    time = np.arange(2 * sample_rate + 77) / sample_rate
    phase = 2 * np.pi * (110 * time + 20 * time**2)
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 30))
    noise = np.random.default_rng(0).standard_normal(time.size)
    return (0.2 * np.sin(7 * time) ** 2 * buzz + 0.01 * noise).astype(np.float32)


def decoded(vocoder: Vocoder, mel: torch.Tensor) -> Floats:
    """Sopro's `decode`, without its cast to float32."""
    return vocoder.head(vocoder.backbone(mel))[0].numpy()


def streamed(vocoder: Vocoder, mel: torch.Tensor) -> Floats:
    """Sopro's `decode_stream` likewise, fed uneven pieces and then flushed."""
    backbone_state, head_state, pieces = None, None, []
    cuts = mel.split([*PIECE_FRAMES, mel.shape[-1] - sum(PIECE_FRAMES)], dim=-1)
    for cut in cuts:
        flush = cut is cuts[-1]
        hidden, backbone_state = vocoder.backbone.forward_stream(cut, backbone_state, flush)
        audio, head_state = vocoder.head.forward_stream(hidden, head_state, flush)
        pieces.append(audio[0].numpy())
    return np.concatenate(pieces)


def snr_db(ours: Floats, theirs: Floats) -> float:
    if ours.shape != theirs.shape:
        return -np.inf
    return float(10 * np.log10(np.sum(theirs**2.0) / np.sum((ours - theirs) ** 2.0)))


def compare(label: str, folder: Path) -> bool:
    """Print one row; return whether the two agree."""
    voice = load_voice(folder)
    config = json.loads((folder / "config.json").read_bytes())["vocoder"]
    vocoder = Vocoder(VocoderConfig(**config)).eval().requires_grad_(False)
    # Before the checkpoint replaces them, these are torchaudio's own filters.
    filters = vocoder.feature_extractor.mel_spec.mel_scale.fb.numpy().copy()
    vocoder.load_state_dict(load_file(folder / "vocoder.safetensors"))
    samples = vowel(voice.config["sample_rate"])
    mel = vocoder.mel(torch.from_numpy(samples)[None])
    filter_error = np.abs(voice.tensors["analysis.filters"] - filters).max()
    mel_error = np.abs(log_mel(samples, voice) - mel[0].numpy()).max()
    ours = vocode(build_graph(voice), mel[0].numpy())
    # In float32, rounding alone moves a trained decoder's output by as much as -68 dB.
    vocoder, mel = vocoder.double(), mel.double()
    whole, stream = snr_db(ours, decoded(vocoder, mel)), snr_db(ours, streamed(vocoder, mel))
    agrees = bool(
        filter_error <= MAX_FILTER_ERROR
        and mel_error <= MAX_MEL_ERROR
        and whole >= MIN_SNR_DB
        and stream >= MIN_SNR_DB
    )
    figures = f"{filter_error:9.1e}{mel_error:9.1e}{whole:10.1f}{stream:13.1f}"
    print(f"{label:20}{figures}  {'ok' if agrees else 'DIFFERS'}")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", help="default: generated vocoders")
    folder = parser.parse_args().folder
    print(f"{'vocoder':20}{'filters':>9}{'log-mel':>9}{'whole dB':>10}{'streamed dB':>13}")
    if folder:
        return 0 if compare(folder.name, folder) else 1
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            compare(label, synthetic.save_vocoder(voice, Path(scratch, str(index))))
            for index, (label, voice) in enumerate(generated())
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
