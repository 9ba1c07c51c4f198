"""Has Whisper transcribe device announcements, from the float reference and from several builds.

    pip install . torch transformers jiwer soxr
    python scripts/word_error_rate.py [VOICE [SEED]]

Exits with 1 if the default build's word error rate is more than a point from the reference's.
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jiwer
import numpy as np
import soxr
from transformers import WhisperForConditionalGeneration, WhisperProcessor

import mcu_gen
from mcu_gen.graph import reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Floats
from mcu_gen.verification.loudness import integrated_lufs

RECOGNISER = "openai/whisper-base"
WHISPER_RATE = 16_000
ANNOUNCEMENTS = Path(__file__).with_name("announcements.txt").read_text("utf-8").splitlines()
# Options for the Cortex-M4, and the volume.
BUILDS: list[tuple[dict[str, Any], int]] = [
    ({}, 100),
    ({}, 400),
    ({"rate": 12000, "ram": "16.5K"}, 100),
    ({"flash": 235000}, 100),
    ({"flash": "248K", "ram": "24K", "rate": 12000, "text": "40K"}, 100),
]


@cache
def recogniser() -> tuple[Any, Any]:
    return (
        WhisperProcessor.from_pretrained(RECOGNISER),
        WhisperForConditionalGeneration.from_pretrained(RECOGNISER),
    )


def word_error_rate(
    label: str, voice: str, speak: Callable[[Sequence[int]], Floats], sample_rate: int
) -> float:
    """Print what is misheard, the rate and the level. Whisper's normaliser reads both texts."""
    processor, whisper = recogniser()
    said, heard, clips = [], [], []
    for text in ANNOUNCEMENTS:
        clip = np.concatenate([speak(each.ids) for each in mcu_gen.phonemize(text, voice)])
        clips.append(clip)
        audio = soxr.resample(clip, sample_rate, WHISPER_RATE)
        features = processor(audio, sampling_rate=WHISPER_RATE, return_tensors="pt").input_features
        tokens = whisper.generate(features, language="en", max_new_tokens=48)
        transcript = processor.decode(tokens[0], skip_special_tokens=True)
        said.append(processor.tokenizer.normalize(text))
        heard.append(processor.tokenizer.normalize(transcript))
        if said[-1] != heard[-1]:
            print(f"  {said[-1]} -> {heard[-1]}")
    rate: float = jiwer.wer(said, heard)
    words, codes = len(" ".join(said).split()), np.concatenate(clips) * 32768
    print(
        f"{label}: {rate * words:.0f} errors in {words} words, {rate:.1%}; "
        f"{integrated_lufs(codes, sample_rate):.1f} LUFS; "
        f"{np.sum(np.abs(codes) >= 32767)} clipped samples",
        flush=True,
    )
    return rate


def built_error_rate(voice: str, options: dict[str, Any], volume: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        build = mcu_gen.build("cortex-m4", voice, folder, **options)
        engine = mcu_gen.Engine(build)

    def speak(ids: Sequence[int]) -> Floats:
        return engine.speak(ids, mcu_gen.Options(volume=volume, seed=seed)).astype(float) / 32768

    label = f"{options or 'default'}, volume {volume}"
    return word_error_rate(label, voice, speak, build.manifest.sample_rate)


def main(voice: str = "starter", seed: str = "1") -> bool:
    graph = build_graph(mcu_gen.load_voice(voice))
    exact = word_error_rate("float", voice, partial(reference.speak, graph), graph.sample_rate)
    default, *_ = [built_error_rate(voice, *each, int(seed)) for each in BUILDS]
    return abs(exact - default) > 0.01


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
