"""The user's own pronunciations.

In spoken text, a word with given phonemes is a mask: one private-use character that stands for it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from mcu_gen.errors import McuGenError
from mcu_gen.text.alphabet import Alphabet
from mcu_gen.text.inputs import read_table

MAX_ENTRIES = 40_000
MAX_LENGTH = 100
_MOST_SPOKEN_BYTES = 156  # with an 's, what one step of the reader holds
_FIRST_MASK = 0xF0000
MASK = "[\U000f0000-\U000ffffd]"


def read_pronunciations(path: str | Path) -> dict[str, str]:
    """Return the rows of a CSV file with the columns `word` and `pronunciation`."""
    entries: dict[str, str] = {}
    for line, word, pronunciation in read_table(path, ("word", "pronunciation")):
        if entries.setdefault(word, pronunciation) != pronunciation:
            raise McuGenError(f"{path}, line {line}: {word!r} has two pronunciations. Keep one.")
    return entries


class Pronunciations:
    """Respellings, and /phonemes/ in the voice's alphabet. A lower-case word matches any case.

    `spell_out` gives the spoken text of a respelling, with the space that goes before it.
    """

    def __init__(
        self, entries: Mapping[str, str], alphabet: Alphabet, spell_out: Callable[[str], str]
    ) -> None:
        if len(entries) > MAX_ENTRIES:
            raise McuGenError(f"There are over {MAX_ENTRIES:,} pronunciations. Give fewer.")
        self.words: dict[str, str] = {}  # these two are by mask
        self.phonemes: dict[str, str] = {}
        as_given: dict[str, str] = {}
        for index, (word, said) in enumerate(entries.items()):
            word, said = _tidy(word), _tidy(said)
            if not word or not said.strip("/ ") or max(len(word), len(said)) > MAX_LENGTH:
                raise McuGenError(
                    f"The pronunciation of {word[:MAX_LENGTH]!r} needs a word and how to say it, "
                    f"each of 1 to {MAX_LENGTH} characters."
                )
            if said[0] == said[-1] == "/":
                mask = chr(_FIRST_MASK + index)
                self.words[mask], self.phonemes[mask] = word, _checked(word, said[1:-1], alphabet)
                as_given[word] = f" {mask}"
            else:
                as_given[word] = _respelled(word, said, spell_out)
            if len(as_given[word].encode()) > _MOST_SPOKEN_BYTES:
                raise McuGenError(f"The pronunciation of {word!r} is too long to say. Shorten it.")
        # Spoken text, by each form in which the reader may meet the word.
        self.spoken = {form: said for word, said in as_given.items() for form in _forms(word)}
        self.spoken |= as_given
        # The first words of each entry that has more, in lower case.
        self.openings = tuple(
            {word.lower()[: gap.start()] for word in self.spoken for gap in re.finditer(" ", word)}
        )

    def unmask(self, text: str) -> str:
        """Write the words of the masks back into spoken text."""
        return re.sub(MASK, lambda mask: self.words.get(mask[0], ""), text) if self.words else text


def _tidy(text: str) -> str:
    printable = re.sub(r"[\0\ud800-\udfff\ufeff\u200b]", "", text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def _forms(word: str) -> Iterator[str]:
    """The reader lowers only ASCII letters, and takes each kind of apostrophe for itself."""
    cases = {word}
    if word.islower() and not word.isascii():
        for cased in (word.upper(), word.title(), word.capitalize()):
            cases.add(cased.encode().lower().decode())
    for form in cases:
        yield from (form.replace("’", "'"), form.replace("'", "’"))


def _respelled(word: str, said: str, spell_out: Callable[[str], str]) -> str:
    """The reader skips what it cannot say, which here would drop the word from every text."""
    for part in said.split():
        is_foreign = not part.isascii() and any(map(str.isalpha, part))
        if is_foreign and not any(map(str.isalnum, spell_out(part))):
            raise McuGenError(
                f"The pronunciation of {word!r} has {part!r}, which this voice cannot say. "
                "Respell it in the voice's language, or give IPA between slashes."
            )
    return spell_out(said)


def _checked(word: str, written: str, alphabet: Alphabet) -> str:
    phonemes = alphabet.from_ipa(written.strip())
    if missing := alphabet.missing(phonemes):
        raise McuGenError(
            f"The pronunciation of {word!r} has {missing!r}, which this voice lacks. "
            "`mcu-gen phonemize --json` shows the phonemes of similar words."
        )
    return phonemes
