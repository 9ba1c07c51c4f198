"""`mcu-gen say`."""

import io
import logging
import sys
from collections.abc import Iterator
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
@click.option("--out", metavar="WAV", type=Path, help="By default a new file, speech.wav.")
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
        return map(parse_ids, _stdin_lines())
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
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")
    try:
        while line := sys.stdin.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise McuGenError(f"A line has {_LONGEST_LINE:,} characters or more. Split it.")
            if line.strip():
                yield line.strip()
    except UnicodeDecodeError as error:
        raise McuGenError("The text on stdin is not UTF-8. Convert it.") from error
