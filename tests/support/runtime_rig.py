"""The runtime with a quickly made model, for tests that need no checked build."""

from functools import cache

import cffi
import numpy as np

import synthetic
from mcu_gen.compiler.cost import choose_plan
from mcu_gen.compiler.model import Compiler
from mcu_gen.emit.sources import source_files
from mcu_gen.harness.engine import declarations
from mcu_gen.targets import find_target
from mcu_gen.toolchains.host import compile_host
from mcu_gen.voices import load_voice

VOICES = {
    "nano": lambda: synthetic.nano_voice(1),
    "piperlite": lambda: synthetic.piperlite_voice(1, decoder=synthetic.POST_FILTER),
    "vocos": lambda: synthetic.vocos_voice(1),
    "starter": lambda: load_voice("starter"),
}


@cache
def sketch(family):
    return Compiler(VOICES[family]()).sketch()


class Runtime:
    """`call(name, ...)` calls tts_NAME on one engine. `source` is C to link in, as `declared`."""

    def __init__(self, folder, family, extras, source="", declared=""):
        model = sketch(family)
        self.plan, constants, _ = choose_plan(model, find_target("host"), None, extras)
        files = source_files(model, self.plan, constants, "", "tts")
        files["src/test.c"] = f'#include "tts_engine.h"\n{source}'.encode()
        (folder / "src").mkdir()
        for name, data in files.items():
            (folder / name).write_bytes(data)
        sources = sorted(folder.glob("src/*.c"))
        library = compile_host(sources, folder / "runtime", shared=True, flags=["-O1"])
        self.ffi = cffi.FFI()
        self.ffi.cdef(declarations(folder / "src" / "tts.h") + declared)
        self._library = self.ffi.dlopen(str(library))
        self._arena = self.ffi.new("uint8_t[]", self.plan.arena_bytes)
        self._engine = self._library.tts_init(self._arena, len(self._arena))

    def call(self, name, *arguments):
        return getattr(self._library, f"tts_{name}")(self._engine, *arguments)

    def options(self, volume=100):
        return self.ffi.new("tts_options_t *", {"speed": 100, "volume": volume, "seed": 1})

    def read(self, block=4096, steps=0):
        """Read until nothing comes, with up to `steps` steps before each read."""
        pieces, count = [], 1
        while count:
            for _ in range(steps):
                if not self.call("step"):
                    break
            pcm = np.empty(block, np.int16)
            count = self.call("read", self.ffi.from_buffer("int16_t[]", pcm), block)
            pieces.append(pcm[:count])
        return np.concatenate(pieces)

    def speak(self, ids, volume=100, **reading):
        assert self.call("begin_in_steps", bytes(ids), len(ids), self.options(volume)) == 0
        return self.read(**reading)

    def push(self, frames):
        """Offer a vocoder codes of shape [frames, mels]. Returns how many it took."""
        return self.call("push", self.ffi.from_buffer("int16_t[]", frames), len(frames))
