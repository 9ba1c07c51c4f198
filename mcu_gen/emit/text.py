"""Writes the part of `src/` that reads: as much of the reader as `--text` and the phrases need."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from mcu_gen.compiler.arena import round_up
from mcu_gen.emit.phrases import Slots, c_string, phrase_bytes, phrase_files
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.errors import McuGenError
from mcu_gen.manifest import PhraseCheck, TextCheck, TextRecord
from mcu_gen.targets.cores import Core
from mcu_gen.text import lexicon
from mcu_gen.text.frontend import Frontend
from mcu_gen.text.native import SOURCES, Read, Reader
from mcu_gen.text.phrases import Phrase, many_faults
from mcu_gen.text.pieces import Piece
from mcu_gen.text.reading import Reading
from mcu_gen.text.reduced import Reduced, for_phrases_only, needs_rare_rules, with_smaller_tables
from mcu_gen.text.slots import Kind

TextSize = Literal["all", "none"] | int

# Allowances for what only a compiler settles. tests/firmware/text holds every core to them.
_STATE_BYTES = 40
_WORK_BYTES = 2048
# The code of a reader for any text, and of one for slots alone, by the start of the core's name.
# The host counts as a Cortex-M4, so that a size gives the same reading on both.
_CODE_BYTES = {
    "cortex-m0plus": (14_750, 7_200),
    "cortex-m55": (14_250, 6_800),
    "rv32": (17_500, 8_600),
    "xtensa": (21_700, 10_200),
    "": (13_950, 6_800),
}
_PRONUNCIATION_CODE_BYTES = 1600
_ESPEAK_CODE_BYTES = 450
# Under this much room for the lexicon, the rare rules give theirs up to it.
_ROOM_WORTH_RARE_RULES = 28 * 1024
_PRONUNCIATIONS_CHECKED = 20
_CHECK_TEXTS = (
    "The door is open. It is 7:05, and -3.5°C outside!",
    'Dr. Lee said "go" (twice) on 2027-01-02; that is $4.50 for the 3rd café.\n\n'
    "- Close the gate [pause 250ms] Zorblat is too close",
)
_LEFT_OUT = "This build reads no text. An English voice does if it is built with --text all."
_HAS_LAYOUT = re.compile(r"^[-*+#•◦▪‣–]+\s|[\n-\r]")


@dataclass(frozen=True)
class CompiledText:
    """Files for src/, what they ask of the target, and what the manifest records of them."""

    files: Files = field(default_factory=dict)
    script_bytes: int = 0
    script_work_bytes: int = 0
    reader_bytes: int = 0  # of flash, at most
    phrase_bytes: int = 0
    record: TextRecord | None = None  # if it reads any text
    slots: Slots = field(default_factory=dict)
    phrase_words: dict[str, str] = field(default_factory=dict)
    phrase_checks: list[PhraseCheck] = field(default_factory=list)


def compile_text(
    frontend: Frontend | None, size: TextSize, phrases: Sequence[Phrase], core: Core, prefix: str
) -> CompiledText:
    """Return the reader that `size` allows, and `phrases`. A number bounds its code and tables.

    With neither, there need be no `frontend`.
    """
    if not frontend:
        return CompiledText(_header(prefix, _LEFT_OUT))
    if size == "none":
        _refuse_text_slots(frontend, phrases)
        has_slots = any(phrase.template.slots for phrase in phrases)
        reduced = for_phrases_only(frontend, phrases) if has_slots else None
        return _compiled(frontend, reduced, None, phrases, core, prefix)
    if not frontend.runs_on_board:
        raise McuGenError(f"{_why_no_reader(frontend)} Build with --text none, and use --phrases.")
    tables, reduced = largest_reader(frontend, size, phrases, core)
    return _compiled(frontend, reduced, tables, phrases, core, prefix)


def smallest_text(frontend: Frontend, phrases: Sequence[Phrase], core: Core) -> int:
    """Return the least size that holds a reader for `frontend`, which must run on a board."""
    rare = needs_rare_rules(frontend, phrases)
    return _flash_bytes(
        with_smaller_tables(frontend, phrases, lexicon.SIZES[0], rare).reading, core
    )


def _header(prefix: str, lack: str) -> Files:
    header = render("text/tts_text.h", prefix, has_text=not lack, lack=lack)
    return {f"src/{prefix}_text.h": header}


def _why_no_reader(frontend: Frontend) -> str:
    if frontend.g2p == "espeak":
        return "eSpeak runs only on the host, so a board cannot read text with it."
    return "A board reads only English text, and this voice speaks another language."


def _refuse_text_slots(frontend: Frontend, phrases: Sequence[Phrase]) -> None:
    fix = "Give --text all or a size." if frontend.runs_on_board else _why_no_reader(frontend)
    if faults := [
        f"{phrase.place}: {{text}} needs a build that reads text. {fix}"
        for phrase in phrases
        if any(slot.kind is Kind.TEXT for slot in phrase.template.slots)
    ]:
        raise many_faults(faults)


def largest_reader(
    frontend: Frontend, size: TextSize, phrases: Sequence[Phrase], core: Core
) -> tuple[str, Reduced]:
    """Return the name of the largest lexicon that fits `size`, and all the tables with it."""
    whole = _flash_bytes(frontend.reading, core)
    if not isinstance(size, int) or size >= whole:
        templates = {phrase.name: phrase.template for phrase in phrases if phrase.template.slots}
        return lexicon.SIZES[-1], Reduced(frontend.reading, templates)
    room = size - (whole - len(frontend.reading.tables))
    rare = room >= _ROOM_WORTH_RARE_RULES or needs_rare_rules(frontend, phrases)
    for name in reversed(lexicon.SIZES):
        # Leaving out rules frees less than all of them take.
        if len(lexicon.tables(name)) <= room + len(frontend.reading.rules) * (not rare):
            reduced = with_smaller_tables(frontend, phrases, name, rare)
            if _flash_bytes(reduced.reading, core) <= size:
                return name, reduced
    smallest = smallest_text(frontend, phrases, core)
    raise McuGenError(
        f"Reading text does not fit in {size:,} bytes on {core.name}. "
        f"The smallest that works is --text {smallest}."
    )


def _flash_bytes(reading: Reading, core: Core) -> int:
    for_text, for_slots = next(v for name, v in _CODE_BYTES.items() if core.name.startswith(name))
    code = for_text if reading.tables else for_slots
    code += _PRONUNCIATION_CODE_BYTES * bool(reading.pronunciations)
    return code + _ESPEAK_CODE_BYTES * reading.is_padded + reading.table_bytes


def _compiled(
    frontend: Frontend,
    reduced: Reduced | None,
    tables: str | None,
    phrases: Sequence[Phrase],
    core: Core,
    prefix: str,
) -> CompiledText:
    """`tables` names the lexicon of a build that reads any text."""
    files = _header(prefix, _LEFT_OUT if frontend.runs_on_board else _why_no_reader(frontend))
    if not reduced and not phrases:
        return CompiledText(files)
    templates = reduced.templates if reduced else {}
    filled = max((each.most_bytes(frontend.language) + 1 for each in templates.values()), default=0)
    has_lines = tables or any(_HAS_LAYOUT.search("0".join(t.parts)) for t in templates.values())
    defines = {
        "HAS_PHRASES": bool(phrases),
        "HAS_READER": bool(reduced),
        "HAS_LINES": bool(has_lines),
        "HAS_PRONUNCIATIONS": bool(reduced and reduced.reading.pronunciations),
        "HAS_LEXICON_TABLES": bool(tables),
        "HAS_ESPEAK_SOUNDS": frontend.alphabet.padded,
        "IS_PADDED": frontend.alphabet.padded,
        "FILLED_BYTES": filled,
    }
    files[f"src/{prefix}_text_config.h"] = render("text/tts_text_config.h", prefix, defines=defines)
    files |= copy_sources([SOURCES / name for name in _source_names(defines)], "src", prefix)
    record: TextRecord | None = None
    reader, flash_bytes = None, 0
    if reduced:
        reader, flash_bytes = Reader(reduced.reading), _flash_bytes(reduced.reading, core)
        files |= _table_files(reduced.reading, frontend.runs_on_board, prefix)
    if reader and tables:
        files |= _header(prefix, "")
        checks = [_text_check(reader, text) for text in _check_texts(frontend)]
        record = {"lexicon": tables, "flash_bytes": flash_bytes, "checks": checks}
    if phrases:
        files |= phrase_files(phrases, templates, frontend, prefix)
    return CompiledText(
        files | _compiled_for_size(files, prefix),
        script_bytes=round_up(_STATE_BYTES + filled, 8),
        script_work_bytes=_WORK_BYTES * bool(reduced),
        reader_bytes=flash_bytes,
        phrase_bytes=phrase_bytes(phrases, templates, frontend),
        record=record,
        slots={phrase.name: [slot.name for slot in phrase.template.slots] for phrase in phrases},
        phrase_words={p.name: " ".join(map(frontend.words, p.pieces)).strip() for p in phrases},
        phrase_checks=[_phrase_check(phrase, reduced, reader, frontend) for phrase in phrases],
    )


def _compiled_for_size(files: Files, prefix: str) -> Files:
    """Return the code files so that they stay small whatever level the project optimises at."""
    usual = {f"src/{prefix}_{name}.c" for name in ("say", "script_source", "text_tables")}
    return {
        name: render("text/small.c", prefix, source=source.decode())
        for name, source in files.items()
        if name.endswith(".c") and name not in usual
    }


def _source_names(defines: dict[str, int]) -> list[str]:
    names = ["tts_ids.h", "tts_passage.h", "tts_passage.c", "tts_say.c", "tts_script_source.c"]
    if defines["HAS_READER"]:
        names += [f"tts_{name}.{kind}" for name in ("spoken", "scanner", "reader") for kind in "ch"]
        names += ["tts_rules.h", "tts_reading.h", "tts_lines.h"]
        names += lexicon.sources(bool(defines["HAS_LEXICON_TABLES"]))
    if defines["HAS_PRONUNCIATIONS"]:
        names += ["tts_pronunciations.c", "tts_pronunciations.h"]
    if defines["HAS_LINES"]:
        names.append("tts_lines.c")
    return names


def _table_files(reading: Reading, is_english: bool, prefix: str) -> Files:
    entries, starts = reading.packed_pronunciations()
    arrays = {
        "rules": ("uint8_t", reading.rules),
        "pronunciations": ("uint8_t", entries),
        "pronunciation_starts": ("uint32_t", starts),
        "lexicon": ("uint8_t", reading.tables),
        "symbol_ids": ("uint8_t", reading.symbol_ids),
        "listed": ("uint8_t", reading.listed),
    }
    source = render(
        "text/tts_text_tables.c",
        prefix,
        reading=reading,
        arrays=arrays,
        joiners=c_string(reading.joiners),
        conjunctions=c_string(reading.conjunctions),
        notices=is_english,
    )
    notices = {f"src/{prefix}_text_notices.txt": lexicon.NOTICES.read_bytes()} if is_english else {}
    return {f"src/{prefix}_text_tables.c": source} | notices


def _check_texts(frontend: Frontend) -> list[str]:
    own = list(frontend.pronunciations.spoken)[:_PRONUNCIATIONS_CHECKED]
    return [*_CHECK_TEXTS, *([", ".join(own)] if own else [])]


def _text_check(reader: Reader, text: str) -> TextCheck:
    ids, pauses = _expected(list(reader.utterances(text.encode(), joins=False)))
    return {"text": text, "ids": ids, "pauses_ms": pauses}


def _phrase_check(
    phrase: Phrase, reduced: Reduced | None, reader: Reader | None, frontend: Frontend
) -> PhraseCheck:
    values = phrase.template.samples()[0]
    pieces: Sequence[Piece | Read] = phrase.pieces
    if values and reduced and reader:  # the same sounds, but cut where the board cuts
        text = reduced.templates[phrase.name].filled(values, frontend.language)
        pieces = list(reader.utterances(text.encode(), joins=True))
    ids, pauses = _expected(pieces)
    return {
        "phrase": phrase.name,
        "values": list(map(list, values)),
        "ids": ids,
        "pauses_ms": pauses,
    }


def _expected(pieces: Sequence[Piece | Read]) -> tuple[list[str], list[int]]:
    return [bytes(piece.ids).hex() for piece in pieces[:-1]], [piece.pause_ms for piece in pieces]
