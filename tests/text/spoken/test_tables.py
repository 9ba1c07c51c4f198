"""Smaller tables read as the whole ones do, as far as they claim to."""

import random
import re

import pytest

from mcu_gen.text.spoken.grammar import Grammar
from mcu_gen.text.spoken.tables import Flag, compile_rules, plain_characters
from spoken_rig import FORMS, IN_CONTEXT, spoken, steps

TEXTS = {
    language: [written for voice, written, _ in FORMS if voice == name]
    for language, name in (("en", "nano"), ("id", "id"), ("vi", "vi"))
}
TEXTS["en"] += [written for _, written, _ in IN_CONTEXT]
# What the rules say only when they have chosen one reading of several.
MEANINGS = re.compile(
    r"\b(?:(?:meter|minute|second|hour|amp|volt|watt|liter|gram|degree|third|quarter|eighth)s?"
    r"|inch|half|out of|over|minus|\w+ties|\w+day|\w+uary|march|\w+ber)\b"
)


def reading(rules, text):
    """Fewer rules may look less far ahead."""
    return [step._replace(flags=step.flags & ~Flag.SAW_END) for step in steps(rules, text)]


def with_other_digits(text, chance):
    def digits(run):
        length = chance.choice([len(run[0]), len(run[0]), chance.randint(1, 11)])
        return "".join(chance.choices("000111234567899", k=length))

    return re.sub("[0-9]+", digits, text)


@pytest.mark.parametrize("language", TEXTS)
def test_a_table_for_some_texts_reads_them_with_any_digits(language):
    chance, whole, texts = random.Random(1), compile_rules(language), TEXTS[language]
    for first in range(0, len(texts), 16):
        some = tuple(texts[first : first + 16])
        reduced = compile_rules(language, within=some)
        assert len(reduced.table) < 0.7 * len(whole.table)
        for text in (*some, *(with_other_digits(text, chance) for text in some * 8)):
            assert reading(reduced, text) == reading(whole, text)


def test_a_table_lists_the_words_that_it_can_say():
    chance, text = random.Random(1), "1st: $1.1, 1:01 pm, -1 km/h, January 1, 1"
    reduced = compile_rules("en", within=(text, "1", "1.1"))
    said = " ".join(spoken(reduced, with_other_digits(text, chance)) for _ in range(500))
    assert set(re.findall(r"[\w'@]+", said)) - reduced.words == {"st", "pm"}  # copied from the text
    assert not {"volts", "February", "euros"} & reduced.words


def test_the_smallest_english_table_reads_what_is_common():
    small, whole = compile_rules("en", rare=False), compile_rules("en")
    text = "Dr. Lee’s café: −3.5°C at 7:05 pm on Jan 2, 2027, $4.50, 1 1/2 kg, 12m left, tray 3A."
    assert reading(small, text) == reading(whole, text)
    assert len(small.table) < 14_800  # what `--text 40K` leaves for it


def test_the_small_table_gives_no_meaning_that_the_whole_one_does_not():
    small, whole = compile_rules("en", rare=False), compile_rules("en")

    def meanings(rules, text):
        return {word.rstrip("s") for word in MEANINGS.findall(spoken(rules, text).lower())}

    added = {text: meanings(small, text) - meanings(whole, text) for text in TEXTS["en"]}
    assert {text: words for text, words in added.items() if words} == {}


def test_english_has_all_that_the_rules_name():
    grammar = Grammar("en", rare=True)
    grammar["step"]
    assert grammar.missing == {"clock", "first_group"}  # these are Indonesian


def test_the_host_leaves_alone_what_a_board_can_read():
    known = "½ m² 5\u00a0000 ℃ “é” µg …"
    assert plain_characters(known, "en") == known
    assert plain_characters("e\u0301 ５ ٣ ﬁ ƒ 1⅐ 北", "en") == "é 5 3 fi f 1 1⁄7 北"
