"""Brings the many ways to type a character down to one."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii

from mcu_gen.text.spoken.expressions import FIXED_SPACE, IGNORED

_LATIN = (*range(0xC0, 0x180), 0x1A0, 0x1A1, 0x1AF, 0x1B0, *range(0x218, 0x21C))
_RARE_LATIN = (*range(0x1CD, 0x1DD), *range(0x1EA0, 0x1EFA))
_TWO_LETTERS = "ßæÆœŒþÞ"  # the rules read these
_ALIKE = {
    "'": "‘’‚‛ʼ´′",
    '"': "„‟«»″",
    "-": "‐‑‒–",
    "°": "º˚",
    "—": "―",
    ",": "•·・、◦▪‣",
    ".": "。",
    "/": "⁄",
    "Δ": "∆",
    "μ": "\u00b5",
    "Ω": "\u2126",
    " ": "\x85\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u200a\u2028\u2029\u3000",
    FIXED_SPACE: "\u00a0\u2009\u202f",
    IGNORED: "¿¡™®\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff"
    + "".join(map(chr, range(0x300, 0x370))),  # combining accents
} | {str(digit): chr(0x2080 + digit) for digit in range(10)}
# Decomposed: a vowel that Vietnamese has, and a tone. The dot below sorts before marks above.
_VIETNAMESE = re.compile(
    "đ|(a\u0323?\u0306|[aeo]\u0323?\u0302|[ou]\u031b|[aeiouy])[\u0300\u0301\u0303\u0309\u0323]?",
    re.IGNORECASE,
)


@cache
def own_letters(language: str) -> frozenset[str]:
    """Return the letters beyond ASCII that a language keeps."""
    letters = map(chr, (*_LATIN, *_RARE_LATIN)) if language == "vi" else ()
    return frozenset(
        each for each in letters if _VIETNAMESE.fullmatch(unicodedata.normalize("NFD", each))
    )


@cache
def folds(language: str, rare: bool = True) -> dict[str, str]:
    """Return the character that the rules see for each that they never see itself."""
    letters = {chr(code) for code in (*_LATIN, *(_RARE_LATIN if rare else ()))}
    letters -= {*own_letters(language), *_TWO_LETTERS, "×", "÷"}
    return {letter: anyascii(letter).strip("'")[0] for letter in letters} | {
        each: plain for plain, alike in _ALIKE.items() for each in alike
    }


def plain_character(character: str) -> str:
    """Return a rare character in common ones, or else as it is."""
    if character.isdecimal():
        return str(int(character))
    plain = unicodedata.normalize("NFKC", character)
    if plain == character and unicodedata.name(character, "").startswith("LATIN"):
        return anyascii(character)
    return f" {plain}" if "⁄" in plain else plain
