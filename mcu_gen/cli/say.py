"""`mcu-gen say`."""

import logging
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from mcu_gen.cli._common import emulate_option, port_option
from mcu_gen.cli._text import TextCommand, given_text, text_options
from mcu_gen.errors import McuGenError
from mcu_gen.options import MAX_SPEED, MAX_VOLUME, MIN_SPEED, Options

_LONGEST_LINE = 1_000_000

log = logging.getLogger(__name__)


@click.command(cls=TextCommand)
@text_options
@click.option("--ids", metavar='"1 22 42 2"', help="Phoneme ids, an utterance a line; - is stdin.")
@click.option("--build", metavar="DIR", type=Path, help="By default the newest under build/.")
@emulate_option
@port_option
@click.option("--out", metavar="WAV", type=Path, help="- is stdout.  [default: speech.wav]")
@click.option("--play", is_flag=True, help="Play on this computer's speaker.")
@click.option("--speed", default=Options.speed, help=f"Percent, {MIN_SPEED} to {MAX_SPEED}.")
@click.option("--volume", default=Options.volume, help=f"Percent, 0 to {MAX_VOLUME}.")
@click.option("--seed", default=Options.seed, help="Of the noise that the voice draws.")
def command(text: str | None, file: Path | None, ids: str | None, **how: Any) -> None:
    """Speak TEXT, or else each line that arrives on stdin.

    With --port the board plays it, unless --out or --play asks for the audio.
    P is DEVICE[,baud=N][,dtr=0|1][,rts=0|1]; --port alone finds the device.
    """
    from mcu_gen.commands.say import say

    options = Options(how.pop("speed"), how.pop("volume"), how.pop("seed"))
    spoken = say(_speech(text, file, ids), options=options, **how)
    if spoken.path:
        log.info("Wrote %.1f s of audio to %s", spoken.seconds, spoken.path)


def _speech(text: str | None, file: Path | None, ids: str | None) -> Any:
    from mcu_gen.text import parse_ids

    if ids is None:
        return _stdin_lines() if text is None and file is None else given_text(text, file)
    if text is not None or file is not None:
        raise McuGenError("Give either text or --ids.")
    if ids == "-":
        return _ids_of(_stdin_lines())
    return [parse_ids(line) for line in ids.splitlines() if line.strip()]


def _stdin_lines() -> Iterator[str]:
    from mcu_gen.progress import progress

    if sys.stdin is None:
        raise McuGenError("There is no stdin to read. Give the text in quotes or with --file.")
    if sys.stdin.isatty():
        log.info("Type a line to speak it. End with Ctrl-D (on Windows, Ctrl-Z and Enter).")
        yield from _read_lines()
    else:
        yield from progress(_read_lines(), "Lines")


def _read_lines() -> Iterator[str]:
    """Yield every line, but an empty one in place of one that cannot be read."""
    read = partial(sys.stdin.buffer.readline, _LONGEST_LINE)
    for number, line in enumerate(iter(read, b""), 1):
        text = ""
        if len(line) == _LONGEST_LINE:
            log.warning("Skipped line %d: it has %s bytes or more.", number, f"{_LONGEST_LINE:,}")
            while line and not line.endswith(b"\n"):
                line = read()
        else:
            try:
                text = line.decode("utf-8-sig").strip()
            except UnicodeDecodeError:
                log.warning("Skipped line %d: it is not UTF-8.", number)
        yield text


def _ids_of(lines: Iterator[str]) -> Iterator[str | tuple[int, ...]]:
    from mcu_gen.text import parse_ids

    for number, line in enumerate(lines, 1):
        try:
            yield line and parse_ids(line)
        except McuGenError as error:
            log.warning("Skipped line %d: %s", number, error)
            yield ""
