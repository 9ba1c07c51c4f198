"""A language's words, from languages/*.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from mcu_gen.text.spoken.expressions import Expression, Form, WordList, make, said

FOLDER = Path(__file__).with_name("languages")

# For each symbol: the unit that it stands for, its common prefixes, and its rare ones.
_PREFIXED = {
    **{symbol: (symbol, "m", "μu") for symbol in ("L", "l", "Ah")},
    **{symbol: (symbol, "mk", "μuKMG") for symbol in ("V", "W", "Wh", "Ω", "J")},
    **{symbol: (symbol, "m", "nμu") for symbol in ("A", "s")},
    "Hz": ("Hz", "kMG", "K"),
    "m": ("m", "mck", "nμuK"),
    "g": ("g", "μmk", "uK"),
    "Pa": ("Pa", "hk", "M"),
    "F": ("farad", "", "pnμu"),
    "B": ("byte", "kKMG", "T"),
    "b": ("bit", "", "MG"),  # "kb" is as often kilobytes
    "bit": ("bit", "", "kMG"),
    "bps": ("bps", "", "kKMG"),
}


@cache
def vocabulary(language: str) -> dict[str, Any]:
    """Return the tables of a language's file."""
    return tomllib.loads((FOLDER / f"{language}.toml").read_text("utf-8"))


def split_words(words: str) -> tuple[str, ...]:
    """Return the entries of a list that is written with spaces, and with _ for a space."""
    return tuple(word.replace("_", " ") for word in words.split())


def cue_list(words: str) -> Expression:
    """Match any of `words`, in any case."""
    # The matcher lowers only ASCII.
    keys = {form for word in split_words(words.lower()) for form in (word, _capitalized(word))}
    return make(Form.LIST, value=WordList(tuple((key, "") for key in sorted(keys)), True))


def _capitalized(word: str) -> str:
    return word if word[0].isascii() else word.capitalize()


def named_lists(language: str, rare: bool) -> dict[str, Expression]:
    """Return the words, cues and readings of a language, by the names that rules use."""
    data = vocabulary(language)
    cues, readings = dict(data["cues"]), dict(data["readings"])
    if rare and (FOLDER / f"{language}-rare.toml").exists():
        more = vocabulary(f"{language}-rare")
        cues |= {name: f"{cues.get(name, '')} {words}" for name, words in more["cues"].items()}
        readings |= {name: readings[name] | table for name, table in more["readings"].items()}
    readings["unit_symbol"] = {
        prefix + symbol: data["prefixes"][prefix] + name
        for symbol, (unit, common, others) in _PREFIXED.items()
        for prefix in common + others * rare
        if (name := (readings["unit_symbol"] | data["stems"]).get(unit))
    } | readings["unit_symbol"]
    months, digits = data["months"], data["digits"]
    readings["digit_name"] = {str(digit): name for digit, name in enumerate(digits)}
    readings["next_digit_name"] = {str(digit): name for digit, name in enumerate(digits[1:])}
    readings["raised_digit_name"] = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", digits, strict=True))
    readings["month_number"] = {str(number): name for number, name in enumerate(months, 1)}
    readings["month_name"] = {name: name for name in months}
    readings["weekday_name"] = {name: name for name in data["weekdays"]}
    return (
        {f"${name}": said(words) for name, words in data["words"].items()}
        | {name: cue_list(words) for name, words in cues.items()}
        | {
            name: make(Form.LIST, value=WordList(tuple(table.items())))
            for name, table in readings.items()
        }
    )
