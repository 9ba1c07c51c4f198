"""Opens the board or emulator that goes with a build."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mcu_gen.devices.emulator import emulated_port
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, open_build
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.ports import AUTO

# An emulator can take minutes over one pass of a large voice. If it dies, the port says so at once.
_EMULATOR_PATIENCE_S = 600.0


@contextmanager
def connect(
    build: Build | str | Path | None = None, *, port: str | None = None, emulate: bool = False
) -> Iterator[Board]:
    """Give the Board on `port` (by default the only one), or the build's own on an emulator.

    A board with another voice is refused, since ids mean different sounds to different voices.
    """
    if port and emulate:
        raise McuGenError("Give either --port or --emulate.")
    build = open_build(build)
    require_speech(build)
    manifest = build.manifest
    with ExitStack() as stack:
        if emulate:
            port = stack.enter_context(emulated_port(build))
        board = stack.enter_context(
            Board.open(port or AUTO, build.target.lines_reset, baud=manifest.baud)
        )
        if emulate and build.target.core.machine:
            board.patience = _EMULATOR_PATIENCE_S
        info = board.info
        if info.voice_digest != manifest.voice_digest:
            raise McuGenError(
                f"The board has the voice {info.voice_name} ({info.voice_digest[:8]}), but "
                f"{build.path} has {manifest.voice_name} ({manifest.voice_digest[:8]}). "
                f"Run `mcu-gen flash {build.path}`, or name the board's build."
            )
        if info.sample_rate != manifest.sample_rate:
            raise McuGenError(
                f"The board speaks at {info.sample_rate} Hz, but {build.path} at "
                f"{manifest.sample_rate} Hz. Run `mcu-gen flash {build.path}`, or name the "
                "board's build."
            )
        yield board


def require_speech(build: Build) -> None:
    """Refuse a build that takes no phoneme ids."""
    if build.manifest.is_vocoder:
        raise McuGenError(
            f"{build.path} is a vocoder: it takes mel frames, not text or ids, and has no "
            "firmware. Build a voice that speaks, such as `--voice starter`."
        )
