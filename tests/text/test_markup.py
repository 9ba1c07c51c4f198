"""HTML, SSML and Markdown are not read aloud."""

import pytest

from mcu_gen.text.markup import plain_text
from text_voices import frontend, said


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('<speak>It is <emphasis level="strong">open</emphasis>.</speak>', "It is open."),
        ('<?xml version="1.0"?><prosody rate="slow">Mind it.</prosody>', "Mind it."),
        ("Type <code>status</code>, un<B>less</B> hot.", "Type status, unless hot."),
        ('<amazon:effect name="x">Hi</amazon:effect><mark name="a"/>there', "Hi there"),
        ('<sub alias="salt">NaCl</sub> <say-as interpret-as="digits">42</say-as>', "salt four two"),
        ("<think>Hmm.\n\nA <b>plan</b>.</think>Yes<!-- no -->.", "Yes."),
        ("Yes. <think>and on and on", "Yes."),
        ("<style>p { x: 1 }</style>Tom &amp; Ann", "Tom and Ann"),
        ("<td>one</td><td>two</td>", "one, two"),
        ("See [the docs](https://example.com/a) ![now](./a.png).", "See the docs now."),
        ("```python\ngo\n```", "go"),
        ("> Be **calm**.", "Be calm."),
        ("| Room | Lamp |\n|---|:-:|", "Room, Lamp"),
        ("- [x] milk", "milk"),
        ("\x1b[31mHot\x1b[0m", "Hot"),
        ("Press <Enter>, <Option> or <Save all>", "Press Enter, Option or Save all"),
        ("Tilt your <head> back", "Tilt your head back"),
        ('<say-as interpret-as="digits">-12.5</say-as>', "minus one two point five"),
        ('<say-as interpret-as="telephone">55-12</say-as>', "five five, one two"),
        (
            '<say-as interpret-as="date" format="dmy">3/4/2027</say-as>',
            "April third, twenty twenty seven",
        ),
    ],
)
def test_markup(written, spoken):
    assert said(written) == [spoken]


def test_items_and_breaks_pause():
    text = "<p>Buy</p>\n<ul>\n<li>milk,</li>\n<li>eggs</li>\n</ul>now<br>please<break time='1s'/>go"
    assert [(each.text, each.pause_ms) for each in frontend().utterances(text)] == [
        *[("Buy", 400), ("milk,", 200), ("eggs", 400)],
        *[("now", 200), ("please", 1000), ("go", 0)],
    ]


@pytest.mark.parametrize("text", ["a < b and c > d", "> 5 V", "AT&T [sic] (x)", "a\r\n\r\n- b | c"])
def test_plain_text_is_left_for_the_reader(text):
    assert plain_text(text) == text
