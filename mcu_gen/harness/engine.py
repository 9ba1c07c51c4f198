"""The emitted C, called through cffi."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from numbers import Integral
from pathlib import Path
from typing import Any

import cffi
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcu_gen.compiler.formats import MEL_ONE
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, open_build
from mcu_gen.harness.native import host_library
from mcu_gen.options import Options

Samples = NDArray[np.int16]

_HOOK = "void harness_watch(void (*)(int, const int16_t *, int32_t, int32_t));"
_NOT_DECLARATIONS = re.compile(r"^#ifdef __cplusplus$.*?^#endif$|^#[^\n]*", re.M | re.S)
_BLOCK = 24_000
_DEFAULTS = Options()


class Engine:
    """A build running on this computer. It gives the samples that a board gives.

    One engine speaks one utterance at a time: starting another ends the one before.
    """

    def __init__(self, build: Build | str | Path | None = None) -> None:
        self.build = build = open_build(build)
        self.durations: list[int] = []  # of the latest utterance's tokens, in frames
        self._turn = 0
        self._ffi = cffi.FFI()
        self._prefix = build.manifest.prefix
        self._ffi.cdef(declarations(build.src / f"{self._prefix}.h") + _HOOK)
        self._library: Any = self._ffi.dlopen(str(host_library(build)))
        self._arena = self._ffi.new("uint8_t[]", build.manifest.arena_bytes)
        self._state = self._function("init")(self._arena, len(self._arena))
        if not self._state:
            raise McuGenError(f"The C in {build.src} does not match the manifest. Build again.")

    def speak(self, ids: Sequence[int], options: Options = _DEFAULTS) -> Samples:
        """Return the samples of one utterance."""
        return _joined(self.stream(ids, options))

    def stream(
        self, ids: Sequence[int], options: Options = _DEFAULTS, block: int = _BLOCK
    ) -> Iterator[Samples]:
        """Start an utterance, and return its samples in pieces of at most `block`."""
        manifest = self.build.manifest
        if manifest.is_vocoder:
            raise McuGenError(f"{self.build.path} is a vocoder: it takes mel frames, not ids.")
        if block < 1:
            raise McuGenError(f"block is {block}; give 1 or more samples.")
        if not all(isinstance(token, Integral) for token in ids):
            raise McuGenError("Ids are whole numbers. `phonemize` turns text into them.")
        settings = self._ffi.new(f"{self._prefix}_options_t *", asdict(options))
        fit = all(0 <= token < 256 for token in ids)
        error = self._call("begin", bytes(list(ids)), len(ids), settings) if fit else None
        if error == getattr(self._library, f"{self._prefix.upper()}_ERROR_COUNT"):
            raise McuGenError(
                f"An utterance has 2 to {manifest.max_tokens} ids, and this has {len(ids)}."
            )
        if error != 0:
            stranger = min(ids) if min(ids) < 0 else max(ids)
            raise McuGenError(f"This voice has no id {stranger}. `mcu-gen phonemize` gives ids.")
        self.durations = [self._call("duration", token) for token in range(len(ids))]
        self._turn += 1
        return self._drain(block, self._turn)

    def vocode(self, mel: ArrayLike) -> Samples:
        """Return a vocoder's samples for log-mel frames of shape [mels, frames]."""
        return _joined(self.vocode_stream([mel]))

    def vocode_stream(self, pieces: Iterable[ArrayLike]) -> Iterator[Samples]:
        """Push each piece of log-mel frames, then flush. Yield samples as they become final."""
        if not self.build.manifest.is_vocoder:
            raise McuGenError(f"{self.build.path} is a voice: it takes ids, not mel frames.")
        self._call("stop")
        turn = self._turn = self._turn + 1
        for piece in pieces:
            frames = mel_codes(piece, self.build.manifest.mels)
            while len(frames):
                self._require_turn(turn)
                taken = self._call("push", self._pointer(frames), len(frames))
                frames = frames[taken:]
                yield from self._drain(_BLOCK, turn)
        self._require_turn(turn)
        self._call("flush")
        yield from self._drain(_BLOCK, turn)

    def trace(self, run: Callable[[], object]) -> list[Samples]:
        """Call `run`, and return each layer's codes meanwhile, as [columns, channels]."""
        layers = [layer for layer in self.build.manifest.program["layers"] if "value" in layer]
        pieces: list[list[bytes]] = [[] for _ in layers]

        def watch(index: int, columns: Any, _first: int, count: int) -> None:
            pieces[index].append(self._ffi.buffer(columns, 2 * count * layers[index]["stride"])[:])

        with self._watching(watch):
            run()
        codes = (np.frombuffer(b"".join(parts), np.int16) for parts in pieces)
        return [
            values.reshape(-1, layer["stride"])[:, : layer["channels"]]
            for values, layer in zip(codes, layers, strict=True)
        ]

    @contextmanager
    def _watching(self, watch: Callable[[int, Any, int, int], None]) -> Iterator[None]:
        callback = self._ffi.callback("void(int, const int16_t *, int32_t, int32_t)", watch)
        self._library.harness_watch(callback)
        try:
            yield
        finally:
            self._library.harness_watch(self._ffi.NULL)

    def _require_turn(self, turn: int) -> None:
        if turn != self._turn:
            raise McuGenError("This engine has started another utterance. Use one Engine for each.")

    def _drain(self, block: int, turn: int) -> Iterator[Samples]:
        while True:
            self._require_turn(turn)
            samples = np.empty(block, np.int16)
            count = self._call("read", self._pointer(samples), block)
            if count <= 0:
                return
            yield samples[:count]

    def _pointer(self, values: Samples) -> object:
        return self._ffi.from_buffer("int16_t[]", values.data)

    def _function(self, name: str) -> Any:
        return getattr(self._library, f"{self._prefix}_{name}")

    def _call(self, name: str, *arguments: object) -> Any:
        return self._function(name)(self._state, *arguments)


def declarations(header: Path) -> str:
    """Return a build's public header as cffi takes it: without the preprocessor's lines."""
    try:
        return _NOT_DECLARATIONS.sub("", header.read_text("utf-8"))
    except (OSError, UnicodeError) as error:
        raise McuGenError(f"{header} cannot be read. Build again.") from error


def checksum(samples: Samples) -> int:
    """Return the CRC-32 of the little-endian samples, as a board computes it."""
    return zlib.crc32(samples.astype("<i2").tobytes())


def mel_codes(mel: ArrayLike, mels: int) -> Samples:
    """Return log-mel frames of shape [mels, frames] as the C takes them: [frames, mels]."""
    values = np.asarray(mel, np.float64)
    if values.ndim != 2 or len(values) != mels or np.isnan(values).any():
        raise McuGenError(f"A log-mel is [{mels}, frames] without NaN, not {list(values.shape)}.")
    return np.ascontiguousarray(np.clip(np.rint(values.T * MEL_ONE), -32768, 32767), np.int16)


def _joined(pieces: Iterable[Samples]) -> Samples:
    return np.concatenate([np.zeros(0, np.int16), *pieces])
