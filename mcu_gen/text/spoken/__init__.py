"""Rewrites a sentence as it is read aloud: in words and punctuation alone."""

import re
from collections.abc import Callable

from mcu_gen.text.spoken import addresses, characters, dates, numbers, quantities, words
from mcu_gen.text.spoken.language import Language

Warn = Callable[[str], None]

# In order: each rule sees what the ones before it left, so the most particular come first.
_NAMES = (
    addresses.web_address,
    words.abbreviation,
    words.abbreviation_before_number,
    words.weekday_range,
    words.title_or_road,
    words.star_key,
    numbers.roman_numeral,
)
_DIGITS = (
    addresses.ip_address,
    addresses.hexadecimal,
    addresses.ipv6_address,
    dates.iso_date,
    dates.numeric_date,
    addresses.phone_number,
    addresses.code,
    numbers.decimal_comma,
    addresses.version,
    dates.day_then_month,
    numbers.number_range,
    words.dash,
    dates.month_then_day,
    dates.day_and_month,
    dates.month_before_year,
    dates.duration,
    dates.stopwatch,
    dates.clock_time,
    dates.decade,
    quantities.money,
    numbers.exponent,
    numbers.product,
    numbers.optional_plural,
    quantities.feet_and_inches,
    quantities.inch_mark,
    quantities.quantity,
    dates.year,
    numbers.fraction,
    numbers.ordinal,
    numbers.prefixed_ordinal,
    numbers.scaled,
    numbers.ratio,
    numbers.number_sign,
)
_LEFTOVERS = (
    quantities.bare_unit,
    quantities.bare_currency,
    numbers.power,
    words.optional_ending,
    words.initials,
    words.inner_dot,
    words.identifier,
    numbers.letters_and_digits,
    numbers.plain_number,
)


def spell_out(sentence: str, language: Language, report: Warn) -> str:
    """Return a clean `sentence` with its numbers, symbols and abbreviations in words."""
    text = characters.drop_accents(sentence, language.code)
    rules = [*_NAMES, words.dash, *_LEFTOVERS]
    if re.search(r"\d", text):
        for doubt in dates.doubtful_dates(text, language):
            report(doubt)
        text = numbers.mark_signs(quantities.unify_degrees(text), language)
        rules = [*_NAMES, *_DIGITS, *_LEFTOVERS]
    for rule in rules:
        text = rule.apply(text, language)
    text = words.symbol.apply(words.drop_markup(text), language)
    text = " ".join(text.split())
    return words.article.apply(words.letter_a.apply(text, language), language)
