"""Compiles the reader and phrases without a voice's weights, and calls them."""

import csv
import io
from pathlib import Path

from mcu_gen.emit.phrases import c_string
from mcu_gen.emit.text import compile_text
from mcu_gen.harness.reading import BuiltReader
from mcu_gen.targets import cores
from mcu_gen.text.phrases import read_phrases
from mcu_gen.toolchains.cross import link_image
from mcu_gen.toolchains.host import compile_host
from mcu_gen.toolchains.qemu import run_image
from tools import STRICT

DATA = Path(__file__).parents[1] / "data/phrases"
_NEED_ENGINE = ("tts_say.c", "tts_script_source.c")


def write_phrases(folder, texts):
    path = folder / "phrases.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "text"), *((f"p{i}", t) for i, t in enumerate(texts))])
    return path


def compiled(folder, frontend, texts=(), size="none", core=cores.M4):
    phrases = read_phrases(write_phrases(folder, texts), frontend) if texts else []
    return compile_text(frontend, size, phrases, core, "tts")


def emit(folder, frontend, text):
    """Write the C, and return the sources that need no engine and the flags to compile them."""
    for name, data in text.files.items():
        (folder / Path(name).name).write_bytes(data)
    sources = [path for path in sorted(folder.glob("tts_*.c")) if path.name not in _NEED_ENGINE]
    return sources, [f"-I{folder}", f"-I{DATA}", f"-DTTS_MAX_TOKENS={frontend.alphabet.max_tokens}"]


def library(folder, frontend, text):
    sources, flags = emit(folder, frontend, text)
    return compile_host(sources, folder / "reader", shared=True, flags=[*flags, *STRICT, "-O0"])


def built(folder, frontend, texts=(), size="none"):
    return BuiltReader(library(folder, frontend, compiled(folder, frontend, texts, size)), "tts")


def host_pieces(pieces):
    """The host's pieces in the form that BuiltReader gives."""
    return [(piece.pause_ms, bytes(piece.ids)) for piece in pieces]


def read_on_core(folder, frontend, text, core, texts, compiler=None):
    """For each of `texts`: its utterances, and the instructions in all and in the longest step."""
    sources, flags = emit(folder, frontend, text)
    listed = "".join(f"{c_string(each)},\n" for each in texts)
    (folder / "texts.c").write_text(f"const char *const texts[] = {{\n{listed}0}};\n")
    sources += [folder / "texts.c", DATA.parents[1] / "firmware/text/read_texts.c"]
    image = link_image(core, sources, folder / "read.elf", compiler=compiler, flags=["-O2", *flags])
    output = io.BytesIO(run_image(core, image))

    def word():
        return int.from_bytes(output.read(4), "little")

    return [([output.read(count) for count in iter(word, 0)], word(), word()) for _ in texts]
