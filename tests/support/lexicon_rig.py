"""The lexicon's C alone, with tables of any size."""

import ctypes
import functools
import re
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from mcu_gen.emit.text import largest_reader
from mcu_gen.resources import FIRMWARE
from mcu_gen.text import lexicon, native
from mcu_gen.text.alphabet import Alphabet, voice_alphabet
from mcu_gen.toolchains.host import compile_host
from text_voices import frontend

NANO = voice_alphabet({"graph": "nano", "duration": {"max_tokens": 207}})


def sources(folder, has_tables=True):
    """Writes the config that the C includes, and returns its files."""
    switches = ("TTS_HAS_LEXICON_TABLES", "TTS_HAS_ESPEAK_SOUNDS")
    config = "".join(f"#define {switch} {int(has_tables)}\n" for switch in switches)
    Path(folder, "tts_text_config.h").write_text(config)
    return [FIRMWARE / "text" / name for name in lexicon.sources(has_tables) if name.endswith(".c")]


@functools.cache
def _library(has_tables):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        files, out = sources(folder, has_tables), Path(folder, "lexicon")
        return ctypes.CDLL(str(compile_host(files, out, shared=True, includes=[Path(folder)])))


class _Lexicon(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("tables", "symbol_ids", "listed")),
        ("listed_size", ctypes.c_uint32),
        ("has_espeak_sounds", ctypes.c_bool),
    )


class Reader:
    """`tables` is a size's name, the bytes themselves, or None."""

    def __init__(self, tables="all", alphabet: Alphabet = NANO, listed=None):
        self.alphabet = alphabet
        tables = lexicon.tables(tables) if isinstance(tables, str) else tables
        words = lexicon.pack_listed(listed or {})
        ids = lexicon.symbol_ids(alphabet)
        self._lexicon = _Lexicon(tables, ids, words, len(words), alphabet.padded)
        self._read = _library(tables is not None).tts_lexicon_read
        self._ids = ctypes.create_string_buffer(255)

    def _token(self, text, at):
        lexicon, room = ctypes.byref(self._lexicon), ctypes.c_size_t(len(self._ids))
        count = self._read(lexicon, text, ctypes.byref(at), self._ids, room)
        return self._ids[:count] if count >= 0 else None

    def ids_at(self, text, at):
        return self._token(text.encode(), ctypes.c_size_t(at))

    def word_at(self, text, at):
        return self.alphabet.decode(self.ids_at(text, at))

    def __call__(self, text):
        """The phonemes of spoken text, with # for each token that cannot be said."""
        data, at, said = text.encode(), ctypes.c_size_t(), ""
        while at.value < len(data):
            ids = self._token(data, at)
            said += "#" if ids is None else self.alphabet.decode(ids)
        return " ".join(said.split())


def data_lines(name):
    lines = (Path(__file__).parents[1] / "data/lexicon" / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


EVERYDAY = data_lines("everyday.txt")


def _spoken_words(reader, line):
    phonemes = " ".join(NANO.decode(each.ids) for each in reader.utterances(line.encode(), False))
    return re.findall("[^ .,;:!?()“”—]+", phonemes)


def agreement(size, core, lines):
    """The share of the host's running words that a build with `--text size` says the same."""
    _, reduced = largest_reader(frontend(), size, [], core)
    host, board = native.Reader(frontend().reading), native.Reader(reduced.reading)
    same = total = 0
    for line in lines:
        expected = _spoken_words(host, line)
        matcher = SequenceMatcher(None, expected, _spoken_words(board, line), autojunk=False)
        same += sum(block.size for block in matcher.get_matching_blocks())
        total += len(expected)
    return same / total


def wrong_prompts(read):
    """The device prompts whose heteronym `read` gets wrong, and the count of all."""
    rows = [line.split("\t") for line in data_lines("prompts.tsv")]
    wrong = [
        prompt
        for prompt, word, phonemes in rows
        if read.word_at(prompt, re.search(rf"\b{word}\b", prompt).start()) != phonemes
    ]
    return wrong, len(rows)
