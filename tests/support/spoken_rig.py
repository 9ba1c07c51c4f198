"""The normaliser's C alone, with any table, and texts to give it."""

import ctypes
import functools
from typing import NamedTuple

from mcu_gen.resources import FIRMWARE
from mcu_gen.text.spoken.tables import Flag
from mcu_gen.toolchains.libraries import cached_library
from tools import ROOT

SOURCE = FIRMWARE / "text/tts_spoken.c"


def _rows(name):
    lines = (ROOT / "tests/data/text" / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


FORMS = _rows("spoken-forms.tsv")  # voice, written, spoken
IN_CONTEXT = _rows("in-context.tsv")  # kind, written, spoken


class Step(NamedTuple):
    source: str
    text: str
    flags: Flag
    pause_ms: int


class _Spoken(ctypes.Structure):
    _fields_ = (
        ("rules", ctypes.c_char_p),
        *((name, ctypes.c_void_p) for name in ("start", "fence", "text")),
        *((name, ctypes.c_size_t) for name in ("capacity", "length")),
        ("pause_ms", ctypes.c_uint16),
        ("flags", ctypes.c_uint8),
        ("matcher", ctypes.c_uint64 * 64),  # room enough
    )


@functools.cache
def _step():
    library = ctypes.CDLL(str(cached_library([SOURCE], sorted(SOURCE.parent.glob("*.h")), [])))
    library.tts_spoken_step.restype = ctypes.c_void_p
    library.tts_spoken_step.argtypes = (ctypes.c_void_p, ctypes.c_void_p)
    return library.tts_spoken_step


def steps(rules, text, capacity=256, fence=None):
    """The steps up to the end of `text`, or up to the byte `fence`."""
    data = text.encode()
    source, out = ctypes.create_string_buffer(data), ctypes.create_string_buffer(capacity)
    start = at = ctypes.addressof(source)
    spoken = _Spoken(rules.table, start, fence and start + fence, ctypes.addressof(out), capacity)
    found = []
    while at < start + (fence or len(data)):
        end = _step()(ctypes.byref(spoken), at)
        written = data[at - start : end - start].decode()
        found.append(Step(written, out.value.decode(), Flag(spoken.flags), spoken.pause_ms))
        at = end
    return found


def spoken(rules, text, **options):
    return "".join(step.text for step in steps(rules, text, **options)).strip()
