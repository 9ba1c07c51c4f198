"""Smaller tables that still say a build's phrases exactly as the whole reader does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from mcu_gen.progress import progress
from mcu_gen.text import lexicon
from mcu_gen.text.frontend import Frontend, Warnings
from mcu_gen.text.native import Read, Reader, Scanned
from mcu_gen.text.phrases import Phrase, many_faults
from mcu_gen.text.pieces import HostPieces, Piece
from mcu_gen.text.reading import Reading
from mcu_gen.text.slots import Kind, Template, Value
from mcu_gen.text.spoken.tables import Flag, as_printed, compile_rules

_LETTERS = re.compile(r"[^\W\d_]+")
_MARKS = '.,;:!?()"_<>'

_Spot = tuple[str, int, int, int]  # where a word ends: its phrase, part, choice and offset


@dataclass(frozen=True)
class Reduced:
    """Tables, and by name the templates to read with them."""

    reading: Reading
    templates: dict[str, Template]


@dataclass(frozen=True)
class _Use:
    """A word in one sample of a phrase."""

    word: str
    ids: bytes
    before: str
    after: str
    spot: _Spot | None  # if the phrase itself has it


def for_phrases_only(frontend: Frontend, phrases: Sequence[Phrase]) -> Reduced:
    """Return only the rules, pronunciations and words that the slots of `phrases` can reach."""
    language, whole = frontend.language, frontend.reading
    texts = _sample_texts(phrases, language)
    rules = compile_rules(language, within=texts)
    seen = set(_LETTERS.findall(" ".join([*texts, *rules.words]).lower()))
    seen |= set(_LETTERS.findall(" ".join(_spoken(Reader(whole), texts)).lower()))
    kept = {
        written: spoken
        for written, spoken in whole.pronunciations.items()
        if seen.issuperset(_LETTERS.findall(written.lower()))
    }
    reading = replace(
        whole,
        rules=rules.table,
        pronunciations=kept,
        tables=b"",
        symbol_ids=lexicon.symbol_ids(frontend.alphabet),
    )
    # With an odd value, a rule may fail and leave any written word to be read by itself.
    alone = _spoken(Reader(reading), sorted(set(_LETTERS.findall(" ".join(texts)))))
    return _Lister(frontend, reading).exact(phrases, [*rules.words, *kept.values(), *alone])


def with_smaller_tables(
    frontend: Frontend, phrases: Sequence[Phrase], tables: str, rare: bool
) -> Reduced:
    """Return the reading with the lexicon's `tables`, and with or without the `rare` rules."""
    reading = replace(
        frontend.reading, rules=compile_rules("en", rare).table, tables=lexicon.tables(tables)
    )
    texts = _sample_texts(phrases, "en")
    words = compile_rules("en", within=texts).words if texts else ()
    return _Lister(frontend, reading).exact(phrases, [*words, *reading.pronunciations.values()])


def needs_rare_rules(frontend: Frontend, phrases: Sequence[Phrase]) -> bool:
    """Tell whether the common rules alone would read some of `phrases` in other words."""
    texts = _sample_texts(phrases, "en")
    common = replace(frontend.reading, rules=compile_rules("en", False).table) if texts else None
    return bool(
        common and _spoken(Reader(common), texts) != _spoken(Reader(frontend.reading), texts)
    )


def _sample_texts(phrases: Sequence[Phrase], language: str) -> tuple[str, ...]:
    templates = (phrase.template for phrase in phrases if phrase.template.slots)
    return tuple(each.filled(values, language) for each in templates for values in each.samples())


def _spoken(reader: Reader, texts: Iterable[str]) -> list[str]:
    return ["".join(step.text for step in reader.steps(text.encode())) for text in texts]


