"""The utterances that are measured."""

from collections.abc import Sequence
from itertools import cycle, islice

from mcu_gen.compiler.corpus import cut_to_limit, sentence_ids
from mcu_gen.errors import McuGenError
from mcu_gen.manifest import Manifest

UTTERANCES = ("short", "usual", "long")
TEXT = "text"  # one more, which the build's own reader is given

# Ids by utterance. For a vocoder they are the numbers of its frames, and for TEXT, UTF-8.
Inputs = dict[str, Sequence[int]]

_SHORT = "Hello."
_USUAL = "The front door is unlocked, and the kitchen window has been open for twenty minutes."
_TEXT = "Dr. Zorblat left at 7:05. It is -3.5°C."
_VOCODER_FRAMES = {"short": 24, "usual": 192, "long": 576}


def choose_inputs(manifest: Manifest, names: Sequence[str]) -> Inputs:
    """Return the named utterances. The long one repeats the usual one up to the token limit."""
    if not names or not set(names) <= {*UTTERANCES, TEXT}:
        raise McuGenError(f"Choose utterances from: {', '.join(UTTERANCES)}, {TEXT}.")
    if TEXT in names and not manifest.text:
        raise McuGenError("This build reads no text. Choose another utterance, or give it --text.")
    if manifest.is_vocoder:
        return {name: range(_VOCODER_FRAMES[name]) for name in names}
    short, usual = sentence_ids(manifest.voice_config, {"en": (_SHORT, _USUAL)}).values()
    long = (usual[0], *islice(cycle(usual[1:-1]), manifest.max_tokens), usual[-1])
    ids = {"short": short, "usual": usual, "long": long}
    return {
        name: _TEXT.encode() if name == TEXT else cut_to_limit(ids[name], manifest.max_tokens)
        for name in names
    }
