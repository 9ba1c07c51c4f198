"""`phonemize`: text to ids, read as a build reads it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from mcu_gen.folder import MANIFEST, Build, open_build
from mcu_gen.options import DEFAULT_GAP_MS
from mcu_gen.text.frontend import Frontend
from mcu_gen.text.pieces import Utterance
from mcu_gen.text.pronunciations import read_pronunciations
from mcu_gen.voices import NAMES, voice_config

Words = Mapping[str, str] | str | Path  # pronunciations by word, or a CSV file of them

# A named voice never changes, and loading it takes far longer than reading a sentence.
_config_by_name = cache(voice_config)


def phonemize(
    text: str,
    voice: str | Path | Build = "heart-nano",
    *,
    g2p: str | None = None,
    pronunciations: Words | None = None,
    gap_ms: int = DEFAULT_GAP_MS,
) -> list[Utterance]:
    """Return the utterances that say `text` in `voice`. The options are those of `frontend_for`."""
    return list(frontend_for(voice, g2p, pronunciations, gap_ms).utterances(text))


def frontend_for(
    voice: str | Path | Build,
    g2p: str | None = None,
    pronunciations: Words | None = None,
    gap_ms: int = DEFAULT_GAP_MS,
) -> Frontend:
    """Return what reads text for a voice or a build.

    A build is read with its own `g2p` unless another is given, and `pronunciations` add to its own.
    """
    words = read_words(pronunciations)
    is_name = isinstance(voice, str) and voice in NAMES
    if not isinstance(voice, Build) and (is_name or not _is_build(voice)):
        config = _config_by_name(voice) if is_name else voice_config(voice)
        return Frontend(config, g2p or "lexicon", words, gap_ms)
    manifest = open_build(voice).manifest
    given = {word for word in words if word.islower()}  # these match in any case
    own = {
        word: said for word, said in manifest.pronunciations.items() if word.lower() not in given
    }
    return Frontend(manifest.voice_config, g2p or manifest.g2p, own | words, gap_ms)


def read_words(pronunciations: Words | None) -> dict[str, str]:
    """Return the pronunciations by word, from their file if need be."""
    if isinstance(pronunciations, str | Path):
        return read_pronunciations(pronunciations)
    return dict(pronunciations or {})


def _is_build(voice: str | Path) -> bool:
    # A piperlite package has a manifest.json too, but no voice/.
    return Path(voice, MANIFEST).is_file() and Path(voice, "voice").is_dir()