class _Lister:
    """Lists, beside their ids, the words that smaller tables lack or would say otherwise."""

    def __init__(self, frontend: Frontend, reading: Reading) -> None:
        self._frontend, self._reading = frontend, reading
        self._whole = Reader(frontend.reading)
        self._small = Reader(reading) if reading.tables else None
        self._listed = dict(frontend.listed) if reading.tables else {}
        self._usual = cache(self._entry)

    def exact(self, phrases: Sequence[Phrase], more: Iterable[str]) -> Reduced:
        """Cover the samples of `phrases`, and `more` spoken text that other values may give."""
        slotted = [phrase for phrase in phrases if phrase.template.slots]
        uses: dict[str, list[_Use]] = defaultdict(list)
        for phrase in progress(slotted, "Phrases' words"):
            for values in phrase.template.samples():
                for use in self._uses(phrase, values):
                    uses[use.word].append(use)
        for text in more:
            for word, _, _ in self._tokens(text):
                uses.setdefault(word, [])
        for word, its_uses in uses.items():
            if word not in _MARKS and (entry := self._needed(word, its_uses)):
                self._listed[word] = entry
        templates = _respelled(slotted, self._list_other_readings(uses))
        self._check(Reader(self._packed()), slotted, templates)
        return Reduced(self._packed(), templates)

    def _packed(self) -> Reading:
        return replace(self._reading, listed=lexicon.pack_listed(self._listed))

    def _needed(self, word: str, uses: list[_Use]) -> lexicon.Listed | None:
        """Return the entry for `word`, unless the smaller tables have it right."""
        usual = self._usual(word)
        if self._small:
            return usual if self._entry(word, reader=self._small) != usual else None
        is_usual = not uses or any(use.ids in usual.forms for use in uses)
        return usual if is_usual else self._entry_for(uses[0])

    def _list_other_readings(self, uses: dict[str, list[_Use]]) -> dict[_Spot, str]:
        """Return endings that tell the other readings of a word apart in the phrases' text.

        A list has no context, so "close" the verb becomes another word, "closeq", where it stands.
        """
        reader, endings = Reader(self._packed()), {}
        for word, its_uses in uses.items():
            others: dict[lexicon.Listed, str] = {}
            for use in {use.spot: use for use in reversed(its_uses)}.values():  # the first of each
                text = (use.before + word + use.after).encode()
                if use.spot and reader.token(text, len(use.before.encode()))[0] != use.ids:
                    entry = self._entry_for(use)
                    endings[use.spot] = others.setdefault(entry, _ending(word, len(others)))
                    self._listed[word + endings[use.spot]] = entry
        return endings

    def _entry_for(self, use: _Use) -> lexicon.Listed:
        """The word as it is said there, and if it has such forms, before other sounds too."""
        entry = self._entry(use.word, use.before)
        is_varied = use.ids in entry.forms and entry != self._usual(use.word)
        return entry if is_varied else self._entry(use.word, use.before, use.after)

    def _entry(
        self, word: str, before: str = "", after: str = "", reader: Reader | None = None
    ) -> lexicon.Listed:
        source, alphabet = self._frontend.source, self._frontend.alphabet
        if isinstance(source, HostPieces):  # these languages say a word the same everywhere
            # After another word, as capitals alone would be taken for shouting.
            said = alphabet.decode(source.encode(f"ba {as_printed(word)}", lambda _: None))
            return lexicon.listed_word(said.partition(" ")[2], alphabet)
        token = (reader or self._whole).token
        return lexicon.forms(
            lambda text, at: token(text.encode(), at)[0], word, alphabet, before, after
        )

    def _tokens(self, spoken: str) -> Iterator[tuple[str, int, bytes]]:
        """Yield each word and mark with its offset in bytes and its ids."""
        words, at = spoken.encode(), 0
        while at < len(words):
            ids, end = self._whole.token(words, at)
            if word := words[at:end].decode(errors="replace").strip():
                is_listed = isinstance(self._frontend.source, HostPieces) and word not in _MARKS
                yield word, at, self._usual(word).forms[0] if is_listed else ids
            at = end

    def _uses(self, phrase: Phrase, values: list[Value]) -> Iterator[_Use]:
        segments = list(_segments(phrase.template, values, self._frontend.language))
        source = b"".join(text for _, text in segments)
        spots, start = {}, 0  # where the written words end in the source
        for key, text in segments:
            if key:
                for found in re.finditer(rb"[A-Za-z]+", text):
                    spots[start + found.end()] = (phrase.name, *key, found.end())
            start += len(text)
        for steps in _sentences(self._whole.steps(source)):
            spoken, ends = b"", {}
            for step in steps:
                spoken += step.text.encode()
                if source[step.start : step.end].strip() == step.text.strip().encode():
                    ends[len(spoken)] = spots.get(step.end)
            for word, at, ids in self._tokens(spoken.decode()):
                end = at + len(word.encode())
                yield _Use(word, ids, spoken[:at].decode(), spoken[end:].decode(), ends.get(end))

    def _check(
        self, reader: Reader, phrases: Sequence[Phrase], templates: dict[str, Template]
    ) -> None:
        """Refuse a phrase that would lose a word. Warn if a word would only sound otherwise."""
        frontend, faults, report = self._frontend, [], Warnings()
        fix = "Reword it" + (", or give --text all." if frontend.runs_on_board else ".")
        for phrase in phrases:
            for number, values in enumerate(phrase.template.samples()):
                written = phrase.template.filled(values, frontend.language)
                text = templates[phrase.name].filled(values, frontend.language).encode()
                reads = list(reader.utterances(text, joins=False))
                skipped = sum(bool(s.flags & Flag.SKIPPED) for s in self._whole.steps(text))
                if any(read.skipped for read in reads) and not skipped:
                    faults.append(
                        f"{phrase.place}: a board could not say all of {written!r}. {fix}"
                    )
                    break
                if number == 0 and self._sounds(reads) != self._sounds(phrase.pieces):
                    report(f"{phrase.place}: a word will sound otherwise than on the host. {fix}")
        if faults:
            raise many_faults(faults)

    def _sounds(self, utterances: Sequence[Read | Piece]) -> str:
        decode = self._frontend.alphabet.decode
        return "".join(decode(each.ids) for each in utterances).replace(" ", "")


