"""Reads a phrase file, and says each phrase as a board must."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from anyascii import anyascii

from mcu_gen.errors import McuGenError
from mcu_gen.progress import progress
from mcu_gen.text.frontend import Frontend, Warnings
from mcu_gen.text.inputs import read_table
from mcu_gen.text.pieces import NOTHING_TO_SAY, Piece, Warn
from mcu_gen.text.slots import Template, parse_template
from mcu_gen.text.spoken.tables import LANGUAGES

MAX_PHRASES = 5000
MAX_NAME = 48
MAX_TEXT = 1000
_MOST_FAULTS = 50


@dataclass(frozen=True)
class Phrase:
    """A row of a phrase file, with its utterances for the usual values."""

    name: str
    place: str  # for messages
    text: str  # as written
    template: Template
    pieces: list[Piece]


def read_phrases(path: str | Path, frontend: Frontend) -> list[Phrase]:
    """Return the phrases of the CSV file at `path`, or raise with a line for each bad row."""
    faults: list[tuple[int, str]] = []
    phrases, report = [], Warnings()
    for name, (line, text) in progress(_read_rows(path, faults).items(), "Phrases"):
        place = f"{path}, line {line}, phrase {name}"
        try:
            phrases.append(_read_phrase(name, place, text, frontend, report))
        except McuGenError as error:
            faults.append((line, f"{place}: {error}"))
    if faults:
        raise many_faults([message for _, message in sorted(faults)])
    if not phrases:
        raise McuGenError(f"{path} has no phrases. Add a row such as: ready,I am ready.")
    return phrases


def many_faults(messages: list[str]) -> McuGenError:
    """Return one error for the faults of several rows."""
    more = len(messages) - _MOST_FAULTS
    rest = [f"{more:,} more rows have faults."] if more > 0 else []
    return McuGenError("\n".join(messages[:_MOST_FAULTS] + rest))


def phrase_pieces(frontend: Frontend, plain: str, report: Warn = lambda _: None) -> list[Piece]:
    """Return the pieces of a written-out phrase, in which whole sentences share an utterance."""
    alphabet = frontend.alphabet
    first, *rest = frontend.pieces(plain, report)
    pieces = [first]
    for piece in rest:
        last = pieces[-1]
        ids = alphabet.join([last.ids, piece.ids])
        is_paused = piece.is_pause_asked or piece.pause_ms != frontend.gap_ms
        is_whole = last.ends_sentence and piece.ends_sentence
        if piece.ids and is_whole and not is_paused and len(ids) <= alphabet.max_tokens:
            pieces[-1] = replace(last, ids=ids, words=f"{last.words} {piece.words}")
        else:
            pieces.append(piece)
    return pieces


def _read_rows(path: str | Path, faults: list[tuple[int, str]]) -> dict[str, tuple[int, str]]:
    """Return the line and the text of each good row by name, and add the others to `faults`."""
    rows: dict[str, tuple[int, str]] = {}
    for line, written, text in read_table(path, ("name", "text"), faults):
        name = "_".join(re.findall("[a-z0-9]+", anyascii(written[: 2 * MAX_NAME]).lower()))
        if not name or max(len(name), len(written)) > MAX_NAME:
            fault = f"give the phrase a name of 1 to {MAX_NAME} letters or digits."
        elif name in rows:
            fault = f"the name {name} is taken by line {rows[name][0]}. Rename one."
        elif len(text) > MAX_TEXT:
            fault = f"the text is over {MAX_TEXT:,} characters. Split it."
        elif len(rows) == MAX_PHRASES:
            raise McuGenError(f"{path} has over {MAX_PHRASES:,} phrases. Give fewer.")
        else:
            rows[name] = line, " ".join(text.split())
            continue
        faults.append((line, f"{path}, line {line}: {fault}"))
    return rows


def _read_phrase(name: str, place: str, text: str, frontend: Frontend, report: Warn) -> Phrase:
    template = parse_template(re.sub("[\x01-\x08]", " ", frontend.plain(text)))
    if template.slots and frontend.language not in LANGUAGES:
        raise McuGenError("Slots need an English, Indonesian or Vietnamese voice.")
    if template.slots and frontend.g2p == "espeak":
        raise McuGenError("eSpeak changes numbers by context. For slots, leave out --g2p.")
    usual = template.filled(template.samples()[0], frontend.language)
    pieces = phrase_pieces(frontend, usual, lambda message: report(f"{place}: {message}"))
    if not pieces[0].ids and not template.slots:
        raise McuGenError(NOTHING_TO_SAY)
    return Phrase(name, place, text, template, pieces)
