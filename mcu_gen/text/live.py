"""Reads text that is still arriving, and holds back only what more text could change."""

import re
from typing import TYPE_CHECKING

from mcu_gen.text import markup
from mcu_gen.text.pieces import NOT_YET, NOTHING_TO_SAY, Utterance, Warn

if TYPE_CHECKING:
    from mcu_gen.text.frontend import Frontend

# Text that is held back is looked at again with each chunk up to this size, and then only once it
# has grown by a share, so that time stays in proportion to the text.
_ALWAYS_RETRIED = 1600
_LONGEST_ENTRY = 400  # bytes of a pronunciation's word
_ENDS_IN_STOP = re.compile(r"""(?<![\d.!?])[.!?]+["”’')*_]*\s*\Z""")


class Live:
    """Takes text in chunks. How it is cut changes only how soon the utterances come.

    Each line is read by itself, a gap after the last. Silence is known only with the words after
    it, so every pause comes bare, before them.
    """

    def __init__(self, frontend: "Frontend", report: Warn) -> None:
        self._frontend, self._report = frontend, report
        self._hider = markup.Hider()
        self._number = 1  # of the line
        self._has_spoken = False
        self._begin_line()

    def _begin_line(self) -> None:
        self._held: list[str] = []  # markup may go on in it
        self._plain = b""  # from the start of the next utterance
        self._size = self._tried = self._gap_ms = 0
        self._starts_line = True  # `_held` does
        self._opening = ""
        self._line_has_spoken = False

    def feed(self, chunk: str) -> list[Utterance]:
        """Return the utterances that `chunk` makes certain."""
        *lines, rest = chunk.split("\n")
        utterances = []
        for line in lines:
            self._held.append(self._hider.feed(line))
            utterances += self.flush()
            self._number += 1
        self._held.append(shown := self._hider.feed(rest))
        self._size += len(shown)
        is_due = self._size <= _ALWAYS_RETRIED or self._size >= self._tried * 9 // 8
        if not (is_due and re.search("[ \t]", shown)):  # only a space settles anything
            return utterances
        text = "".join(self._held)
        whole = markup.whole_markup(text, self._starts_line)
        self._held = [text[whole:]]
        if whole:
            self._add(text[:whole])
            utterances += [] if self._may_end_within_entry() else self._read(is_complete=False)
        self._size = self._tried = len(text) - whole + len(self._plain)
        return utterances

    def flush(self) -> list[Utterance]:
        """Return all that is held back, as the end of the line would."""
        self._add("".join(self._held) + self._hider.flush())
        utterances = self._read(is_complete=True)
        if self._opening and not (self._line_has_spoken or utterances):
            self._report(
                f"Skipped line {self._number}, {self._opening.strip()!r}: {NOTHING_TO_SAY}"
            )
        self._begin_line()
        return utterances

    @property
    def looks_complete(self) -> bool:
        """Whether what is held back ends a sentence, even if a name were to follow."""
        held = self._frontend.characters(markup.without_markup("".join(self._held), lambda _: None))
        source = (self._plain + held.encode(errors="surrogatepass")).rstrip()
        if not _ENDS_IN_STOP.search(source[-40:].decode(errors="replace")):
            return False
        at, followed = 0, source + b" Lee went"
        while at < len(source):
            at = self._frontend.source.read(followed, at, 0).end
        return at <= len(source) + 1

    def _add(self, text: str) -> None:
        def report(fault: str) -> None:
            self._report(f"Skipped a pause on line {self._number}: {fault}")

        plain = self._frontend.characters(markup.without_markup(text, report, self._starts_line))
        self._starts_line = False
        if not self._opening:
            plain = plain.lstrip().removeprefix("\ufeff")
            # As in a whole text, only on the first line may "- 4 degrees" have a sign.
            plain = re.sub("^- ", "• ", plain) if self._has_spoken else plain
        self._opening = (self._opening + plain[:40])[:40]
        self._plain += plain.encode(errors="surrogatepass")

    def _read(self, is_complete: bool) -> list[Utterance]:
        frontend, utterances, at = self._frontend, [], 0
        while True:
            stretch = frontend.source.read(self._plain, at, self._gap_ms, not is_complete)
            if stretch is NOT_YET:
                break
            for warning in stretch.warnings:
                self._report(warning)
            for piece in stretch.pieces:
                opens_line = bool(piece.ids) and self._has_spoken and not self._line_has_spoken
                if pause_ms := piece.pause_ms + frontend.gap_ms * opens_line:
                    utterances.append(Utterance((), "", pause_ms))
                if piece.ids:
                    self._has_spoken = self._line_has_spoken = True
                    utterances.append(Utterance(piece.ids, frontend.words(piece), 0))
            at, self._gap_ms = stretch.end, stretch.next_gap_ms
            if not stretch.pieces[-1].ids:
                break
        self._plain = self._plain[at:]
        return utterances

    def _may_end_within_entry(self) -> bool:
        tail = self._plain[-_LONGEST_ENTRY:].decode(errors="replace")
        return " ".join(tail.lower().split()).endswith(self._frontend.pronunciations.openings)
