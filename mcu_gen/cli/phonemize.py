"""`mcu-gen phonemize`."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcu_gen.cli._common import json_option
from mcu_gen.cli._text import TextCommand, given_text, text_options
from mcu_gen.errors import McuGenError

if TYPE_CHECKING:
    from mcu_gen.text import Frontend, Utterance


@click.command(cls=TextCommand)
@text_options
@click.option(
    "--voice",
    metavar="V",
    help="A name, path or build. By default the newest under build/, or else heart-nano.",
)
@json_option
def command(
    text: str | None, file: Path | None, voice: str | None, as_json: bool, **reading: Any
) -> None:
    """Print the ids of TEXT, one utterance a line. With no TEXT, read stdin as it arrives."""
    from dataclasses import asdict

    from mcu_gen.commands.phonemize import frontend_for
    from mcu_gen.folder import has_builds, open_build

    is_live = text is None and file is None
    text = None if is_live else given_text(text, file)
    if voice is None:
        frontend = frontend_for(open_build() if has_builds() else "heart-nano", **reading)
    else:
        frontend = frontend_for(voice, **reading)
    utterances = _as_they_come(frontend) if text is None else frontend.utterances(text)
    if as_json:
        decode = frontend.alphabet.decode
        rows = (asdict(each) | {"phonemes": decode(each.ids)} for each in utterances)
        # A row a line and in UTF-8 everywhere, so that phonemes can be read and copied.
        lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
        click.echo(f"[\n{lines}\n]".encode(errors="replace"))
        return
    for utterance in utterances:
        if utterance.ids:
            click.echo(" ".join(map(str, utterance.ids)))


def _as_they_come(frontend: "Frontend") -> Iterator["Utterance"]:
    from mcu_gen.cli._stdin import stdin_text

    live, has_spoken = frontend.live(), False
    for piece in chain(stdin_text(), "\n"):
        for utterance in live.feed(piece):
            has_spoken |= bool(utterance.ids)
            yield utterance
    if not has_spoken:
        raise McuGenError("There is nothing to say. Give text in quotes, with --file or on stdin.")
