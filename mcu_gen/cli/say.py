"""`mcu-gen say`."""

import logging
from pathlib import Path
from typing import Any

import click

from mcu_gen.cli._common import emulate_option, port_option
from mcu_gen.cli._text import TextCommand, given_text, text_options
from mcu_gen.errors import McuGenError
from mcu_gen.options import MAX_SPEED, MAX_VOLUME, MIN_SPEED, Options

_SPEED_HELP = f"{MIN_SPEED} to {MAX_SPEED}; larger is faster.  [default: {Options.speed}]"
_VOLUME_HELP = f"0 to {MAX_VOLUME}; a limiter keeps it from clipping.  [default: {Options.volume}]"

log = logging.getLogger(__name__)


def _percent(given: object) -> int:
    try:
        return int(str(given).removesuffix("%"))
    except ValueError:
        raise click.BadParameter(f"give a whole percentage such as 150, not {given!r}.") from None


@click.command(cls=TextCommand)
@text_options
@click.option("--ids", metavar='"1 22 42 2"', help="Phoneme ids, an utterance a line; - is stdin.")
@click.option("--build", metavar="DIR", type=Path, help="By default the newest under build/.")
@emulate_option
@port_option
@click.option("--out", metavar="WAV", type=Path, help="- is stdout.  [default: speech.wav]")
@click.option("--play", is_flag=True, help="Play on this computer's speaker.")
@click.option("--speed", default=Options.speed, type=_percent, help=_SPEED_HELP, metavar="PERCENT")
@click.option(
    "--volume", default=Options.volume, type=_percent, help=_VOLUME_HELP, metavar="PERCENT"
)
@click.option("--seed", default=Options.seed, help="Of the noise that the voice draws.")
def command(text: str | None, file: Path | None, ids: str | None, **how: Any) -> None:
    """Speak TEXT, or else each sentence as it arrives on stdin.

    With --port the board plays it, unless --out or --play asks for the audio.
    P is DEVICE[,baud=N][,dtr=0|1][,rts=0|1]; --port alone finds the device.
    """
    from mcu_gen.commands.say import say

    options = Options(how.pop("speed"), how.pop("volume"), how.pop("seed"))
    spoken = say(_speech(text, file, ids), options=options, **how)
    if spoken.path:
        log.info("Wrote %.1f s of audio to %s", spoken.seconds, spoken.path)


def _speech(text: str | None, file: Path | None, ids: str | None) -> Any:
    from mcu_gen.cli._stdin import stdin_ids, stdin_text
    from mcu_gen.text import parse_ids

    if ids is None:
        text = given_text(text, file)
        return stdin_text() if text is None else text
    if text is not None or file is not None:
        raise McuGenError("Give either text or --ids.")
    if ids == "-":
        return stdin_ids()
    return [parse_ids(line) for line in ids.splitlines() if line.strip()]
