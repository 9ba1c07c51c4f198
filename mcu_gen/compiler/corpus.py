"""Turns the built-in sentences into what a graph takes."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mcu_gen.compiler import sentences
from mcu_gen.graph import reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.noise import board_noise
from mcu_gen.graph.ops import Floats, Graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.mel import log_mel
from mcu_gen.options import MAX_SPEED, MIN_SPEED
from mcu_gen.text import Frontend
from mcu_gen.voices import Voice, load_voice, voice_config
from mcu_gen.voices.config_types import Config

Corpus = Mapping[str, Sequence[str]]

# Recordings differ from the starter's clean speech, so a vocoder is calibrated on variations of it:
# a level, a rise from the lowest band to the highest, and roughness, all in natural-log units.
_LEVELS = (0.0, -2.0, 0.7, -4.0, -0.7, 0.3, -1.2)
_TILTS = (0.0, -2.0, 2.0)
_ROUGHNESS = (0.0, 0.5, 1.0, 2.0)


def sentence_ids(config: Config, corpus: Corpus) -> dict[str, tuple[int, ...]]:
    """Return the ids of each sentence, cut to the voice's limit.

    A language with no sentences of its own gets the English ones in its alphabet, and a vocoder
    gets the starter voice's.
    """
    if config["graph"] == "vocos":
        config = voice_config("starter")
    if config["graph"] == "piperlite" and config["espeak_voice"].partition("-")[0] not in corpus:
        config = config | {"espeak_voice": "en-us"}
    frontend = Frontend(config)
    limit = frontend.alphabet.max_tokens
    return {text: cut_to_limit(frontend.ids(text), limit) for text in corpus[frontend.language]}


def spoken_mels(vocoder: Voice, utterances: Iterable[Sequence[int]]) -> list[Floats]:
    """Return each utterance, spoken by the starter voice, as a vocoder's input."""
    graph = build_graph(load_voice("starter"))
    return [log_mel(reference.speak(graph, ids), vocoder).astype(float) for ids in utterances]


def calibration_stimuli(voice: Voice, graph: Graph) -> tuple[list[Stimulus], list[Stimulus]]:
    """Return ordinary utterances, and extreme ones: shortest, longest, slowest and fastest."""
    if graph.timing is None:
        clean = spoken_mels(voice, sentence_ids(voice.config, sentences.CALIBRATION).values())
        mels = [_varied(mel, index) for index, mel in enumerate(clean)]
        hiss = board_noise(8192, 1)[0] / 4
        extremes = [log_mel(hiss * gain, voice).astype(float) for gain in (1, 1e-3, 0)]
        return [Stimulus(mel=mel) for mel in mels], [Stimulus(mel=mel) for mel in extremes]

    def stimulus(ids: Sequence[int], seed: int, speed: int = 100) -> Stimulus:
        durations = reference.durations(graph, ids, speed / 100)
        noise = board_noise(int(durations.sum()), graph.noise_channels, seed)
        return Stimulus(np.array(ids), durations, noise)

    ordinary = list(sentence_ids(voice.config, sentences.CALIBRATION).values())
    first, *middle, last = (
        ordinary[0][0],
        *(i for ids in ordinary for i in ids[1:-1]),
        ordinary[0][-1],
    )
    longest = cut_to_limit((first, *middle, last), graph.timing.max_tokens)
    shortest = [
        cut_to_limit((first, token, last), graph.timing.max_tokens) for token in middle[:40:5]
    ]
    return (
        [stimulus(ids, 100 + index) for index, ids in enumerate(ordinary)],
        [
            *(stimulus(ids, 200 + index) for index, ids in enumerate([longest, *shortest])),
            stimulus(ordinary[2], 300, MIN_SPEED),
            stimulus(ordinary[3], 301, MAX_SPEED),
        ],
    )


def _varied(mel: Floats, index: int) -> Floats:
    level, tilt, roughness = (each[index % len(each)] for each in (_LEVELS, _TILTS, _ROUGHNESS))
    bands, frames = mel.shape
    slope = np.linspace(-tilt / 2, tilt / 2, bands)[:, None]
    return mel + level + slope + roughness * board_noise(frames, bands, index)


def cut_to_limit(ids: tuple[int, ...], limit: int) -> tuple[int, ...]:
    """Drop the ids past `limit`, but keep the last, which ends the utterance."""
    return ids if len(ids) <= limit else (*ids[: limit - 1], ids[-1])
