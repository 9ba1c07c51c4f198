"""Turns text into the utterances that a voice can speak."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from mcu_gen.errors import McuGenError
from mcu_gen.options import DEFAULT_GAP_MS
from mcu_gen.text import lexicon, markup
from mcu_gen.text.alphabet import voice_alphabet
from mcu_gen.text.inputs import MAX_TEXT_BYTES
from mcu_gen.text.live import Live
from mcu_gen.text.native import Reader
from mcu_gen.text.pieces import NOTHING_TO_SAY, BoardPieces, HostPieces, Piece, Utterance, Warn
from mcu_gen.text.pronunciations import Pronunciations, read_pronunciations
from mcu_gen.text.reading import rules_for, with_lexicon
from mcu_gen.text.routes import host_route
from mcu_gen.text.spoken.tables import LANGUAGES, Flag, plain_characters
from mcu_gen.voices.config_types import Config, espeak_voice

_MOST_WARNINGS = 50

_logger = logging.getLogger(__name__)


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
        if not 0 <= gap_ms <= markup.MAX_PAUSE_MS // 2:
            raise McuGenError(f"The gap is {gap_ms} ms; give 0 to {markup.MAX_PAUSE_MS // 2}.")
        if isinstance(pronunciations, str | Path):
            pronunciations = read_pronunciations(pronunciations)
        voice = espeak_voice(config)
        self.gap_ms, self.g2p = gap_ms, g2p
        self.language = language = voice.partition("-")[0]
        self.alphabet = alphabet = voice_alphabet(config)
        reading = rules_for(language if language in LANGUAGES else "en", alphabet, gap_ms)
        self._rules = Reader(reading)
        self.pronunciations = own = Pronunciations(pronunciations or {}, alphabet, self._spell_out)
        self.reading = replace(reading, pronunciations=own.spoken)
        self.listed: dict[str, lexicon.Listed] = {}
        self.source: BoardPieces | HostPieces
        if route := host_route(g2p, voice, alphabet.padded, own.phonemes):
            self.source = HostPieces(Reader(self.reading), route, language, alphabet, gap_ms)
        else:
            self.listed = {
                m: lexicon.listed_word(said, alphabet) for m, said in own.phonemes.items()
            }
            self.reading = with_lexicon(self.reading, alphabet, self.listed)
            self.source = BoardPieces(self.reading)

    @property
    def runs_on_board(self) -> bool:
        """Whether a board can read any text as this does."""
        return isinstance(self.source, BoardPieces)

    def utterances(self, text: str) -> Iterator[Utterance]:
        """Yield `text` in pieces that the voice can take, working on each only when it is due."""
        # A bad pause fails now, not after an hour of speech.
        return self._with_pauses_after(self.pieces(self.plain(text), Warnings()))

    def live(self) -> Live:
        """Return a reader for text that arrives in chunks."""
        return Live(self, _logger.warning)

    def ids(self, sentence: str) -> tuple[int, ...]:
        """Return `sentence` as one utterance, however long."""
        pieces = [piece.ids for piece in self.pieces(self.plain(sentence), Warnings()) if piece.ids]
        if not pieces:
            raise McuGenError(NOTHING_TO_SAY)
        return self.alphabet.join(pieces)

    def plain(self, text: str) -> str:
        """Return `text` as the reader takes it: without markup, and in characters that it knows."""
        if len(text) > MAX_TEXT_BYTES:
            raise McuGenError(f"The text is over {MAX_TEXT_BYTES:,} characters. Split it.")
        return self.characters(markup.plain_text(text))

    def characters(self, text: str) -> str:
        """Return `text` with a common form in place of each character that the reader lacks."""
        if self.language in LANGUAGES:
            return plain_characters(text, self.language)
        return unicodedata.normalize("NFKC", text)

    def words(self, piece: Piece) -> str:
        """Return what `piece` says, for people to read."""
        return self.pronunciations.unmask(piece.words)

    def pieces(self, plain: str, report: Warn) -> Iterator[Piece]:
        """Yield the utterances of plain text, and last a piece with no ids."""
        source, at, gap_ms = plain.encode(errors="surrogatepass"), 0, 0
        while True:
            stretch = self.source.read(source, at, gap_ms)
            for warning in stretch.warnings:
                report(warning)
            yield from stretch.pieces
            if not stretch.pieces[-1].ids:
                return
            at, gap_ms = stretch.end, stretch.next_gap_ms

    def _with_pauses_after(self, pieces: Iterator[Piece]) -> Iterator[Utterance]:
        first = last = next(pieces)
        if not first.ids:
            raise McuGenError(NOTHING_TO_SAY)
        if first.pause_ms:
            yield Utterance((), "", first.pause_ms)
        for piece in pieces:
            yield Utterance(last.ids, self.words(last), piece.pause_ms)
            last = piece

    def _spell_out(self, respelling: str) -> str:
        if self.language not in LANGUAGES:
            return respelling
        # After a word, so that a respelling may also be a mark.
        source = f"so {self.plain(respelling)}".encode()
        words = (s.text + " " * bool(s.flags & Flag.SENTENCE) for s in self._rules.steps(source))
        return "".join(words).removeprefix("so").rstrip()
