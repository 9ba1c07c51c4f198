"""Writes the C for a build's phrases, so that a board speaks with no host."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.resources import FIRMWARE
from mcu_gen.text.alphabet import BEGIN, END, PAD
from mcu_gen.text.frontend import Frontend
from mcu_gen.text.phrases import Phrase
from mcu_gen.text.slots import MAX_DIGITS, Kind, Template, writing

_CODE_BYTES, _CODE_BYTES_WITH_SLOTS = 1500, 3500  # allowances, for any core
_TEXT_MARK = BEGIN  # which no recording starts with
_SLOT_MARK = 1  # which no phrase's text holds

Slots = dict[str, list[str]]  # the `Slot.name` of each slot, by lower-case phrase name


def phrase_files(
    phrases: Sequence[Phrase], templates: Mapping[str, Template], frontend: Frontend, prefix: str
) -> Files:
    """Return the files for src/. A phrase is recorded unless it has one of the `templates`."""
    scripts = _scripts(phrases, templates, frontend)
    kinds = {slot.kind for template in templates.values() for slot in template.slots}
    context = {
        "comments": {phrase.name.upper(): _comment(phrase.text) for phrase in phrases},
        "scripts": scripts,
        "starts": [0, *accumulate(map(len, scripts.values()))][:-1],
        "space": frontend.alphabet.ids.get(" ", 0),
        "used": sum(1 << kind for kind in kinds),
    }
    if kinds:
        forms = writing(frontend.language)
        strings = {
            "ORDINAL_PREFIX": forms.ordinal_prefix,
            "ORDINAL_ENDINGS": "\0".join(forms.ordinal_endings),
            "DATE": forms.date,
            "DATE_WITH_YEAR": forms.date_with_year,
            "MONTHS": "\0".join(forms.months),
            "WEEKDAYS": "\0".join(forms.weekdays),
        }
        context |= {
            "text_mark": _TEXT_MARK,
            "slot_mark": _SLOT_MARK,
            "kinds": list(Kind),
            "most_digits": MAX_DIGITS,
            "writing": forms,
            "strings": {name: c_string(text.encode()) for name, text in strings.items()},
        }
    files = copy_sources(sorted((FIRMWARE / "phrases").glob("*.[ch]")), "src", prefix)
    for name in ("phrases.h", "phrase_data.h"):
        files[f"src/{prefix}_{name}"] = render(f"phrases/tts_{name}", prefix, **context)
    return files


def phrase_bytes(
    phrases: Sequence[Phrase], templates: Mapping[str, Template], frontend: Frontend
) -> int:
    """Return a bound on the flash that those files take."""
    scripts = sum(len(script) + 4 for script in _scripts(phrases, templates, frontend).values())
    return scripts + (_CODE_BYTES_WITH_SLOTS if templates else _CODE_BYTES if phrases else 0)


def c_string(data: bytes) -> str:
    """Return `data` as a string literal."""
    escaped = re.sub(rb"[^A-Za-z .,-]", lambda byte: b"\\%03o" % byte[0][0], data)
    return f'"{escaped.decode()}"'


def _scripts(
    phrases: Sequence[Phrase], templates: Mapping[str, Template], frontend: Frontend
) -> dict[str, list[int]]:
    return {
        phrase.name.upper(): _text(templates[phrase.name])
        if phrase.name in templates
        else _recording(phrase, frontend)
        for phrase in phrases
    }


def _recording(phrase: Phrase, frontend: Frontend) -> list[int]:
    """Return the symbols of each utterance, with the pause before it, as tts_passage.h says."""
    script: list[int] = []
    for piece in phrase.pieces:
        if piece.pause_ms or (script and piece.ids):
            script += [PAD, *piece.pause_ms.to_bytes(3, "little")]
        script += frontend.alphabet.symbols(piece.ids)
    return [*script, END]


def _text(template: Template) -> list[int]:
    script = [_TEXT_MARK, *template.parts[0].encode()]
    for slot, part in zip(template.slots, template.parts[1:], strict=True):
        choices = "".join(f"{choice}\0" for choice in slot.choices)
        script += [_SLOT_MARK, slot.kind.value, slot.size, *(choices + part).encode()]
    return [*script, 0]


def _comment(text: str) -> str:
    """Return `text` without what could end a C comment, nest one, form a trigraph or hide code."""
    printable = "".join(each for each in text if each.isprintable())
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)