def _ending(word: str, number: int) -> str:
    return ("Q" if word.isupper() and len(word) > 1 else "q") * (number + 1)


def _segments(
    template: Template, values: list[Value], language: str
) -> Iterator[tuple[tuple[int, int] | None, bytes]]:
    """Yield the pieces of the filled text, each with its part and choice if it is literal."""
    for index, part in enumerate(template.parts):
        yield (index, -1), part.encode()
        for slot, value in zip(template.slots[index : index + 1], values[index:], strict=False):
            key = (index, int(value[1])) if slot.kind is Kind.CHOICE else None
            yield key, slot.written(value, language).encode()


def _sentences(steps: Iterable[Scanned]) -> Iterator[list[Scanned]]:
    sentence = []
    for step in steps:
        sentence.append(step)
        if step.flags & (Flag.SENTENCE | Flag.PAUSE):
            yield sentence
            sentence = []
    yield sentence


def _respelled(phrases: Sequence[Phrase], endings: dict[_Spot, str]) -> dict[str, Template]:
    by_text: dict[tuple[str, int, int], list[tuple[int, str]]] = defaultdict(list)
    for (name, part, choice, offset), ending in endings.items():
        by_text[name, part, choice].append((offset, ending))

    def respelled(text: str, key: tuple[str, int, int]) -> str:
        data = text.encode()
        for offset, ending in sorted(by_text.get(key, ()), reverse=True):
            data = data[:offset] + ending.encode() + data[offset:]
        return data.decode()

    def template(name: str, plain: Template) -> Template:
        parts = (respelled(part, (name, index, -1)) for index, part in enumerate(plain.parts))
        slots = (
            replace(
                slot,
                choices=tuple(respelled(c, (name, index, n)) for n, c in enumerate(slot.choices)),
            )
            for index, slot in enumerate(plain.slots)
        )
        return Template(tuple(parts), tuple(slots))

    return {phrase.name: template(phrase.name, phrase.template) for phrase in phrases}
