"""What rules say: its two forms, and how it is packed."""

import re
from collections import Counter
from collections.abc import Iterable

_MOST_FRAGMENTS = 128
_PLAIN, _INFLECTED, _BOTH = "\1\2\3"
_FORMS = re.compile(r"\((?:([^()|]*)\|)?([^()|]+)\)")
# What may become a fragment: a common prefix or ending, the rest of a word, or an inflection.
_AFFIXES = "kilo|milli|micro|mega|giga|nano|teen|ember|ties|day"
_STEMS = re.compile(rf"{_AFFIXES}|(?:(?!{_AFFIXES})[^\W\d_])+|[\x01\x02][^ \x03]+\x03?")


def _marked(said: str) -> str:
    """Mark the forms of "volt(s)" or "f(oot|eet)" as the matcher wants them."""
    marked = _FORMS.sub(
        lambda form: (_PLAIN + form[1] if form[1] else "") + _INFLECTED + form[2] + _BOTH, said
    )
    return marked.removesuffix(_BOTH)


def forms(said: str) -> tuple[str, str]:
    """Return the plain and the inflected form."""
    return _FORMS.sub(r"\1", said), _FORMS.sub(r"\2", said)


class Fragments:
    """The most repeated parts of some strings, and the letters beyond ASCII, as a byte each."""

    def __init__(self, strings: Iterable[str]) -> None:
        marked = [_marked(said) for said in strings]
        letters = sorted({each for said in marked for each in said if not each.isascii()})
        counts = Counter(stem for said in marked for stem in _STEMS.findall(said))
        savings = {stem: (count - 1) * (len(stem) - 1) - 2 for stem, count in counts.items()}
        best = sorted(savings, key=lambda stem: -savings[stem])[: _MOST_FRAGMENTS - len(letters)]
        chosen = [*letters, *(stem for stem in best if savings[stem] > 0)]
        self._bytes = {each: chr(128 + index) for index, each in enumerate(chosen)}
        longest_first = sorted(chosen, key=len, reverse=True)
        self._pattern = re.compile("|".join(longest_first) or "(?!)")
        self.table = b"".join(bytes([len(each.encode())]) + each.encode() for each in chosen)

    def encode(self, said: str) -> bytes:
        """Return a string after its length."""
        packed = self._pattern.sub(lambda found: self._bytes[found[0]], _marked(said))
        return bytes([len(packed)]) + packed.encode("latin-1")
