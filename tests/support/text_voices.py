"""Configs for the text tests, which need no weights."""

import functools
import string

from mcu_gen.text import Frontend
from mcu_gen.voices import voice_config

_PIPER_SYMBOLS = (
    "_^$ !'(),-.:;?\"" + string.ascii_lowercase + "æðŋɐɑɔɗəɚɛɜɡɣɪɲɹɾʃʊʌʐʒˈˌːθᵻ\u032a1234567"
)


def config(name, max_tokens=265):
    """The config of "nano", or of a piperlite voice with this eSpeak name."""
    if name == "nano":
        return voice_config("heart-nano")
    return {
        "graph": "piperlite",
        "espeak_voice": name,
        "duration": {"max_tokens": max_tokens},
        "phoneme_id_map": {symbol: index for index, symbol in enumerate(_PIPER_SYMBOLS)},
    }


@functools.cache
def frontend(name="nano"):
    return Frontend(config(name))


def said(text, name="nano"):
    """The words of each utterance."""
    return [utterance.text for utterance in frontend(name).utterances(text)]


def sounds(text, reader=None):
    reader = reader or frontend()
    return reader.alphabet.decode(reader.ids(text))
