"""Turns HTML, SSML, Markdown and a terminal's colours into the plain text that the reader takes.

Plain text comes through unchanged, so that a board reads it as the host does.
"""

import html
import re
from collections.abc import Callable
from functools import cache

from mcu_gen.errors import McuGenError

MAX_PAUSE_MS = 60_000

_LONGEST_TAG = 2000
_LONGEST_CLOSER = 16
_MOST_RETREATS = 4  # from unfinished markup to the space before it, which may be in more
_LONGEST_SPAN = 200  # of a link's words, or of the words within <sub> or <say-as>
_THOUGHTS = ("think", "thinking", "reasoning")
_HIDDEN = "|".join([*_THOUGHTS, "script", "style", "head"])
_PARAGRAPHS = "p|div|h[1-6]|[uod]l|table|blockquote|pre|section|article|header|footer|hr|title"
_LINES = "br|li|tr|d[dt]|caption|figcaption|summary|option"
_INLINE = """[abiqsuw]|em|strong|span|code|kbd|samp|tt|var|su[bp]|small|big|mark|ins|del|cite|abbr|
font|center|label|time|wbr|html|body|main|nav|details|figure|t(?:head|body|foot)|speak|emphasis|
prosody|voice|lang|say-as|phoneme|audio|answer|response|output""".replace("\n", "")
_KNOWN = re.compile(f"{_HIDDEN}|{_PARAGRAPHS}|{_LINES}|{_INLINE}|t[dh]|break|img")
_PLACEHOLDERS = ("Option", "Time", "Label", "Title", "Details")  # are tags only in other cases
_SPELLED = ("characters", "spell-out", "digits", "verbatim", "telephone")
_STRENGTHS_MS = {"none": 0, "x-weak": 80, "weak": 200, "strong": 750, "x-strong": 1000}

