"""`mcu-gen phonemize`."""

import json
from collections.abc import Iterable, Iterator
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
    "--build",
    metavar="V",
    help="A name, path or build. By default the newest under build/, or else heart-nano.",
)
@json_option
def command(
    text: str | None, file: Path | None, voice: str | None, as_json: bool, **reading: Any
) -> None:
    """Print the ids of TEXT, one utterance a line. With no TEXT, read stdin as it arrives."""
    from mcu_gen.commands.phonemize import frontend_for
    from mcu_gen.folder import has_builds, open_build

    text = given_text(text, file)
    if voice is None:
        frontend = frontend_for(open_build() if has_builds() else "heart-nano", **reading)
    else:
        frontend = frontend_for(voice, **reading)
    utterances = _as_they_come(frontend) if text is None else frontend.utterances(text)
    if as_json:
        _print_rows(utterances, frontend)
        return
    for utterance in utterances:
        if utterance.ids:
            click.echo(" ".join(map(str, utterance.ids)))


def _print_rows(utterances: Iterable["Utterance"], frontend: "Frontend") -> None:
    """Print a JSON list, each row as it comes, in UTF-8 everywhere so that phonemes can be read."""
    before = "[\n"
    for utterance in utterances:
        row = vars(utterance) | {"phonemes": frontend.alphabet.decode(utterance.ids)}
        line = before + json.dumps(row, ensure_ascii=False)
        click.echo(line.encode(errors="replace"), nl=False)
        before = ",\n"
    click.echo(b"\n]")


def _as_they_come(frontend: "Frontend") -> Iterator["Utterance"]:
    from mcu_gen.cli._stdin import stdin_text

    live, has_spoken = frontend.live(), False
    for piece in chain(stdin_text(), "\n"):
        for utterance in live.feed(piece):
            has_spoken |= bool(utterance.ids)
            yield utterance
    if not has_spoken:
        raise McuGenError("There is nothing to say. Give text in quotes, with --file or on stdin.")
