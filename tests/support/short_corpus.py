"""Fewer built-in sentences, for tests of what a build does and not of how well."""

from mcu_gen.compiler import sentences


def shorten_corpus(monkeypatch):
    monkeypatch.setattr(sentences, "CALIBRATION", {"en": sentences.CALIBRATION["en"][:8]})
    monkeypatch.setattr(sentences, "CHECK", {"en": sentences.CHECK["en"][2:5]})
