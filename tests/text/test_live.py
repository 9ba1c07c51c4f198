"""Text that arrives in chunks is spoken soon, and the same however it is cut."""

import functools
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen.text import Frontend
from text_voices import config, frontend

SCRAPS = [
    *[" "] * 8,
    *[
        "\n",
        "\r\n",
        ". ",
        "! ",
        ", ",
        '"',
        "- ",
        "[pause 20ms]",
        "<br>",
        "<p>",
        "&amp;",
        "🔔",
        "e\u0301",
    ],
    *[
        "21.5",
        "Dr. Lee",
        "5 min. ",
        "Yahoo! Mail",
        "The",
        "ba",
        "<think>",
        "</think>",
        "<!-- a -->",
    ],
    *[
        '<sub alias="b a">x y</sub>',
        '<i class="a b">',
        "[a b](/c)",
        "and so on and on " * 8,
        "> ",
        "|",
    ],
]


@functools.cache
def reader(voice):
    return Frontend(config(voice), pronunciations={"yahoo! mail": "post"})


def spoken(voice, chunks):
    live = reader(voice).live()
    return [each for chunk in chunks for each in live.feed(chunk)] + live.flush()


def words(utterances):
    return [each.text or each.pause_ms for each in utterances]


@pytest.mark.parametrize("voice", ["nano", "id"])
@settings(max_examples=60)
@given(scraps=st.lists(st.sampled_from(SCRAPS), max_size=16), size=st.integers(2, 9))
def test_cuts_change_nothing(voice, scraps, size):
    text = "".join(scraps)
    chunks = [text[a:b] for a, b in pairwise(range(0, len(text) + size, size))]
    assert spoken(voice, text) == spoken(voice, chunks) == spoken(voice, [text])


def test_a_sentence_comes_once_it_is_certain():
    live = frontend().live()
    assert live.feed("It is 21.") + live.feed("5, says Dr. ") + live.feed("Lee.") == []
    assert words(live.feed(" Go")) == ["It is twenty one point five, says Doctor Lee."]
    assert words(live.flush()) == [200, "Go"]


def test_each_line_sounds_as_it_does_alone():
    lines = ["One,", "", "two [pause 1s]", "<think>", "no", "</think>Three. Four"]
    assert words(spoken("nano", ["\n".join(lines)])) == [
        *["One,", 200, "two", 1000, 200, "Three.", 200, "Four"]
    ]


def test_a_list_has_bullets_and_no_minus_signs():
    text = "Tonight:\n  - 4 degrees"
    assert spoken("nano", text) == spoken("nano", [text])
    assert words(spoken("nano", text)) == ["Tonight:", 200, "four degrees"]


def test_a_sentence_is_phonemized_once_however_it_is_cut(monkeypatch):
    source, asked = reader("id").source, []
    monkeypatch.setattr(source, "encode", lambda words, _: asked.append(words) or [3])
    spoken("id", "satu dua tiga.")
    assert asked == ["satu dua tiga."]


@pytest.mark.parametrize("voice", ["nano", "id"])
def test_an_endless_sentence_is_spoken_as_it_comes(voice):
    assert len(frontend(voice).live().feed("banana " * 500)) > 10


@pytest.mark.parametrize(
    ("text", "is_complete"),
    [
        ("Go now.", True),
        ('"Why?" ', True),
        ("Go now", False),
        ("It is 21.", False),
        ("Ask Dr.", False),
        ("", False),
    ],
)
def test_looks_complete(text, is_complete):
    live = frontend().live()
    has_come = bool(live.feed(text))
    assert (has_come or live.looks_complete) == is_complete


def test_a_bad_line_is_reported_and_the_rest_is_spoken(caplog):
    assert words(spoken("nano", ["🔔\nGo [pause 5] on"])) == ["Go on"]
    assert "Skipped line 1, '🔔'" in caplog.text
    assert "line 2: [pause 5] is not a pause" in caplog.text
