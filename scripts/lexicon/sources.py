"""Reads the public data: word frequencies, word lists, names and CMUdict."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_LANGUAGE_MODEL = "usr/share/pocketsphinx/model/en-us/en-us.lm.bin"
_SCOWL = "usr/share/dict/scowl"
_ARPABET = {
    **{"AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "W", "AY": "I", "EH": "ɛ", "ER": "ɜɹ"},
    **{"EY": "A", "IH": "ɪ", "IY": "i", "OW": "O", "OY": "Y", "UH": "ʊ", "UW": "u", "CH": "ʧ"},
    **{"DH": "ð", "G": "ɡ", "HH": "h", "JH": "ʤ", "NG": "ŋ", "R": "ɹ", "SH": "ʃ", "TH": "θ"},
    **{"Y": "j", "ZH": "ʒ", "AH0": "ə", "ER0": "əɹ"},
}
# How misaki writes what CMUdict does not: flaps, and syllabic consonants.
_MISAKI_HABITS = (
    ("ɹɹ", "ɹ"),
    ("i(?=ɹ(?![ˈˌ]))", "ɪ"),
    ("(?<=[AIOWYiuæɑɔɛɪʊʌɹ])t[əɪ]n(?![ˈˌ]?[AIOWYiuæɑɔəɛɜɪʊʌ])", "tn"),
    ("(?<=[AIOWYiuæɑɔəɛɪʊʌɹ])t(?=[iəɪO])", "T"),
    ("(?<=[pbTtdkɡfvsznmʃʧʤθ])ə(?=l(?![ˈˌ]?[AIOWYiuæɑɔəɛɜɪʊʌ]))", "ᵊ"),
    ("(?<=[dsz])ə(?=n(?![ˈˌ]?[AIOWYiuæɑɔəɛɜɪʊʌ]))", "ᵊ"),
    ("ˌ(?=[iOə]$)", ""),
)


@dataclass(frozen=True)
class Sources:
    """All but `abbreviations` are by the spelling in lower case."""

    frequency: dict[str, float]  # the share of running words
    level: dict[str, int]  # SCOWL's, from 10 (commonest) to 70, of words written in lower case
    name_level: dict[str, int]  # the same, of words written with a capital
    abbreviations: set[str]  # written in capitals
    bearers: dict[str, float]  # percent of Americans with this first name or surname
    cmudict: dict[str, list[str]]  # in misaki's symbols


def read_sources(folder: Path) -> Sources:
    level: dict[str, int] = {}
    name_level: dict[str, int] = {}
    abbreviations = set()
    for path in sorted((folder / _SCOWL).glob("*.[1-7]?"), key=lambda path: path.suffix):
        if path.name.startswith(("english-", "american-", "british-")):
            for word in re.findall("^[A-Za-z']+(?<!'s)$", path.read_text("utf-8"), re.MULTILINE):
                if word.isupper():
                    abbreviations.add(word)
                elif "abbreviations" not in path.name:
                    levels = level if word.islower() else name_level
                    levels.setdefault(word.lower(), int(path.suffix[1:]))
    bearers: dict[str, float] = defaultdict(float)
    for path in sorted(folder.glob("names-*/names/dist.*")):
        for name, percent, *_ in map(str.split, path.read_text("utf-8").splitlines()):
            bearers[name.lower()] += float(percent)
    cmudict = defaultdict(list)
    for line in (folder / "cmudict/data/cmudict.dict").read_text("utf-8").splitlines():
        word, *phones = line.partition("#")[0].split()
        cmudict[word.partition("(")[0]].append(_in_misakis_symbols(phones))
    frequency = _unigrams((folder / _LANGUAGE_MODEL).read_bytes())
    return Sources(frequency, level, name_level, abbreviations, dict(bearers), dict(cmudict))


def _unigrams(model: bytes) -> dict[str, float]:
    """A Sphinx trie has a header, three quantizer tables, the unigrams, and at last the words."""
    (count,) = struct.unpack_from("<I", model, 20)
    logs = np.frombuffer(model, "<f4", 3 * count, 36 + 3 * 4 * 65536)[::3]
    words = model.split(b"\0")[-count - 1 : -1]
    return {w.decode("latin1"): 1.0001 ** float(log) for w, log in zip(words, logs, strict=True)}


def _in_misakis_symbols(phones: list[str]) -> str:
    phonemes = ""
    for phone in phones:
        plain = phone.rstrip("012")
        phonemes += {"1": "ˈ", "2": "ˌ"}.get(phone[-1], "")
        phonemes += _ARPABET.get(phone) or _ARPABET.get(plain) or plain.lower()
    for pattern, replacement in _MISAKI_HABITS:
        phonemes = re.sub(pattern, replacement, phonemes)
    return phonemes