_ATTRIBUTES = rf"(?:\s++[\w:-]++\s*+=[^<>]{{1,{_LONGEST_TAG}}}+)?+\s*+/?+"
_TAG = re.compile(rf"<(/?)([A-Za-z][\w:-]{{0,30}}+)({_ATTRIBUTES})>(?=(<\w)?)")
_WITH_WORDS = re.compile(
    rf"<(sub|say-as)({_ATTRIBUTES})>([^<>]{{0,{_LONGEST_SPAN}}}+)</\1>", re.IGNORECASE
)
_CHARACTER = re.compile(r"-?\d(?:\.\d+)?|\S")  # a digit keeps its sign and its decimals
_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_HIDING = re.compile(rf"<!--|<({_HIDDEN}){_ATTRIBUTES}(?<!/)>", re.IGNORECASE)
_DECLARATION = re.compile(r"<(?:\?xml|!doctype)[^<>]{0,200}+>", re.IGNORECASE)
_LINK = re.compile(
    rf"!?\[([^\[\]\n]{{0,{_LONGEST_SPAN}}}+)\]\((?:https?:|mailto:|[./#])[^\s()]{{0,{_LONGEST_TAG}}}+\)"
)
_FENCE = re.compile(r"(?<!\S)```[\w+-]*+(?=\r?$)", re.MULTILINE)
# At a line's start: a quotation's signs, unless they mean "more than", and a task's box.
_LINE_SIGNS = re.compile(r"^(?:(?:>[ ]?+)++(?![-\d$=.])|([-*+] )\[[ xX]\] )", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|([^\n]*)\|[ \t]*+(?=\r?$)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
_ENTITY = re.compile(r"&#?\w{2,8};")
_PAUSE = re.compile(r"\[pause(?:[\s:=]{0,3}(?=[-\d.])|=)([^\]]{1,21})\]", re.IGNORECASE)
# The start of markup that can hold spaces, where the text so far ends.
_UNFINISHED = re.compile(
    rf"""(?: <(?:sub|say-as)\b[^<>]{{0,{_LONGEST_TAG}}}+>[^<>]{{0,{_LONGEST_SPAN}}}+
           | </?[A-Za-z][\w:-]*+\s*+(?:/|[\w:-]++\s*+(?:=[^<>]*+)?+)?+
           | <[?!][^<>]{{0,200}}+
           | \[[^\[\]]{{0,{_LONGEST_SPAN}}}+ )\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_UNFINISHED_LINE = re.compile(r"[> ]*|[-*+] |\|.*")


def plain_text(text: str) -> str:
    """Return `text` without its markup. A break becomes a line's end, and a pause is checked."""
    is_closed = cache(lambda name: bool(_closer(name).search(text)))

    def unless_stray(opener: re.Match[str]) -> str:
        """A model may be cut off as it thinks, but the rest of "Tilt your <head> up" is text."""
        name = (opener[1] or "").lower()
        return opener[0] if name in _THOUGHTS or is_closed(name) else f"&lt;{opener[0][1:]}"

    hider = Hider()
    return without_markup(hider.feed(_HIDING.sub(unless_stray, text)) + hider.flush())


class Hider:
    """Leaves out comments, scripts and a language model's thoughts, however the text is cut."""

    def __init__(self) -> None:
        self._held = ""
        self._closer: re.Pattern[str] | None = None

    def feed(self, chunk: str) -> str:
        """Return the text that is now known to be shown."""
        text, shown, done = self._held + chunk, [], 0
        while found := (self._closer or _HIDING).search(text, done):
            shown.append(" " if self._closer else text[done : found.start()])
            done = found.end()
            self._closer = None if self._closer else _closer(found[1])
        sure = text.rfind("<", max(done, len(text) - 2 * _LONGEST_TAG))
        if self._closer:
            sure = max(done, len(text) - _LONGEST_CLOSER)
        elif sure < 0 or not _may_hide(text[sure:]):
            sure = len(text)
        self._held = text[sure:]
        return "".join(shown) + ("" if self._closer else text[done:sure])

    def flush(self) -> str:
        """Return what was held back as the possible start of a tag."""
        held, self._held = self._held, ""
        return "" if self._closer else held


def _closer(name: str | None) -> re.Pattern[str]:
    return re.compile(f"</{name} ?>" if name else "-->", re.IGNORECASE)


def _may_hide(start: str) -> bool:
    """Tell whether more text could make `start` a match of _HIDING."""
    names = ["<!--", *(f"<{name}" for name in _HIDDEN.split("|"))]
    is_open = re.fullmatch(rf"<(?:{_HIDDEN})[\s/][^<>]*", start, re.IGNORECASE)
    return bool(is_open) or any(name.startswith(start.lower()) for name in names)


def whole_markup(text: str, starts_line: bool) -> int:
    """Return how much of the start of some of a line reads the same whatever follows."""
    end = len(text)
    for _ in range(_MOST_RETREATS):
        end = max(text.rfind(space, 0, end) for space in " \t") + 1
        unfinished = _UNFINISHED.search(text, max(0, end - 3 * _LONGEST_TAG), end)
        if not unfinished:
            return 0 if starts_line and _UNFINISHED_LINE.fullmatch(text, 0, end) else end
        end = unfinished.start()
    return 0


def without_markup(
    text: str, report: Callable[[str], None] | None = None, starts_line: bool = True
) -> str:
    """As `plain_text`, for text that has been through a `Hider`.

    With `report`, a bad pause is left out and reported, and is no error.
    """

    def checked(pause: re.Match[str]) -> str:
        if _is_pause(pause[1]):
            return pause[0]
        fault = (
            f"{pause[0]} is not a pause. Write [pause 250ms] or [pause 2s], "
            f"up to {MAX_PAUSE_MS // 1000} s."
        )
        if not report:
            raise McuGenError(fault)
        report(fault)
        return " "

    text = _TABLE_ROW.sub(_for_row, _LINE_SIGNS.sub(r"\1", " " * (not starts_line) + text))
    text = text[not starts_line :]
    text = _DECLARATION.sub("", _COLOUR.sub("", text))
    text = _TAG.sub(_for_tag, _WITH_WORDS.sub(_for_element, text))
    text = _LINK.sub(r"\1", _FENCE.sub("", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _PAUSE.sub(checked, text)
    return re.sub("[\x85\u2028\u2029]", "\v", text).replace("\0", "\ufffd")


def _for_row(row: re.Match[str]) -> str:
    cells = (cell.strip() for cell in row[1].split("|"))
    return ", ".join(cell for cell in cells if cell.strip("-:")) + "\v"


def _attribute(attributes: str, name: str) -> str | None:
    found = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]*))""", attributes)
    return found and (found[1] or found[2] or found[3] or "")


def _for_element(element: re.Match[str]) -> str:
    """SSML's substitutions, spelled words and dates."""
    _, attributes, words = element.groups()
    kind, order = _attribute(attributes, "interpret-as"), _attribute(attributes, "format")
    if kind in _SPELLED:
        # A hyphen between two digits would make a range of them.
        return " ".join(_CHARACTER.findall(re.sub(r"(?<=\w)-", ",", words.upper().strip())))
    if kind == "date" and order in ("dmy", "mdy") and (date := _DATE.fullmatch(words)):
        day, month = (date[1], date[2]) if order == "dmy" else (date[2], date[1])
        return f"{date[3]}-{month}-{day}"
    return _attribute(attributes, "alias") or words


def _for_tag(tag: re.Match[str]) -> str:
    closes, name, attributes, next_opens = tag[1], tag[2].lower(), tag[3], tag[4]
    is_known = _KNOWN.fullmatch(name) and tag[2] not in _PLACEHOLDERS
    if not (closes or attributes.strip() or ":" in name or is_known):
        return tag[0]  # a placeholder, as in "Press <Enter>"
    if name == "break" and not closes:
        if time := _attribute(attributes, "time"):
            return f"[pause={time[:20].strip()}]"
        ms = _STRENGTHS_MS.get(_attribute(attributes, "strength") or "")
        return "[pause]" if ms is None else f"[pause {ms}ms]"
    if re.fullmatch(_PARAGRAPHS, name):
        return "\n\n"
    if re.fullmatch(_LINES, name):
        return "\v"
    if name in ("td", "th"):
        return ", " if closes and next_opens else " "
    if name == "sup" and not closes:
        return "^"
    return " " if (closes and next_opens) or attributes.endswith("/") or name == "img" else ""


def _is_pause(written: str) -> bool:
    length = re.fullmatch(r"(\d+|\d*\.\d+) ?(ms|s|sec|seconds?) ?", written.lower(), re.ASCII)
    return bool(length and float(length[1]) * (1 if length[2] == "ms" else 1000) <= MAX_PAUSE_MS)
