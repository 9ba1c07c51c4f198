"""Pronunciations that people get wrong."""

import pytest

from mcu_gen import McuGenError, phonemize


@pytest.mark.parametrize("said", ["Шивон", "shiv 翁"])
def test_a_respelling_that_the_voice_cannot_say_is_refused(said):
    with pytest.raises(McuGenError, match=r"'Siobhan' has .* cannot say"):
        phonemize("Ask Siobhan.", "starter", pronunciations={"Siobhan": said})


@pytest.mark.parametrize(("said", "words"), [("shé von", "Ask she von now"), ("-", "Ask now")])
def test_a_respelling_may_have_accents_or_silence_a_word(said, words):
    [utterance] = phonemize("Ask Siobhan now", "starter", pronunciations={"Siobhan": said})
    assert utterance.text == words
