"""Turns text into the utterances that a voice can speak."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mcu_gen.errors import McuGenError
from mcu_gen.text import layout
from mcu_gen.text.alphabet import voice_alphabet
from mcu_gen.text.fit import fit
from mcu_gen.text.inputs import MAX_TEXT_BYTES
from mcu_gen.text.pronunciations import MASK, Pronunciations, read_pronunciations
from mcu_gen.text.routes import choose_route
from mcu_gen.text.spoken import Warn, spell_out
from mcu_gen.text.spoken.characters import drop_unspeakable, space_punctuation
from mcu_gen.text.spoken.language import LANGUAGES, load_language
from mcu_gen.voices.config_types import Config, espeak_voice

DEFAULT_GAP_MS = 200
NOTHING_TO_SAY = "There is nothing to say. Give some words in the voice's language."
_MOST_WARNINGS = 50

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Utterance:
    """Ids to speak, the words they say, and the silence that follows. A bare pause has no ids."""

    ids: tuple[int, ...]
    text: str
    pause_ms: int


class Warnings:
    """Logs each message once, up to a number that a person would read."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._seen and len(self._seen) < _MOST_WARNINGS:
            self._seen.add(message)
            is_last = len(self._seen) == _MOST_WARNINGS
            _logger.warning("%s%s", message, " Further warnings are left out." * is_last)


class Frontend:
    """Text to ids for the voice with this config.

    `g2p` is "lexicon" or "espeak". `pronunciations` maps words to respellings or /phonemes/, or is
    a CSV file of them. `gap_ms` is the silence between sentences.
    """

    def __init__(
        self,
        config: Config,
        g2p: str = "lexicon",
        pronunciations: Mapping[str, str] | str | Path | None = None,
        gap_ms: int = DEFAULT_GAP_MS,
    ) -> None:
        if not 0 <= gap_ms <= layout.MAX_PAUSE_MS // 2:
            raise McuGenError(f"The gap is {gap_ms} ms; give 0 to {layout.MAX_PAUSE_MS // 2}.")
        if isinstance(pronunciations, str | Path):
            pronunciations = read_pronunciations(pronunciations)
        voice = espeak_voice(config)
        self.gap_ms = gap_ms
        self.language = voice.partition("-")[0]
        self.alphabet = voice_alphabet(config)
        self.pronunciations = Pronunciations(pronunciations or {}, self.alphabet)
        self.g2p = g2p
        self._route = choose_route(g2p, voice, self.alphabet.padded, self.pronunciations.phonemes)
        # Other languages borrow the English sentence rules, and leave their numbers to eSpeak.
        self._rules = load_language(self.language if self.language in LANGUAGES else "en")

    def utterances(self, text: str) -> Iterator[Utterance]:
        """Yield `text` in pieces that the voice can take, working on each only when it is due."""
        if len(text) > MAX_TEXT_BYTES:
            raise McuGenError(f"The text is over {MAX_TEXT_BYTES:,} characters. Split it.")
        for pause in layout.PAUSE.finditer(text):
            layout.pause_ms(pause)  # fails now, not after an hour of speech
        return self._with_pauses(text, Warnings())

    def ids(self, sentence: str) -> tuple[int, ...]:
        """Return `sentence` as one utterance, however long."""
        symbols = self.symbols(sentence, Warnings())
        if not symbols:
            raise McuGenError(NOTHING_TO_SAY)
        return self.alphabet.frame(symbols)

    def words(self, text: str) -> str:
        """Return `text` as it is spoken."""
        parts = self._pieces(text, lambda _: None)
        return " ".join(part.text for part in parts if isinstance(part, Utterance))

    def symbols(self, text: str, report: Warn) -> list[int]:
        """Return the unframed ids of `text`, with a space between its sentences."""
        ids: list[int] = []
        for part in layout.sentences(text, self._rules):
            if isinstance(part, str) and (more := self._encode(self._spoken(part, report), report)):
                ids += [*self.alphabet.encode(" " if ids else ""), *more]
        return ids

    def _with_pauses(self, text: str, report: Warn) -> Iterator[Utterance]:
        last = Utterance((), "", 0)
        asked: int | None = None  # a pause in the text takes the place of the usual one
        for part in self._pieces(text, report):
            if isinstance(part, layout.Pause):
                asked = (asked or 0) + part.ms
            elif isinstance(part, layout.Break):
                last = replace(last, pause_ms=2 * self.gap_ms)
            else:
                if last.ids or asked:
                    yield last if asked is None else replace(last, pause_ms=asked)
                last, asked = part, None
        if not last.ids:
            raise McuGenError(NOTHING_TO_SAY)
        yield replace(last, pause_ms=asked or 0)

    def _pieces(self, text: str, report: Warn) -> Iterator[Utterance | layout.Pause | layout.Break]:
        limit = self.alphabet.max_symbols
        for part in layout.sentences(text, self._rules):
            if not isinstance(part, str):
                yield part
                continue
            spoken = self._spoken(part, report)
            pieces = fit(spoken, lambda piece: self._encode(piece, report), limit, self._rules)
            for piece, ids, is_last in pieces:
                words = self.pronunciations.unmask(piece, self.pronunciations.words)
                pause = self.gap_ms if is_last else self.gap_ms * 2 // 5
                yield Utterance(self.alphabet.frame(ids), words.replace("Ａ", "A"), pause)

    def _spoken(self, sentence: str, report: Warn) -> str:
        """Return `sentence` as words, punctuation and the masks of given phonemes."""
        own = self.pronunciations
        text = own.mask(re.sub(MASK, "\ufffd", sentence))
        if self.language not in LANGUAGES:
            return own.unmask(text, own.respellings)
        text = own.mask(spell_out(text, self._rules, report))  # "Celsius" also applies to "°C"
        respelled = {
            mask: spell_out(own.respellings[mask], self._rules, report)
            for mask in re.findall(MASK, text)
            if mask in own.respellings
        }
        text = drop_unspeakable(own.unmask(text, respelled), own.phonemes.__contains__, report)
        return space_punctuation(text)

    def _encode(self, spoken: str, report: Warn) -> list[int]:
        if not re.search(rf"\w|{MASK}", spoken):
            return []
        phonemes = self._route(spoken)
        if missing := re.sub(r"[-'\"“”()—]", "", self.alphabet.missing(phonemes)):
            report(f"Skipped the sounds {missing!r}, which this voice lacks, in {spoken[:60]!r}.")
        return self.alphabet.encode(phonemes)
