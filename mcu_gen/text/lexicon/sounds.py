"""English sounds in misaki's symbols, numbered as in tts_sounds.h, and their ids in a voice."""

import re

from mcu_gen.text.alphabet import Alphabet

CONSONANTS = "pkfθtsʃʧzʒʤdTɹŋnmðbɡhjlvw"
VOWELS = "AIOWYiəɜɪᵻuʊæɑɔɛʌɐᵊ"
_NUMBERS = {
    **{consonant: number for number, consonant in enumerate(CONSONANTS, 1)},
    **{
        stress + vowel: 32 * level + number
        for level, stress in enumerate(("", "ˌ", "ˈ"), 1)
        for number, vowel in enumerate(VOWELS)
    },
}
_SYMBOLS = {number: symbol for symbol, number in _NUMBERS.items()}

# In the order of tts_lexicon.c. No consonant has the number 0.
_ID_ORDER = (*" !(),.:;?—“”ˌˈːɚ", "", *CONSONANTS, *VOWELS)
_ESPEAK = {
    **{"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "ʤ": "dʒ", "ʧ": "tʃ", "T": "ɾ"},
    **{"ᵊ": "ə", "u": "uː", "ɑ": "ɑː", "ɔ": "ɔː", "ɜ": "ɜː", "“": '"', "”": '"', "—": ""},
}


def to_sounds(phonemes: str) -> bytes:
    """Return a byte for each sound of a word."""
    return bytes(_NUMBERS[symbol] for symbol in re.findall("[ˈˌ]?.", phonemes))


def to_phonemes(sounds: bytes) -> str:
    """Undo `to_sounds`."""
    return "".join(_SYMBOLS[number] for number in sounds)


def symbol_ids(alphabet: Alphabet) -> bytes:
    """Return `tts_lexicon_t.symbol_ids`: two ids for each mark and sound, filled up with 0."""
    written = (_ESPEAK.get(symbol, symbol) if alphabet.padded else symbol for symbol in _ID_ORDER)
    return b"".join(bytes(alphabet.encode(symbols)).ljust(2, b"\0") for symbols in written)
